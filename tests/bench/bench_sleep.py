# SPDX-License-Identifier: GPL-2.0-only
"""`-collect sleep` and `-report wakeups`, against perf on the tracepoints that tell the same."""

import functools
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from peers import PERF_RECORD, mount_tracefs_privately
from product import PLANT, POWERPROF, SYNTHESIZE, planted, run, summary

from .figures import Figure, Row, added, cost_of, interleave, median

OURS = [POWERPROF, "-q", "-collect", "sleep", "-r", "result"]
PERF = [*PERF_RECORD, "-o", "perf.data"]
# On some hosts, enabling any tracepoint at all slows a wake-up of another CPU.
NEVER_FIRES = ["perf", "stat", "-a", "-e", "irq_vectors:error_apic_entry"]
ROUNDS = 21
# As many round trips as take about a fifth of a second: to the same CPU, and to another.
TRIPS = (40_000, 6_000)
MANY_SLEEPS = 10_000_000
REPORT = [POWERPROF, "-report", "wakeups", "-r", "result"]


def clear() -> None:
    shutil.rmtree("result", ignore_errors=True)
    Path("perf.data").unlink(missing_ok=True)


def under(tool: Sequence[object], *workload: object) -> str:
    clear()
    output = run(*tool, *(["--"] if tool else []), *workload, timeout=900).stdout
    assert tool != OURS or summary("result")["lost_records"] == 0, "records were lost"
    return output


def pingpong_us(tool: Sequence[object], other_cpu: int) -> float:
    output = under(tool, PLANT, "pingpong", TRIPS[other_cpu], 0, other_cpu)
    return planted(output)["ns_per_trip"] / 1000


def added_time() -> Iterator[Row]:
    for place, cpu in (("one CPU", 0), ("two CPUs", 1)):
        tools: dict[str, Sequence[object]] = {
            "bare": [], "ours": OURS, "perf": PERF, "control": NEVER_FIRES}
        samples = interleave(ROUNDS, {name: functools.partial(pingpong_us, tool, cpu)
                                      for name, tool in tools.items()})
        yield Row(f"us added to a round trip of {median(samples['bare']).value:.1f} us, {place}",
                  added(samples, "ours", "bare"), added(samples, "perf", "bare"), 1 / 5)
        yield Row(
            "  the same, over a tracepoint that never fires",
            added(samples, "ours", "control"),
            added(samples, "perf", "control"),
            None,
        )


def perf_sleeps() -> int:
    return run("perf", "script", "-i", "perf.data", "-F", "event,trace").stdout.count(
        "state=4294967295")


def stored_bytes() -> Iterator[Row]:
    workloads = {"ping-pong": ("pingpong", 25_000, 0, 1), "timers": ("wakers", 3000, 1)}
    for name, workload in workloads.items():
        under(OURS, PLANT, *workload)
        ours = Path("result/recording").stat().st_size / summary("result")["wakeups"]
        under([*PERF, "-z"], PLANT, *workload)
        perf = Path("perf.data").stat().st_size / perf_sleeps()
        yield Row(f"bytes a sleep against perf -z, {name}", Figure(ours), Figure(perf), 1 / 3)


def start_and_stop_ms(tool: Sequence[object]) -> float:
    clear()
    return cost_of(*tool, "--", "true").wall_s * 1000


def start_and_stop() -> Row:
    with_summary = [word for word in OURS if word != "-q"]
    samples = interleave(9, {"ours": lambda: start_and_stop_ms(with_summary),
                             "perf": lambda: start_and_stop_ms(PERF)})
    return Row("ms to start and stop around true", median(samples["ours"]),
               median(samples["perf"]), 1 / 4)


def peak_mb(tool: Sequence[object]) -> float:
    """The peak resident size, and the kernel's BPF memory that is not a part of it already."""
    text = under(tool, "sh", "-c", f"{PLANT} pingpong 50000 0 1; "
                 "cat /proc/$PPID/status /proc/$PPID/fdinfo/* /proc/$PPID/smaps")
    resident = int(re.findall(r"VmHWM:\s*(\d+)", text)[0]) * 1024
    in_kernel = sum(map(int, re.findall(r"memlock:\s*(\d+)", text)))
    in_both = sum(map(int, re.findall(r"bpf-map\n(?:.*\n)*?Rss:\s*(\d+)", text))) * 1024
    return (resident + max(in_kernel - in_both, 0)) / 1e6


def own_wakeups() -> Row:
    under(OURS, "sleep", 5)
    figures = summary("result")
    rate = figures["self_wakeups"] / figures["duration_s"]
    return Row("own wake-ups a second, idle", Figure(rate), None, 2)


def reporting() -> Iterator[Row]:
    workload = (PLANT, "pingpong", 100_000, 0, 1)
    under(PERF, *workload)
    perf = median([cost_of("perf", "script", "-i", "perf.data").wall_s for _ in range(3)])
    under(OURS, *workload)
    yield Row("s for -report wakeups against perf script",
              median([cost_of(*REPORT).wall_s for _ in range(9)]), perf, 1 / 10)

    clear()
    run(SYNTHESIZE, "result", 8, 600, MANY_SLEEPS)
    sleeps = f"{summary('result')['wakeups'] / 1e6:.1f} million sleeps"
    yield Row(f"s for -report wakeups on {sleeps}", Figure(cost_of(*REPORT).wall_s), None, None)
    peak_kib = int(run("/usr/bin/time", "-f", "%M", *REPORT).stderr.split()[-1])
    yield Row(f"MB for -report wakeups on {sleeps}", Figure(peak_kib * 1024 / 1e6), None, 64)


def measure() -> Iterator[Row]:
    mount_tracefs_privately()
    yield from added_time()
    yield from stored_bytes()
    yield start_and_stop()
    yield Row("MB at the peak, kernel buffers included", Figure(peak_mb(OURS)),
              Figure(peak_mb(PERF)), 1 / 2)
    yield own_wakeups()
    yield from reporting()
