# SPDX-License-Identifier: GPL-2.0-only
"""Whatever befalls a collector: nothing flushed is lost, losses count, and nothing is left."""

import contextlib
import os
import random
import re
import resource
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
from pytest import approx

from driven import driven
from product import (PLANT, POWERPROF, PREFIX, SOURCE, only, powerprof, report, run, start, summary,
                     total, wait_until, where)

COLLECT = ("-q", "-collect", "sleep", "-r", "result")


def send(result, command):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as client:
        client.connect(f"{result}/control")
        client.send(command.encode())
        if client.recv(100) != b"\0":
            raise ConnectionError


def killed_run(result, types, seconds):
    """Marks and flushes until it is killed or done. Returns the marks that were flushed."""
    command = [POWERPROF, "-q", "-collect", types, "-interval", "1", "-r", result, "--", "cat"]
    flushed = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as collector:
        killer = threading.Timer(seconds, collector.kill)
        killer.start()
        with contextlib.suppress(ConnectionError):
            os.write(collector.stdin.fileno(), b"!")
            for number in range(10 if os.read(collector.stdout.fileno(), 1) else 0):
                for command in (f"mark={number}", "pause", "resume"):
                    time.sleep(0.0005)
                    send(result, command)
                    flushed += [str(number)] * (command == "pause")
        # The streams end only when every process that was started has.
        assert collector.communicate(timeout=20)[1] == b""
        killer.cancel()
    assert collector.returncode in (0, -signal.SIGKILL)
    return flushed, collector.returncode


@pytest.mark.parametrize("types, kills", [("sleep", 120), ("frequency,devices", 60), ("all", 20)])
def test_200_kills_at_random_moments_lose_nothing_that_was_flushed(types, kills):
    began = time.monotonic()
    assert len(killed_run("whole", types, 60)[0]) == 10
    lifetime, chance, outcomes = time.monotonic() - began, random.Random(types), []
    while len(outcomes) < kills:
        result, moment = f"r{len(os.listdir())}", chance.uniform(0, lifetime)
        flushed, status = killed_run(result, types, moment)
        if status == 0:
            lifetime = moment
            continue
        outcomes.append(len(flushed))
        opened = powerprof("-report", "phases", "-format", "csv", "-r", result, check=False)
        assert opened.returncode == 0 or not flushed and opened.returncode == 1, opened.stderr
        assert "damaged" not in opened.stderr and "being written" not in opened.stderr
        phases = [line.split(",")[0] for line in opened.stdout.splitlines()[2:]]
        assert phases[:len(flushed)] == flushed
    assert len(set(outcomes)) > 1, "all kills fell at one stage"


@pytest.mark.parametrize("options, full, message", [
    ("ro", "true", "Read-only file system"),
    ("size=4k", "head -c 4096 /dev/zero >disk/full", "No space left"),
    ("nr_inodes=2", "true", "No space left")])
def test_a_place_that_cannot_take_the_result_stops_the_run_before_the_app(options, full, message):
    done = run("unshare", "-m", "sh", "-c",
               f"mkdir disk; mount -t tmpfs -o {options} none disk; {full}; {POWERPROF} -collect "
               "sleep -r disk/result -- touch ran; echo $?; ls disk | grep -v full; ls")
    assert done.stdout.split() == ["125", "disk"] and message in done.stderr


def test_a_result_that_cannot_be_written_to_still_gives_its_names():
    powerprof("-collect", "hotspots", "-finalization-mode", "deferred", "-r", "result", "--",
              PLANT, "spin", "app", -1, 100)
    done = run("unshare", "-m", "sh", "-c", "mount --bind -o ro result result;"
               f"{POWERPROF} -report callstacks -r result; {POWERPROF} -finalize -r result",
               check=False)
    assert "spin_until" in done.stdout
    assert done.returncode == 1 and "Read-only" in done.stderr


def test_with_too_few_descriptors_a_run_works_or_says_why_not():
    statuses = set()
    for limit in range(4, 26):
        result = Path(f"r{limit}")
        done = powerprof(
            "-collect", "frequency,devices", "-r", result, "--", "true", check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)))
        statuses.add(done.returncode)
        if done.returncode:
            assert "Too many open files" in done.stderr and not result.exists(), limit
        else:
            assert summary(result)["complete"] == 1
            assert "was installed" not in done.stderr, limit
    assert statuses == {0, 125}


