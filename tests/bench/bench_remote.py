# SPDX-License-Identifier: GPL-2.0-only
"""What collecting on an ssh target costs. The board is emulated: times compare only with ssh's."""

import os
import re
import shutil
import time
from collections.abc import Iterator

from product import POWERPROF, PREFIX, powerprof, summary
from rig.ssh import Login, ssh_board, x86_64

from .figures import Figure, Row, cost_of, interleave, median

TARGET = "-target-system=ssh:board"
COLLECT = (TARGET, "-q", "-collect", "sleep")
# The same collector and plugins, without powerprof's connection.
BY_HAND = "/tmp/powerprof-0/collector-*/powerprof -q -collect sleep -r /tmp/by-hand"
ROUNDS = 5
IDLE_S = 6


def remote_s() -> float:
    shutil.rmtree("result", ignore_errors=True)
    return cost_of(POWERPROF, *COLLECT, "-r", "result", "--", "true").wall_s


def first_s(board: Login) -> float:
    board.run("rm -rf /tmp/powerprof-0")
    return remote_s()


def by_hand_s(board: Login) -> float:
    began = time.perf_counter()
    board.run(f"{BY_HAND} -- true && tar -C /tmp -c by-hand | base64 && rm -r /tmp/by-hand")
    return time.perf_counter() - began


def times(board: Login) -> Iterator[Row]:
    remote_s()
    samples = interleave(ROUNDS, {"first": lambda: first_s(board), "later": remote_s,
                                  "hand": lambda: by_hand_s(board)})
    yield Row("remote, s for true, against ssh and tar by hand", median(samples["later"]),
              median(samples["hand"]), None)
    yield Row("  the first time, with sending the collector", median(samples["first"]), None, None)


def memory_mb() -> float:
    """The collector's peak, the kernel's BPF memory that is not part of it, and the agent's own."""
    text = powerprof(*COLLECT, "--", "sh", "-c",
                     "sleep 1; cd /proc/$PPID; cat status fdinfo/* smaps;"
                     "cat /proc/$(cut -d' ' -f4 stat)/smaps_rollup").stdout
    resident = int(re.findall(r"VmHWM:\s*(\d+)", text)[0]) * 1024
    in_kernel = sum(map(int, re.findall(r"memlock:\s*(\d+)", text)))
    in_both = sum(map(int, re.findall(r"bpf-map\n(?:.*\n)*?Rss:\s*(\d+)", text))) * 1024
    agent = sum(map(int, re.findall(r"Private_\w+:\s*(\d+)", text.split("[rollup]")[1]))) * 1024
    return (resident + max(in_kernel - in_both, 0) + agent) / 1e6


def wakeups() -> Iterator[Row]:
    powerprof(*COLLECT, "-d", IDLE_S, "-r", "streamed")
    powerprof(*COLLECT, "-d", IDLE_S, "-detach", "-delay", 1)
    time.sleep(IDLE_S + 5)
    powerprof(TARGET, "-q", "-fetch", "-r", "detached")
    for name in ("streamed", "detached"):
        # After the kernel's own work on the probes has died down.
        figures = summary(name, "-time-filter", "2:")
        yield Row(f"remote, idle wake-ups a second, {name}",
                  Figure(figures["wakeups_per_s"]), None, None)
        yield Row("  the profiler's own", Figure(figures["self_wakeups"] / figures["duration_s"]),
                  None, 2 if name == "detached" else None)


def measure() -> Iterator[Row]:
    for bundle in sorted(PREFIX.glob("share/powerprof/targets/*.tar.gz")):
        yield Row(f"remote, MB of {bundle.name}", Figure(bundle.stat().st_size / 1e6), None, 3)
    with ssh_board(x86_64()) as board:
        os.environ["POWERPROF_SSH"] = board.command
        yield from times(board)
        yield Row("remote, MB of memory on the target, sleep", Figure(memory_mb()), None, 8)
        yield from wakeups()
