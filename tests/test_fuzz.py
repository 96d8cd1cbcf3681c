# SPDX-License-Identifier: GPL-2.0-only
"""Each fuzz target, under ASan and UBSan: all that it ever found, and a short seeded run."""

from pathlib import Path

import pytest

from fuzz.sanitized import TARGETS, build, fuzz


@pytest.fixture(scope="module", autouse=True)
def fuzzers():
    build("fuzzers")


@pytest.mark.parametrize("name", TARGETS)
def test_fuzzing_finds_nothing(name):
    runs = TARGETS[name].quick_runs
    done = fuzz(name, Path("corpus"), "-seed=1", f"-runs={runs}")
    assert done.returncode == 0 and f"Done {runs} runs" in done.stderr, done.stderr[-8000:]