@contextlib.contextmanager
def stopped(collector):
    collector.send_signal(signal.SIGSTOP)
    wait_until(lambda: ") T " in Path(f"/proc/{collector.pid}/stat").read_text())
    yield
    collector.send_signal(signal.SIGCONT)


@pytest.mark.alone
def test_a_reader_that_is_stopped_past_a_flush_loses_nothing_that_fits_its_rings(background):
    collector = background(start("result", "-collect", "sleep"))
    with stopped(collector):
        app = os.posix_spawn(PLANT, [PLANT, "sleeps", "meanwhile", "12", "100000"], {})
        switches = os.wait4(app, 0)[2].ru_nvcsw
    powerprof("-command", "stop")
    figures = summary("result")
    assert (figures["lost_records"], figures["complete"]) == (0, 1)
    woken = only(report("processes", "result"), process="meanwhile")["thread_wakeups"]
    assert woken == approx(switches, abs=1) and switches > 10
    assert total(report("cstates", "result"), "seconds", state="(unknown)") == 0


def test_samples_that_overflow_their_ring_are_counted(background):
    script = f"read go; {PLANT} spin app -1 1000; echo done"
    collector = background(start("result", "-collect", "hotspots", "-knob", "sampling-mode=sw",
                                 "--", "sh", "-c", script, stdin=subprocess.PIPE))
    with stopped(collector):
        collector.stdin.close()
        assert collector.stdout.readline() == "done\n"
    assert collector.wait(60) == 0
    kept, lost = total(report("hotspots", "result"), "samples"), summary("result")["lost_records"]
    assert kept < 700 and kept + lost >= 900
    assert "records were lost" in powerprof("-report", "hotspots").stderr


def test_an_overflow_just_before_the_end_is_counted(provider, background):
    collector = background(start("result", *COLLECT[:3], "-plugin", provider, "--", "sh", "-c",
                                 f"read go; {PLANT} pingpong 100000 0 0", stdin=subprocess.PIPE))
    with stopped(collector):
        collector.stdin.close()
        collector.stdout.read()
    assert collector.wait(60) == 0 and summary("result")["lost_records"] > 100000


def test_of_several_collections_into_one_folder_one_gets_it(background):
    rivals = [background(subprocess.Popen([POWERPROF, *COLLECT, "-d", "0.1"],
                                          stderr=subprocess.DEVNULL)) for _ in range(4)]
    assert sorted(rival.wait(20) for rival in rivals) == [0, 1, 1, 1]
    assert summary("result")["complete"] == 1


@pytest.mark.alone
def test_killing_one_of_two_collections_leaves_the_other_exact(background):
    doomed, _ = (background(start(name, "-collect", "sleep")) for name in ("doomed", "result"))
    run(PLANT, "sleeps", "before", 50, 1000)
    doomed.kill()
    doomed.wait()
    run(PLANT, "sleeps", "after", 50, 1000)
    powerprof("-command", "stop", "-r", "result")
    rows = report("processes", "result")
    assert [only(rows, process=name)["thread_wakeups"] for name in ("before", "after")] == approx(
        [52, 52], abs=3)


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    run("cc", "-shared", "-fPIC", f"-I{PREFIX}/include", SOURCE / "tests/programs/failing_plugin.c",
        "-o", folder / "failing.so")

    def collect(how, *arguments):
        return powerprof(*COLLECT, "-knob", f"fail={how}", *arguments, check=False,
                         env={**os.environ, "POWERPROF_PLUGIN_PATH": str(folder),
                              "ASAN_OPTIONS": f"{os.getenv('ASAN_OPTIONS', '')}:handle_segv=0"})
    return collect


@pytest.mark.parametrize("how, reason", [("probe", "gave no reason"), ("start", "sensor is busy")])
def test_a_plugin_that_cannot_start_leaves_its_reason_and_no_counter(failing, how, reason):
    required = failing(how, "-require", "readings", "--", "touch", "ran")
    assert (required.returncode, os.listdir()) == (125, []) and reason in required.stderr
    assert failing(how, "--", "true").returncode == 0
    assert reason in only(report("sources", "result"), source="failing")["reason"]
    assert not where(report("counters", "result"), source="failing")
    assert summary("result")["wakeups"] is not None


