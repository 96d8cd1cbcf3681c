# SPDX-License-Identifier: GPL-2.0-only
"""A result that was cut off or damaged gives what survives, and says what did not."""

import json
import random
import time
from pathlib import Path

import pytest
from pytest import approx

from crafted import header
from product import (PLANT, POWERPROF, SYNTHESIZE, planted, powerprof, report, run, start, summary,
                     total)


def test_kill_9_costs_at_most_the_last_second(provider, background):
    collector = background(start("result", "-collect", "sleep", "-plugin", provider))
    time.sleep(2.5)
    killed = time.monotonic()
    collector.kill()
    collector.wait()
    figures = summary("result")
    assert figures["complete"] == 0
    assert 0 <= killed - figures["start_monotonic_s"] - figures["duration_s"] <= 1.05
    for cpu in report("cpus", "result"):
        assert cpu["busy_s"] + cpu["idle_s"] == approx(figures["duration_s"], abs=1e-6)
    assert "cut off" in powerprof("-report", "wakeups", "-format", "json").stderr
    assert powerprof("-command", "status").stdout == "stopped\n"


@pytest.mark.parametrize("limit", ["mount -t tmpfs -o size=64k none disk", "ulimit -f 128"])
def test_a_full_disk_keeps_the_beginning_and_lets_the_app_finish(limit):
    Path("disk").mkdir()
    app = f"sleep 1.2; {PLANT} pingpong 50000 0 0; sleep 1; echo finished"
    done = run(
        "unshare",
        "-m",
        "sh",
        "-c",
        f"({limit}; {POWERPROF} -collect sleep -r disk/result -- "
        f"sh -c '{app}'; echo status $?); cp -r disk/result .",
    )
    assert done.stdout.endswith("finished\nstatus 125\n")
    assert "cannot write" in done.stderr
    figures = summary("result")
    assert figures["complete"] == 0 and figures["duration_s"] >= 1 and figures["app_cpu_s"] > 0


@pytest.fixture
def whole():
    """The bytes of a result of ten seconds, and its true count of wake-ups."""
    count = planted(run(SYNTHESIZE, "result", 2, 10, 20000).stdout)["sleeps"]
    return Path("result/recording").read_bytes(), count


def open_as(data, name="summary"):
    Path("result/recording").write_bytes(data)
    done = powerprof("-report", name, "-r", "result", "-format", "json", check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout) if done.returncode == 0 else None, done.stderr


def figures_of(data):
    rows, messages = open_as(data)
    return rows and {row["metric"]: row["value"] for row in rows}, messages


def test_any_cut_gives_the_exact_figures_of_what_is_left(whole):
    data, count = whole
    assert figures_of(data)[0]["complete"] == 1
    for size in [0, 1, 43, 44, len(data) - 1, *random.Random(1).sample(range(len(data)), 40)]:
        figures, messages = figures_of(data[:size])
        if figures is None:
            assert size < 44 and "no readable data" in messages
            continue
        assert figures["complete"] == 0 and "cut off" in messages
        assert figures["wakeups"] == (count * figures["duration_s"] / 10 or None)


def test_damage_anywhere_is_reported_and_never_inflates_a_figure(whole):
    data, count = whole
    chance = random.Random(2)
    for trial in range(60):
        at = chance.randrange(len(data) if trial % 3 else 2000)
        length = chance.choice([1, 8, 5000])
        edits = [bytes(byte ^ 0x5A for byte in data[at:at + length]), b"", data[at:at + length] * 2]
        damaged = data[:at] + chance.choice(edits) + data[at + length:]
        figures, messages = figures_of(damaged)
        assert figures["complete"] == 0 and ("damaged" in messages or "cut off" in messages)
        assert count / 2 < figures["wakeups"] <= count
        states = open_as(damaged, "cstates")[0]
        assert total(states, "seconds", cpu=1) == approx(figures["duration_s"], abs=1e-6)
        for name in ("processes", "wakeups", "timeline")[trial % 3:][:1]:
            assert open_as(damaged, name)[0]


def test_a_result_joined_to_itself_does_not_count_twice(whole):
    data, count = whole
    figures = figures_of(data * 2)[0]
    assert (figures["wakeups"], figures["complete"]) == (count, 0)


def test_a_newer_major_version_is_refused_by_name(whole):
    rows, messages = open_as(header(0, 0, major=9) + whole[0])
    assert rows is None and "format 9.0" in messages


@pytest.mark.parametrize("name, message", [("missing", "No such file"), (".", "not a result")])
def test_what_is_no_result_is_named(name, message):
    done = powerprof("-report", "summary", "-r", name, check=False)
    assert done.returncode == 1 and message in done.stderr
