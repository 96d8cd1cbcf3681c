# SPDX-License-Identifier: GPL-2.0-only
"""Comparisons and budgets on the simulated board."""

import json
import re

import pytest
from pytest import approx

from planted_code import build, line
from product import PLANT, POWERPROF, SOURCE, on_a_quiet_machine, only
from rig import Guest

# A busy host stretches the guest's runs, and with them their energy, by more than a tenth.
pytestmark = pytest.mark.alone


@pytest.fixture(scope="module")
def board():
    # While its one CPU is busy the board draws 12.1 W, of which "costly" adds a tenth.
    with Guest(cpus=1, board_args={"tasks": {"costly": 1190}}) as guest:
        guest.run(f"cp {PLANT} {build(guest.share / 'lines')} /run", check=True)
        yield guest


def on_board(board, arguments):
    return json.loads(board.run(f"cd /run; {POWERPROF} {arguments} -format json",
                                check=True, timeout=180).stdout)


@on_a_quiet_machine
def test_a_tenth_more_energy_is_caught_on_the_board(board):
    spin = "'printf {} >/proc/self/comm; while :; do :; done'"
    rows = on_board(board, f"-compare {spin.format('usual')} {spin.format('costly')} "
                           "-resume-after 0.2 -d 0.9 -repeat 6 -collect frequency")
    joules = only(rows, metric="energy_j")
    assert joules["verdict"] == "worse" and joules["change_percent"] == approx(10, abs=3)
    assert joules["note"] is None


@on_a_quiet_machine
def test_idle_power_is_subtracted_on_the_board(board):
    rows = on_board(board, "-compare './plant spin usual 0 200' true -repeat 1 -subtract-idle "
                           "-collect frequency")
    gross = only(on_board(board, "-report summary"), metric="energy_j")["value_a"]
    subtracted = gross - only(rows, metric="energy_above_idle_j")["mean_a"]
    # Asleep, the board draws 4.05 W.
    assert 4.05 <= subtracted / only(rows, metric="duration_s")["mean_a"] <= 4.9


def test_the_change_in_wakeups_leads_to_its_line(board):
    on_board(board, "-compare './lines sleeps 30' './lines sleeps 10' -repeat 1 "
                    "-knob enable-stack-collection=true")
    rows = on_board(board, "-report wakeups -group-by source-line -filter app=1 -limit 3")
    assert {row["source-line"]: row["count_diff"] for row in rows} == approx(
        {line(word): -60 for word in ("polls", "naps", "polls-again")}, abs=15)


@pytest.mark.parametrize("period_us, status", [(100000, 0), (2000, 3)])
def test_the_manuals_ci_step_gates_wakeups(board, period_us, status):
    step, = re.findall(r"^ +sudo (powerprof -collect sleep .*?myservice)$",
                       (SOURCE / "docs/compare.md").read_text(), re.M | re.S)
    done = board.run(
        f"cd /run; mkdir -p build; echo exec ./plant sleeps it 9999 {period_us} >build/myservice;"
        f"chmod +x build/myservice; {POWERPROF.parent}/{step.replace('-d 12', '-d 2.7')}")
    assert (done.returncode, "plant.c:" in done.stderr) == (status, bool(status)), done.stderr
