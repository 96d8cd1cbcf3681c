# SPDX-License-Identifier: GPL-2.0-only
"""Results and sets of one CPU whose every figure is chosen, in a few words:

    seconds=N watts=N lost=N state=N
    untraced, gap (of the meter, in the first second), limited, cut
    NAME:PID:WAKEUPS   a process that runs for 1 ms after each. Pid 100 is the app, 99 the profiler.
"""

import struct
from pathlib import Path

from composed import COUNTER, EDGE, END, ORIGIN, RUN, SAMPLE, SLEEP, SOURCE, Composed, ns
from product import BUILD, run

LOST = 12
STOP, RESUME, DATA_LIMIT = 3, 1, 4


def trace(machine: Composed, processes: list[list[str]], state: int) -> None:
    now = ORIGIN
    for name, pid, wakeups in processes:
        machine.thread(int(pid), name)
        for _ in range(int(wakeups)):
            machine.span(SLEEP, [0, state, 2, int(pid), 3, 1], 0, now, now + ns(0.001))
            machine.span(RUN, [2, int(pid)], 0, now + ns(0.001), now + ns(0.002))
            now += ns(0.002)
    machine.span(SLEEP, [1, state], 0, now)


def meter(machine: Composed, watts: int, first_second: int) -> None:
    joules, = struct.unpack("Q", struct.pack("d", 1))
    machine.describe(COUNTER, [0, 1, 16, joules, 0, 1], ("package-0", "meter"))
    for second in range(first_second, int(machine.seconds)):
        machine.span(SAMPLE, [0, watts], 0, ORIGIN + ns(second), ORIGIN + ns(second + 1))


def compose(result: str, text: str) -> None:
    words = text.split()
    given = {name: int(value or 1) for name, _, value in
             (word.partition("=") for word in words if ":" not in word)}
    machine = Composed(given.get("seconds", 2), cores=[0], types="sleep")
    if "untraced" in given:
        machine.setup = [line for line in machine.setup if not line.startswith(f"{SOURCE}\t")]
    else:
        trace(machine, [word.split(":") for word in words if ":" in word], given.get("state", 0))
    if "watts" in given:
        meter(machine, given["watts"], given.get("gap", 0))
    if "lost" in given:
        machine.span(LOST, [given["lost"]], 0, 0, machine.end - 1)
    if "limited" in given:
        machine.span(EDGE, [DATA_LIMIT], 0, 0, machine.end - 1)
    machine.describe(EDGE, [RESUME])
    if "cut" in given:
        machine.span(0, [], start=0)
    else:
        machine.span(EDGE, [STOP], start=0)
        machine.span(END, [], start=0)
    run(BUILD / "tests/compose", result, input="\n".join(machine.setup + machine.events) + "\n")


def compose_set(name: str, *runs: str, planned: int = 0) -> None:
    Path(name).mkdir()
    Path(name, "runs").write_text(f"{planned or len(runs)}\n")
    for number, words in enumerate(runs, 1):
        compose(f"{name}/run-{number:03}", words)
