# SPDX-License-Identifier: GPL-2.0-only
"""Each fuzz target, under ASan and UBSan: all that it ever found, and a short seeded run."""

from pathlib import Path

import pytest

from fuzz.sanitized import build, fuzz, targets


@pytest.fixture(scope="module", autouse=True)
def fuzzers():
    build("fuzzers")


@pytest.mark.parametrize("name", targets())
def test_fuzzing_finds_nothing(name):
    runs = targets()[name].quick_runs
    done = fuzz(name, Path("corpus"), "-seed=1", f"-runs={runs}")
    assert done.returncode == 0 and f"Done {runs} runs" in done.stderr, done.stderr[-8000:]
