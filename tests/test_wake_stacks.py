# SPDX-License-Identifier: GPL-2.0-only
"""The line behind each wake-up, and the joules of each function."""

import os
import re
import time
from pathlib import Path

import pytest
from pytest import approx

from planted_code import SPLIT, build, line
from product import (PLANT, POWERPROF, on_a_quiet_machine, only, powerprof, report, run, start,
                     summary, total, where)
from rig import Guest
from rig.cache import unpacked

pytestmark = pytest.mark.alone

ROUNDS = 60
STACKS = ("-collect", "sleep", "-knob", "enable-stack-collection=true", "-r", "result")
# How often each line sleeps in a round, its function, and the timeout that it asks for.
PLANTED = {
    "polls": (3, "poll_loop", 1),
    "naps": (3, "poll_loop", 2.5),
    "polls-again": (3, "poll_loop", 3),
    "arms": (1, "sleeps", 4),
    "listens": (1, "listener", None),
}


def by_line(*options, result="result"):
    rows = report("wakeups", result, "-group-by", "source-line", "-filter", "app=1", *options)
    return {row["source-line"]: row for row in rows}


def assert_planted_lines(result="result"):
    rows = by_line(result=result)
    for word, (times, function, timeout) in PLANTED.items():
        row = rows[line(word)]
        assert 0.95 * times * ROUNDS <= row["count"] <= 1.05 * times * ROUNDS
        assert (row["function"], row["timeout_ms"]) == (function, approx(timeout, 0.02))
    assert rows[line("listens")]["waker_code"] == f"sleeps at {line('wakes')}"


@pytest.mark.parametrize("flags", [[], ["-static"], ["-D_FORTIFY_SOURCE=2"]])
@on_a_quiet_machine
def test_wakeups_land_on_their_lines_and_callers(provider, flags):
    digest = powerprof(
        *STACKS, "-plugin", provider, "--", build("lines", *flags), "sleeps", ROUNDS
    ).stderr
    assert re.search(f"{line('polls')} .*poll_loop .* 1.000", digest)
    assert_planted_lines()
    stacks = report(
        "wakeups", "result", "-group-by", "callstack", "-filter", f"source-line={line('naps')}"
    )
    for caller, times in (("first", 2), ("second", 1)):
        ending = f";{caller}_caller at {line(caller)};poll_loop at {line('naps')}"
        assert sum(row["count"] for row in stacks if row["callstack"].endswith(ending)) == approx(
            times * ROUNDS, 0.05
        )
    for column in ("function", "source-line", "callstack"):
        assert (
            total(report("wakeups", "result", "-group-by", column), "count")
            == summary("result")["wakeups"]
        )


@on_a_quiet_machine
def test_in_a_container_perf_alone_finds_the_same_lines():
    run("unshare", "--pid", "--fork", "--mount-proc", POWERPROF, *STACKS, "--", build(), "sleeps",
        ROUNDS)
    assert_planted_lines()


@on_a_quiet_machine
def test_a_known_stack_is_not_copied_again():
    powerprof(*STACKS, "--", "sh", "-c", f"{PLANT} sleeps app 10000 45; true")
    figures = summary("result")
    # A copy for every sleep would fill the ring, and so call the collector, 160 times.
    assert figures["self_wakeups"] < 40 and figures["lost_records"] == 0
    top = report("wakeups", "result", "-group-by", "function", "-filter", "app=1")[0]
    assert (top["function"], top["timeout_ms"]) == ("sleep_ns", approx(0.045, 0.03))
    assert top["count"] > 0.99 * figures["app_wakeups"] > 5000


@on_a_quiet_machine
def test_a_waker_outside_the_app_is_not_given_the_apps_code():
    os.mkfifo("pipe")
    pipe = os.open("pipe", os.O_RDWR)
    collector = start("result", "-q", *STACKS[:-2], "--", "sh", "-c",
                      "(sleep 0.1; echo >pipe) & exec taskset 2 head -n 11 pipe")
    time.sleep(0.3)
    run("taskset", 1, "bash", "-c", "for i in {1..10}; do echo; sleep 0.02; done >pipe")
    os.close(pipe)
    collector.communicate()
    rows = report("wakeups", "result", "-group-by", "waker,waker_code", "-filter", "process=head")
    assert only(rows, waker="bash")["waker_code"] is None


