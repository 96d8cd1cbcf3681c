# SPDX-License-Identifier: GPL-2.0-only
"""Runs the unit tests, and the program itself under valgrind."""

import pytest

from peers import mount_tracefs_privately
from product import BUILD, POWERPROF, SOURCE, SYNTHESIZE, run

VALGRIND = ["valgrind", "-q", "--error-exitcode=99", "--leak-check=full",
            "--errors-for-leak-kinds=definite", "--show-leak-kinds=definite"]


@pytest.mark.parametrize("name", sorted(file.stem for file in SOURCE.glob("tests/unit/test_*.c")))
def test_unit(name):
    assert "PASSED" in run(BUILD / "tests/unit" / name).stderr


@pytest.mark.parametrize("name", ["summary", "wakeups", "processes", "cstates", "timeline"])
def test_reports_neither_leak_nor_misuse_memory(name):
    run(SYNTHESIZE, "result", 2, 3, 3000)
    assert run(*VALGRIND, POWERPROF, "-report", name, "-format", "json").stdout.startswith("[\n{")


def test_collecting_neither_leaks_nor_misuses_memory():
    mount_tracefs_privately()
    done = run(*VALGRIND, POWERPROF, "-collect", "all", "-plugin", "wake-perf", "-d", 0.3)
    assert "Wake-ups" in done.stdout