@pytest.mark.parametrize("how, readings", [("sample", None), ("nonsense", 1)])
def test_a_plugin_that_fails_at_work_harms_only_its_own_figures(failing, how, readings):
    assert failing(how, "--", "true").returncode == 0
    rows = where(report("counters", "result"), source="failing")
    assert (rows[0]["total"] if rows else None) == readings
    assert summary("result")["complete"] == 1 and len(report("cpus", "result")) == os.cpu_count()


def test_a_plugin_that_crashes_takes_neither_the_app_nor_what_was_flushed(failing):
    done = failing("crash", "--", "sh", "-c", f"sleep 1.2; {POWERPROF} -command mark; echo lived")
    assert (done.returncode, done.stdout) == (-signal.SIGSEGV, "lived\n")
    figures = summary("result")
    assert figures["complete"] == 0 and figures["duration_s"] >= 1


@pytest.mark.parametrize("damage, message", [
    ("rm", "no plugin for it was installed"), ("truncate -s 0", "could not be loaded")])
def test_a_plugin_that_was_left_out_or_cannot_be_loaded_is_said_to_be(damage, message):
    run("cp", "-r", PREFIX / "lib/powerprof", "plugins")
    done = run("unshare", "-m", "sh", "-ec",
               f"(cd plugins; {damage} wake-*.so apwr.so); mount --bind plugins "
               f"{PREFIX}/lib/powerprof; {POWERPROF} -collect sleep -- true")
    said = " ".join(done.stderr.split())
    assert re.search(f"(Wake-ups|Causes) unavailable: [^:]*{message}", said)


@pytest.fixture(scope="module")
def board():
    with driven(files=["/usr/sbin/bpftool"]) as machine:
        yield machine


def test_stepping_the_calendar_moves_no_figure(board):
    board.clear()
    steps = "".join(f"date -s {day} >/dev/null; plant sleeps app 20 10000; powerprof -command mark;"
                    for day in ("2037-01-01", "1971-01-01", "2001-01-01"))
    began, uptime_before, uptime_after = map(float, board.sh(
        "date +%s; cut -d' ' -f1 /proc/uptime; powerprof -q -collect all -r result -knob "
        f"enable-stack-collection=true -- sh -ec '{steps}'; cut -d' ' -f1 /proc/uptime").split())
    result = board.fetch()
    figures = summary(result)
    assert 0.6 < figures["duration_s"] == figures["elapsed_s"] < uptime_after - uptime_before
    assert 0 <= figures["start_epoch_s"] - began < uptime_after - uptime_before + 1
    assert (figures["suspended_s"], figures["energy_gap_s"], figures["complete"]) == (0, 0, 1)
    assert all(phase["seconds"] > 0.2 for phase in report("phases", result)[:3])
    sleeps = report("wakeups", result, "-filter", "process=app", "-group-by", "module,timeout_ms")
    assert total(sleeps, "count", module="plant", timeout_ms=10) > 45


STATE = """
/usr/sbin/bpftool prog; /usr/sbin/bpftool map; /usr/sbin/bpftool link
cut -d' ' -f1,3 /proc/modules; cat /proc/mounts; ls /tmp /run/tmp /dev/shm
cd /sys/kernel/tracing; ls instances; cat set_event tracing_on current_tracer trace_clock
cd /proc/sys/kernel; cat perf_event_paranoid kptr_restrict sched_schedstats bpf_stats_enabled
cd /sys/devices/system/cpu; cat cpu*/cpufreq/scaling_governor cpu*/cpuidle/*/disable
pidof powerprof plant || true
"""


def state_of(board):
    """Without bpftool's own programs, which come and go with it."""
    return re.sub(r"(?ms)^\d+: [^\n]* name (libbpf|pid_iter).*?(?=^\S)", "", board.sh(STATE))


def test_a_killed_collector_leaves_the_machine_as_it_was(board):
    board.clear()
    board.sh("insmod $DRIVER")
    before = state_of(board)
    for plugin in ("apwr", "wake-bpf", "wake-perf"):
        board.sh(f"powerprof -q -collect all -knob enable-stack-collection=true -plugin {plugin} "
                 f"-r {plugin} & until [ -s {plugin}/recording ]; do sleep 0.1; done; echo $! >pid")
        assert state_of(board) != before
        board.sh("kill -9 $(cat pid)")
        wait_until(lambda: state_of(board) == before)
    assert board.trouble() == []
