# SPDX-License-Identifier: GPL-2.0-only
"""A distributed copy builds, passes its unit tests, installs, works and uninstalls."""

import os

from product import BUILD, run


def test_distcheck_passes():
    done = run("make", "-C", BUILD, f"-j{os.cpu_count()}", "distcheck",
               "DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0", timeout=600)
    assert "ready for distribution" in done.stdout
    assert "wake-bpf,wakeups,usable" in done.stdout
