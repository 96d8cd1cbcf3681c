# SPDX-License-Identifier: GPL-2.0-only
"""An x86-64 board with only BusyBox and dropbear, through the real ssh and the real adb client."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from planted_code import SPLIT, build, line
from product import (POWERPROF, PREFIX, SOURCE, only, planted, powerprof, report, run, start,
                     summary, total, wait_until)
from rig.adb import SERIAL, adb_server
from rig.key import KEY_PATH, Key
from rig.ssh import ssh_board, x86_64
from terminal import Terminal

TARGET = "-target-system=ssh:root@board"
WORDS = ["two words", "it's", '"quoted"', "$(touch /tmp/ran)", "`id`", "a\nb", "", "\\", "*", "-d",
         "é;&|>x", "\udcff"]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    build(folder / "plant", "-static", f"-I{SOURCE}/src", source=SOURCE / "tests/programs/plant.c")
    build(folder / "lines", "-static")
    run("strip", folder / "lines", "-o", folder / "stripped")
    build(folder / "only-there", "-static", "-O1")
    return folder


@pytest.fixture(scope="module")
def booted(programs):
    with ssh_board(x86_64(), [programs / name
                              for name in ("plant", "stripped", "only-there")]) as login:
        yield login


@pytest.fixture
def board(booted, monkeypatch):
    monkeypatch.setenv("POWERPROF_SSH", booted.command)
    return booted


def leftovers(board):
    """Processes that are neither the kernel's nor the server's, and files besides the collector."""
    listing = board.run("ps -o comm,args; find /tmp -mindepth 2 -maxdepth 2")
    return [entry for entry in listing.splitlines()[1:]
            if not re.search(r"\[.*\]$|dropbear|^init|ps -o|/collector-\w+$", entry)]


def test_one_command_measures_a_board_that_has_never_seen_powerprof(board):
    board.run("rm -rf /tmp/powerprof-0; test ! -e /lib -a ! -e /lib64")
    done = powerprof(TARGET, "-collect", "sleep", "--", "sh", "-c",
                     f"cat {KEY_PATH} >&2; plant wakers 1500 4; cat {KEY_PATH} >/tmp/key; exit 7",
                     check=False)
    assert done.returncode == 7 and "sending the x86_64 collector" in done.stderr
    before = Key.parse(done.stderr.split("\n", 1)[1].split("\n\npowerprof:")[0])
    after = Key.parse(board.run("cat /tmp/key"))
    figures, rows = summary("r000"), report("wakeups", "r000")
    assert (figures["complete"], figures["app_exit"], figures["lost_records"]) == (1, 7, 0)
    # The keys were read a little inside the measured time.
    package, inside = only(report("energy", "r000"), domain="package-0"), after - before
    assert package["joules"] >= inside["package.uj"] / 1e6
    assert package["average_w"] == approx(1000 * inside["package.uj"] / inside["time.ns"], rel=0.25)
    sleeps = planted(done.stdout)["by-nanosleep"]
    assert sleeps / 5 <= total(rows, "count", thread="by-nanosleep", kind="user-timer") <= sleeps
    assert leftovers(board) == []


def test_arguments_and_streams_arrive_as_they_are(board):
    data = bytes(range(256)) * 1200
    done = subprocess.run(
        [POWERPROF, TARGET, "-q", "-collect", "energy", "-plugin", "wake-perf", "--", "sh", "-c",
         'printf "%s\\0" "$@" >&2; cat; kill -KILL $$', "sh", *WORDS], input=data,
        capture_output=True)
    assert done.stdout == data and done.returncode == 128 + signal.SIGKILL
    assert os.fsdecode(done.stderr).split("\0")[:-1] == WORDS


def test_check_tells_of_the_target(board):
    done = powerprof(TARGET, "-check", "-format", "csv", "-require", "residency,nothing",
                     check=False)
    assert re.search(r"^powercap,energy,usable", done.stdout, re.M)
    assert done.returncode == 1 and "'nothing' is required" in done.stderr


def test_a_changed_host_key_is_refused(board, monkeypatch):
    Path("hosts").write_text(f"board {(board.folder / 'identity.pub').read_text()}")
    monkeypatch.setenv("POWERPROF_SSH", f"{board.command} -o UserKnownHostsFile=hosts")
    done = powerprof(f"{TARGET}:{board.port}", "-collect", "sleep", "--", "true", check=False)
    assert done.returncode == 125 and "Host key verification failed" in done.stderr
    assert not Path("r000").exists()


def test_code_is_named_from_the_search_dir_or_the_targets_own_files(board, programs):
    Path("sysroot").mkdir()
    shutil.copy(programs / "lines", "sysroot")
    powerprof(TARGET, "-collect", "hotspots", "-search-dir", "sysroot", "--", "sh", "-c",
              "stripped split 500; only-there split 500")
    shutil.rmtree("sysroot")
    rows = report("hotspots", "r000")
    for module in ("stripped", "only-there"):
        counts = [only(rows, module=module, function=name)["samples"] for name in SPLIT]
        assert counts == sorted(counts, reverse=True)
    kept = {file.read_bytes() for file in Path("r000/binaries").iterdir()}
    assert (programs / "only-there").read_bytes() in kept
    assert (programs / "stripped").read_bytes() not in kept
    assert total(report("hotspots", "r000", "-group-by", "source-line"), "samples",
                 **{"source-line": line("sixty")}) > 0


def test_a_dropped_connection_keeps_what_arrived_and_leaves_nothing(board, background):
    collector = background(start("result", TARGET, "-collect", "sleep", "--", "sh", "-c",
                                 "trap '' TERM HUP; setsid sleep 999 & sleep 998"))
    wait_until(lambda: summary("result")["duration_s"] >= 1)
    os.kill(int(run("pgrep", "-P", collector.pid, "-x", "ssh").stdout), signal.SIGKILL)
    assert collector.wait(30) == 125 and "result keeps what arrived" in collector.stderr.read()
    figures = summary("result")
    assert figures["complete"] == 0 and figures["energy_j"] > 0 and figures["duration_s"] >= 1
    wait_until(lambda: leftovers(board) == [], 30)


def test_a_detached_collection_has_no_traffic_and_little_memory(board):
    packets = "cat /sys/class/net/eth0/statistics/?x_packets"
    memory = "for pid in $(pidof powerprof); do grep ^Pss: /proc/$pid/smaps_rollup; done"
    powerprof(TARGET, "-collect", "sleep", "-detach", "-delay", 1, "--", "sh", "-c",
              f"sleep 1; {packets}; sleep 2.1; {packets}; {memory};"
              "echo ENDED >/dev/console; exit 3")
    assert os.listdir() == []
    # Asking whether it has ended would be traffic.
    wait_until(lambda: "ENDED" in (board.folder / "console").read_text(), 90)
    powerprof(TARGET, "-fetch", "-r", "{host}-{at}-@@@")
    output = Path("board-sleep-000/app-output.txt").read_text()
    counts = output.split()[:4]
    assert counts[:2] == counts[2:]
    shares = [int(size) for size in re.findall(r"Pss: +(\d+) kB", output)]
    assert len(shares) >= 2 and sum(shares) * 1024 < 8e6
    figures = summary("board-sleep-000")
    assert (figures["complete"], figures["app_exit"]) == (1, 3) and figures["duration_s"] > 3
    wait_until(lambda: leftovers(board) == [])


def test_the_live_screen_shows_the_target(board):
    terminal = Terminal(100, 30)
    try:
        terminal.start(TARGET, "-collect", "sleep", "-live", "--", "sh", "-c",
                       "echo spoken; exec sleep 999",
                       before=f"POWERPROF_SSH='{board.command}'")
        terminal.wait_for(r"r000  sh  board  2 CPUs.*RECORDING", 90)
        terminal.wait_for(r"\d W")
        terminal.type("m")
        terminal.wait_for("Set a mark")
        terminal.type("q")
        terminal.wait_for("status=0")
    finally:
        terminal.close()
    assert Path("r000/app-output.txt").read_text() == "spoken\n"
    assert len(report("phases", "r000")) == 2 and summary("r000")["complete"] == 1


def test_adb_does_the_same(board):
    with adb_server(board) as adb:
        options = {"env": {**os.environ, **adb}, "check": False}
        done = powerprof(f"-target-system=android:{SERIAL}", "-collect", "sleep", "-plugin",
                         "wake-perf", "--", "sh", "-c", 'cat; echo "$0"; exit 5', "$(id) 'x'",
                         input="in\r\n", **options)
        absent = powerprof("-target-system=android:other", "-check", **options)
        only_one = powerprof("-target-system=android:", "-command", "status", **options)
    assert (done.returncode, done.stdout) == (5, "in\n$(id) 'x'\n"), done.stderr
    assert summary("r000")["energy_j"] > 0
    assert "collector-" in board.run("ls /data/local/tmp/powerprof-0")
    assert absent.returncode == 1 and "device not found" in absent.stderr
    assert only_one.stdout == "stopped\n"


def test_the_bundle_is_small():
    assert (PREFIX / "share/powerprof/targets/x86_64.tar.gz").stat().st_size < 3e6
