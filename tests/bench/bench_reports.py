# SPDX-License-Identifier: GPL-2.0-only
"""Reading results: every report, a difference and a budget, from small recordings to huge."""

import time
from collections.abc import Iterator
from pathlib import Path

from product import BUILD, PLANT, POWERPROF, SYNTHESIZE, powerprof, report_names, run

from .bench_workloads import FORKS
from .figures import Figure, Row, median

# The CPUs, seconds and sleeps; every CPU has at least ten sleeps a second.
SYNTHETIC = {"small": (2, 2, 2_000), "usual": (16, 60, 1_000_000), "256 CPUs, 1 h": (256, 3600, 1)}
REAL = {"fork storm": FORKS.format(20_000), "10,000 threads": f"{PLANT} crowd 10000 10"}
# Enough to repeat the quick ones, and not the slow.
PATIENCE_S = 0.3
ROUNDS = 5


def actions(result: str) -> dict[str, list[str]]:
    return {**{name: ["-report", name] for name in report_names()},
            "wakeups of two": ["-report", "wakeups", "-r", result],
            "processes of two": ["-report", "processes", "-r", result],
            "a budget, met": ["-budget", "duration_s>=0"],
            "a budget, missed": ["-budget", "app_cpu_s<0"]}


def cost(result: str, action: list[str]) -> tuple[Figure, float]:
    """The milliseconds, and the megabytes at the peak."""
    seconds: list[float] = []
    while len(seconds) < ROUNDS and sum(seconds) < PATIENCE_S:
        began = time.perf_counter()
        done = run("/usr/bin/time", "-qf", "%M", "-o", "peak", POWERPROF, "-r", result, *action,
                   "-o", "/dev/null", check=False)
        seconds.append(time.perf_counter() - began)
        # The hottest function may be the kernel's, whose code is not at hand.
        assert done.returncode in (0, 3) or action[1] in ("source", "assembly"), done.stderr
    times = [1000 * each for each in seconds]
    peak_mb = int(Path("peak").read_text()) * 1024 / 1e6
    return median(times) if len(times) > 2 else Figure(min(times)), peak_mb


def every_action(result: str) -> Iterator[Row]:
    for name, action in actions(result).items():
        milliseconds, peak_mb = cost(result, action)
        yield Row(f"ms, {result}: {name} ({peak_mb:.0f} MB)", milliseconds, None, None)


def growth(large: str, tenth: str, *more: str) -> Iterator[Row]:
    """Ten times the recording may take ten times as long, and half as much again for the noise."""
    for action in "summary", "wakeups", "processes", "timeline", *more:
        words = action.split() if action.startswith("-") else ["-report", *action.split()]
        (ours, our_mb), (less, less_mb) = (cost(each, words) for each in (large, tenth))
        yield Row(f"ms, {large} against a tenth: {action}", ours, less, 15)
        yield Row("  MB at the peak", Figure(our_mb), Figure(less_mb), 10)


def measure() -> Iterator[Row]:
    for result, size in SYNTHETIC.items():
        run(SYNTHESIZE, result, *size)
        yield from every_action(result)
    run(SYNTHESIZE, "tenth", 256, 360, 1)
    yield from growth("256 CPUs, 1 h", "tenth")
    for result, seconds in ("100,000 jobs", 2500), ("10,000 jobs", 250):
        run(BUILD / "tests/churn", result, seconds)
    yield from growth("100,000 jobs", "10,000 jobs", "wakeups -group-by source-line", "top-down",
                      "advice", "-export perfetto", "-export html")
    for result, script in {**REAL, "fewer forks": FORKS.format(2_000)}.items():
        powerprof("-q", "-collect", "all", "-r", result, "--", "sh", "-c", script)
    for result in REAL:
        yield from every_action(result)
    yield from growth("fork storm", "fewer forks")
