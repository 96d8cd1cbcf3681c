# SPDX-License-Identifier: GPL-2.0-only
"""Faults that other tools shipped, and their relatives, on constructed machines."""

import os

import pytest
from pytest import approx

from machine import CPU, POWERCAP, RANGE, Machine, energy, msr, put, stand_in
from product import SOURCE, only, report, run, where

J = 10**6
UNITS = 0xA0E03
AMD = {"vendor": "AuthenticAMD", "family": 0x19, "model": 0x11}


def test_a_wrap_is_neither_negative_nor_dropped():
    machine = Machine()
    machine.zone(":0", "package-0", 262143000000)
    figures = machine.collect({energy(":0"): 14671089})
    assert (figures["energy_j"], figures["energy_gap_s"]) == approx((15, 0), abs=1e-6)


def test_a_counter_that_is_exactly_0_or_its_maximum_is_read():
    machine = Machine()
    machine.zone(":0", "package-0", RANGE - J)
    steps = [{energy(":0"): value} for value in (RANGE, 0, J)]
    assert machine.collect(*steps)["energy_j"] == approx(2.000061, abs=1e-6)


def test_overlapping_domains_count_once():
    machine = Machine()
    rises = {":0": ("package-0", 3.93), "-mmio:0": ("package-0", 3.78), ":0:0": ("core", 0.84),
             ":0:1": ("uncore", 0.21), ":1": ("psys", 9.61), "-mmio:0:0": ("dram", 0.5)}
    for zone, (name, _) in rises.items():
        machine.zone(zone, name)
    figures = machine.collect(
        {energy(zone): 10**9 + round(j * J) for zone, (_, j) in rises.items()}
    )
    assert figures["energy_j"] == approx(3.93 + 0.5)
    assert machine.joules() == approx({"package-0": 3.93, "package-0/core": 0.84, "psys": 9.61,
                                       "package-0/uncore": 0.21, "package-0/dram": 0.5})
    assert len(where(report("energy", "result"), in_total=1)) == 2


def test_zones_go_by_name_and_not_by_number():
    machine = Machine()
    names = {":0": "psys", ":1": "package-1", ":1:0": "dram", ":a": "package-0", ":a:0": "dram"}
    for zone, name in names.items():
        machine.zone(zone, name)
    machine.collect({energy(zone): 10**9 + n * J for n, zone in enumerate(names, 1)})
    assert machine.joules() == {"psys": 1, "package-1": 2, "package-1/dram": 3, "package-0": 4,
                                "package-0/dram": 5}


@pytest.mark.parametrize("processor, wanted", [
    ({"model": 0x55}, {"package-0": 20, "package-0/core": 10}), (AMD, {"package-0": 10})])
def test_intels_dies_add_up_and_amds_mirror_one_counter(processor, wanted):
    machine = Machine(**processor)
    zones = {":0": "package-0-die-0", ":1": "package-0-die-1", ":0:0": "core"}
    for zone, name in zones.items():
        machine.zone(zone, name, RANGE + 61 - 4 * J)
    machine.collect({energy(zone): 6 * J for zone in zones})
    assert machine.joules() == approx(wanted)


