# SPDX-License-Identifier: GPL-2.0-only
"""Budgets: what passes, what never may, and who is named."""

import json
import os
from pathlib import Path

import pytest

from chosen import compose, compose_set
from composed import ORIGIN, SLEEP, Composed, ns
from product import PLANT, powerprof

USUAL = "watts=11 app:100:110 other:200:40"


def judge(*budgets, options=("-r", "new")):
    words = [word for budget in budgets for word in ("-budget", budget)]
    return powerprof(*words, *options, check=False)


@pytest.mark.parametrize("budget, status", [
    ("energy_j<=22", 0), ("energy_j<=21.99", 3), ("energy_j<22", 3), (" energy_j <= 2.2e1 ", 0),
    ("complete>=1", 0), ("duration_s>2", 3), ("app_wakeups_per_s<=55", 0), ("busy_percent<=7%", 3),
    ("energy_j<=+10%", 0), ("energy_j<=+9.9%", 3), ("app_wakeups<=+10 %", 0),
    ("app_wakeups<=+9", 3), ("app_wakeups<=+10", 0), ("wakeups<=-25%", 0), ("wakeups<=-26%", 3),
])
def test_limits(budget, status):
    compose("old", "watts=10 app:100:100 other:200:100")
    compose("new", USUAL)
    assert judge(budget, options=("-r", "new", "-baseline", "old")).returncode == status


@pytest.mark.parametrize("budget, complaint", [
    ("energy<=5", "not a summary metric"), ("energy_j=5", "METRIC<=VALUE"), ("", "METRIC<=VALUE"),
    ("energy_j<=", "a number"), ("energy_j<=nan", "a number"), ("energy_j<=1,5", "a point"),
    ("energy_j<=5 J", "no unit"), ("energy_j<=5%", "signed"), ("energy_j<=+5%", "-baseline"),
])
def test_a_bad_budget_is_refused_before_anything_runs(budget, complaint):
    done = powerprof("-collect", "sleep", "-budget", budget, "--", "touch", "ran", check=False)
    assert done.returncode == 2 and complaint in done.stderr and os.listdir() == []


@pytest.mark.parametrize("words, fails, passes, reason", [
    ("app:100:1", "energy_j app_energy_j", "wakeups", "not measured"),
    ("watts=1 untraced", "wakeups app_wakeups_per_s", "energy_j", "not measured"),
    (f"{USUAL} lost=3", "wakeups app_cpu_s app_energy_j", "energy_j duration_s", "3 records"),
    (f"{USUAL} limited", "app_wakeups busy_percent", "energy_j", "data limit"),
    (f"{USUAL} gap", "energy_j average_w app_energy_j", "wakeups", "gap of 1.000 s"),
    (f"{USUAL} cut", "energy_j wakeups duration_s", "", "cut off"),
])
def test_what_is_not_whole_never_passes(words, fails, passes, reason):
    compose("new", words)
    compose("whole", USUAL)
    compose_set("set", USUAL, words)
    for metric in fails.split():
        for done in (judge(f"{metric}<=1e9"), judge(f"{metric}<=1e9", options=("-r", "set")),
                     judge(f"{metric}<=+1e9", options=("-r", "whole", "-baseline", "new"))):
            assert done.returncode == 3 and reason in done.stdout, metric
    for metric in passes.split():
        assert judge(f"{metric}<=1e9").returncode == 0, metric


def test_damage_an_empty_range_and_a_short_set_never_pass():
    compose_set("short", USUAL, planned=2)
    assert "1 of its 2 runs" in judge("wakeups<=1e9", options=("-r", "short")).stdout
    compose("new", USUAL)
    assert judge("duration_s<=9", options=("-r", "new", "-time-filter", "5:")).returncode == 3
    recording = Path("new/recording")
    data = recording.read_bytes()
    second = data.index(data[:4], 4)
    recording.write_bytes(data[:second] + b"damage" + data[second:])
    done = judge("wakeups<=1e9")
    assert done.returncode == 3 and "damaged" in done.stdout


