# SPDX-License-Identifier: GPL-2.0-only
"""Sleeps, causes and task time against planted workloads and perf, through both providers."""

import signal
import subprocess
import time

import pytest
from pytest import approx

from peers import mount_tracefs_privately
from product import (PLANT, POWERPROF, on_a_quiet_machine, only, planted, powerprof, report, run,
                     start, summary, total, where)
from rig import Guest

pytestmark = pytest.mark.alone

PLANTED_CAUSES = {
    "by-nanosleep": ("user-timer", "sleep or timeout"),
    "by-poll": ("user-timer", "sleep or timeout"),
    "by-timerfd": ("user-timer", "timerfd"),
    "by-condition": ("task", "woken by signaller"),
    "by-pipe": ("task", "woken by writer"),
}


def collect(provider, *workload):
    return planted(powerprof("-q", "-collect", "sleep", "-plugin", provider, "-r", "result", "--",
                             PLANT, *workload).stdout)


def assert_parts_add_up(result):
    figures, wakeups = summary(result), report("wakeups", result)
    states, processes = (
        report("cstates", result, "-filter", "basis=requested"),
        report("processes", result),
    )
    assert total(wakeups, "count") == total(processes, "wakeups") == figures["wakeups"]
    assert total(wakeups, "count", kind="unknown") < 0.02 * figures["wakeups"]
    assert total(processes, "cpu_s") == approx(total(states, "seconds", state="(busy)"), abs=1e-5)
    for cpu in report("cpus", result):
        assert cpu["busy_s"] + cpu["idle_s"] == approx(figures["duration_s"], abs=1e-6)
    assert (figures["lost_records"], figures["complete"]) == (0, 1)


def assert_planted_found(result, counts, asleep=0.9):
    threads, wakeups = report("processes", result, "-group-by", "thread"), report("wakeups", result)
    for thread, (kind, cause) in PLANTED_CAUSES.items():
        # Its start is a wake-up too.
        assert only(threads, thread=thread)["thread_wakeups"] == approx(counts[thread] + 1, 0.01)
        right = total(wakeups, "count", thread=thread, kind=kind, cause=cause)
        assert right >= 0.95 * total(wakeups, "count", thread=thread)
        # The rest find their CPU awake already.
        assert right >= asleep * counts[thread]
    assert_parts_add_up(result)


@on_a_quiet_machine
def test_planted_wakeups_have_their_count_kind_and_thread(provider):
    assert_planted_found("result", collect(provider, "wakers", 3000, 2))


@pytest.fixture(scope="module")
def debian():
    with Guest(board=False) as guest:
        yield guest


@on_a_quiet_machine
def test_planted_wakeups_on_debians_kernel(debian, provider):
    # From memory, as a page fault on the host's files would be a wake-up of its own.
    output = debian.run(f"rm -rf result; cp {PLANT} /run; {POWERPROF} -q -collect sleep -plugin "
                        f"{provider} -r result -- /run/plant wakers 5000 4", check=True).stdout
    # An emulated CPU takes longer to get back to sleep.
    assert_planted_found(debian.share / "result", planted(output), asleep=0.8)


@on_a_quiet_machine
def test_both_providers_agree_on_one_run():
    powerprof("-q", "-collect", "sleep", "-plugin", "wake-perf", "-r", "outer", "--",
              POWERPROF, "-q", "-collect", "sleep", "-plugin", "wake-bpf", "-r", "inner", "--",
              PLANT, "wakers", 1000, 1)
    inner = summary("inner")
    begin = inner["start_monotonic_s"] - summary("outer")["start_monotonic_s"]
    same_time = ("-time-filter", f"{begin}:{begin + inner['duration_s']}")
    assert summary("outer", *same_time)["wakeups"] == approx(inner["wakeups"], abs=2)
    assert summary("outer", *same_time)["busy_percent"] == approx(inner["busy_percent"], abs=1)
    by_perf = report("wakeups", "outer", "-group-by", "kind,cause,thread", *same_time)
    for row in report("wakeups", "inner", "-group-by", "kind,cause,thread", "-limit", 7):
        count = only(by_perf, kind=row["kind"], cause=row["cause"], thread=row["thread"])["count"]
        assert count == approx(row["count"], abs=2)