def test_an_old_kernels_unit_for_sapphire_rapids_dram_is_corrected():
    machine = Machine(model=0x8F)
    machine.zone(":0", "package-0")
    machine.zone(":0:0", "dram", wrap=65712999613)
    machine.collect({energy(":0"): 10**9 + J, energy(":0:0"): 10**9 + 163840 * 15300 // 1000})
    assert machine.joules()["package-0/dram"] == approx(10, 1e-4)


@pytest.mark.parametrize("model, wrap, nanojoules",
                         [(0x56, RANGE, 61035), (0x4F, 65712999613, 15300)])
def test_a_servers_dram_has_its_fixed_unit_whichever_the_kernel_takes(model, wrap, nanojoules):
    machine = Machine(model=model)
    machine.zone(":0", "package-0")
    machine.zone(":0:0", "dram", wrap=wrap)
    rise = {energy(":0"): 10**9 + J, energy(":0:0"): 10**9 + 655360 * nanojoules // 1000}
    machine.collect("true", rise, "true")
    assert machine.joules()["package-0/dram"] == approx(10, 0.003)


def test_a_closed_meter_gets_one_remedy_and_the_rest_goes_on():
    machine = Machine()
    machine.zone(":0", "package-0")
    os.chown(energy(":0"), 1, 1)
    os.chmod(energy(":0"), 0o400)
    figures = machine.collect("sleep 0.1")
    assert figures["energy_j"] is None and figures["busy_percent"] is not None
    assert (
        "unavailable: cannot read the meters in /sys/class/powercap: Permission" in machine.stderr
    )


def test_a_package_counter_that_never_moves_is_no_meter():
    machine = Machine()
    machine.zone(":0", "package-0")
    assert machine.collect("sleep 0.1")["energy_j"] is None
    assert "never advanced" in machine.stderr


def test_memory_that_never_moves_does_not_take_the_total_with_it():
    machine = Machine()
    machine.zone(":0", "package-0")
    machine.zone(":0:0", "dram")
    assert machine.collect({energy(":0"): 10**9 + J})["energy_j"] == 1
    assert machine.joules()["package-0/dram"] is None


ZONE = f"{POWERCAP}/intel-rapl:0"
FAULTS = {
    "text": (put({energy(":0"): "banana"}), "true"),
    "empty": (f": >{energy(':0')};", "true"),
    "beyond its range": (put({energy(":0"): 2**63}), "true"),
    "wild": (put({energy(":0"): 200000 * J}), "true"),
    "reset": (put({energy(":0"): 2 * J}), "true"),
    "gone": (f"cp -r {ZONE} saved; rm -r {ZONE};", f"mv saved {ZONE}"),
}


# Its joules come all at once, so a last reading that is late would be shared with the time after.
@pytest.mark.alone
@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_stretch_is_a_marked_gap_and_harms_nothing_else(fault):
    machine = Machine()
    machine.zone(":0", "package-0", 90000 * J)
    machine.zone(":1", "package-1", 0)
    breaking, mending = FAULTS[fault]
    figures = machine.collect(
        {energy(":0"): 90003 * J},
        f"{breaking} sleep 0.3",
        f"{mending}; {put({energy(':0'): 90050 * J, energy(':1'): 7 * J})} true",
        {energy(":0"): 90054 * J},
        options=("-interval", 5000),
    )
    assert machine.joules() == approx({"package-0": 7, "package-1": 7})
    assert figures["energy_gap_s"] > 0.29 and "package-0 has a gap" in machine.stderr
    assert only(report("energy", "result"), domain="package-1")["gap_s"] == 0


def test_a_zone_number_that_passes_to_another_package_is_not_read():
    machine = Machine()
    machine.zone(":0", "package-0")
    machine.collect({energy(":0"): 10**9 + J},
                    f"cp -r {ZONE} new; rm -r {ZONE}; echo package-1 >new/name; mv new {ZONE}",
                    {energy(":0"): 10**9 + 50 * J})
    assert machine.joules() == {"package-0": 1}


@pytest.mark.parametrize("model, units, address, rise, domain", [
    (0x8F, UNITS, 0x619, 163840, "package-0/dram"),
    (0xCF, UNITS, 0x619, 163840, "package-0/dram"),
    (0x3F, UNITS, 0x619, 655360, "package-0/dram"),
    (0x6A, UNITS, 0x619, 655360, "package-0/dram"),
    (0x9E, UNITS, 0x619, 163840, "package-0/dram"),
    (0x8F, UNITS, 0x64D, 10, "psys"),
    (0x37, 0x505, 0x611, 312500, "package-0"),
    (0x4D, 0xA1003, 0x611, 655360, "package-0"),
])
def test_each_models_unit_gives_10_joules(model, units, address, rise, domain):
    machine = Machine(model=model)
    start = 0xABCD << 32 | 2**32 - 5
    machine.files({msr(0, 0x606): units, msr(0, address): start})
    machine.collect({msr(0, address): start + rise})
    assert machine.joules() == approx({domain: 10})


def test_a_model_number_of_another_family_has_no_exception():
    machine = Machine(family=18, model=0x3F)
    machine.files({msr(0, 0x606): UNITS, msr(0, 0x619): 1})
    assert machine.collect({msr(0, 0x619): 163841})["energy_j"] == approx(10)


def test_a_psys_that_reads_0_is_absent_and_one_that_counts_counts_once():
    machine = Machine()
    machine.cpus([(0, 0), (1, 0)])
    for psys, wanted in ((0, {}), (1, {"psys": 3})):
        machine.files({msr(cpu, address): value for cpu in (0, 1)
                       for address, value in ((0x606, UNITS), (0x611, 1), (0x64D, psys))})
        machine.collect({msr(cpu, address): value for cpu in (0, 1)
                         for address, value in ((0x611, 16385), (0x64D, psys * 49153))})
        assert machine.joules() == {"package-0": 1, "package-1": 1, **wanted}
        os.rename("result", f"result{psys}")


@pytest.fixture
def zen():
    machine = Machine(**AMD)
    machine.cpus([(0, cpu % 4) for cpu in range(8)])
    machine.files({msr(cpu, address): value for cpu in range(8) for address, value in (
        (0xC0010299, 0xA1003), (0xC001029A, 2**32 - 9), (0xC001029B, 1))})
    return machine


def cores_at(joules):
    return {msr(cpu, 0xC001029A): 2**32 - 9 + 65536 * joules[cpu % 4] for cpu in range(8)}


def test_amds_cores_each_count_once(zen):
    zen.collect(
        {**cores_at([1, 10, 10, 10]), **{msr(n, 0xC001029B): 1 + 65536 * 50 for n in range(8)}}
    )
    assert zen.joules() == approx({"package-0": 50, "package-0/core": 31})


def test_a_core_that_goes_offline_invents_nothing(zen):
    zen.collect(
        cores_at([1, 1, 1, 1]), "mv msr/3 gone", "true", {msr(0, 0xC001029A): 2**32 - 9 + 65536 * 3}
    )
    assert zen.joules()["package-0/core"] == approx(6)


def test_a_package_is_read_elsewhere_when_its_first_cpu_goes_offline():
    machine = Machine()
    machine.cpus([(0, 0), (0, 1)])
    machine.files(
        {msr(cpu, a): value for cpu in (0, 1) for a, value in ((0x606, UNITS), (0x611, 1))}
    )
    figures = machine.collect(f"echo 1 >{CPU}/online; rm -r msr/0", {msr(1, 0x611): 16385})
    assert figures["energy_j"] == 1


def test_busy_time_never_depends_on_aperf():
    machine = Machine(model=0x9A)
    machine.cpus([(0, 0), (0, 0), (0, 1)])
    machine.files({msr(cpu, address): 1 for cpu in range(3) for address in (0xE7, 0xE8)})
    rises = {0: (0.99e8, 4.451e8), 1: (0.99e8, 0.99e8), 2: (0, 0)}
    changes = {msr(cpu, address): int(1 + rise) for cpu in rises
               for address, rise in zip((0xE7, 0xE8), rises[cpu])}
    machine.collect(put(changes) + "sleep 0.3", types="frequency", options=("-interval", 5000))
    busy = where(report("cstates", "result"), state="(busy)", basis="achieved")
    cpus = report("cpus", "result")
    assert busy[0]["percent"] == approx(busy[1]["percent"], 0.01) and 0 < busy[0]["percent"] < 100
    assert cpus[0]["busy_mhz"] / cpus[1]["busy_mhz"] == approx(4.451 / 0.99, 0.01)
    assert (cpus[2]["busy_mhz"], cpus[2]["average_mhz"]) == (None, 0)


@pytest.mark.parametrize("model, has_it", [(0x9E, 1), (0x96, 1), (0x9C, 1), (0xBE, 1), (0x86, 0)])
def test_mperf_ticks_at_the_base_frequency_on_the_models_that_turbostat_lists(model, has_it):
    """No figure shows this on a host whose base frequency is its TSC's."""
    Machine(model=model)
    run("cc", "-D_GNU_SOURCE", f"-I{SOURCE}/src", "-xc", "-", "-o", "ask", input=(
        '#include "sdk/x86.c"\n'
        "int main(void) { return !!(pp_x86_identify().quirks & PP_X86_MPERF_AT_BASE); }"))
    assert run("unshare", "-m", "sh", "-c", "mount --bind cpuinfo /proc/cpuinfo && ./ask",
               check=False).returncode == has_it


@pytest.mark.parametrize("model, state", [(0x37, "PC6"), (0x75, "PC6"), (0x9E, "PC7")])
def test_silvermonts_package_c6_is_where_others_have_c7(model, state):
    machine = Machine(model=model)
    machine.files({msr(0, 0x3FD): 1, msr(0, 0x3FA): 1})
    machine.collect(put({msr(0, 0x3FA): 10**7}) + "sleep 0.1", types="sleep")
    states = [row["state"] for row in report("cstates", "result")]
    assert [name for name in states if name.startswith("PC")] == [state]


def test_the_slow_current_frequency_is_never_read_and_offline_cpus_are_skipped():
    machine = Machine()
    statistics = f"{CPU}/cpu0/cpufreq/stats/time_in_state"
    machine.files(
        {f"{CPU}/present": "0-31", f"{CPU}/cpu16/online": 0, statistics: "800000 5\n900000 5"}
    )
    os.mkfifo(f"{CPU}/cpu0/cpufreq/scaling_cur_freq")
    machine.collect(put({statistics: "800000 15\n900000 5"}) + "sleep 0.3", types="all")
    assert [row["cpu"] for row in report("cpus", "result")] == [0]
    assert only(report("pstates", "result"), mhz=800)["seconds"] == approx(0.1, abs=0.005)


def test_heat_throttling_counts_once_per_core_and_package():
    machine = Machine(vendor="GenuineIntel")
    machine.cpus([(0, 0), (0, 0), (0, 1)])
    files = [f"{CPU}/cpu{cpu}/thermal_throttle/{scope}_throttle_total_time_ms"
             for cpu in range(3) for scope in ("core", "package")]
    machine.files(dict.fromkeys(files, 1000))
    machine.collect(dict.fromkeys(files, 1020), "sleep 0.5", types="frequency")
    rows = report("counters", "result", "-group-by", "name")
    assert {row["name"]: row["total"] for row in rows} == approx(
        {"package-heat": 0.02, "core-heat": 0.04}, abs=0.002)


def hwmon(number, name, **files):
    return {f"sys/class/hwmon/hwmon{number}/{file}": value
            for file, value in {"name": name, **files}.items()}


def watts():
    return {row["domain"]: row["average_w"] for row in report("energy", "result")}


@pytest.fixture
def rails():
    machine = Machine(vendor="")
    machine.files(
        {
            **hwmon(
                0,
                "ina3221",
                in1_label="VDD_IN",
                in1_input=5000,
                curr1_input=2000,
                curr4_input=9999,
                in4_input=1,
                in2_label="VDD_CPU",
                in2_input=1000,
                curr2_input=3000,
            ),
            **hwmon(1, "ina226", label="VDD_GPU", power1_input=2 * J, in1_input=1, curr1_input=1),
        }
    )
    return machine


def test_several_rails_make_no_total_until_the_user_names_them(rails):
    assert rails.collect("sleep 0.1")["energy_j"] is None
    assert watts() == approx({"VDD_IN": 10, "VDD_CPU": 3, "VDD_GPU": 2})
    assert "-knob energy-total" in rails.stderr


def test_named_rails_make_the_total(rails):
    figures = rails.collect("sleep 0.1", options=("-knob", "energy-total=VDD_CPU,VDD_GPU"))
    assert figures["average_w"] == approx(5)
    rails.powerprof("-collect", "energy", "-knob", "energy-total=VDD", "-d", 1, check=False)
    assert "VDD_IN, VDD_CPU" in rails.stderr


@pytest.mark.parametrize("names", ["package-0,package-0/core", "package-0,psys"])
def test_a_total_that_would_count_twice_is_refused(names):
    machine = Machine()
    for zone, name in ((":0", "package-0"), (":0:0", "core"), (":1", "psys")):
        machine.zone(zone, name)
    assert machine.powerprof(
        "-c", "energy", "-k", f"energy-total={names}", "-d", 1, check=False
    ).returncode
    assert "count twice" in machine.stderr


def test_sensors_that_repeat_rapl_or_would_wake_their_device_are_left_alone():
    machine = Machine(**AMD)
    machine.zone(":0", "package-0")
    machine.files(
        {
            **hwmon(
                0,
                "amd_energy",
                energy1_label="Ecore000",
                energy1_input=1,
                energy2_label="Esocket0",
                energy2_input=1,
            ),
            **hwmon(1, "amdgpu", power1_average=7 * J, power1_cap=99 * J, temp1_input=-5500),
            **hwmon(
                2, "amdgpu", power1_input=9 * J, **{"device/power/runtime_status": "suspended"}
            ),
        }
    )
    assert machine.collect({energy(":0"): 10**9 + J}, "sleep 0.1", types="all")["energy_j"] == 1
    assert set(watts()) == {"package-0", "amdgpu/power1", "amdgpu/power1#2"}
    assert (watts()["amdgpu/power1"], watts()["amdgpu/power1#2"]) == (approx(7), None)
    assert only(report("counters", "result"), kind="temperature")["average"] == approx(-5.5)


@pytest.mark.parametrize("place", ["device/", ""])
@pytest.mark.parametrize("count, wanted", [(1, 250), (2, None)])
def test_acpis_meter_is_the_machines_power_if_there_is_only_one(place, count, wanted):
    machine = Machine(vendor="")
    files = {"name": "power_meter", "power1_average": 250 * J, "power1_oem_info": "text",
             "power1_average_interval": 1000}
    machine.files({f"sys/class/hwmon/hwmon{number}/{place}{name}": value
                   for number in range(count) for name, value in files.items()})
    assert machine.collect("sleep 0.1")["average_w"] == approx(wanted)
    assert list(watts().values()) == approx([250] * count)


def test_an_xe_gpus_package_is_part_of_its_card():
    machine = Machine()
    machine.files(hwmon(0, "xe", energy1_label="card", energy1_input=1, energy2_label="pkg",
                        energy2_input=1))
    machine.powerprof("-c", "energy", "-k", "energy-total=xe/card,xe/pkg", "-d", 0.1, check=False)
    assert "count twice" in machine.stderr


def test_a_charging_battery_is_no_meter_through_hwmon_either():
    machine = Machine()
    machine.files(hwmon(0, "gauge", power1_input=30 * J, **{"device/type": "Battery"}))
    machine.collect("sleep 0.1")
    assert watts() == {}


def supply(name, kind="Battery", **files):
    return {f"sys/class/power_supply/{name}/{file}": value
            for file, value in {"type": kind, **files}.items()}


@pytest.mark.parametrize(
    "supplies, wanted",
    [
        (supply("BAT0", status="Discharging", current_now=-500000, voltage_now=12 * J), 6),
        (
            {
                **supply("BAT0", status="Discharging", power_now=4 * J),
                **supply("BAT1", status="Not charging", power_now=30 * J),
                **supply("mouse", status="Discharging", scope="Device", power_now=J),
            },
            4,
        ),
        (supply("BAT0", status="Charging", power_now=30 * J), None),
        (
            {
                **supply("BAT0", status="Discharging", power_now=J),
                **supply("AC", "Mains", online=1),
            },
            None,
        ),
    ],
)
def test_a_battery_is_the_machines_power_only_while_it_alone_feeds_it(supplies, wanted):
    machine = Machine()
    machine.files(supplies)
    assert machine.collect("sleep 0.1")["average_w"] == approx(wanted)


def test_a_battery_without_a_rate_goes_by_its_energy_until_it_is_plugged_in():
    machine = Machine()
    machine.files(supply("BAT0", status="Discharging", energy_now=50 * J))
    figures = machine.collect(supply("BAT0", energy_now=50 * J - 10000),
                              "echo Charging >sys/class/power_supply/BAT0/status; sleep 0.1")
    assert figures["energy_j"] == approx(36) and figures["energy_gap_s"] > 0.09


def test_a_charger_that_appears_later_ends_the_batterys_reading():
    machine = Machine()
    machine.files({**supply("BAT0", status="Discharging", power_now=4 * J),
                   **supply("axp20x-usb", "USB", present=0, online=0)})
    figures = machine.collect("sleep 0.1", {"sys/class/power_supply/axp20x-usb/online": 1},
                              "sleep 0.3")
    assert figures["energy_gap_s"] > 0.29


@pytest.mark.parametrize("seconds", [0.02, 1.5])
def test_gpus_are_shown_beside_the_total_without_their_counters_steps(seconds):
    machine = Machine()
    machine.environment["LD_LIBRARY_PATH"] = str(
        stand_in("fake_nvml.c", "libnvidia-ml.so.1").parent
    )
    figures = machine.collect(f"sleep {seconds}")
    assert figures["energy_j"] is None
    first, old, miscalibrated = report("energy", "result")
    assert (first["domain"], old["domain"]) == ("gpu-0", "gpu-1")
    assert (first["average_w"], first["peak_w"] or 250) == approx((250, 250), 0.05)
    assert old["average_w"] == approx(40, 0.01)
    assert miscalibrated["joules"] == approx(250 * figures["duration_s"], abs=250 * 0.15)


def test_zones_that_are_only_nested_are_found():
    machine = Machine()
    nested = "/intel-rapl:0/intel-rapl:0:1"
    machine.zone("/intel-rapl:0", "package-3")
    machine.zone(nested, "dram")
    assert (
        machine.collect({energy("/intel-rapl:0"): 10**9 + J, energy(nested): 10**9 + J})["energy_j"]
        == 2
    )
    assert set(machine.joules()) == {"package-3", "package-3/dram"}
