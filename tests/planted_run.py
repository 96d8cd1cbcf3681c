# SPDX-License-Identifier: GPL-2.0-only
"""A composed run with everything that an export must get right, and its own count of it."""

import random
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from composed import (APP, COUNTER, CPU, EDGE, END, FREQUENCY, IDLE_STATE, INFO, IRQ, ORIGIN, RUN,
                      SAMPLE, SLEEP, SOURCE, SYMBOL, TARGET, TASK, Composed, ns)
from product import BUILD, run

FLUSH, CLOCK, MODULE, SITE, STACK, STACK_USE, CPU_GAP, CODE_SAMPLE = 0, 2, 17, 18, 19, 65, 131, 133
PAUSE, RESUME, MARK, STOP = range(4)
OPEN, WOKEN = 1, 2
BOOTTIME_AHEAD = ns(77)
STATES = ("POLL", "C1", "C6")
FORMULAS = ("=1+1", "+2+2", "-3+3", "@SUM(4;4)", " =5+5")
MARKUP = ("</script><img src=x onerror=alert(1)>", "<!--<script>", "\"'&amp;\\")
NAMES = ("app", "worker 7", "a;b,c", "grüße", *FORMULAS, *MARKUP)
FUNCTIONS = ("main", "parse", "java/lang/Foo;::bar", "</script>wait")
# Stack N ends in function N, from 1. This is the stack that calls it.
CALLERS = (0, 1, 2, 1)
IDLE_WATTS, BUSY_WATTS, WALL_WATTS = 4, 9, 30


def bits(number: float) -> int:
    return int(struct.unpack("Q", struct.pack("d", number))[0])


class Recording:
    """Records in the order of their ends, with a flush each second. Times are from the start."""

    def __init__(self) -> None:
        self.lines: list[tuple[int, int, str]] = []

    def add(self, kind: int, numbers: Sequence[int] = (), texts: Sequence[object] = (),
            cpu: int = 0, start: int | None = None, end: int = 0) -> None:
        head = (kind, cpu, 0 if start is None else ORIGIN + start, ORIGIN + end)
        self.lines.append((max(end, 0), kind == FLUSH, Composed.line(head, numbers, texts)))

    def write(self, result: object, length: int, flush_every: int = ns(1)) -> None:
        self.add(EDGE, [STOP], end=length)
        self.add(END, end=length)
        for time in range(flush_every, length, flush_every):
            self.add(FLUSH, end=time)
        self.lines.sort(key=lambda line: line[:2])
        run(BUILD / "tests/compose", result, input="".join(f"{line[2]}\n" for line in self.lines))


@dataclass(frozen=True)
class Nap:
    """A sleep, and the run of the thread that it ends for."""

    cpu: int
    start: int
    end: int
    until: int
    state: int
    tid: int
    by_irq: bool

    @property
    def cause(self) -> tuple[str, str]:
        return ("irq", "eth0 (irq 30)") if self.by_irq else ("user-timer", "sleep or timeout")


