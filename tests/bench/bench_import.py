# SPDX-License-Identifier: GPL-2.0-only
"""Importing and reporting real traces of 1 MB and 1 GB, against the tools that read each format."""

import functools
import itertools
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from product import PLANT, POWERPROF, run, summary
from traces import PAGE, PERF_EVENTS, Recording, record

from .figures import Figure, Row, cost_of, interleave, median

MB = 1_000_000
LARGE = int(os.environ.get("BENCH_IMPORT_MB", 1000))
MEMORY_GOAL_MB = 128
# Each copy of the recording starts this much later, so that CPUs are never silent for a second.
STEP_S = 1


def ours(trace: str) -> float:
    shutil.rmtree("result", ignore_errors=True)
    return (cost_of(POWERPROF, "-q", "-import", trace, "-r", "result").wall_s
            + cost_of(POWERPROF, "-report", "cstates", "-r", "result").wall_s)


def theirs(*command: str) -> float:
    return cost_of(*command).wall_s


def peak_mb(trace: str) -> float:
    """Of the import with the summary that it prints."""
    shutil.rmtree("result", ignore_errors=True)
    run("time", "-f", "%M", "-o", "peak", POWERPROF, "-import", trace, "-r", "result")
    assert summary("result")["complete"]
    return int(Path("peak").read_text()) * 1024 / MB


def compare(trace: str, megabytes: int, peer: str, *arguments: str) -> Iterator[Row]:
    samples = interleave(15 if megabytes == 1 else 1, {
        "ours": functools.partial(ours, trace),
        "peer": functools.partial(theirs, *peer.split(), *arguments, trace)})
    yield Row(f"s for {megabytes} MB of {trace}, against {peer}", median(samples["ours"]),
              median(samples["peer"]), 0.5)
    if megabytes > 1:
        yield Row("  MB of memory", Figure(peak_mb(trace)), None, MEMORY_GOAL_MB)


def write_text(report: bytes, megabytes: int) -> None:
    """idlestat needs the version, and refuses the tracefs text of today's kernels."""
    cpus, _, events = report.partition(b"\n")
    parts = re.split(rb"(\d+)(?=\.\d{6}: )", events[:events.rfind(b"\n", 0, megabytes * MB) + 1])
    seconds = [int(part) for part in parts[1::2]]
    with open("trace.txt", "wb") as file:
        file.write(b"version = 6\n" + cpus + b"\n")
        for copy in itertools.takewhile(lambda _: file.tell() < 0.99 * megabytes * MB,
                                        itertools.count()):
            later = {second: b"%d" % (second + copy * STEP_S) for second in set(seconds)}
            parts[1::2] = map(later.__getitem__, seconds)
            file.write(b"".join(parts))


def ftrace(recording: Recording, megabytes: int) -> Iterator[Row]:
    pages = megabytes * MB // PAGE // len(recording.pages)
    part = Recording({}, [cpu[:pages * PAGE] for cpu in recording.pages])
    part.write_dat("trace.dat")
    report = run("trace-cmd", "report", "trace.dat").stdout.encode(errors="surrogateescape")
    part.write_dat("trace.dat", max(round(megabytes * MB / sum(map(len, part.pages))), 1),
                   STEP_S * 10**9)
    yield from compare("trace.dat", megabytes, "trace-cmd report")
    os.remove("trace.dat")
    write_text(report, megabytes)
    yield from compare("trace.txt", megabytes, "idlestat", "--import", "-c", "-p", "-w", "-f")
    os.remove("trace.txt")


def perf(megabytes: int) -> Iterator[Row]:
    trips = megabytes * 550
    run("perf", "record", "-N", "--no-bpf-event", "-a", "-g", "-m", "32M", "-e", "cpu-clock", "-e",
        PERF_EVENTS, "-o", "perf.data", f"--max-size={megabytes}M", PLANT, "pingpong", 2 * trips, 0,
        1, timeout=300, check=False)
    yield from compare("perf.data", max(round(os.path.getsize("perf.data") / MB), 1)
                       if megabytes > 1 else 1, "perf script", "-i")
    os.remove("perf.data")


def measure() -> Iterator[Row]:
    recording, _ = record("sh", "-c", f"{PLANT} wakers 300 1 & {PLANT} pingpong 10000 0 1; wait")
    for megabytes in (1, LARGE):
        yield from ftrace(recording, megabytes)
        yield from perf(megabytes)
