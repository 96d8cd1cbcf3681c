# SPDX-License-Identifier: GPL-2.0-only
"""Other people's traces, against the independent counts that come with them, and against perf."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from product import only, powerprof, report, run, summary, total, where

JUNO = "juno-sched-load.report-ns"


def imported(path, *options):
    return powerprof("-import", path, "-r", "result", *options).stdout


def open_at_the_end(text, kind):
    """Each CPU's last state and its time, which the expected files leave out."""
    events = re.findall(rf"(\d+\.\d+): .*\b{kind}\w*: +state=(\d+) cpu_id=(\d+)", text)
    return {int(cpu): (int(state), float(time))
            for time, state, cpu in sorted(events, key=lambda event: float(event[0]))}


@pytest.mark.parametrize("name, expected", [
    ("android-systrace.txt", "android-systrace"), ("android-systrace.html", "android-systrace"),
    ("juno-sched-load.dat", JUNO), ("juno-sched-load.v7-zstd.dat", JUNO), (f"{JUNO}.txt", JUNO),
    ("juno-sched-load.report.txt", "juno-sched-load.report"),
    ("no-final-newline.txt", "no-final-newline"), ("unsorted-idle.txt", "unsorted-idle")])
def test_residency_is_the_expected(shared_data, name, expected):
    traces = shared_data / "traces"
    counted = json.loads((traces / f"{expected}.expected.json").read_text())
    text, end = (traces / f"{expected}.txt").read_text(), counted["last_ns"] / 1e9
    imported(traces / name)
    figures, states, speeds = summary("result"), report("cstates", "result"), report("pstates",
                                                                                     "result")
    assert figures["duration_s"] == approx(end - counted["first_ns"] / 1e9, abs=1e-8)
    assert figures["complete"] == (name != "unsorted-idle.txt")
    assert figures["energy_j"] is None and figures["lost_records"] == 0
    last_state, last_speed = open_at_the_end(text, "cpu_idle"), open_at_the_end(text,
                                                                                "cpu_frequency")
    ended = 0
    for key, own in counted["cpus"].items():
        cpu = int(key)
        entries = Counter({int(index): state["entries"] for index, state in own["idle"].items()})
        seconds = Counter({int(index): state["seconds"] for index, state in own["idle"].items()})
        ended += entries.total()
        state, since = last_state.get(cpu, (99, 0))
        if state < 16:
            entries[state] += 1
            seconds[state] += end - since
        rows = [row for row in where(states, cpu=cpu) if row["entries"]]
        assert {row["index"]: row["entries"] for row in rows} == entries
        assert {row["index"]: row["seconds"] for row in rows} == approx(seconds, abs=1e-7)
        assert total(states, "seconds", cpu=cpu) == approx(figures["duration_s"], abs=1e-6)

        times = Counter(own.get("freq_seconds_with_devlib", own["freq_seconds"]))
        if cpu in last_speed:
            times[str(last_speed[cpu][0])] += end - last_speed[cpu][1]
        assert total(speeds, "seconds", cpu=cpu, other=None) == approx(times.total(), abs=1e-7)
        for khz, time in times.items():
            assert total(speeds, "seconds", cpu=cpu, mhz=int(khz) / 1e3) == approx(time, abs=1e-7)
    assert figures["wakeups"] == total(report("wakeups", "result"), "count") == ended


def test_systrace_has_its_processes_and_calendar(shared_data):
    assert "announces 180350 events, and it has 2506" in imported(
        shared_data / "traces/android-systrace.html")
    threads = report("processes", "result", "-group-by", "process,pid,thread,tid")
    text = (shared_data / "traces/android-systrace.txt").read_text()
    tid, pid = re.search(r"background2-12-(\d+) +\( *(\d+)\)", text).groups()
    assert only(threads, tid=int(tid)).items() >= {"thread": "background2-12",
                                                   "pid": int(pid)}.items()
    assert only(threads, tid=7952)["thread"] == "atrace"
    assert only(threads, tid=7464)["thread"] == "Jit thread pool"
    wakeups = re.findall(r"-(\d+) +\(.*sched_wakeup: .* pid=(\d+)", text)
    assert total(threads, "thread_wakeups") == sum(waker != woken for waker, woken in wakeups)
    assert summary("result")["start_epoch_s"] == approx(1495123564.025 - 110e-6, abs=1e-5)


