# SPDX-License-Identifier: GPL-2.0-only
"""A distributed copy builds, installs and works alone."""

import os
import shutil
from pathlib import Path

from product import BUILD, powerprof, run, summary

JOBS = f"-j{os.cpu_count()}"
SLOW = {"timeout": 600}


def test_distcheck_passes_and_its_tarball_works_with_the_source_gone():
    run("make", "-C", BUILD, JOBS, "distcheck", "DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0", **SLOW)
    version = powerprof("-version").stdout.split()[1]
    run("tar", "-xf", BUILD / f"powerprof-{version}.tar.gz")
    source, prefix = next(Path().glob("powerprof-*")), Path("prefix").resolve()
    run("sh", "-ec", f"./configure --prefix={prefix} CFLAGS=-O0; make {JOBS}; make install",
        cwd=source, **SLOW)
    shutil.rmtree(source)
    run(prefix / "bin/powerprof", "-collect", "sleep", "-plugin", "wake-bpf", "--", "sleep", 0.1)
    assert summary("r000")["app_thread_wakeups"] >= 1
