# SPDX-License-Identifier: GPL-2.0-only
"""Kernels on which a pointer to a function is not the address that its name has."""

import re
from pathlib import Path

from product import PLANT, POWERPROF, report
from rig import Guest


def as_thumb(line):
    address, rest = line.split(" ", 1)
    return f"{max(int(address, 16) - 1, 0):016x} {rest}"


def as_jump_table(line):
    return re.sub(r"^(\S+ . tick_\S+)", r"\1.cfi_jt", line)


def test_the_tick_is_still_told_from_other_timers():
    with Guest(share=".", cpus=1) as guest:
        guest.run("grep ' tick_\\| hrtimer_' /proc/kallsyms >real", check=True)
        for rewrite in (as_thumb, as_jump_table):
            name = rewrite.__name__
            Path(name).write_text("".join(map(rewrite, Path("real").read_text().splitlines(True))))
            guest.run(f"mount --bind {name} /proc/kallsyms && {POWERPROF} -q -collect sleep "
                      f"-plugin wake-perf -r {name}.r -- {PLANT} sleeps planted 500 1000",
                      check=True)
            rows = report("wakeups", f"{name}.r", "-group-by", "cause,callback")
            assert "hrtimer_wakeup" in {row["callback"] for row in rows}
            assert "scheduler tick" in {row["cause"] for row in rows}
