# SPDX-License-Identifier: GPL-2.0-only
"""Formats, grouping, filters and time ranges, on a result whose totals are known."""

import csv
import io
import random
import re
import unicodedata

import pytest
from pytest import approx

from chosen import compose
from composed import COUNTER, ORIGIN, RUN, SAMPLE, SOURCE, Composed, ns
from planted_run import bits
from product import (PLANT, POWERPROF, SYNTHESIZE, only, planted, powerprof, report, report_names,
                     run, summary, total)


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    result = tmp_path_factory.mktemp("known") / "result"
    return result, planted(run(SYNTHESIZE, result, 4, 20, 100000).stdout)


def csv_rows(name, result, *options, delimiter=","):
    text = powerprof("-report", name, "-r", result, "-format", "csv", *options).stdout
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def test_the_totals_are_those_that_were_put_in(known):
    result, truth = known
    busy, figures = truth["busy_ns"] / 1e9, summary(result)
    assert (figures["wakeups"], figures["duration_s"]) == (truth["sleeps"], 20)
    assert figures["busy_percent"] == approx(100 * busy / 80)
    assert figures["energy_j"] == approx(5 * 20 + 10 * busy)


@pytest.mark.parametrize("grouping", ["process", "thread", "cgroup"])
def test_two_hundred_threads_get_their_ten_watts(known, grouping):
    rows = report("processes", known[0], "-group-by", grouping)
    assert total(rows, "joules") == approx(summary(known[0])["energy_j"])
    assert only(rows, **{grouping: "(baseline)"})["joules"] == approx(100, 0.001)
    for row in rows:
        if row["model"] and row["cpu_s"]:
            assert row["joules"] == approx(10 * row["cpu_s"], 0.001)
            assert row["joules_low"] <= row["joules"] <= row["joules_high"]


@pytest.mark.parametrize("name", report_names())
def test_csv_and_json_hold_the_same_rows(known, name):
    rows, as_json = csv_rows(name, known[0]), report(name, known[0])
    assert len(rows) == len(as_json)
    for row, wanted in zip(rows, as_json):
        assert list(row) == list(wanted)
        for column, value in wanted.items():
            cell = row[column]
            assert (
                None if cell == "" else cell if isinstance(value, str) else float(cell)
            ) == value
    text = powerprof("-report", name, "-r", known[0]).stdout
    if name == "advice":
        assert len(text.split("\n\n")) == len(rows)
    else:
        assert len(text.splitlines()) == len(rows) + 1


@pytest.mark.parametrize("options, delimiter", [
    (("-decimal-comma",), ";"), (("-decimal-comma", "-csv-delimiter", "comma"), ","),
    (("-decimal-comma", "-csv-delimiter=tab"), "\t"), (("-csv-delimiter", "|"), "|"),
])
def test_delimiters_and_decimal_commas(known, options, delimiter):
    rows = csv_rows("summary", known[0], *options, delimiter=delimiter)
    wanted = only(csv_rows("summary", known[0]), metric="busy_percent")["value"]
    assert only(rows, metric="busy_percent")["value"] == wanted.replace(
        ".", "," if "-decimal-comma" in options else ".")


@pytest.mark.parametrize(
    "columns", ["kind", "cpu", "process,cause", "tid", "cgroup,app", "callback"]
)
def test_groups_add_up_to_the_total(known, columns):
    rows = report("wakeups", known[0], "-group-by", columns)
    assert list(rows[0]) == [*columns.split(","), "count", "per_second", "percent"]
    assert total(rows, "count") == known[1]["sleeps"]
    assert total(rows, "percent") == approx(100)


def test_grouped_percentages_are_of_the_cpus_chosen(known):
    for chosen, cpus in (((), 4), (("-filter", "cpu=1", "-filter", "cpu=2"), 2)):
        rows = report("cstates", known[0], "-group-by", "state", "-filter", "state=C6", *chosen)
        assert only(rows)["percent"] == approx(100 * only(rows)["seconds"] / (20 * cpus))


def test_filters_sorting_and_limits(known):
    result = known[0]
    everything = report("wakeups", result)
    assert [row["count"] for row in everything] == sorted(
        (row["count"] for row in everything), reverse=True)
    assert report("wakeups", result, "-filter", "kind!=irq", "-filter", "pid=1005") == [
        row for row in everything if row["kind"] != "irq" and row["pid"] == 1005]
    assert (
        report("wakeups", result, "-sort-desc", "pid", "-sort-asc", "count", "-limit", 5)
        == sorted(everything, key=lambda row: (-row["pid"], row["count"]))[:5]
    )
    assert report("wakeups", result, "-filter", f"count={everything[0]['count']}") == everything[:1]


@pytest.mark.parametrize("options, message", [
    (("-group-by", "colour"), "kind, cause"), (("-group-by", "count"), "kind, cause"),
    (("-filter", "kind"), "COLUMN=VALUE"), (("-filter", "pid=many"), "numbers"),
    (("-sort-asc", "colour"), "per_second"), (("-time-filter", "3:1"), "A before B"),
])
def test_a_bad_query_is_a_usage_error_that_helps(known, options, message):
    done = powerprof("-report", "wakeups", "-r", known[0], *options, check=False)
    assert done.returncode == 2 and message in done.stderr and not done.stdout


