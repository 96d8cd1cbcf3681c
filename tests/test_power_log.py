# SPDX-License-Identifier: GPL-2.0-only
"""Power logs in CSV: real meters' files, every way to save one, and adding one to a result."""

import os
import random
import time
from datetime import datetime, timedelta, timezone
from itertools import count, pairwise
from pathlib import Path

import pytest
from pytest import approx

from composed import ORIGIN, Composed, ns
from product import (
    POWERPROF,
    SYNTHESIZE,
    only,
    powerprof,
    report,
    run,
    start,
    summary,
    total,
)

WATTS = (1200.5, 13.25, 14, 0.125, 20)
STEP = 0.5
JOULES = sum((a + b) / 2 * STEP for a, b in pairwise(WATTS))
BEGAN = datetime(2024, 3, 4, 23, 59, 59, tzinfo=timezone.utc)
SWITCH = ("sched_switch: prev_comm={} prev_pid={} prev_prio=120 prev_state=S ==> "
          "next_comm={} next_pid={} next_prio=120")
FLUSH, CLOCK = 0, 2
names = count()


def importing(text, *options, zone="UTC", **keywords):
    Path("wall.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return powerprof("-import", "wall.csv", *options, env={**os.environ, "TZ": zone}, **keywords)


def imported(text, *options, **keywords):
    result = f"log{next(names)}"
    importing(text, "-r", result, *options, **keywords)
    return summary(result)


def table(header="time,power (W)", stamp="{s}", value="{w}", delimiter=",", scale=1):
    def row(index, watts):
        at = BEGAN + timedelta(seconds=index * STEP)
        return stamp.format(s=index * STEP, ms=index * 500, at=at, unix=at.timestamp(),
                            unix_ms=int(at.timestamp() * 1000)) + delimiter + value.format(
                                w=watts * scale)
    return "".join(f"{line}\n" for line in (header, *map(row, count(), WATTS)))


def german(text):
    return text.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize("name, joules, seconds", [
    ("snr0.yokogawa", 7723.07, 120.003), ("rpi4.ptdaemon", 4266.27, 653),
    ("energibridge-ryzen", 408.961, 9.003)])
def test_real_meters_need_no_options(shared_data, name, joules, seconds):
    path = shared_data / f"meters/{name}.csv"
    powerprof("-import", path)
    figures = summary("r000")
    assert figures["energy_j"] == approx(joules, abs=0.005)
    assert figures["duration_s"] == approx(seconds, abs=0.0005)
    assert figures["complete"] == 1 and figures["wakeups"] is None
    assert only(report("energy", "r000"), domain=name)["in_total"] == 1
    resaved = "\ufeffMy meter\n\n" + german(path.read_text()).replace("\n", "\n;;\n")
    assert imported(resaved.replace("\n", "\r\n"))["energy_j"] == figures["energy_j"]


SPELLINGS = {
    "plain": table(),
    "old Mac": table().replace("\n", "\r"),
    "no last line end": table().rstrip(),
    "tabs": table().replace(",", "\t"),
    "German": german(table("Zeit [s],Wirkleistung [W]")),
    "German thousands": german(table()).replace("1200", "1.200"),
    "French thousands": german(table()).replace("1200", "1\u202f200"),
    "quoted commas": table(value='"{w:,}"'),
    "quoted decimal commas": table(stamp='"{s}"', value='"{w}"').replace(".", ","),
    "exponents": table(value="{w:+E}"),
    "title and footer": f"sep=,\nDate,2024-01-01,Power meter,WT310\n\n{table()}Total,9\nn = 5\n",
    "header again": table().replace("1.0,", "time,power (W)\n1.0,"),
    "comments": "# " + table().replace("1.0,", "# 2nd part\n1.0,"),
    "row of units": table("Time,Power\nms,mW", "{ms}", scale=1000),
    "ruler": table("T,P\n---,---"),
    "row of groups": table("Clock,Meter\nTime,Watts"),
    "units in cells": table("timestamp, power.draw", "{s} s", " {w} mW", scale=1000),
    "column of units": table("time,value,unit", value="{w},kW", scale=0.001) + "2,230,V\n",
    "microwatts": table("t,P [µW]", scale=1e6),
    "sysfs": table("time,power_now", scale=1e6),
    "capitals": table("TIME (MS),POWER (MW)", "{ms}", scale=1000),
    "run together": table("timeMs,ActivePowerkW", "{ms}", scale=0.001),
    "other powers": table("T,Apparent power,Power factor,Max W,GPU W,Watts,Total energy (kWh)",
                          value="9,1,9,9,{w},7"),
    "newest first": "time,W\n" + "".join(reversed(table().splitlines(True)[1:])),
    "Unix": table(stamp="{unix}"),
    "Unix milliseconds": table(stamp="{unix_ms}"),
    "ISO": table(stamp="{at:%Y-%m-%dT%H:%M:%S.%f%z}"),
    "day first": table(stamp="{at:%d/%m/%Y %H:%M:%S.%f}"),
    "month first": table(stamp="{at:%-m/%-d/%y %I:%M:%S.%f %p}"),
    "points": table("Datum;Uhrzeit;W", "{at:%d.%m.%Y;%H:%M:%S,%f}", delimiter=";"),
    "month's name": table(stamp="{at:%d %b %Y %H:%M:%S.%f}"),
    "as date prints": table(stamp="{at:%a %b %e %H:%M:%S.%f UTC %Y}"),
    "time of day": table(stamp="{at:%H:%M:%S:%f}"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_however_it_is_saved_the_joules_are_the_same(spelling):
    figures = imported(SPELLINGS[spelling])
    assert (figures["energy_j"], figures["duration_s"]) == approx((JOULES, 2))


NEEDS_OPTIONS = {
    "several columns": ("t,gpu W,fan W\n0,1,5\n2,1,5\n", "'gpu W', 'fan W'",
                        ["-power-column", "FAN W"], 10),
    "no header": ("2024-01-01 0:00:00,5\n2024-01-01 0:00:02,5\n", "-power-column",
                  ["-power-column", 2, "-power-unit", "mW"], 0.01),
    "odd names": ("when,watts\n0,5\n2,5\n", "-time-column", ["-time-column", "when"], 10),
    "odd units": ("t,x,y\n0,5,kW\n2,5,kW\n", "-power-column",
                  ["-power-column", "x", "-unit-column", "y"], 10000),
    "energy of no unit": ("time,energy\n0,5\n1,7\n", "-power-unit", ["-power-unit", "Wh"], 7200),
    "decibels": ("time,power (dBm)\n0,5\n1,5\n", "no known unit", ["-power-unit", "W"], 5),
    "milliseconds?": ("time,W\n0,5\n100,5\n", "-time-unit", ["-time-unit", "ms"], 0.5),
    "serial days": ("time,W\n45352.5,5\n45352.50001,5\n", "days", ["-time-unit", "days"], 4.32),
    "thousands?": ("t;W\n0;1.234\n1;1.234\n", "line 2: '1.234'", ["-decimal-mark", "comma"], 1234),
    "day or month?": ("date,Wh\n1/2/2024,1\n1/3/2024,2\n", "line 3", ["-date-order", "dmy"], 3600),
}


@pytest.mark.parametrize("case", NEEDS_OPTIONS)
def test_an_ambiguity_is_named_and_an_option_settles_it(case):
    text, words, options, joules = NEEDS_OPTIONS[case]
    refused = importing(text, check=False)
    assert refused.returncode == 1 and words in refused.stderr
    assert imported(text, *options)["energy_j"] == approx(joules, rel=1e-5)


@pytest.mark.parametrize("text, words", [
    ("", "empty"),
    ("Dear reader,\nthis is a letter.\n", "no known format"),
    (random.Random(0).randbytes(5000), "no known format"),
    (table().encode("utf-16"), "UTF-16"),
    ("time,power\n", "no readings"),
    ("time,power\n0,5\n", "two at different times"),
    ("time,power\n0,\n1,\n", "no readings"),
    ("time,volts\n0,5\n1,5\n", "'time', 'volts'"),
    ("time,W\n0,5\n1,about 5\n2,5\n", "line 3: 'about 5'"),
    ("time,W\n0,5\n1,5 V\n2,5\n", "line 3: '5 V'"),
    ("time,W\r\n0,5\r\n\r\n1x,5\r\n2,5\r\n", "line 4: '1x'"),
    ("time,W\n0,5\n2,5\n1,5\n", "line 4: '1' is out of order"),
    ("time,W\n0,5,5\n1,5,5\n", "line 2 has 3 cells"),
    ("time,W\n0,5\n1,\"5\n2,5\n", "line 3: a quote"),
    ("time,W\n0,5\n1,5\n\0\0\0", "line 4: it has a zero byte"),
    ("time,W\n0,5\n1,5\n2," + "5" * 400000, "over 256 KiB"),
    ("time,W\n0,5\n1,1e20\n", "too large"),
    ("time,W\n2024-02-28,5\n2024-02-30,5\n2024-03-01,5\n", "line 3"),
    ("time,index,W\n0,0,5\n0.1,1,9\n1,0,5\n1.1,1,9\n", "several meters"),
    ("time,power.draw [W]\n0,5\n0.002,9\n1,5\n1.002,9\n", "several GPUs"),
    ("time,energy (J)\n0,5\n1,4\n2,6\n3,5\n4,7\n", "no running total"),
], ids=lambda value: repr(value)[:30])
def test_a_bad_file_gets_its_cause_and_place_and_no_result(text, words):
    refused = importing(text, check=False)
    assert refused.returncode == 1 and words in refused.stderr
    assert os.listdir() == ["wall.csv"]


def series(unit, values):
    return f"time (s),{unit}\n" + "".join(f"{at},{value}\n" for at, value in values)


@pytest.mark.parametrize("text, joules, gap, words", [
    (series("W", [(0, 5), (1, 5), (2, 5), (62, 5), (63, 5)]), 15, 60, "-max-gap"),
    (series("W", enumerate([5, "", "NaN", "#N/A", "9.91E+37", 5])), 25, 0, "4 rows"),
    (series("W", enumerate([4, -2, -2, 4])), 0, 0, ""),
    (series("W", [(0, 5), (1, 5), (1, 9), (2, 9)]), 14, 0, ""),
    (series("W", [(at, watts) for at in range(3) for watts in (1, 7, 1)]), 6, 0, "known only"),
    (series("W,V", [(0, "50,1"), (1, "50,1")]) + "2,5", 50, 0, "Line 4 is cut short"),
    (series("J", [(0, 100), (1, 110), (500, 150)]), 50, 0, ""),
    (series("J", enumerate([100, 110, 3, 13, 23])), 30, 1, "reset"),
    (series("J", enumerate([100, 110, 0, 0, 140])), 40, 0, ""),
    (series("Watt hours", enumerate([1, 1.5, 2])), 3600, 0, ""),
], ids=lambda value: repr(value)[:50])
def test_what_a_log_does_not_know_is_left_out_and_said(text, joules, gap, words):
    assert words in " ".join(importing(text).stdout.split())
    domain = only(report("energy", "r000"))
    assert (domain["joules"], domain["gap_s"]) == approx((joules, gap), abs=1e-6)


def test_a_meter_that_logs_only_changes():
    assert imported(series("W", [(0, 5), (1, 5), (2, 5), (62, 5)]), "-max-gap", 60)[
        "energy_j"] == approx(310)


@pytest.mark.parametrize("stamps", [
    ("2024-03-10 01:59:58", "2024-03-10 01:59:59", "2024-03-10 03:00:00", "2024-03-10 03:00:01"),
    ("2024-11-03 01:59:58", "2024-11-03 01:59:59", "2024-11-03 01:00:00", "2024-11-03 01:00:01")])
def test_local_times_pass_a_change_of_the_clocks(stamps):
    figures = imported(series("W", [(stamp, 5) for stamp in stamps]), zone="EST5EDT,M3.2.0,M11.1.0")
    assert (figures["energy_j"], figures["duration_s"]) == approx((15, 3))


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_random_log_matches_the_trapezoid_rule(order):
    chance = random.Random(order)
    rows = [(at / 1000 + chance.randrange(5) / 10000, round(chance.uniform(0, 90), 4))
            for at in range(60000)]
    importing(series("W", [(f"{at:.4f}", watts) for at, watts in rows[::order]]))
    joules = sum((a + b) / 2 * (to - at) for (at, a), (to, b) in pairwise(rows))
    assert summary("r000")["energy_j"] == approx(joules, rel=1e-7)
    timeline = report("timeline", "r000", "-interval", 1000)
    assert len(timeline) == 60


def dated(began, seconds, watts, stamp="{:%FT%T.%fZ}", step=0.25):
    return "time,W\n" + "".join(
        f"{stamp.format(began + timedelta(seconds=at * step))},{watts(at * step)}\n"
        for at in range(int(seconds / step) + 1))


@pytest.fixture
def ten_seconds():
    """A result of 7 W from 10:00:00 UTC on the 4th of March."""
    began = datetime(2024, 3, 4, 10, tzinfo=timezone.utc)
    importing(dated(began, 10, lambda _: 7), "-r", "run", "-domain", "own")
    return began


@pytest.mark.parametrize("stamp, shift, options, zone", [
    ("{:%FT%T.%fZ}", 0, [], "CET-1"),
    ("{:%F %T.%f}", 3600, [], "CET-1"),
    ("{:%F %T.%f}-05:30", -19800, [], "UTC"),
    ("{:%d/%m/%Y %T.%f}", 0, [], "UTC"),
    ("{:%m/%d/%Y %T.%f}", 0, [], "UTC"),
    ("{:%T.%f}", -39600, [], "SST11"),
    ("{:%FT%T.%fZ}", 61.5, ["-time-offset", -61.5], "UTC")])
def test_a_log_is_aligned_by_clock(ten_seconds, stamp, shift, options, zone):
    # It starts 20.1 s early, and its power is its age in seconds.
    text = dated(ten_seconds + timedelta(seconds=shift - 20.1), 60, lambda age: age, stamp)
    importing(text, "-r", "run", *options, zone=zone)
    wall = only(report("energy", "run"), domain="wall")
    assert (wall["joules"], wall["gap_s"], wall["in_total"]) == approx((251, 0, 0))
    assert only(report("energy", "run", "-time-filter", "0.15:2.15"), domain="wall")[
        "joules"] == approx(2 * 21.25)
    assert summary("run")["energy_j"] == approx(70)


def test_where_the_log_does_not_reach_is_a_gap(ten_seconds):
    said = importing(dated(ten_seconds + timedelta(seconds=6), 60, lambda _: 50), "-r", "run")
    wall = only(report("energy", "run"), domain="wall")
    assert (wall["joules"], wall["average_w"], wall["gap_s"]) == approx((200, 50, 6))
    assert only(report("energy", "run", "-time-filter", "0:5"), domain="wall")["joules"] is None
    assert "covers 4.000 s" in said.stdout


def test_the_time_that_the_machine_was_suspended_is_dropped():
    """The suspend of 100 s came somewhere between the flush at 3 s and its notice at 4 s."""
    began, result = datetime(2024, 3, 4, 10, tzinfo=timezone.utc), Composed(seconds=10)
    result.describe(CLOCK, [0, int(began.timestamp()) * 10**9])
    result.span(FLUSH, [], start=0, end=ORIGIN + ns(3))
    result.span(CLOCK, [0, (int(began.timestamp()) + 104) * 10**9], start=0, end=ORIGIN + ns(4))
    importing(dated(began, 120, lambda age: 1 if 3.5 < age < 103.5 else 20), "-r", result.write())
    wall = only(report("energy", "result"))
    assert (wall["joules"], wall["gap_s"]) == approx((9 * 20, 1))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_failed_merge_leaves_the_result_untouched(ten_seconds):
    before, good = contents("run"), dated(ten_seconds, 10, lambda _: 5)
    silent = "time,W\n" + "".join(f"{ten_seconds.timestamp() + at},5\n" for at in (-3, -2, -1, 99))
    for text, options, words in (
            (dated(ten_seconds + timedelta(hours=1), 10, lambda _: 5), [], "2024-03-04 11:00:00"),
            (good, ["-domain", "own"], "-domain"),
            (good + "2024-03-04T10:00:11Z,5x\n", [], "line 43"),
            (silent, [], "no readings for the time"),
            (table(), [], "-time-offset")):
        refused = importing(text, "-r", "run", *options, check=False)
        assert refused.returncode == 1 and words in refused.stderr
        assert contents("run") == before

    Path("wall.csv").write_text(good)
    full = run("sh", "-c", f"trap '' XFSZ; ulimit -f 0; exec {POWERPROF} -import wall.csv -r run",
               check=False)
    assert full.returncode == 1 and "File too large" in full.stderr
    assert contents("run") == before

    Path("run/recording").write_bytes(before["recording"] + b"?" * 100)
    assert "damaged" in importing(good, "-r", "run", check=False).stderr


def test_a_merge_changes_no_other_figure():
    run(SYNTHESIZE, "run", 4, 8, 40000)
    tables = ("summary", "wakeups", "cstates", "processes")
    before = [report(name, "run") for name in tables]
    importing(series("J", [(at, 100 * at) for at in range(20)]), "-r", "run", "-time-offset", -3.5)
    assert [report(name, "run") for name in tables] == before
    assert only(report("energy", "run"), domain="wall")["joules"] == approx(800)


def test_a_trace_without_a_meter_shares_the_logs_joules_among_its_tasks():
    """The board draws 5 W, and 20 W more while "hot" runs and 4 W more while "cool" does."""
    chance, lines, log, joules = random.Random(0), [], [(0, 0)], {"hot": 0.0, "cool": 0.0}
    for tick in range(300):
        for cpu, (name, watts) in enumerate({"hot": 20, "cool": 4}.items()):
            woke, slept = 100 + tick / 10, 100 + tick / 10 + chance.randrange(1, 90) / 1000
            joules[name] += watts * (slept - woke)
            idle, task = ("swapper", 0), (name, 50 + cpu)
            for at, event in (
                    (woke, f"cpu_idle: state=4294967295 cpu_id={cpu}"),
                    (woke, SWITCH.format(*idle, *task)), (slept, SWITCH.format(*task, *idle)),
                    (slept, f"cpu_idle: state=1 cpu_id={cpu}")):
                lines.append((at, f"<idle>-0 [00{cpu}] d... {at:.6f}: {event}\n"))
        log.append(((tick + 1) / 10, 5 * (tick + 1) / 10 + sum(joules.values())))
    Path("trace").write_text("".join(line for _, line in sorted(lines, key=lambda at: at[0])))
    powerprof("-import", "trace", "-r", "run")
    importing(series("J", log), "-r", "run", "-time-offset", 0)
    for name, expected in joules.items():
        row = only(report("processes", "run"), process=name)
        assert row["joules"] == approx(expected, rel=0.02)


def test_a_real_run_with_a_pause_and_a_mark(background):
    began = datetime.now(timezone.utc)
    collector = background(start("run", "-collect", "energy"))
    text = dated(began - timedelta(seconds=5), 300, lambda _: 40, step=5)
    assert "still being collected" in importing(text, "-r", "run", check=False).stderr
    for command in ("pause", "resume", "mark=second", "stop"):
        time.sleep(0.15)
        powerprof("-command", command, "-r", "run")
    collector.wait()
    had_meter = summary("run")["energy_j"] is not None
    importing(text, "-r", "run")
    figures, wall = summary("run"), only(report("energy", "run"), domain="wall")
    assert wall["joules"] == approx(40 * figures["duration_s"]) and wall["gap_s"] == 0
    assert figures["duration_s"] < figures["elapsed_s"] - 0.1
    assert wall["in_total"] == (not had_meter)
    if not had_meter:
        for phase in report("phases", "run"):
            assert phase["joules"] == approx(40 * phase["seconds"])
        assert total(report("processes", "run"), "joules") == approx(figures["energy_j"])
