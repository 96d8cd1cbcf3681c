# SPDX-License-Identifier: GPL-2.0-only
"""Reports of two results, and of a set."""

import csv
import json
import statistics

import pytest
from pytest import approx

from chosen import compose, compose_set
from planted_code import build, line
from product import POWERPROF, SOURCE, only, powerprof, report, report_names, run, total

KEPT = SOURCE / "tests/results"


def changes(name, *options, a="a", b="b"):
    return report(name, a, "-r", b, *options)


def figures(row, name):
    return tuple(row[f"{name}_{side}"] for side in ("a", "b", "diff"))


@pytest.fixture
def pair():
    """Pids are swapped, one name has two of them, and one process comes and one goes."""
    compose("a", "watts=10 app:100:50 steady:200:30 shrinks:300:200 gone:400:7")
    compose("b", "watts=12 app:100:60 shrinks:200:20 steady:300:10 steady:301:20 new:400:90")


def test_rows_match_by_name_and_the_largest_change_is_first(pair):
    rows = changes("wakeups")
    assert [(row["process"], *figures(row, "count"), row["only_in"]) for row in rows] == [
        ("shrinks", 200, 20, -180, None), ("new", 0, 90, 90, "B"), ("app", 50, 60, 10, None),
        ("gone", 7, 0, -7, "A"), ("steady", 30, 30, 0, None)]
    assert [row["change_percent"] for row in rows] == [-90, None, 20, -100, 0]
    assert figures(only(changes("processes"), process="steady"), "cpu_s") == (0.03, 0.03, 0)
    assert figures(only(changes("summary"), metric="energy_j"), "value") == (20, 24, 4)
    assert "pid" not in rows[0]
    done = powerprof("-report", "wakeups", "-r", "a", "-r", "b", "-group-by", "pid", check=False)
    assert done.returncode == 2 and "by name" in done.stderr


@pytest.mark.parametrize("options, expected", [
    ("-limit 2", "shrinks new"),
    ("-sort-desc count", "new app steady gone shrinks"),
    ("-sort-asc count_a -limit 2", "new gone"),
    ("-filter count_diff!=0 -sort-asc process", "app gone new shrinks"),
    ("-filter app=1", "app"),
    ("-filter only_in=B -filter only_in=A", "new gone"),
    ("-filter process!=shrinks -group-by process -limit 1", "new"),
])
def test_queries(pair, options, expected):
    assert [row["process"] for row in changes("wakeups", *options.split())] == expected.split()


def test_groups_ranges_and_formats(pair):
    assert figures(only(changes("wakeups", "-group-by", "kind")), "count") == (287, 200, -87)
    assert only(changes("energy", "-time-filter", "0:0.5"))["joules_diff"] == 1
    text = powerprof("-report", "wakeups", "-r", "a", "-r", "b", "-format", "csv").stdout
    assert [row["count_diff"] for row in csv.DictReader(text.splitlines())][:2] == ["-180", "90"]
    for wrong in ("-filter", "nothing=1"), ("-sort-asc", "nothing"), ("-group-by", "count"):
        done = powerprof("-report", "wakeups", "-r", "a", "-r", "b", *wrong, check=False)
        assert done.returncode == 2 and "not one of" in done.stderr


def test_what_a_run_did_not_measure_is_unknown_and_what_it_did_not_find_is_zero():
    compose("a", "watts=10 seconds=3 app:100:50")
    compose("b", "untraced")
    compose("quiet", "state=2")
    for name, figure in (("wakeups", "count"), ("processes", "cpu_s"), ("energy", "joules"),
                         ("cstates", "seconds")):
        rows = [row for row in changes(name) if row["only_in"] == "A"]
        assert rows and {figures(row, figure)[1:] for row in rows} == {(None, None)}, name
    assert figures(only(changes("wakeups", b="quiet")), "count") == (50, 0, -50)
    app = only(changes("processes", b="quiet"), process="app")
    assert figures(app, "cpu_s") == (0.05, 0, -0.05) and app["joules_b"] is None
    assert figures(only(changes("cstates", b="quiet"), state="C6"), "seconds") == (0, 2, 2)
    last = only(changes("timeline", "-interval", 1000, b="quiet"), time_s=2)
    assert figures(last, "wakeups") == (0, None, None)
    assert "b: no rows" in powerprof("-report", "wakeups", "-r", "a", "-r", "b").stderr


