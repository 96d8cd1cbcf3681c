# SPDX-License-Identifier: GPL-2.0-only
"""A pytest plugin for ./dev sanitize: it skips what a sanitized program cannot run under."""

import inspect

import pytest

from rig import Guest


def pytest_configure() -> None:
    setattr(Guest, "__enter__", lambda _: pytest.skip("it needs a guest"))


def pytest_runtest_setup(item: pytest.Function) -> None:
    if "valgrind" in inspect.getsource(item.function):
        pytest.skip("it needs valgrind")