def test_a_loss_that_was_noticed_after_the_range_and_half_an_imported_file_never_pass():
    compose("new", f"{USUAL} lost=3")
    done = judge("wakeups<=1e9", options=("-r", "new", "-time-filter", "0:1.9"))
    assert done.returncode == 3 and "3 records" in done.stdout
    text = "".join(f" <idle>-0 [000] d..1 {second}.000000: cpu_idle: state={state} cpu_id=0\n"
                   for second, state in enumerate([1, 2**32 - 1] * 3, 5))
    for name, length, status in ("whole", len(text), 0), ("half", len(text) - 40, 3):
        Path("trace").write_text(text[:length])
        powerprof("-import", "trace", "-r", name)
        done = judge("wakeups<=1e9", options=("-r", name))
        assert done.returncode == status and ("cut off" in done.stdout) == bool(status)


def test_a_total_over_time_that_went_unseen_never_passes_and_a_rate_does():
    machine = Composed()
    machine.rhythm(0, 10, [100])
    machine.resting.clear()
    machine.span(SLEEP, [0, 2], 1, end=ORIGIN + ns(1))
    machine.write("new")
    assert judge("app_wakeups_per_s<=1e9", "busy_percent<=100").returncode == 0
    for metric in "wakeups", "app_wakeups", "app_cpu_s":
        done = judge(f"{metric}<=1e9")
        assert done.returncode == 3 and "25.0% of the CPUs' time went unseen" in done.stdout


def test_a_report_can_carry_budgets_and_its_first_result_is_the_baseline():
    compose("old", "watts=10")
    compose("new", USUAL)
    report = ("-report", "summary", "-format", "json")
    done = judge("energy_j<=21", options=(*report, "-r", "new"))
    assert done.returncode == 3 and json.loads(done.stdout) and "missed" in done.stderr
    assert [judge("energy_j<=+5%", options=(*report, "-r", first, "-r", second)).returncode
            for first, second in (("old", "new"), ("new", "old"))] == [3, 0]
    Path("both").mkdir()
    Path("both/runs").write_text("1\n")
    compose_set("both/A", "watts=10")
    compose_set("both/B", USUAL)
    assert [judge(f"energy_j<=+{percent}%", options=(*report, "-r", result)).returncode
            for percent, result in ((5, "both"), (10, "both"), (10, "new"))] == [3, 0, 2]


def test_a_miss_names_the_largest_part_or_the_largest_growth():
    compose("old", "app:100:10 big:200:300 grows:300:5")
    compose("new", "app:100:10 big:201:300 grows:301:100")

    def named(*budgets, baseline=()):
        done = judge(*budgets, options=("-r", "new", *baseline))
        assert done.returncode == 3
        return [line.split()[-2 - 2 * bool(baseline)] for line in done.stdout.splitlines()
                if "user-timer" in line]

    assert named("wakeups<=100", "duration_s<=2") == ["big", "grows", "app"]
    assert named("wakeups_per_s<=+5%", baseline=("-baseline", "old"))[0] == "grows"
    assert named("app_wakeups<=9") == ["app"]


def test_the_profilers_own_wakeups_are_left_out_and_a_set_counts_by_its_mean():
    compose_set("new", "app:100:10 powerprof:99:7", "app:100:20 powerprof:99:9")
    done = judge("wakeups<=15", "wakeups_per_s<=7", "energy_j<=1", options=("-format", "json"))
    assert [(row["value"], row["verdict"]) for row in json.loads(done.stdout)] == [
        (15, "met"), (7.5, "missed"), (None, "unmeasured")]
    assert done.returncode == 3 and "powerprof" not in done.stderr


@pytest.mark.parametrize("repeat", [(), ("-repeat", 2)])
def test_on_a_collection_a_miss_is_3_unless_the_app_failed(repeat):
    def collect(budget, *app):
        return powerprof("-collect", "sleep", "-q", *repeat, "-budget", budget, "--", *app,
                         check=False)

    app = (PLANT, "sleeps", "napper", 30, 500)
    assert collect("app_thread_wakeups<=40", *app).returncode == 0
    missed = collect("app_thread_wakeups<=20", *app)
    assert missed.returncode == 3 and "napper" in missed.stderr
    assert collect("duration_s<=0", "sh", "-c", "exit 7").returncode == 7
