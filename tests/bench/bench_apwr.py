# SPDX-License-Identifier: GPL-2.0-only
"""The driver against wake-bpf, in one emulated guest. Times compare only with each other."""

import functools
from collections.abc import Iterator

from driven import Driven, driven
from product import planted

from .figures import Row, added, interleave, median

ROUNDS = 21
# As many round trips as take about a fifth of a second: to the same CPU, and to another.
TRIPS = (4000, 1500)
COLLECT = "powerprof -q -collect sleep -r result -plugin"
TOOLS = {"bare": "", "bpf": f"{COLLECT} wake-bpf --", "apwr": f"{COLLECT} apwr --",
         "plain": f"{COLLECT} apwr -knob apwr-registers=false --"}


def pingpong_us(machine: Driven, tool: str, other_cpu: int) -> float:
    output = machine.sh(f"rm -rf result; {tool} plant pingpong {TRIPS[other_cpu]} 0 {other_cpu}")
    return planted(output)["ns_per_trip"] / 1000


def start_and_stop_ms(machine: Driven, tool: str) -> float:
    output = machine.sh(f"rm -rf result; cat /proc/uptime; {tool} true; cat /proc/uptime")
    before, after = (float(line.split()[0]) for line in output.splitlines())
    return (after - before) * 1000


def measure() -> Iterator[Row]:
    with driven() as machine:
        machine.sh("insmod $DRIVER")
        for place, cpu in (("one CPU", 0), ("two CPUs", 1)):
            samples = interleave(ROUNDS, {name: functools.partial(pingpong_us, machine, tool, cpu)
                                          for name, tool in TOOLS.items()})
            bare, bpf = median(samples["bare"]).value, added(samples, "bpf", "bare")
            yield Row(f"apwr, us added to {bare:.0f} us, {place}, against wake-bpf",
                      added(samples, "apwr", "bare"), bpf, 1)
            yield Row("  the same with apwr-registers=false",
                      added(samples, "plain", "bare"), bpf, 1)
        samples = interleave(7, {name: functools.partial(start_and_stop_ms, machine, TOOLS[name])
                                 for name in ("apwr", "bpf")})
        yield Row("apwr, ms to start and stop, against wake-bpf", median(samples["apwr"]),
                  median(samples["bpf"]), 1)
