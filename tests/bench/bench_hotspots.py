# SPDX-License-Identifier: GPL-2.0-only
"""Sampling and the stacks of wake-ups, against perf with DWARF call graphs at the same rate."""

import functools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from peers import mount_tracefs_privately
from product import PLANT, POWERPROF, run

from .bench_sleep import clear
from .figures import Figure, Row, added, cost_of, interleave, median

PERF = ["perf", "record", "-q", "-N", "--no-bpf-event", "-o", "perf.data"]
DWARF = ["--call-graph", "dwarf"]
OURS = [POWERPROF, "-q", "-r", "result", "-collect"]
SLEEPS = 10_000
WORKLOAD = """
import json, re, sys, time
began = time.perf_counter()
for i in range(int(sys.argv[1])):
    re.findall(r"\\d+", json.dumps(json.loads(json.dumps({"n": list(range(99))}))))
print(time.perf_counter() - began)
"""


def samplers(hertz: int) -> dict[str, Sequence[object]]:
    return {"ours": [*OURS, "hotspots", "-knob", f"sampling-interval={1000 / hertz}", "--"],
            "perf": [*PERF, *DWARF, "-F", hertz, "--"]}


def app_ms(tool: Sequence[object], rounds: int = 6000) -> float:
    clear()
    return 1000 * float(run(*tool, sys.executable, "-c", WORKLOAD, rounds).stdout)


def slowdown(hertz: int) -> Row:
    tools: dict[str, Sequence[object]] = {"bare": [], **samplers(hertz)}
    samples = interleave(
        15, {name: functools.partial(app_ms, tool) for name, tool in tools.items()}
    )
    return Row(f"ms for a Python loop of {median(samples['bare']).value:.0f} ms, at {hertz} Hz",
               median(samples["ours"]), median(samples["perf"]), 1)


def finishing() -> Iterator[Row]:
    tools = samplers(1000)
    app_ms(tools["perf"], 100_000)
    perf_mb = Path("perf.data").stat().st_size / 1e6
    perf_s = median([cost_of("perf", "report", "-i", "perf.data", "--stdio", "--no-inline").wall_s
                     for _ in range(3)])
    app_ms(tools["ours"], 100_000)
    our_mb = sum(file.stat().st_size for file in Path("result").rglob("*") if file.is_file()) / 1e6
    yield Row("MB of a finished result", Figure(our_mb), Figure(perf_mb), 1 / 10)
    both = f"rm result/symbols; {POWERPROF} -finalize && {POWERPROF} -report top-down"
    yield Row("s to finalize and report, against perf report",
              median([cost_of("sh", "-c", both).wall_s for _ in range(3)]), perf_s, 1 / 2)


def cpu_us_a_wakeup(tool: Sequence[object]) -> float:
    """The app's and the tool's, less what starting and stopping take."""
    seconds = []
    for count in (1, SLEEPS):
        clear()
        seconds.append(cost_of(*tool, "--", PLANT, "sleeps", "app", count, 45).cpu_s)
    return (seconds[1] - seconds[0]) / SLEEPS * 1e6


def wake_stacks() -> Row:
    events = ["-e", "sched:sched_switch,sched:sched_waking"]
    tools: dict[str, Sequence[object]] = {
        "ours": [*OURS, "sleep"], "perf": [*PERF, *events], "perf stacks": [*PERF, *events, *DWARF],
        "our stacks": [*OURS, "sleep", "-knob", "enable-stack-collection=true",
                       "-finalization-mode", "deferred"]}
    samples = interleave(
        7, {name: functools.partial(cpu_us_a_wakeup, tool) for name, tool in tools.items()}
    )
    return Row("us of CPU that stacks add, 10,000 wake-ups a second",
               added(samples, "our stacks", "ours"), added(samples, "perf stacks", "perf"), 1 / 3)


def measure() -> Iterator[Row]:
    mount_tracefs_privately()
    yield slowdown(1000)
    yield slowdown(10_000)
    yield from finishing()
    yield wake_stacks()
