# SPDX-License-Identifier: GPL-2.0-only
"""Real machines' sysfs trees give the right domains, CPUs and states."""

from pathlib import Path

import pytest
from pytest import approx

from machine import CPU, Machine, energy, put
from product import only, report, run, total, where

RAPL = {"package-0", "package-0/core", "package-10"}
TREES = {
    "pepc-alderlake": (range(16), ["POLL", "C1E", "C6", "C8", "C10"]),
    "pepc-amd-turin": (range(256), ["POLL", "C1", "C2"]),
    "hwloc-intel-hybrid-20cpu": (range(20), []),
    "hwloc-offline-cpu0": (range(4, 21), []),
    "odroid-xu3.before": (range(8), ["C1", "C2", "C3"]),
    "odroid-xu3.after": (range(8), ["C1", "C2", "C3"]),
    "cpuinfo-pixel-2-xl": (range(8), []),
    "fixture-procfs": (range(2), []),
    "fixture-kepler": ([], []),
}


@pytest.fixture
def unpack(shared_data):
    return lambda name: Machine(archive=shared_data / f"sysfs/{name}.tar.gz")


def test_every_tree_is_listed(shared_data):
    assert {file.name for file in shared_data.glob("sysfs/*")} == {f"{n}.tar.gz" for n in TREES}


@pytest.mark.parametrize("name", TREES)
def test_cpus_and_states(unpack, name):
    cpus, states = TREES[name]
    figures = unpack(name).collect("sleep 0.1", types="all", before="ulimit -n 1024;")
    assert [row["cpu"] for row in report("cpus", "result")] == list(cpus)
    rows = report("cstates", "result")
    for cpu in cpus:
        assert [row["state"] for row in where(rows, cpu=cpu) if row["index"] is not None] == states
        assert total(rows, "seconds", cpu=cpu) == approx(figures["duration_s"], abs=1e-6)
        assert not states or total(rows, "percent", cpu=cpu, state="(unknown)") < 1
    assert name.startswith("fixture") or not report("energy", "result")


def test_a_hybrid_cpu_has_its_cores_and_clusters(unpack):
    unpack("hwloc-intel-hybrid-20cpu").collect("true")
    rows = report("cpus", "result")
    assert (len({row["core"] for row in rows}), len({row["cluster"] for row in rows})) == (14, 8)


def test_big_and_little_have_their_own_frequencies(unpack):
    unpack("cpuinfo-pixel-2-xl").collect("sleep 0.1", types="frequency")
    rows = report("pstates", "result")
    for cpu in (0, 7):
        listed = Path(f"{CPU}/cpu{cpu}/cpufreq/stats/time_in_state").read_text().split()[::2]
        assert [row["mhz"] for row in where(rows, cpu=cpu, other=None)] == sorted(
            int(khz) / 1000 for khz in listed)


def test_a_real_boards_statistics_before_and_after(unpack, shared_data):
    machine = unpack("odroid-xu3.before")
    Path("after").mkdir()
    run("tar", "-C", "after", "-xf", shared_data / "sysfs/odroid-xu3.after.tar.gz")
    usage = {str(file): int(file.read_text()) for file in Path(CPU).glob("cpu?/cpuidle/*/usage")}
    later = {file: int(Path("after", file).read_text()) for file in usage}
    figures = machine.collect(put(later) + "true", "sleep 0.5", types="sleep")
    assert figures["wakeups"] == approx(sum(later.values()) - sum(usage.values()), 0.25)


@pytest.mark.parametrize("name", ["fixture-procfs", "fixture-kepler"])
def test_no_domain_counts_twice(unpack, name):
    machine = unpack(name)
    zones = [zone for zone in (":0", ":0:0", ":a", "-mmio:0") if Path(energy(zone)).exists()]
    figures = machine.collect({energy(zone): int(Path(energy(zone)).read_text()) + 5 * 10**6
                               for zone in zones}, "sleep 0.1")
    rows = report("energy", "result")
    assert {row["domain"] for row in where(rows, source="powercap")} == RAPL
    assert figures["energy_j"] == total(rows, "joules", in_total=1) == 10


def test_a_laptops_battery(unpack):
    unpack("fixture-procfs").collect("sleep 0.1")
    assert only(report("energy", "result"), domain="battery")["average_w"] == approx(4.83)


def test_sensors_of_every_shape(unpack):
    unpack("fixture-kepler").collect("sleep 0.1")
    watts = {row["domain"]: row["average_w"] for row in report("energy", "result")}
    wanted = {"k10temp/Package": 45, "amdgpu/GPU": 120, "multi_sensor/package": 50,
              "multi_sensor/package#2": 30, "channel_1": 12, "channel_2": 10, "VDD_GPU": 33,
              "ina226/curr1": 60, "ina3221/curr2": 2.5, "energy_meter/Total": 0}
    assert {name: watts[name] for name in wanted} == approx(wanted)
    assert not [name for name in watts if name.endswith(("channel_3", "Rail_C"))]
