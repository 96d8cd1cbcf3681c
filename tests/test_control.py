# SPDX-License-Identifier: GPL-2.0-only
"""Pausing, marking and stopping; attaching; and where results go."""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
from pytest import approx

from product import (PLANT, POWERPROF, only, powerprof, report, run, start, summary, total,
                     wait_until, where)

COLLECT = ("-q", "-collect", "sleep")


def command(name):
    return f"{POWERPROF} -r result -command {name}"


def sleeps(name, count):
    return f"{PLANT} sleeps {name} {count} 2000"


def thread_wakeups(*options):
    return {row["process"]: row["thread_wakeups"]
            for row in report("processes", "result", "-group-by", "process", *options)}


def test_a_pause_is_left_out_and_marks_make_phases(provider):
    script = [sleeps("unseen", 50), command("resume"), sleeps("first", 100), command("pause"),
              command("status"), sleeps("unseen", 200), command("resume"), command("mark=second"),
              sleeps("second", 150), command("mark"), sleeps("third", 20)]
    done = powerprof(*COLLECT, "-plugin", provider, "-r", "result", "-start-paused", "--",
                     "sh", "-ec", ";".join(script))
    assert done.stdout.startswith("paused")
    counts, figures, phases = thread_wakeups(), summary("result"), report("phases", "result")
    assert "unseen" not in counts
    assert (counts["first"], counts["second"]) == approx((101, 151), abs=3)
    assert figures["elapsed_s"] - figures["duration_s"] > 0.5
    assert [row["phase"] for row in phases] == ["(start)", "second", "mark 2"]
    assert total(phases, "seconds") == approx(figures["duration_s"], abs=1e-6)
    assert total(phases, "wakeups") == figures["wakeups"]
    during_second = thread_wakeups("-time-filter", f"{phases[1]['time_s']}:{phases[2]['time_s']}")
    assert during_second["second"] == counts["second"] and "first" not in during_second
    assert total(report("cstates", "result"), "seconds", state="(unknown)") == 0


def test_resume_after_starts_paused():
    powerprof(*COLLECT, "-resume-after", 0.4, "-d", 0.7)
    figures = summary("r000")
    assert 0.39 < figures["elapsed_s"] - figures["duration_s"] < figures["elapsed_s"]


def test_stop_returns_once_the_result_is_complete(background):
    result = "long-name-" * 20
    collector = background(start(result, *COLLECT))
    assert powerprof("-command", "status").stdout.startswith("running")
    assert "still being written" in powerprof("-report", "summary").stderr
    assert Path(result, "control").stat().st_mode & 0o777 == 0o600
    powerprof("-command", "stop", "-r", result)
    assert summary(result)["complete"] == 1
    assert collector.wait(20) == 0
    assert os.listdir(result) == ["recording"]
    assert powerprof("-command", "status").stdout == "stopped\n"
    assert powerprof("-command", "pause", check=False).returncode == 1


def test_a_client_that_says_nothing_or_nonsense_disturbs_nothing(background):
    background(start("result", *COLLECT))
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as silent, \
            socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as rude:
        silent.connect("result/control")
        rude.connect("result/control")
        rude.send(b"\xff" * 5000)
        assert rude.recv(100).startswith(b"!")
        assert powerprof("-command", "status").stdout.startswith("running")


@pytest.fixture
def service(background):
    """A shell that has a child already, and starts another when it reads a line."""
    os.symlink("/bin/sh", "a-service-with-a-long-name")
    script = f"{sleeps('old-child', 10**6)} & read go; {sleeps('new-child', 100)}; kill $!"
    process = background(subprocess.Popen(["./a-service-with-a-long-name", "-c", script],
                                          stdin=subprocess.PIPE))
    background(subprocess.Popen(sleeps("bystander", 10**6).split()))
    wait_until(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text)
    yield process
    process.stdin.close()
    process.wait()


@pytest.mark.parametrize("by_name", [False, True])
def test_attaching_takes_in_descendants_and_ends_with_the_process(service, by_name, provider):
    target = ("-target-process", "a-service-with-a-long-name") if by_name else (
        "-target-pid", service.pid)
    collector = start("result", *COLLECT, "-plugin", provider, *target)
    service.stdin.close()
    assert collector.wait(20) == 0
    assert set(thread_wakeups("-filter", "app=1")) == {"a-service-with-", "old-child", "new-child"}
    assert thread_wakeups()["bystander"] > 50


@pytest.fixture
def cgroup():
    mount = run("findmnt", "-n", "-t", "cgroup2", "-o", "TARGET").stdout.split()[0]
    folder = Path(mount, f"powerprof-test-{os.getpid()}")
    (folder / "inner").mkdir(parents=True)
    yield folder
    (folder / "inner").rmdir()
    folder.rmdir()


def test_a_cgroup_takes_in_processes_that_join_it(cgroup, provider, background):
    background(start("result", *COLLECT, "-plugin", provider, "-target-cgroup", f"/{cgroup.name}"))
    run("sh", "-c", f"echo $$ >{cgroup}/inner/cgroup.procs; {sleeps('member', 30)}; true")
    run(*sleeps("bystander", 30).split())
    powerprof("-command", "stop")
    assert set(thread_wakeups("-filter", "app=1")) == {"sh", "member"}
    rows = report("processes", "result", "-group-by", "cgroup,process")
    assert only(rows, process="member")["cgroup"] == f"/{cgroup.name}/inner"


def test_results_are_numbered_named_and_never_overwritten():
    for name in (
        [],
        ["-r", "r041"],
        [],
        ["-r=x-{at}-{host}-@@"],
        ["--result-dir", "x-{at}-{host}-@@"],
    ):
        powerprof(*COLLECT, *name, "--", "true")
    named = f"x-sleep-{os.uname().nodename}-"
    assert sorted(os.listdir()) == ["r000", "r041", "r042", f"{named}00", f"{named}01"]
    assert Path("r000").stat().st_mode & 0o777 == 0o700

    before = Path("r000/recording").read_bytes()
    assert powerprof(*COLLECT, "-r", "r000", "--", "true", check=False).returncode == 125
    assert powerprof(
        "-report", "summary", "-report-output", "r000/recording", check=False
    ).returncode
    assert Path("r000/recording").read_bytes() == before


def test_without_a_name_reports_read_the_newest():
    assert "no result" in powerprof("-report", "summary", check=False).stderr
    for name, status in (("zebra", 1), ("apple", 2)):
        powerprof(*COLLECT, "-r", name, "--", "sh", "-c", f"exit {status}", check=False)
        time.sleep(0.02)
    assert "app_exit,2\n" in powerprof("-R", "summary", "-format=csv").stdout


def test_two_collections_at_once_get_a_result_each(background):
    collectors = [
        background(subprocess.Popen([POWERPROF, *COLLECT, "-d", "0.5"])) for _ in range(2)
    ]
    assert [collector.wait(20) for collector in collectors] == [0, 0]
    assert [summary(name)["complete"] for name in sorted(os.listdir())] == [1, 1]


@pytest.mark.alone
def test_at_the_data_limit_detail_stops_and_the_result_says_so():
    powerprof(*COLLECT, "-r", "result", "-data-limit", 0.01, "-d", 2.5, "--",
              PLANT, "sleeps", "app", 10**6, 100)
    figures, timeline = summary("result"), report("timeline", "result")
    assert figures["complete"] == 0 and figures["duration_s"] >= 2.5
    assert timeline[0]["wakeups"] > 100 and timeline[2]["wakeups"] is None
    assert where(report("cstates", "result"), state="(unknown)")
    assert "data limit" in powerprof("-report", "wakeups").stderr
