# SPDX-License-Identifier: GPL-2.0-only
"""Real and hostile workloads under each collection type: what they cost, and what they lose."""

import functools
import time
from collections.abc import Iterator, Sequence

from peers import mount_tracefs_privately
from product import PLANT, POWERPROF, SOURCE, run, summary

from .bench_hotspots import DWARF, PERF as PERF_SAMPLING
from .bench_sleep import OURS, PERF, clear
from .figures import Figure, Row, cost_of, interleave, median

ROUNDS = 5
TYPES = ("sleep", "frequency", "energy", "hotspots", "devices", "all")
# The shell reaps only when it waits, and zombies would use up the machine's pids.
FORKS = "for i in $(seq {}); do true & case $i in *00) wait; esac; done; wait"
WORKLOADS = {
    "a parallel build": f"ls {SOURCE}/src/analysis/*.c | xargs -P 8 -n 1 gcc -O2 -D_GNU_SOURCE "
                        f"-I{SOURCE}/src -I{SOURCE}/src/include -c",
    "a busy redis": "redis-server --port 0 --unixsocket socket --save '' >/dev/null & "
                    "until [ -S socket ]; do sleep 0.01; done; "
                    "redis-benchmark -s socket -c 8 -n 100000 -t set -q >/dev/null; kill $!; wait",
    "a fork storm": FORKS.format(10_000),
    "10,000 threads": f"{PLANT} crowd 10000 10",
}


def collecting(types: str) -> list[object]:
    return [POWERPROF, "-q", "-collect", types, "-r", "result"]


def app_cost(tool: Sequence[object], script: str) -> tuple[float, float]:
    """The seconds that the script takes by its own clock, and the tool's own CPU time."""
    clear()
    done = run(*tool, *(["--"] if tool else []), "sh", "-c",
               f"date +%s.%N; {script}; date +%s.%N; cut -d' ' -f1 /proc/$PPID/schedstat",
               timeout=600)
    began, *_, ended, tool_ns = done.stdout.split()
    if tool and tool[0] == POWERPROF:
        assert summary("result")["lost_records"] == 0, f"{tool} lost records of: {script}"
    return float(ended) - float(began), int(tool_ns) / 1e9


def against_perf(name: str, ours: Sequence[object], perf: Sequence[object],
                 script: str) -> Iterator[Row]:
    tool_s: dict[str, list[float]] = {"bare": [], "ours": [], "perf": []}

    def trial(which: str, tool: Sequence[object]) -> float:
        app, own = app_cost(tool, script)
        tool_s[which].append(own)
        return app

    tools: dict[str, Sequence[object]] = {"bare": [], "ours": ours, "perf": perf}
    app_s = interleave(ROUNDS, {which: functools.partial(trial, which, tool)
                                for which, tool in tools.items()})
    yield Row(f"s for {name}, {median(app_s['bare']).value:.2f} bare", median(app_s["ours"]),
              median(app_s["perf"]), None)
    yield Row("  s of the collector's own CPU", median(tool_s["ours"]), median(tool_s["perf"]),
              None)


def growth() -> Iterator[Row]:
    """Per process, ten times the job should cost no more."""
    for count in (500, 5_000, 50_000):
        clear()
        peak_kib = int(run(*collecting("all"), "--", "sh", "-c",
                           f"{FORKS.format(count)}; grep VmHWM /proc/$PPID/status",
                           timeout=600).stdout.split()[1])
        yield Row(f"us of the collector's CPU a fork, all, {count} forks",
                  Figure(summary("result")["self_cpu_s"] / count * 1e6), None, None)
        yield Row("  MB at the peak", Figure(peak_kib * 1024 / 1e6), None, None)


def each_type() -> Iterator[Row]:
    for types in TYPES:
        times = []
        for _ in range(ROUNDS):
            clear()
            time.sleep(0.1)
            times.append(cost_of(*collecting(types), "--", "true").wall_s * 1000)
        yield Row(f"ms to start and stop, {types}", median(times), None, None)
        clear()
        run(*collecting(types), "--", "sleep", 3)
        figures = summary("result")
        yield Row("  ms of CPU a second, idle",
                  Figure(figures["self_cpu_s"] / figures["duration_s"] * 1000), None, None)


def measure() -> Iterator[Row]:
    mount_tracefs_privately()
    yield from each_type()
    for name, script in WORKLOADS.items():
        yield from against_perf(f"{name}, sleep", OURS, PERF, script)
        yield from against_perf(f"{name}, hotspots", collecting("hotspots"),
                                [*PERF_SAMPLING, *DWARF, "-F", 1000], script)
    yield from growth()