@pytest.mark.parametrize("name", report_names())
def test_every_report_of_a_result_against_itself_has_its_figures_and_no_change(name):
    result = KEPT / "all"
    rows = changes(name, a=result, b=result)
    alone = json.loads(powerprof("-report", name, "-r", result, "-format", "json",
                                 check=False).stdout)
    assert bool(rows) == bool(alone)
    for row in rows:
        assert row["only_in"] is None
        assert {value for column, value in row.items() if column.endswith("_diff")} <= {0, None}
    for column in {"count", "seconds", "samples", "joules", "wakeups"} & set(alone and alone[0]):
        assert total(rows, f"{column}_b") == approx(total(alone, column), abs=1e-3)


def test_code_changes_by_line_and_in_the_tree():
    program = build()
    for result, workload in ("a", "split"), ("b", "deep"):
        powerprof("-collect", "hotspots", "-q", "-r", result, "--", program, workload, 200)
    rows = changes("hotspots", "-group-by", "source-line", "-filter", "app=1")
    hottest = only(rows, **{"source-line": line("sixty")})
    assert hottest["function"] == "sixty" and min(figures(hottest, "samples")[:2]) > 50

    tree = changes("top-down", "-group-by", "callstack", "-filter", "app=1")
    paths = [row["callstack"] for row in tree]
    for before, path in zip(paths, paths[1:]):
        assert ";" not in path or f"{before};".startswith(path.rsplit(";", 1)[0] + ";")
    direct = next(row for row in tree if row["callstack"].endswith(";main;split"))
    assert direct["total_samples_a"] > 150 and direct["total_samples_b"] == 0
    assert "callstack" not in changes("top-down")[0]
    source = only(changes("source"), **{"source-line": line("sixty")})
    assert figures(source, "samples") == figures(hottest, "samples")


def test_a_set_gives_means_and_intervals():
    counts = [40, 50, 66]
    compose_set("a", *(f"watts=10 app:100:{count}" for count in counts))
    compose_set("b", "app:100:10 rare:200:9", "app:100:20")
    margin = 4.3027 * statistics.stdev(counts) / 3**0.5
    assert only(report("summary", "a"), metric="app_wakeups") == approx({
        "metric": "app_wakeups", "value": 52, "low": 52 - margin, "high": 52 + margin,
        "stddev": statistics.stdev(counts), "runs": 3}, abs=0.001)
    assert [(row["process"], row["count"]) for row in report("wakeups", "b")] == [
        ("app", 15), ("rare", 4.5)]
    assert figures(changes("wakeups")[0], "count") == (52, 15, -37)
    assert figures(only(changes("summary"), metric="energy_j"), "value") == (20, None, None)


def test_a_mean_is_unknown_if_a_run_is_and_a_short_set_is_incomplete():
    compose_set("a", "watts=10 app:100:5", "untraced", planned=3)
    rows = report("summary", "a")
    assert [only(rows, metric=name)["value"] for name in ("energy_j", "complete")] == [None, 0]
    assert only(report("wakeups", "a"))["count"] is None
    assert "2 of its 3 runs" in powerprof("-report", "summary").stderr


def test_each_runs_losses_are_told():
    compose_set("a", "app:100:5 lost=13", "app:100:5 lost=3")
    notes = powerprof("-report", "wakeups").stderr
    assert "run-001: 13 records" in notes and "run-002: 3 records" in notes


def test_no_leak_or_misuse_of_memory():
    compose_set("a", "watts=10 app:100:5", "watts=10 app:100:6 other:7:7")
    valgrind = ("valgrind", "-q", "--error-exitcode=99", "--leak-check=full",
                POWERPROF, "-r", "a")
    run(*valgrind, "-report", "cstates", "-r", KEPT / "all", "-filter", "seconds!=0")
    assert run(*valgrind, "-budget", "wakeups<=-50%", "-baseline", "a", check=False).returncode == 3
