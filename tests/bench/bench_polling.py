# SPDX-License-Identifier: GPL-2.0-only
"""Polling every 10 ms: against turbostat on the simulated board, and as CPUs are added."""

import contextlib
import functools
import tempfile
from collections.abc import Iterator

from machine import CPU, Machine
from product import PLANT, POWERPROF
from rig import KEY_PATH, Guest, Key

from .figures import Figure, Row, interleave, median

POWER = "PkgWatt,CorWatt,GFXWatt,RAMWatt"
TURBOSTAT = "turbostat --quiet --interval 0.01 --out /dev/null --num_iterations 9999 --show"
SAME_COLUMNS = {
    "power and idle states": ("energy", f"CPU,C1%,C3%,C6%,{POWER}"),
    "power and frequency": ("frequency", f"CPU,PKG_%,RAM_%,{POWER} --add msr0xe7,u64,cpu,delta "
                                         "--add msr0xe8,u64,cpu,delta"),
}
SECONDS = 2
ZONES = [f"/sys/class/powercap/intel-rapl:0{part}/energy_uj" for part in ("", ":0", ":1", ":2")]
CYCLES = [f"/dev/cpu/{cpu}/msr@{register}" for cpu in (0, 1) for register in ("0xe7", "0xe8")]
FLOORS = {
    "only waking every 10 ms": f"{PLANT} sleeps floor 9999 10000",
    "only waking, and reading power and frequency":
        f"{PLANT} polls 10000 {','.join(ZONES + CYCLES)}",
}


def steady_state(guest: Guest, tool: str) -> Key:
    """How the key and the tool's CPU time change while it polls, well after it has started."""
    read = f"cat {KEY_PATH}; read ns rest </proc/$!/schedstat; echo tool.ns $ns"
    text = guest.run(f"cd /run; rm -rf result; {tool} & sleep 1.5; {read}; sleep {SECONDS}; {read};"
                     "kill $!; wait", check=True).stdout
    _, before, after = text.split("time.ns")
    return Key.parse(f"time.ns{after}") - Key.parse(f"time.ns{before}")


def percent_of_a_cpu(guest: Guest, tool: str) -> float:
    change = steady_state(guest, tool)
    return 100 * change["tool.ns"] / change["time.ns"]


def ours(types: str) -> str:
    return f"{POWERPROF} -q -collect {types} -interval 10 -r result"


def against_turbostat(guest: Guest) -> Iterator[Row]:
    for name, (types, columns) in SAME_COLUMNS.items():
        samples = interleave(3, {
            "ours": functools.partial(percent_of_a_cpu, guest, ours(types)),
            "turbostat": functools.partial(percent_of_a_cpu, guest, f"{TURBOSTAT} {columns}")})
        yield Row(f"% of a CPU against turbostat, {name}", median(samples["ours"]),
                  median(samples["turbostat"]), 1 / 3)
    for name, floor in FLOORS.items():
        yield Row(f"  {name}", median([percent_of_a_cpu(guest, floor) for _ in range(3)]), None,
                  None)

    change = steady_state(guest, ours("energy"))
    polls = (change["cpu0.reads"] + change["cpu1.reads"]) / len(POWER.split(","))
    drift = abs(polls - change["time.ns"] / 1e7)
    yield Row(f"polls gained or missed in {SECONDS} s", Figure(drift), None, 1)


def microseconds_a_cpu(cpus: int) -> float:
    with contextlib.chdir(tempfile.mkdtemp(dir=".")):
        machine = Machine()
        machine.cpus([(0, cpu) for cpu in range(cpus)])
        machine.files({f"{CPU}/cpu{cpu}/cpuidle/state{state}/{name}": 1 for cpu in range(cpus)
                       for state in range(3) for name in ("name", "usage", "time")})
        machine.files({f"{CPU}/cpuidle/current_driver": "test"})
        figures = machine.collect("sleep 2", types="sleep", options=("-interval", 10),
                                  before="ulimit -Sn 1024;")
    assert figures["wakeups"] is not None, "the statistics were not polled"
    return float(figures["self_cpu_s"] / figures["duration_s"] / 100 / cpus * 1e6)


def measure() -> Iterator[Row]:
    with Guest() as guest:
        yield from against_turbostat(guest)
    yield Row("us a poll for each of 256 CPUs, against 16", Figure(microseconds_a_cpu(256)),
              Figure(microseconds_a_cpu(16)), 1.25)
