# SPDX-License-Identifier: GPL-2.0-only
"""Collectors for other architectures, built with the command that a user is told to run."""

import fcntl
import os
from pathlib import Path

from product import BUILD, run

FOLDER = BUILD / "targets/installed"
# No more than each one's tests need, as it takes longer to build.
OPTIMIZATION = {"arm64": "-O1", "armhf": "-O0"}


def cross_bundle(arch: str) -> Path:
    """Tests that run at once share it."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with open(FOLDER / f"{arch}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("make", "-C", BUILD, f"-j{os.cpu_count()}", "install-target-bundle", f"ARCH={arch}",
            f"TARGET_CONFIGURE_FLAGS=CFLAGS='{OPTIMIZATION[arch]} -Werror'", f"bundledir={FOLDER}",
            timeout=1200)
    return FOLDER / f"{arch}.tar.gz"
