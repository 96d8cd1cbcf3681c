# SPDX-License-Identifier: GPL-2.0-only
"""A pytest plugin for ./dev sanitize: under emulation, a sanitized program is far too slow."""

import pytest

from rig import Guest


def pytest_configure() -> None:
    setattr(Guest, "__enter__", lambda _: pytest.skip("it needs a guest"))