@on_a_quiet_machine
def test_skip_frames_looks_through_a_library():
    powerprof(*STACKS, "--", build(), "sleeps", ROUNDS)
    rows = by_line("-skip-frames", "^poll_")
    assert line("polls") not in rows
    assert rows[line("first")]["count"] == approx(6 * ROUNDS, 0.05)


@on_a_quiet_machine
def test_a_whole_system_run_has_stacks_and_names_the_kernels_callbacks():
    app = build()
    powerprof(
        "-q",
        "-collect",
        "sleep",
        "-r",
        "outer",
        "--",
        "sh",
        "-c",
        f"{POWERPROF} {' '.join(STACKS)} &"
        f"until {POWERPROF} -command status -r result | grep -q running;"
        f"do sleep 0.05; done; {app} sleeps {ROUNDS}; {POWERPROF} -command stop -r result; wait",
    )
    rows = report("wakeups", "result", "-group-by", "kind,function,callback")
    assert total(rows, "count", function="poll_loop") == approx(9 * ROUNDS, 0.05)
    for row in where(rows, kind="kernel-timer") + where(rows, kind="workqueue"):
        assert (
            row["callback"] in (None, "process_timeout")
            or row["function"] == f"[{row['callback']}]"
        )


def test_without_stacks_the_report_says_how_to_get_them():
    powerprof("-collect", "sleep", "--", "sleep", 0.05)
    done = powerprof("-report", "wakeups", "-group-by", "source-line")
    assert (
        "enable-stack-collection=true" in done.stderr
        and "(stacks were not collected)" in done.stdout
    )


def test_nginx_wakes_in_its_event_loop():
    nginx = unpacked("nginx") / "usr/sbin/nginx"
    Path("nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; timer_resolution 20ms; events {}"
    )
    powerprof(
        *STACKS,
        "-d",
        1,
        "--",
        nginx,
        "-p",
        Path.cwd(),
        "-c",
        "nginx.conf",
        "-e",
        "stderr",
    )
    top = report("wakeups", "result", "-group-by", "callstack", "-filter", "app=1")[0]
    assert top["cause"] == "alarm or setitimer" and top["timeout_ms"] == approx(20, 0.01)
    assert "ngx_single_process_cycle" in top["callstack"]


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    share = tmp_path_factory.mktemp("board")
    build(share / "lines")
    with Guest(share=share) as guest:
        yield guest


@on_a_quiet_machine
def test_functions_get_their_joules_on_the_board(board):
    board.run(f"rm -rf result; {POWERPROF} -collect hotspots -r result -- sh -c "
              "'sleep 0.7; ./lines split 2500; sleep 0.7'", check=True)
    result = board.share / "result"
    rows = report("hotspots", result, "-filter", "process=lines")
    joules = only(report("processes", result), process="lines")["joules"]
    assert total(rows, "joules") == approx(joules, 0.001)
    # The board's busy CPU draws 8 W.
    assert joules == approx(8 * total(rows, "cpu_s"), 0.15)
    assert [100 * only(rows, function=name)["joules"] / joules for name in SPLIT] == approx(
        list(SPLIT.values()), abs=4
    )


@on_a_quiet_machine
def test_lines_on_debians_kernel(board):
    board.run(
        f"rm -rf result; {POWERPROF} {' '.join(STACKS)} -- ./lines sleeps {ROUNDS}", check=True
    )
    rows = by_line(result=board.share / "result")
    for word, (times, function, _) in PLANTED.items():
        assert (rows[line(word)]["function"], rows[line(word)]["count"]) == (
            function,
            approx(times * ROUNDS, 0.1),
        )