def test_a_phones_perfetto_trace_is_as_protoc_decodes_it(shared_data):
    trace = shared_data / "traces/galaxy-s20.perfetto-trace"
    Path("trace.proto").write_text("""syntax = "proto2";
        message Trace { repeated Packet packet = 1; } message Packet { optional Bundle bundle = 1; }
        message Bundle { repeated Event event = 2; }
        message Event { optional uint64 time = 1; optional Idle idle = 13; }
        message Idle { optional uint32 state = 1; optional uint32 cpu = 2; }""")
    with open(trace, "rb") as file:
        text = run("protoc", "--decode=Trace", "trace.proto", stdin=file).stdout
    events = sorted(tuple(map(int, found)) for found in re.findall(
        r"time: (\d+)\s+idle {\s+state: (\d+)\s+cpu: (\d+)", text))
    assert len(events) == 11687
    end, seconds, entered = max(map(int, re.findall(r"time: (\d+)", text))), Counter(), {}
    for time, state, cpu in [*events, *((end, 99, cpu) for cpu in range(8))]:
        if cpu in entered:
            since, was = entered.pop(cpu)
            seconds[cpu, was] += (time - since) / 1e9
        if state < 16:
            entered[cpu] = time, state
    assert "CPUs 4, 7, whose time is" in imported(trace)
    states = report("cstates", "result")
    assert {(row["cpu"], row["index"]): row["seconds"] for row in states
            if row["entries"]} == approx(seconds, abs=1e-7)
    assert only(states, cpu=4)["state"] == "(unknown)"
    assert only(report("cpus", "result"), cpu=7)["wakeups"] is None


def test_call_chains_give_the_shares_that_perf_reports(shared_data):
    data = shared_data / "perf/callgraph-3.8.perf.data"
    imported(data)
    theirs = run("perf", "report", "-f", "-i", data, "--stdio", "--no-children", "-n", "-g", "none",
                 "--sort", "dso").stdout
    modules = report("hotspots", "result", "-group-by", "module")
    assert total(modules, "samples") == 1768
    assert sorted((row["samples"], row["percent"]) for row in modules) == [
        (count, approx(percent, abs=0.02)) for count, percent in sorted(
            (int(count), float(percent))
            for percent, count in re.findall(r"^ +([\d.]+)% +(\d+)", theirs, re.MULTILINE))]
    assert any(";" in row["callstack"] for row in report("callstacks", "result"))
    figures = summary("result")
    assert [figures[name] for name in ("wakeups", "busy_percent", "energy_j")] == [None] * 3
    assert all(row["cpu_s"] is None for row in modules)


@pytest.mark.parametrize("event, samples", [(None, 97), ("instructions", 80),
                                            ("branch-instructions:pp", 14)])
def test_the_samples_of_different_events_are_not_added(shared_data, event, samples):
    options = ["-sample-event", event] if event else []
    imported(shared_data / "perf/lost-samples.perf.data", *options)
    rows = report("hotspots", "result", "-group-by", "cpu,module")
    assert total(rows, "samples") == total(rows, "samples", cpu=None) == samples
    assert summary("result")["lost_records"] == 2


@pytest.mark.parametrize("name, keep, words", [
    ("traces/juno-sched-load.dat", 3_400_000, "cut off at byte 3400000"),
    ("traces/juno-sched-load.v7-zstd.dat", 300_000, "cut off"),
    ("perf/callgraph-3.8.perf.data", 150, "byte 136: the list of events is cut off")])
def test_a_file_that_ends_before_it_can_be_read_is_refused(shared_data, name, keep, words):
    Path("cut").write_bytes((shared_data / name).read_bytes()[:keep])
    done = powerprof("-import", "cut", "-r", "result", check=False)
    assert (done.returncode, done.stdout) == (1, "") and words in done.stderr
    assert not Path("result").exists()


@pytest.mark.parametrize("name", [
    "traces/galaxy-s20.perfetto-trace", "traces/android-systrace.html",
    "perf/callgraph-3.8.perf.data"])
def test_a_cut_off_file_gives_what_came_before(shared_data, name):
    Path("cut").write_bytes((shared_data / name).read_bytes()[:290_001])
    assert "The imported file is cut off" in imported("cut")
    assert summary("result")["complete"] == 0