def test_adjacent_ranges_add_up_to_the_whole(known):
    result, truth = known
    cuts = ["", *sorted(round(random.Random(3 + n).uniform(0, 20), 7) for n in range(6)), ""]
    ranges = [("-time-filter", f"{a}:{b}") for a, b in zip(cuts, cuts[1:])]
    for metric in ("duration_s", "wakeups", "energy_j", "app_cpu_s", "app_thread_wakeups"):
        assert sum(summary(result, *part)[metric] for part in ranges) == approx(
            summary(result)[metric]
        )
    states = [row for part in ranges for row in report("cstates", result, *part)]
    assert total(states, "entries") == total(states, "exits") == truth["sleeps"]
    assert total(states, "seconds", state="(busy)") == approx(truth["busy_ns"] / 1e9)
    assert total(states, "seconds", state="(unknown)") == 0


@pytest.mark.parametrize(
    "name, options", [("timeline", ()), ("timeline", ("-interval", 333)), ("phases", ())]
)
def test_slices_add_up_to_the_whole(known, name, options):
    rows, figures = report(name, known[0], *options), summary(known[0])
    assert total(rows, "wakeups") == figures["wakeups"]
    assert (total(rows, "joules"), total(rows, "seconds")) == approx((figures["energy_j"], 20))


def test_a_failed_write_is_a_failure(known):
    done = powerprof(
        "-report", "wakeups", "-r", known[0], "-report-output", "/dev/full", check=False
    )
    assert done.returncode == 1 and "No space" in done.stderr


def test_without_a_meter_energy_is_unknown_and_never_0():
    done = run("unshare", "-m", "sh", "-c", "mount -t tmpfs none /sys/class; mount -t tmpfs none "
               "/sys/bus; mkdir /sys/class/powercap /sys/class/power_supply; [ ! -d /dev/cpu ] || "
               f"mount -t tmpfs none /dev/cpu; {POWERPROF} -collect sleep -- sleep 0.1")
    assert re.search("Energy +unavailable: no energy source", done.stderr)
    figures = summary("r000")
    assert figures["energy_j"] is figures["average_w"] is figures["app_energy_j"] is None
    for name in ("processes", "phases", "timeline"):
        assert {row["joules"] for row in csv_rows(name, "r000")} == {""}


def test_a_groups_busy_frequency_is_its_cycles_over_its_busy_time():
    """One CPU and one second run for 0.9 s at 3 GHz, and the others for 0.1 s at 1 GHz."""
    machine = Composed()
    for cpu, (seconds, hertz) in enumerate([(0.9, 3e9), (0.1, 1e9)]):
        for number, (role, amount) in enumerate([(9, seconds), (10, seconds * hertz)], 2 * cpu):
            machine.describe(COUNTER, [number, role, 2, bits(0.1)], (f"role {role}", "own"), cpu)
            machine.span(SAMPLE, [number, round(10 * amount)], 0, ORIGIN + ns(cpu),
                         ORIGIN + ns(cpu + 1))
    result = machine.write()
    for name, key in ("cpus", "package"), ("timeline", "phase"):
        assert only(report(name, result, "-group-by", key))["busy_mhz"] == approx(2800)


def test_a_meter_named_power_leaves_the_totals_column_alone():
    compose("result", "watts=11")
    with open("power.csv", "w") as log:
        log.write("time (s),W\n0,50\n1,50\n2,50\n")
    powerprof("-import", "power.csv", "-r", "result", "-time-offset", 0)
    rows = report("timeline", "result")
    assert {(row["power_w"], row["power_2_w"]) for row in rows} == {(11, 50)}


def test_an_empty_report_gives_its_true_reason():
    machine = Composed(cores=[0], types="sleep")
    machine.describe(SOURCE, [2], ("hotspots", "hotspots"))
    machine.resting.clear()
    machine.span(RUN, [0, 100])
    machine.write()
    for name, reason in dict(hotspots="-collect all does", wakeups="no CPU left idle",
                             suspend="did not suspend").items():
        assert reason in powerprof("-report", name, "-r", "result").stderr
        assert reason in powerprof("-export", "csv", "-table", name, "-r", "result", "-o",
                                   "-").stderr
    assert "Not checked" in powerprof("-export", "csv", "-r", "result", "-o", "out/").stderr


NAMES = ['a,b "c"', "=1+1", "@SUM(A1)", "-2+3", "\x1b[2Jred", "two\nlines", "\x9b1m\u202e",
         "日本語の名前", "%s%n"]


def test_names_stay_text():
    script = "; ".join(f'{PLANT} sleeps "${n + 1}" 3 1000; {POWERPROF} -command "mark=${n + 1}"'
                       for n in range(len(NAMES)))
    digest = powerprof("-collect", "sleep", "--", "sh", "-c", script, "sh", *NAMES).stderr
    for name in ("processes", "wakeups", "phases"):
        for output in (digest, *(powerprof("-report", name, "-format", form).stdout
                                 for form in ("text", "csv", "json"))):
            output.encode()
            assert {c for c in output if unicodedata.category(c) in ("Cc", "Cf")} == {"\n"}

    exact = [row["phase"] for row in report("phases", "r000")[1:]]
    assert exact == [*NAMES[:6], r"\xc2\x9b1m\xe2\x80\xae", *NAMES[7:]]
    cells = {row["process"] for row in csv_rows("processes", "r000")}
    assert cells >= {
        'a,b "c"',
        "'=1+1",
        "'@SUM(A1)",
        "'-2+3",
        r"\x1b[2Jred",
        r"two\x0alines",
        "%s%n",
        "日本語の名",
    }
    lines = powerprof("-report", "phases").stdout.splitlines()
    assert (
        len({sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines})
        == 1
    )
