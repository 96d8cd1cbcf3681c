# SPDX-License-Identifier: GPL-2.0-only
"""Devices and wakeup sources on constructed machines, where each figure is planted."""

import shutil

from pytest import approx

from machine import Machine, put
from product import POWERPROF, only, powerprof, report, run, total, where

MODEM = "sys/devices/platform/modem"
LOCK = "sys/class/wakeup/wakeup0"


def lock_figures(held_ms, count, folder=LOCK):
    return {f"{folder}/{name}": value for name, value in
            {"total_time_ms": held_ms, "active_count": count, "event_count": 2 * count,
             "wakeup_count": 0}.items()}


def machine_with_lock(name="radio"):
    machine = Machine()
    machine.files({"sys/power/state": "", f"{LOCK}/name": name, **lock_figures(7000, 40)})
    return machine


def add_modem(machine, status="active"):
    machine.files({f"{MODEM}/power/{name}": value for name, value in
                   {"runtime_status": status, "control": "auto", "runtime_active_time": 5000,
                    "runtime_suspended_time": 9000}.items()})
    run("mkdir", "-p", "sys/bus/platform/devices", "sys/class/net")
    # Like many devices, it can be reached in two ways.
    run("ln", "-sr", MODEM, "sys/bus/platform/devices")
    run("ln", "-sr", MODEM, "sys/class/net/wwan0")
    run("ln", "-sr", "sys/bus/platform", f"{MODEM}/subsystem")


def test_only_what_happened_in_the_run_counts_and_names_stay_text():
    name = '=cmd|"a,b" 1e3'
    machine_with_lock(name).collect(f"sleep 0.3; {put(lock_figures(7100, 1040))} true", types="all")
    row = only(report("wakelocks", "result"), name=name)
    assert (row["count"], row["events"], row["wakeups"]) == (1000, 2000, 0)
    assert row["seconds"] == approx(0.1, 0.1)


def test_a_pause_is_left_out():
    command = f"{POWERPROF} -r result -command"
    machine_with_lock().collect(
        f"{put(lock_figures(7000, 41))} {command} pause; {put(lock_figures(9000, 141))}"
        f"{command} resume; {put(lock_figures(9000, 143))} true", types="all")
    row = only(report("wakelocks", "result"))
    assert (row["count"], row["seconds"]) == (3, 0)


def test_a_time_that_steps_back_is_not_a_new_source():
    machine_with_lock().collect(lock_figures(6999, 41), lock_figures(7000, 41), types="all")
    row = only(report("wakelocks", "result"))
    assert (row["count"], row["seconds"]) == (1, 0)


def test_sources_that_appear_or_take_anothers_number_count_from_zero():
    machine = machine_with_lock()
    machine.files({"later/name": "gps", **lock_figures(0, 5, "later")})
    machine.collect("mv later sys/class/wakeup/wakeup1",
                    {f"{LOCK}/name": "camera", **lock_figures(0, 90)},
                    lock_figures(0, 2), types="all")
    assert {row["name"]: row["count"] for row in report("wakelocks", "result")} == {
        "radio": 0, "gps": 5, "camera": 92}


def test_a_device_is_listed_once_and_its_states_add_up():
    machine = machine_with_lock()
    add_modem(machine)
    figures = machine.collect("sleep 0.5;" + put({
        f"{MODEM}/power/runtime_active_time": 5100, f"{MODEM}/power/runtime_suspended_time": 9200,
        f"{MODEM}/power/runtime_status": "suspended"}) + "true", types="all")
    rows = where(report("devices", "result"), name="modem", subsystem="platform", control="auto")
    assert [(row["state"], row["count"]) for row in rows] == [
        ("active", 0), ("suspended", 1), ("(unknown)", None)]
    assert [row["seconds"] for row in rows[:2]] == approx([0.1, 0.2], 0.1)
    assert total(rows, "seconds") == approx(figures["duration_s"])


def test_garbage_and_a_device_that_goes_give_no_figures():
    machine = machine_with_lock()
    add_modem(machine)
    machine.collect({f"{MODEM}/power/runtime_active_time": "many", f"{LOCK}/active_count": -5},
                    f"rm -r {MODEM}", types="all")
    assert report("devices", "result") == []
    assert only(report("wakelocks", "result"))["count"] == 0


def test_the_reports_say_why_they_are_empty():
    machine = Machine()
    machine.collect("true", types="all")
    assert "CONFIG_PM" in powerprof("-report", "devices", "-r", "result").stderr
    shutil.rmtree("result")
    machine.collect("true", types="sleep")
    assert "-collect all does" in powerprof("-report", "wakelocks", "-r", "result").stderr
