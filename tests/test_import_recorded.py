# SPDX-License-Identifier: GPL-2.0-only
"""Planted workloads, as this kernel, trace-cmd and perf write them down."""

import re
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from peers import mount_tracefs_privately
from planted_code import SPLIT, build, line
from product import (PLANT, POWERPROF, on_a_quiet_machine, only, planted, powerprof, report, run,
                     summary, total)
from test_wakeups import PLANTED_CAUSES
from traces import PAGE, PERF_EVENTS, Recording, record

pytestmark = pytest.mark.alone

WAKERS = (PLANT, "wakers", 500, 1)
PERF = ("perf", "record", "-N", "--no-bpf-event", "-o", "perf.data")


def imported(path, result="result"):
    return " ".join(powerprof("-import", path, "-r", result).stdout.split())


def assert_planted_found(result, counts):
    threads, wakeups = report("processes", result, "-group-by", "thread"), report("wakeups", result)
    for thread, (kind, cause) in PLANTED_CAUSES.items():
        assert only(threads, thread=thread)["thread_wakeups"] == approx(counts[f"{thread}.blocked"],
                                                                        rel=0.03)
        right = total(wakeups, "count", thread=thread, kind=kind, cause=cause)
        assert right >= 0.9 * total(wakeups, "count", thread=thread) > 0


def figures(result):
    """Without the flags, another kind of wake-up can have another waker."""
    return ({(row["kind"], row["cause"], row["tid"]): row["count"]
             for row in report("wakeups", result, "-group-by", "kind,cause,tid")
             if row["kind"].endswith("timer")},
            [(row["entries"], row["exits"]) for row in report("cstates", result) if row["entries"]])


@on_a_quiet_machine
def test_every_dialect_of_one_recording_gives_the_planted_wakeups():
    recording, output = record(*WAKERS, options=("noirq-info", "irq-info", "latency-format"))
    recording.write_dat("v6.dat")
    run("trace-cmd", "convert", "--file-version", "7", "--compression", "zstd", "-i", "v6.dat",
        "-o", "v7.dat")
    texts = recording.texts | {f"report{flag}": run("trace-cmd", "report", flag, "v6.dat").stdout
                               for flag in ("-t", "-l", "-N", "--ts-diff")}
    for name, text in texts.items():
        Path(name).write_text(text, errors="surrogateescape")
    imported("v6.dat", "binary")
    assert_planted_found("binary", planted(output))
    expected, busy = figures("binary"), summary("binary")["busy_percent"]
    for name in ("v7.dat", *texts):
        assert "could not be read" not in imported(name, f"of {name}")
        assert figures(f"of {name}") == expected, name
        assert summary(f"of {name}")["busy_percent"] == approx(busy, abs=0.1)


def test_a_long_trace_dat_is_read_whole_in_little_memory():
    recording, _ = record(PLANT, "pingpong", 2000, 0, 0)
    copies = 150_000_000 // sum(map(len, recording.pages))
    recording.write_dat("once.dat", lean=True)
    recording.write_dat("long.dat", copies, 10**10, lean=True)
    imported("once.dat", "once")
    run("time", "-f", "%M", "-o", "peak", POWERPROF, "-q", "-import", "long.dat", "-r", "long")
    Path("long.dat").unlink()
    assert int(Path("peak").read_text()) < 64_000
    assert total(report("processes", "long"), "thread_wakeups") == approx(
        copies * total(report("processes", "once"), "thread_wakeups"), abs=copies)


def test_an_overrun_ring_is_counted_and_a_bad_page_is_refused():
    recording, _ = record(PLANT, "pingpong", 3000, 0, 0, kilobytes=64)
    kept, written = map(int, re.search(r"written: (\d+)/(\d+)", recording.texts["plain"]).groups())
    Path("text").write_text(recording.texts["plain"], errors="surrogateescape")
    recording.write_dat("trace.dat", lean=True)
    imported("text", "text-result")
    imported("trace.dat")
    assert summary("text-result")["lost_records"] == written - kept > 0
    dropped = re.findall(r"\[(\d*) ?EVENTS DROPPED", run("trace-cmd", "report", "trace.dat").stdout)
    assert summary("result")["lost_records"] == sum(int(count or 1) for count in dropped) > 0

    pages = recording.pages[0]
    Recording({}, [pages[:PAGE] + b"\x0f" * PAGE + pages[2 * PAGE:]]).write_dat("bad", lean=True)
    done = powerprof("-import", "bad", "-r", "none", check=False)
    assert re.search(r"CPU 0: event \d+: the page after it is damaged", done.stderr)
    assert not Path("none").exists()


