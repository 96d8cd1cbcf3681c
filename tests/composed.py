# SPDX-License-Identifier: GPL-2.0-only
"""Results written record by record, for hardware that neither this host nor the board has."""

import struct
from collections.abc import Sequence

from product import BUILD, run

ORIGIN = 10**12
# As in powerprof/record.h and powerprof/plugin.h.
INFO, CPU, IDLE_STATE, SOURCE, COUNTER, SYMBOL, IRQ, TARGET, TASK, EDGE = 1, *range(3, 12)
END, DEVICE, WAKELOCK, SUSPEND_CYCLE, SETTING = 16, 32, 33, 34, 40
SAMPLE, DEVICE_USE, WAKELOCK_USE, SLEEP, RUN, FREQUENCY = 64, 80, 81, 128, 129, 132
CORE_STATE, PACKAGE_STATE, THROTTLED = 6, 7, 11
# The name, the exit latency and the target residency.
STATES = (("C1", 2, 2), ("C3", 70, 500), ("C6", 200, 3000))
APP = 100


def ns(seconds: float) -> int:
    return round(seconds * 1e9)


class Composed:
    """A traced machine of one package. A CPU that is given nothing to do sleeps in C6."""

    def __init__(self, seconds: float = 2, cores: Sequence[int] = (0, 1), types: str = "all",
                 states: Sequence[tuple[str, int, int]] = STATES) -> None:
        self.seconds, self.end = seconds, ORIGIN + ns(seconds)
        self.setup: list[str] = []
        self.events: list[str] = []
        self.resting = set(range(len(cores)))
        self.deepest = len(states) - 1
        self.describe(INFO, texts=("types", types))
        self.describe(SOURCE, [1], ("composed", "wakeups,idle,residency,settings,devices,suspend"))
        self.describe(SYMBOL, [1], ("hrtimer_wakeup",))
        self.describe(TARGET, [0, APP])
        self.describe(TARGET, [1, 99])
        self.thread(99, "powerprof")
        for cpu, core in enumerate(cores):
            self.describe(CPU, [1, core + 1], cpu=cpu)
            for index, (name, latency, residency) in enumerate(states):
                self.describe(IDLE_STATE, [index, 0, latency, residency], (name,), cpu)

    @staticmethod
    def line(head: Sequence[int], numbers: Sequence[int], texts: Sequence[object]) -> str:
        return "\t".join(map(str, (*head, *numbers, *[0] * (8 - len(numbers)), *texts)))

    def describe(self, kind: int, numbers: Sequence[int] = (), texts: Sequence[object] = (),
                 cpu: int = 0) -> None:
        self.setup.append(self.line((kind, cpu, 0, ORIGIN), numbers, texts))

    def span(self, kind: int, numbers: Sequence[int], cpu: int = 0, start: int = ORIGIN,
             end: int = 0, texts: Sequence[object] = ()) -> None:
        self.events.append(self.line((kind, cpu, start, end or self.end), numbers, texts))

    def thread(self, tid: int, name: str, pid: int = 0) -> None:
        self.describe(TASK, [tid, 0 if pid else 2, 0, pid or tid, tid], (name, "-", "/"))

    def rhythm(self, cpu: int, per_second: float, tids: Sequence[int] = (0,), busy: float = 0.001,
               state: int = 2, irq: int = 0, exits: bool = False, along: int = 0) -> None:
        """A timer or an interrupt wakes the CPU for each thread in turn, and `along` with it."""
        self.resting.discard(cpu)
        rounds = round(per_second * self.seconds)
        # The last wake-up is just before the end, where it still counts.
        period = (ns(self.seconds) - 1) // rounds
        for number in range(rounds):
            start, tid = ORIGIN + number * period, tids[number % len(tids)]
            woken = start + round(period * (1 - busy))
            cause = [1, tid, 0, 0, irq] if irq else [2, tid, 3, 1]
            self.span(SLEEP, [0, state, *cause], cpu, start, woken)
            self.span(RUN, [6 if exits else 2, tid], cpu, woken, start + period - 10)
            if along:
                self.span(RUN, [2, along], cpu, start + period - 10, start + period)

    def rest(self, cpu: int, state: int) -> None:
        self.resting.discard(cpu)
        self.span(SLEEP, [1, state], cpu)

    def share(self, role: int, name: str, share: float, cpu: int = 0) -> None:
        """A counter of seconds, that ran for this share of the time."""
        number = len(self.setup)
        scale, = struct.unpack("Q", struct.pack("d", 1e-9))
        self.describe(COUNTER, [number, role, 2 if role == CORE_STATE else 4, scale],
                      (name, "composed"), cpu)
        self.span(SAMPLE, [number, ns(share * self.seconds)])

    def settings(self, cpu: int = 0, **values: object) -> None:
        for name, value in values.items():
            self.describe(SETTING, texts=(name, value), cpu=cpu)

    def device(self, name: str, bus: str, driver: str, control: str, asleep: float = 0) -> None:
        number = len(self.setup)
        self.describe(DEVICE, [number], (name, bus, driver, control))
        self.span(DEVICE_USE, [number, *(round(1000 * self.seconds * share)
                                         for share in (1 - asleep, asleep))])

    def wakelock(self, name: str, share: float) -> None:
        number = len(self.setup)
        self.describe(WAKELOCK, [number], (name,))
        self.span(WAKELOCK_USE, [number, round(1000 * self.seconds * share), 1])

    def suspend(self, name: str, seconds: float, deepest: float | None) -> None:
        hardware = 0 if deepest is None else ns(seconds * deepest) + 1
        self.span(SUSPEND_CYCLE, [1, ns(seconds), 0, 0, 0, hardware], 0, ORIGIN + 1, ORIGIN + 2,
                  (name,))

    def write(self, result: str = "result") -> str:
        for cpu in sorted(self.resting):
            self.rest(cpu, self.deepest)
        self.describe(EDGE, [1])
        self.span(EDGE, [3], start=0)
        self.span(END, [], start=0)
        run(BUILD / "tests/compose", result, input="\n".join(self.setup + self.events) + "\n")
        return result