class PlantedRun(Recording):
    """CPUs 0 and 1 nap all along, 2 sleeps through, and 3 is offline and then unseen a while."""

    LENGTH = ns(6)
    MEASURED = ((0, ns(2.5)), (ns(3.1), LENGTH))
    MARKS = {ns(1): "warm", ns(4): MARKUP[0], ns(5): FORMULAS[0]}
    OFFLINE, UNSEEN, METER_GAP = (ns(1), ns(2)), (ns(4), ns(4.5)), (ns(1.2), ns(1.5))
    FREQUENCIES = ((0, ns(0.7), 800000), (ns(0.7), ns(4.2), 2400000), (ns(4.2), LENGTH, 800000))

    def __init__(self, result: object) -> None:
        super().__init__()
        self.result = result
        self.chance = random.Random(7)
        self.naps: list[Nap] = []
        self.samples: list[tuple[int, int, int]] = []
        self.joules: list[tuple[int, int, float]] = []
        self.describe()
        for cpu in (0, 1):
            self.fill(cpu, -ns(0.01), self.LENGTH)
        self.sleep_through(2)
        self.fill(3, 0, self.OFFLINE[0])
        self.add(CPU_GAP, [1], cpu=3, start=self.OFFLINE[0], end=self.OFFLINE[1])
        self.fill(3, self.OFFLINE[1], self.UNSEEN[0])
        self.add(CPU_GAP, [0], cpu=3, start=self.UNSEEN[0], end=self.UNSEEN[1])
        self.fill(3, self.UNSEEN[1], self.LENGTH)
        self.meter()
        self.write(result, self.LENGTH)

    def describe(self) -> None:
        for key, value in dict(types="all", kernel="6.1.0", host=MARKUP[0], app=MARKUP[1],
                               interval_ns=ns(0.1), sampling="cpu-clock", sampling_ns=ns(0.001),
                               wake_stacks="all", finalization="none").items():
            self.add(INFO, texts=(key, value))
        self.add(CLOCK, [ORIGIN + BOOTTIME_AHEAD, ns(1.8e9)])
        self.add(SOURCE, [1], ("composed", "wakeups,idle,energy,frequency,hotspots"))
        self.add(COUNTER, [0, 1, 16, bits(1e-6), 0, 1], ("package-0", "composed"))
        self.add(COUNTER, [1, 1, 1, bits(1)], (FORMULAS[0] + MARKUP[0], "composed"))
        self.add(SYMBOL, [1], ("hrtimer_wakeup",))
        self.add(IRQ, [30], ("eth0",))
        self.add(TARGET, [0, APP])
        for cpu in range(4):
            self.add(CPU, [1, cpu + 1], cpu=cpu)
            for index, name in enumerate(STATES):
                self.add(IDLE_STATE, [index, int(name == "POLL")], (name,), cpu)
        self.add(MODULE, [1, 2], ("generated",))
        for number, function in enumerate(FUNCTIONS, 1):
            self.add(SITE, [number, 1, number], (function,))
            self.add(STACK, [number, CALLERS[number - 1], number])
        for tid, name in enumerate(NAMES, APP):
            leads = tid != APP + 1
            self.add(TASK, [tid, 2 * leads, 0, tid if leads else APP, tid], (name, "-", "/"))
        self.add(EDGE, [RESUME])
        self.add(STACK_USE, [APP, 0, 4])
        self.add(EDGE, [PAUSE], end=self.MEASURED[0][1])
        self.add(EDGE, [RESUME], end=self.MEASURED[1][0])
        for time, label in self.MARKS.items():
            self.add(EDGE, [MARK], (label,), end=time)
        for start, end, khz in self.FREQUENCIES:
            self.add(FREQUENCY, [khz], start=start, end=end)

    def fill(self, cpu: int, time: int, limit: int) -> None:
        while time < limit:
            end = min(time + self.chance.randrange(ns(0.011), ns(0.04)), limit - 1)
            # The load comes and goes, so that energy can be attributed.
            until = end + self.chance.randrange(1, ns(0.002 if time // ns(0.5) % 2 else 0.03))
            nap = Nap(cpu, time, end, limit if until > limit - 10 else until,
                      self.chance.randrange(3), APP + self.chance.randrange(len(NAMES)),
                      self.chance.random() < 0.3)
            self.naps.append(nap)
            self.add(SLEEP, [OPEN, nap.state], cpu=cpu, start=time, end=(time + end) // 2)
            self.add(SLEEP, [0, nap.state, *([1, nap.tid, 0, 0, 30] if nap.by_irq
                                             else [2, nap.tid, 3, 1])], (), cpu, time, end)
            if nap.by_irq:
                self.add(SLEEP, [OPEN, nap.state], cpu=cpu, start=time, end=end)
            self.add(RUN, [WOKEN | OPEN, nap.tid], (), cpu, end, (end + nap.until + 1) // 2)
            self.add(RUN, [WOKEN, nap.tid], (), cpu, end, nap.until)
            for moment in range(end, nap.until, ns(0.001)) if nap.tid <= APP + 1 else ():
                self.samples.append((moment, nap.tid, self.chance.choice((2, 3))))
                self.add(CODE_SAMPLE, self.samples[-1][1:], cpu=cpu, end=moment)
            time = nap.until

    def sleep_through(self, cpu: int) -> None:
        self.naps.append(Nap(cpu, -ns(9), self.LENGTH, self.LENGTH, 2, 0, False))
        for end in range(ns(1), self.LENGTH + 1, ns(1)):
            self.add(SLEEP, [OPEN, 2], cpu=cpu, start=-ns(9), end=end)

    def meter(self) -> None:
        for start in range(0, self.LENGTH, ns(0.1)):
            end = start + ns(0.1)
            busy = sum(overlap(nap.end, nap.until, start, end) for nap in self.naps)
            microjoules = (IDLE_WATTS * ns(0.1) + BUSY_WATTS * busy) // 1000
            self.add(SAMPLE, [1, 2 * WALL_WATTS], start=start, end=end)
            if not overlap(start, end, *self.METER_GAP):
                self.joules.append((start, end, microjoules / 1e6))
                self.add(SAMPLE, [0, microjoules], start=start, end=end)


def overlap(start: int, end: int, low: int, high: int) -> int:
    return max(min(end, high) - max(start, low), 0)


class Count:
    """What the run holds between two times, worked out from what was planted."""

    def __init__(self, planted: PlantedRun, low: float = 0, high: float = 6) -> None:
        self.planted = planted
        self.options = ("-r", planted.result, "-time-filter", f"{low}:{high}")
        self.windows = [(max(start, ns(low)), min(end, ns(high))) for start, end in planted.MEASURED
                        if overlap(start, end, ns(low), ns(high))]

    def measured(self, start: int, end: int) -> int:
        return sum(overlap(start, end, *window) for window in self.windows)

    def holds(self, time: int) -> bool:
        return bool(self.measured(time, time + 1))

    def wakeups(self) -> Iterator[Nap]:
        return (nap for nap in self.planted.naps
                if self.holds(nap.end) and STATES[nap.state] != "POLL")

    def idle_ns(self) -> Counter[tuple[int, int]]:
        """By CPU and state."""
        times: Counter[tuple[int, int]] = Counter()
        for nap in self.planted.naps:
            times[nap.cpu, nap.state] += self.measured(nap.start, nap.end)
        return +times

    def run_ns(self) -> Counter[int]:
        times: Counter[int] = Counter()
        for nap in self.planted.naps:
            times[nap.tid] += self.measured(nap.end, nap.until)
        return +times

    def joules(self) -> float:
        return sum(joules * self.measured(start, end) / (end - start)
                   for start, end, joules in self.planted.joules)


def crowd(result: object, cpus: int, seconds: int, threads: int) -> None:
    """As much of everything as a page could be asked to hold, with names that take six times
    their length to escape."""
    chance, recording, length = random.Random(1), Recording(), ns(seconds)
    add = recording.add
    add(SOURCE, [1], ("composed", "wakeups,idle,energy,frequency,hotspots"))
    add(INFO, texts=("sampling_ns", ns(0.001)))
    add(INFO, texts=("finalization", "none"))
    add(MODULE, [1, 2], ("generated",))
    for meter in range(150):
        add(COUNTER, [meter, 1, 0 if meter else 16, bits(1e-6), 0, 0 if meter else 1],
            (f"meter {meter} {'<' * 80}", "composed"))
    for cpu in range(cpus):
        add(CPU, [1, cpu + 1], cpu=cpu)
        for state in range(10):
            add(IDLE_STATE, [state], (f"C{state}",), cpu)
    for tid in range(1, threads + 1):
        add(TASK, [tid, 2, 0, tid, tid], (f"{tid:<<15}",))
        add(SITE, [tid, 1, tid], (f"{tid:<<200}",))
        add(STACK, [tid, tid // 2, tid])
    add(EDGE, [RESUME])
    for mark in range(1, 2000):
        add(EDGE, [MARK], (f"{mark:<<100}",), end=length * mark // 2000)
    turns = -(-threads // cpus)
    for turn in range(turns):
        start, end = length * turn // turns, length * (turn + 1) // turns
        for meter in range(150):
            add(SAMPLE, [meter, chance.randrange(10**9, 10**10)], start=start, end=end)
        for cpu in range(cpus):
            tid, woken = (turn * cpus + cpu) % threads + 1, chance.randrange(start + 1, end)
            add(SLEEP, [0, chance.randrange(10), 1, tid, 0, 0, tid], (), cpu, start, woken)
            add(CODE_SAMPLE, [tid, tid], cpu=cpu, end=woken)
            add(RUN, [WOKEN, tid], (), cpu, woken, end)
            add(FREQUENCY, [800000 + 100000 * turn], (), cpu, start, end)
    recording.write(result, length, length // turns)
