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
    report = "hotspots" if trace == "perf.data" else "cstates"
    shutil.rmtree("result", ignore_errors=True)
    return (cost_of(POWERPROF, "-q", "-import", trace, "-r", "result").wall_s
            + cost_of(POWERPROF, "-report", report, "-r", "result").wall_s)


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
    yield Row(f"s for {os.path.getsize(trace) / MB:.0f} MB of {trace}, against {peer}",
              median(samples["ours"]), median(samples["peer"]), 0.5)
    if megabytes > 1:
        yield Row("  MB of memory", Figure(peak_mb(trace)), None, MEMORY_GOAL_MB)


def write_text(path: str, report: bytes, megabytes: int) -> None:
    """idlestat needs the version, and refuses the tracefs text of today's kernels."""
    cpus, _, events = report.partition(b"\n")
    parts = re.split(rb"(\d+)(?=\.\d{6}: )", events[:events.rfind(b"\n", 0, megabytes * MB) + 1])
    seconds = [int(part) for part in parts[1::2]]
    with open(path, "wb") as file:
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
    copies = max(round(megabytes * MB / sum(map(len, part.pages))), 1)
    # The formats and symbols that trace-cmd adds come to several MB more.
    part.write_dat("trace.dat", copies, STEP_S * 10**9)
    yield from compare("trace.dat", megabytes, "trace-cmd report")
    run("trace-cmd", "convert", "--file-version", "7", "--compression", "zstd", "-i", "trace.dat",
        "-o", "v7.dat")
    if megabytes > 1:
        yield Row("  MB of memory, once compressed", Figure(peak_mb("v7.dat")), None,
                  MEMORY_GOAL_MB)
    os.remove("trace.dat")
    os.remove("v7.dat")
    # idlestat passes over most lines of the first, and uses every line of the second.
    its_own = b"".join(line for line in report.splitlines(keepends=True)
                       if re.search(rb"^cpus=| cpu_idle:| irq_handler_entry:", line))
    for path, text in (("all.txt", report), ("idle.txt", its_own)):
        write_text(path, text, megabytes)
        yield from compare(path, megabytes, "idlestat", "--import", "-c", "-p", "-w", "-f")
        os.remove(path)


def record_perf(trips: int) -> int:
    run("perf", "record", "-N", "--no-bpf-event", "-a", "-g", "-m", "32M", "-e", "cpu-clock", "-e",
        PERF_EVENTS, "-o", "perf.data", PLANT, "pingpong", trips, 0, 1, timeout=240)
    return os.path.getsize("perf.data")


def perf(megabytes: int) -> Iterator[Row]:
    empty, trips = record_perf(1), 5000
    per_trip = (record_perf(trips) - empty) / trips
    record_perf(max(round((megabytes * MB - empty) / per_trip), 100))
    yield from compare("perf.data", megabytes, "perf script", "-i")
    for path in Path().glob("perf.data*"):
        path.unlink()


def measure() -> Iterator[Row]:
    recording, _ = record("sh", "-c", f"{PLANT} wakers 300 1 & {PLANT} pingpong 10000 0 1; wait")
    yield Row("s for only starting two empty programs",
              median([theirs("true") + theirs("true") for _ in range(15)]), None, None)
    for megabytes in (1, LARGE):
        yield from ftrace(recording, megabytes)
        yield from perf(megabytes)
