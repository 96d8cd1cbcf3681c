# SPDX-License-Identifier: GPL-2.0-only
"""Repeated, interleaved measurements, and the rows that they are printed as."""

import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

RESAMPLES = 2000


@dataclass(frozen=True)
class Figure:
    """A value, with a 95% interval if it varies."""

    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        interval = "" if self.low is None else f" [{self.low:.3g}, {self.high:.3g}]"
        return f"{self.value:.4g}{interval}"


@dataclass(frozen=True)
class Row:
    """Holds if ours is at most `goal` times the peer's or, without a peer, at most `goal`."""

    measure: str
    ours: Figure
    peer: Figure | None
    goal: float | None

    def __str__(self) -> str:
        score = self.ours.value / self.peer.value if self.peer else self.ours.value
        ratio = f"{score:.3f}" if self.peer else ""
        verdict = "" if self.goal is None else (
            f"<= {self.goal:.3g} {'holds' if score <= self.goal else 'MISSED'}")
        return f"{self.measure:<52}{self.ours!s:<26}{self.peer or ''!s:<26}{ratio:<7}{verdict}"


HEADING = f"{'measure':<52}{'powerprof':<26}{'peer':<26}{'ratio':<7}goal"


def median(samples: Sequence[float]) -> Figure:
    """With a bootstrap interval."""
    chance = random.Random(0)
    medians = sorted(statistics.median(chance.choices(samples, k=len(samples)))
                     for _ in range(RESAMPLES))
    return Figure(statistics.median(samples), medians[RESAMPLES // 40], medians[-RESAMPLES // 40])


def interleave(rounds: int, trials: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Runs every trial once a round, in a new order each time, so that drift hits all alike."""
    chance = random.Random(0)
    samples: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name in chance.sample(list(trials), len(trials)):
            samples[name].append(trials[name]())
    return samples


def added(samples: Mapping[str, Sequence[float]], name: str, base: str) -> Figure:
    """The median of what `name` took over `base` in the same round."""
    return median([mine - bare for mine, bare in zip(samples[name], samples[base])])


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float


def cost_of(*command: object) -> Cost:
    began = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    assert status == 0, command
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime)
