# SPDX-License-Identifier: GPL-2.0-only
"""Importing power logs beside a one-line awk integral, and what -metrics-file costs."""

import functools
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from product import POWERPROF, SYNTHESIZE, powerprof, run, summary
from prometheus import parse, value

from .figures import Figure, Row, cost_of, interleave, median

# Minutes at 1 Hz, a day at 10 Hz, and ten times that.
ROWS = {"600": 600, "864k": 864_000, "8.6M": 8_640_000}
AWK = 'NR > 2 { j += ($2 + w) / 2 * ($1 - t) } { t = $1; w = $2 } END { printf "%f", j }'
METRICS_SECONDS = 31


def write_log(path: Path, rows: int) -> None:
    chance = random.Random(0)
    readings = [f"{chance.uniform(5, 90):.2f},{chance.random():.4f},229.15" for _ in range(9973)]
    with path.open("w") as log:
        log.write("T,P,I,V\n")
        log.writelines(f"{1737462032 + row // 10}.{row % 10}66,{readings[row % 9973]}\n"
                       for row in range(rows))


def import_seconds(log: Path) -> float:
    shutil.rmtree("imported", ignore_errors=True)
    return cost_of(POWERPROF, "-import", log, "-r", "imported").wall_s


def awk_seconds(log: Path) -> float:
    return cost_of("awk", "-F,", AWK, log).wall_s


def importing() -> Iterator[Row]:
    log = Path("wall.csv")
    for name, rows in ROWS.items():
        write_log(log, rows)
        samples = interleave(3, {"ours": functools.partial(import_seconds, log),
                                 "awk": functools.partial(awk_seconds, log)})
        joules = float(run("awk", "-F,", AWK, log).stdout)
        assert abs(summary("imported")["energy_j"] / joules - 1) < 1e-5
        yield Row(f"s to import and sum up {name} rows, against awk", median(samples["ours"]),
                  median(samples["awk"]), None)
    peak = run("time", "-f", "%M", POWERPROF, "-q", "-import", log, "-r", "peak").stderr
    yield Row("  MB of memory for the largest", Figure(int(peak) / 1000), None, 128)

    write_log(log, 600)
    run(SYNTHESIZE, "run", 8, 60, 1_000_000)
    merging = cost_of(POWERPROF, "-q", "-import", log, "-r", "run", "-time-offset", 0)
    yield Row("s to add a log to a result of 1M sleeps", Figure(merging.wall_s), None, None)


def publishing() -> Iterator[Row]:
    powerprof("-metrics-file", "m.prom", "-d", METRICS_SECONDS)
    rows = parse(Path("m.prom").read_text())
    yield Row("-metrics-file: % of a CPU",
              Figure(100 * value(rows, "self_cpu_seconds_total") / METRICS_SECONDS), None, 0.1)
    yield Row("-metrics-file: own wake-ups a second",
              Figure(value(rows, "self_wakeups_total") / METRICS_SECONDS), None, 0.5)


def measure() -> Iterator[Row]:
    yield from importing()
    yield from publishing()
