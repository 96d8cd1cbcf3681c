# SPDX-License-Identifier: GPL-2.0-only
"""What holds for any query, tried with random ones on a real result of each collection type."""

import random
import shutil
from pathlib import Path

import pytest
from pytest import approx

from product import SOURCE, powerprof, report, report_names, summary, total

RESULTS = SOURCE / "tests/results"
TASK = ["process", "pid", "thread", "tid", "cgroup", "app"]
CODE = ["function", "module", "source-line", "callstack"]
# For each report: what it groups by, and the figures that add up.
ADDITIVE = {
    "wakeups": ([*TASK, *CODE, "kind", "cause", "cpu", "callback", "waker"], ["count"]),
    "processes": (TASK, ["cpu_s", "wakeups", "thread_wakeups", "joules"]),
    "hotspots": ([*TASK, *CODE, "cpu", "address", "caller"], ["samples", "cpu_s"]),
    "cstates": (["cpu", "state", "basis", "package"], ["seconds", "entries", "exits"]),
    "pstates": (["cpu", "mhz", "basis", "package"], ["seconds"]),
    "cpus": (["cpu", "package", "core"], ["busy_s", "idle_s", "wakeups"]),
    "energy": (["domain", "source", "in_total"], ["joules"]),
    "devices": (["name", "subsystem", "driver", "state"], ["seconds", "count"]),
    "wakelocks": (["name", "device"], ["seconds", "count"]),
    "suspend": (["name", "wake_source"], ["seconds", "count"]),
}
CASES = [(result, name) for result, names in {
    "sleep": "wakeups processes cstates pstates cpus energy",
    "frequency": "cstates pstates energy",
    "energy": "wakeups processes",
    "hotspots": "hotspots processes",
    "devices": "devices wakelocks suspend energy",
    "all": "wakeups processes hotspots cstates pstates",
}.items() for name in names.split()]


def totals(name, result, *options):
    rows = report(name, RESULTS / result, *options)
    return [total(rows, column) for column in ADDITIVE[name][1]]


def the_whole(name, result):
    whole = totals(name, result)
    assert whole[0] > 0
    return approx(whole, rel=1e-5)


@pytest.mark.parametrize("result, name", CASES)
def test_any_groups_add_up_to_the_whole(result, name):
    chance, whole = random.Random(result + name), the_whole(name, result)
    for _ in range(6):
        columns = ",".join(chance.sample(ADDITIVE[name][0], chance.randint(1, 2)))
        assert totals(name, result, "-group-by", columns) == whole, columns


@pytest.mark.parametrize("result, name", CASES)
def test_a_filter_and_its_opposite_add_up_to_the_whole(result, name):
    chance, whole = random.Random(result + name), the_whole(name, result)
    for column in chance.sample(ADDITIVE[name][0], 2):
        value = chance.choice(report(name, RESULTS / result, "-group-by", column))[column]
        parts = [totals(name, result, "-filter", f"{column}{sign}{'' if value is None else value}")
                 for sign in ("=", "!=")]
        assert list(map(sum, zip(*parts))) == whole, (column, value)


@pytest.mark.parametrize("result, name", CASES)
def test_any_adjacent_ranges_add_up_to_the_whole(result, name):
    chance, figures = random.Random(result + name), summary(RESULTS / result)
    length = figures["elapsed_s"] - figures["suspended_s"]
    cuts = ["", *sorted(round(chance.uniform(0, length), 9) for _ in range(5)), ""]
    parts = [totals(name, result, "-time-filter", f"{a}:{b}") for a, b in zip(cuts, cuts[1:])]
    assert list(map(sum, zip(*parts))) == the_whole(name, result), cuts


@pytest.mark.parametrize("result", ["hotspots", "all"])
def test_in_any_range_the_functions_joules_are_the_apps(result):
    chance, names = random.Random(result), set()
    for _ in range(20):
        start = chance.uniform(0, summary(RESULTS / result)["duration_s"] - 0.05)
        span = ("-time-filter", f"{start:.6f}:{start + chance.uniform(0.001, 0.05):.6f}")
        rows = report("hotspots", RESULTS / result, *span)
        names |= {row["function"] for row in rows}
        assert total(rows, "joules") == approx(
            summary(RESULTS / result, *span)["app_energy_j"], abs=1e-5), span
    assert "(no samples)" in names


@pytest.mark.parametrize("result", ["sleep", "devices", "all"])
def test_any_cut_opens_in_every_report_and_invents_nothing(result):
    shutil.copytree(RESULTS / result, "cut")
    data, whole = Path("cut/recording").read_bytes(), summary("cut")
    chance = random.Random(result)
    for name in report_names():
        Path("cut/recording").write_bytes(data[:chance.randrange(44, len(data))])
        done = powerprof("-report", name, "-r", "cut", check=False)
        assert done.returncode in (0, 1) and "cut off" in done.stderr, name
        figures = summary("cut")
        assert figures["complete"] == 0
        for metric in ("duration_s", "energy_j", "wakeups"):
            assert (figures[metric] or 0) <= (whole[metric] or 0) + 1e-6
