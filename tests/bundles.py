# SPDX-License-Identifier: GPL-2.0-only
"""Collectors for other architectures, built with the command that a user is told to run."""

import fcntl
import os
from pathlib import Path

from product import BUILD, run

FOLDER = BUILD / "targets/installed"


def cross_bundle(arch: str) -> Path:
    """Unoptimized, which is quicker to build and larger. Tests that run at once share it."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with open(FOLDER / f"{arch}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("make", "-C", BUILD, f"-j{os.cpu_count()}", "install-target-bundle", f"ARCH={arch}",
            "TARGET_CONFIGURE_FLAGS=CFLAGS='-O0 -Werror'", f"bundledir={FOLDER}", timeout=1200)
    return FOLDER / f"{arch}.tar.gz"