@on_a_quiet_machine
def test_perfs_tracepoints_give_the_planted_wakeups():
    mount_tracefs_privately()
    output = run(*PERF, "-B", "-z", "-a", "-m", "8M", "-e", PERF_EVENTS, *WAKERS).stdout
    imported("perf.data")
    assert_planted_found("result", planted(output))
    assert only(report("processes", "result"), process="plant")["thread_wakeups"] > 500


@on_a_quiet_machine
def test_perfs_call_chains_name_the_code_that_slept():
    mount_tracefs_privately()
    run(*PERF, "-a", "-g", "-e", "power:cpu_idle,sched:sched_switch,sched:sched_waking",
        build("lines", "-fno-omit-frame-pointer"), "sleeps", 50)
    imported("perf.data")
    rows = report("wakeups", "result", "-group-by", "callstack", "-filter", "process=lines")
    assert sum(row["count"] for row in rows if "_caller at" in row["callstack"]) > 50


@pytest.mark.parametrize("flags, options", [((), ()), (("-no-pie",), ("-o", "-")),
                                            ((), ("-z", "--buildid-mmap", "-o", "-"))],
                         ids=["file", "pipe", "compressed pipe"])
def test_samples_land_on_their_functions_as_in_perf_report(flags, options):
    command = [*PERF, "-e", "cpu-clock", "-c", "200000", "-g", *options,
               build("lines", "-fno-omit-frame-pointer", *flags), "split", "150"]
    if "-" in options:
        stream = subprocess.run(command, capture_output=True, check=True).stdout
        Path("perf.data").write_bytes(stream)
        subprocess.run([POWERPROF, "-q", "-import", "-", "-r", "result"], input=stream, check=True)
    else:
        run(*command)
        imported("perf.data")
    rows = report("hotspots", "result")
    assert [only(rows, function=name)["percent"] for name in SPLIT] == approx([*SPLIT.values()],
                                                                              abs=5)
    assert total(rows, "cpu_s") == approx(total(rows, "samples") * 200e-6)
    top = report("hotspots", "result", "-group-by", "source-line")[0]
    assert top["source-line"] == line("sixty")
    assert ";main;" in report("callstacks", "result")[0]["callstack"]
    theirs = run("perf", "script", "-G", "-F", "ip,sym", "-i", "perf.data").stdout.split()[1::2]
    assert (total(rows, "samples"), only(rows, function="sixty")["samples"]) == (
        len(theirs), theirs.count("sixty"))


def test_a_binary_without_a_build_id_lends_no_names_once_it_has_changed():
    run(*PERF, "-B", "-e", "cpu-clock", build(), "split", 20)
    build("lines", "-O1")
    assert "lacks their build-ids" in imported("perf.data")
    assert report("hotspots", "result")[0]["function"] == "(no symbol in lines)"


def test_the_tracepoints_of_one_program_are_not_taken_for_the_machines():
    mount_tracefs_privately()
    run(*PERF, "-B", "-e", "sched:sched_switch", PLANT, "sleeps", "app", 10, 100)
    assert "record with -a" in powerprof("-import", "perf.data", check=False).stderr


def test_tracepoints_that_perf_only_sampled_are_not_taken_for_all():
    mount_tracefs_privately()
    for option, result in (("-F", "sampled"), ("-c", "whole")):
        run(*PERF, "-B", "-a", option, 999, "-e", "sched:sched_switch", PLANT, "pingpong", 9, 0, 0)
        done = powerprof("-import", "perf.data", "-r", result, check=False)
        assert ("perf took only some" in done.stderr) == bool(done.returncode) == (option == "-F")


def test_perfs_losses_are_counted_once():
    mount_tracefs_privately()
    run(*PERF, "-B", "-a", "-m", "1", "-e", "sched:sched_switch,sched:sched_waking", PLANT,
        "pingpong", 20000, 0, 0)
    dump = run("perf", "report", "-D").stdout
    counts = [sum(map(int, re.findall(pattern, dump))) for pattern in (
        r"PERF_RECORD_LOST: .* lost:(\d+)", r"PERF_RECORD_LOST_SAMPLES: .* lost samples :(\d+)")]
    imported("perf.data")
    assert summary("result")["lost_records"] == max(counts) > 0
