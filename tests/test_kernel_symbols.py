# SPDX-License-Identifier: GPL-2.0-only
"""Kernels on which a pointer to a function is not the address that its name has."""

import re
from pathlib import Path

import pytest

from product import PLANT, POWERPROF, report, run


def as_thumb(line):
    address, rest = line.split(" ", 1)
    return f"{max(int(address, 16) - 1, 0):016x} {rest}"


def as_jump_table(line):
    return re.sub(r"^(\S+ . tick_\S+)", r"\1.cfi_jt", line)


@pytest.mark.alone
@pytest.mark.parametrize("rewrite", [as_thumb, as_jump_table])
def test_the_tick_is_still_told_from_other_timers(rewrite):
    lines = Path("/proc/kallsyms").read_text().splitlines(keepends=True)
    Path("kallsyms").write_text("".join(map(rewrite, lines)))
    run("unshare", "-m", "sh", "-ec", 'mount --bind kallsyms /proc/kallsyms; exec "$@"', "sh",
        POWERPROF, "-q", "-collect", "sleep", "-plugin", "wake-perf", "-r", "result", "--",
        PLANT, "sleeps", "planted", 2000, 300)
    rows = report("wakeups", "result", "-group-by", "cause,callback")
    assert "hrtimer_wakeup" in {row["callback"] for row in rows}
    assert "scheduler tick" in {row["cause"] for row in rows}