@on_a_quiet_machine
def test_idle_exits_are_perfs(provider):
    mount_tracefs_privately()
    run("perf", "record", "-q", "-a", "-k", "CLOCK_MONOTONIC", "-e", "power:cpu_idle",
        "-o", "perf.data", "--",
        POWERPROF, "-q", "-collect", "sleep", "-plugin", provider, "-r", "result", "--",
        PLANT, "wakers", 1000, 1)
    figures = summary("result")
    lines = run("perf", "script", "-i", "perf.data", "--ns", "-F", "time,trace").stdout.splitlines()
    exits = [float(line.split(":")[0]) - figures["start_monotonic_s"]
             for line in lines if "state=4294967295" in line]
    inside = sum(0 <= time < figures["duration_s"] for time in exits)
    assert inside > 1000
    assert total(report("cstates", "result"), "exits") == approx(inside, abs=2)


@on_a_quiet_machine
def test_a_spinning_thread_has_its_cpu_time(provider):
    collect(provider, "spin", "spinner", 1, 1500)
    assert only(report("processes", "result"), process="spinner")["cpu_s"] == approx(1.5, 0.02)
    assert only(report("cpus", "result"), cpu=1)["busy_percent"] > 98


@on_a_quiet_machine
def test_brief_threads_children_and_execs_are_all_there(provider):
    collect(provider, "brief", 100)
    rows = report("processes", "result", "-group-by", "process,pid,thread,tid,app")
    for name in ("brief-thread", "brief-child", "after-exec"):
        found = where(rows, thread=name, app=1)
        assert len(found) == 100
        assert all(row["cpu_s"] > 0.0005 for row in found)
    assert len({row["pid"] for row in where(rows, thread="brief-thread")}) == 1
    assert len(where(report("processes", "result"), process="after-exec")) == 100
    assert_parts_add_up("result")


@on_a_quiet_machine
def test_processes_with_one_pid_stay_apart(provider):
    pid = collect(provider, "reuse", 5)["pid"]
    rows = where(report("processes", "result"), pid=pid)
    assert {row["process"]: row["cpu_s"] for row in rows} == approx(
        {f"reused-{n}": n / 100 for n in range(1, 6)}, abs=0.003)


@on_a_quiet_machine
def test_thousands_of_threads_woken_at_once_all_count(provider):
    threads = 10_000
    blocked = collect(provider, "crowd", threads, 4)["blocked"]
    figures = summary("result")
    assert figures["lost_records"] == 0
    assert figures["app_thread_wakeups"] == approx(blocked + threads, 0.03)


def test_pids_are_those_of_the_collectors_namespace(provider):
    output = run("unshare", "--pid", "--fork", "--mount-proc", POWERPROF, "-q", "-collect", "sleep",
                 "-plugin", provider, "-r", "result", "--",
                 "sh", "-c", f"echo $$; exec {PLANT} sleeps inside 50 2000").stdout
    row = only(report("processes", "result", "-filter", "app=1"), process="inside")
    assert row["pid"] == int(output) and row["thread_wakeups"] >= 50


def test_a_process_in_a_container_has_both_pids():
    powerprof("-q", "-collect", "sleep", "-r", "result", "--",
              "unshare", "--pid", "--fork", PLANT, "sleeps", "inside", 5, 1000)
    row = only(
        report("processes", "result", "-group-by", "process,pid,inner_pid"), process="inside"
    )
    assert row["inner_pid"] == 1 and row["pid"] > 1


def test_an_overflow_is_counted_and_leaves_unknown_time(provider, background):
    collector = background(start("result", "-collect", "sleep", "-plugin", provider))
    collector.send_signal(signal.SIGSTOP)
    subprocess.run([PLANT, "pingpong", "100000", "0", "0"], check=True, capture_output=True)
    collector.send_signal(signal.SIGCONT)
    time.sleep(0.2)
    powerprof("-command", "stop", "-r", "result")
    figures, states = summary("result"), report("cstates", "result", "-filter", "cpu=0")
    assert figures["lost_records"] > 100000
    assert only(states, state="(unknown)")["percent"] > 10
    assert total(states, "seconds") == approx(figures["duration_s"], abs=1e-6)
    assert "records were lost" in powerprof("-report", "wakeups", "-format", "csv").stderr
