# SPDX-License-Identifier: GPL-2.0-only
"""The screen: its cost while live against top and PowerTOP, and its speed on a large result."""

import contextlib
import os
import pty
import re
import select
import subprocess
import termios
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from peers import mount_tracefs_privately
from product import POWERPROF, SYNTHESIZE, run

from .figures import Figure, Row, cost_of, interleave, median

# PowerTOP loads modules, mounts debugfs and keeps a cache: none of that may reach the machine.
CONFINED = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /var/cache && exec "$@"', "sh",
            "setpriv", "--bounding-set=-sys_module"]
LIVE: dict[str, Sequence[object]] = {
    "ours": [POWERPROF, "-live"],
    "top": ["top", "-d", 1],
    "PowerTOP": [*CONFINED, "powertop", "--time=1"],
}
WARM_UP_S, ROUND_S, ROUNDS = 4, 3, 5
DESKTOP_PROCESSES = 300
OPENED = "all"
# Frames are sent as differences, so each key is followed by a repaint, which is timed with it.
REPAINT, CLEARED = "\x0c", r"\x1b\[2J(?s:.*)"
# The keys, and what the screen shows once it has answered.
KEYS = [("2", "per_second"), ("\r", "service-0"), ("4", "joules_low"), ("3", "wakes/s"),
        ("5", "Idle depth"), *[("+", ""), ("\x1b[6~", "")] * 6, ("p", "selected"),
        ("4", "joules_low"), ("1", "Top wake-ups")]


class Program:
    """A program on an 80x24 terminal whose output is only read."""

    def __init__(self, *command: object) -> None:
        self.terminal, line = pty.openpty()
        termios.tcsetwinsize(line, (24, 80))
        self.process = subprocess.Popen(
            [str(word) for word in command], stdin=line, stdout=line, stderr=line,
            env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
        os.close(line)

    def read(self, seconds: float) -> bytes:
        ready = select.select([self.terminal], [], [], seconds)[0]
        return os.read(self.terminal, 1 << 16) if ready else b""

    def read_until(self, pattern: str) -> None:
        seen = b""
        while not re.search(pattern.encode(), seen):
            more = self.read(20)
            assert more, f"{pattern!r} never came"
            seen += more

    def usage(self) -> tuple[int, int]:
        """Nanoseconds on a CPU, and wake-ups."""
        tasks = list(Path(f"/proc/{self.process.pid}/task").iterdir())
        return (sum(int((task / "schedstat").read_text().split()[0]) for task in tasks),
                sum(int(re.findall(r"\bvoluntary\w+:\s*(\d+)", (task / "status").read_text())[0])
                    for task in tasks))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


def watch(programs: dict[str, Program], seconds: float) -> dict[str, tuple[float, float]]:
    """Each program's ms of CPU time and its wake-ups, a second."""
    before = {name: program.usage() for name, program in programs.items()}
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        terminals = [program.terminal for program in programs.values()]
        for terminal in select.select(terminals, [], [], left)[0]:
            os.read(terminal, 1 << 16)
    after = {name: program.usage() for name, program in programs.items()}
    return {name: ((after[name][0] - before[name][0]) / 1e6 / seconds,
                   (after[name][1] - before[name][1]) / seconds) for name in programs}


def live(sleepers: int) -> Iterator[Row]:
    """All three run side by side, out of step, so that they see the same machine."""
    with contextlib.ExitStack() as stack:
        for _ in range(sleepers):
            sleeper = stack.enter_context(subprocess.Popen(["sleep", "600"]))
            stack.callback(sleeper.kill)
        programs = {}
        for name, command in LIVE.items():
            programs[name] = stack.enter_context(contextlib.closing(Program(*command)))
            time.sleep(0.3)
        watch(programs, WARM_UP_S)
        processes = sum(name.isdigit() for name in os.listdir("/proc"))
        rounds = [watch(programs, ROUND_S) for _ in range(ROUNDS)]
    cpu = {name: median([each[name][0] for each in rounds]) for name in LIVE}
    for peer in ("top", "PowerTOP"):
        yield Row(f"ms of CPU a second against {peer}, {processes} processes", cpu["ours"],
                  cpu[peer], 1 / 2)
    yield Row("own wake-ups a second, live", median([each["ours"][1] for each in rounds]), None, 3)


def browse(answers: list[float]) -> float:
    """Returns the seconds to open, and adds those of the slowest key to `answers`."""
    began = time.perf_counter()
    with contextlib.closing(Program(POWERPROF, "-view", "result")) as screen:
        screen.read_until(OPENED)
        opened = time.perf_counter() - began
        times = []
        for key, shown in KEYS:
            while screen.read(0.05):
                continue
            began = time.perf_counter()
            os.write(screen.terminal, (key + REPAINT).encode())
            screen.read_until(CLEARED + shown)
            times.append(time.perf_counter() - began)
    answers.append(max(times))
    return opened


def large_result() -> Iterator[Row]:
    run(SYNTHESIZE, "result", 8, 600, 10_000_000)
    answers: list[float] = []
    samples = interleave(3, {
        "open": lambda: browse(answers),
        "report": lambda: cost_of(POWERPROF, "-report", "summary", "-r", "result").wall_s})
    report = median(samples["report"])
    yield Row("s to open 10 million sleeps against -report summary", median(samples["open"]),
              report, 1)
    yield Row("s for the slowest key or zoom against that report", median(answers), report, 1 / 20)
    with contextlib.closing(Program(POWERPROF, "-view", "result")) as screen:
        screen.read_until(OPENED)
        status = Path(f"/proc/{screen.process.pid}/status").read_text()
    yield Row("MB at the peak with it open",
              Figure(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6), None, None)


def first_figures_s() -> float:
    began = time.perf_counter()
    with contextlib.closing(Program(*LIVE["ours"])) as screen:
        screen.read_until("Top wake-ups")
        return time.perf_counter() - began


def measure() -> Iterator[Row]:
    mount_tracefs_privately()
    yield Row("s to the first figures, live", median([first_figures_s() for _ in range(5)]), None,
              1)
    yield from live(0)
    yield from live(DESKTOP_PROCESSES)
    yield from large_result()
