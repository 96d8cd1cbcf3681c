# SPDX-License-Identifier: GPL-2.0-only
"""A guest that has powerprof and its driver in memory, so that it is quick and can suspend."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from product import PLANT, POWERPROF, PREFIX
from rig import Guest
from rig.driver import build_driver
from rig.kernel import debian_kernel

DRIVER_SOURCE = PREFIX / "share/powerprof/apwr"
TROUBLE = re.compile(r"WARNING:|BUG:|Oops|Call Trace|UBSAN|suspicious RCU|unchecked MSR|\bstall")


class Driven:
    def __init__(self, guest: Guest, driver: Path) -> None:
        self.guest, self.driver = guest, driver

    def sh(self, script: str, **options: Any) -> str:
        """Runs it with `set -e`; $DRIVER is the module. Returns its output."""
        return self.guest.run(
            f"set -e; PATH={POWERPROF.parent}:{PLANT.parent}:$PATH; DRIVER={self.driver}\n{script}",
            check=True, **options).stdout

    def fetch(self, name: str = "result") -> Path:
        self.guest.fetch_share()
        return self.guest.share / name

    def clear(self) -> None:
        self.sh("rm -rf ./*")

    def trouble(self) -> list[str]:
        return [line for line in self.sh("dmesg").splitlines() if TROUBLE.search(line)]


@contextlib.contextmanager
def driven(series: str | None = None, files: Sequence[str | Path] = (),
           **options: Any) -> Iterator[Driven]:
    """The driver is there, and not yet loaded."""
    driver = build_driver(DRIVER_SOURCE, debian_kernel(series))
    ram_files: list[str | Path] = [POWERPROF, PREFIX / "lib/powerprof", PLANT, driver,
                                   "/usr/sbin/rtcwake", *files]
    # Every collection has the kernel patch its own code, which parallel CPUs can trip over.
    options.setdefault("parallel", False)
    with Guest(series=series, ram_files=ram_files, **options) as guest:
        yield Driven(guest, driver)
