# SPDX-License-Identifier: GPL-2.0-only
"""Each export of a small result, a usual one and ten times that: time and memory."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from product import POWERPROF, SYNTHESIZE, run

from .figures import Figure, Row, cost_of, median

EXPORTS = ("csv", "csv -table sleeps", "csv -o tables/", "perfetto", "folded", "html")
CPUS = 16
SLEEPS_PER_SECOND = 2000
SMALL_S, USUAL_S, LONG_S = 2, 300, 3000
ROUNDS = 3


@dataclass(frozen=True)
class Use:
    seconds: Figure
    megabytes: Figure


def use_of(*arguments: object) -> Use:
    command = ("/usr/bin/time", "-f", "%M", "-o", "peak", POWERPROF, *arguments)
    seconds = median([cost_of(*command).wall_s for _ in range(ROUNDS)])
    with open("peak") as peak:
        return Use(seconds, Figure(int(peak.read()) * 1024 / 1e6))


def measure() -> Iterator[Row]:
    for seconds in (SMALL_S, USUAL_S, LONG_S):
        run(SYNTHESIZE, seconds, CPUS, seconds, seconds * SLEEPS_PER_SECOND)
    for export in EXPORTS:
        small, usual, long = (use_of("-o", os.devnull, "-export", *export.split(), "-r", seconds)
                              for seconds in (SMALL_S, USUAL_S, LONG_S))
        yield Row(f"-export {export}: s, {SMALL_S} s on {CPUS} CPUs", small.seconds, None, None)
        yield Row(f"  s for {USUAL_S * SLEEPS_PER_SECOND:,} sleeps", usual.seconds, None, None)
        yield Row("  s for ten times as many, against that", long.seconds, usual.seconds, 12)
        yield Row("  MB for ten times as many, against that", long.megabytes, usual.megabytes, 1.5)
    run(POWERPROF, "-export", "html", "-r", LONG_S, "-o", "page.html")
    yield Row("MB of the largest page", Figure(os.path.getsize("page.html") / 1e6), None, 5)
