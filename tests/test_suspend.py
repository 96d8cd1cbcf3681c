# SPDX-License-Identifier: GPL-2.0-only
"""Real suspends, runtime power management and wakeup sources in a guest."""

import re

import pytest
from pytest import approx

from crafted import SECOND, SOURCE, SUSPEND_CYCLE, Record, payload, write_result
from driven import driven
from product import BUILD, on_a_quiet_machine, only, planted, report, summary, total, where

COLLECT = "powerprof -q -collect all -r result --"
TABLET = "/sys/bus/usb/devices/1-1/power"
TRACING = "/sys/kernel/tracing"
SUPPLIES = "/sys/class/power_supply"
STATS = "/sys/power/suspend_stats"


@pytest.fixture(scope="module", params=[None, "6.12"], ids=["6.1", "6.12"])
def booted(request):
    with driven(request.param, [BUILD / "tests/hold_awake"], modules=["xhci_pci"],
                qemu_args=["-device", "qemu-xhci", "-device", "usb-tablet"]) as machine:
        yield machine


@pytest.fixture
def board(booted):
    booted.clear()
    return booted


def step_time(trace, action, edge):
    return float(re.findall(rf"([\d.]+): suspend_resume: {action}\[\d\] {edge}", trace)[0])


@on_a_quiet_machine
@pytest.mark.parametrize("state, command, waker, basis", [
    ("s2idle", "echo freeze >/sys/power/state", "ttyS2", "reported"),
    ("deep", "rtcwake -m mem -s 2 >/dev/null", "rtc_cmos", "inferred")], ids=["s2idle", "deep"])
def test_a_suspend_has_the_times_that_ftrace_saw(board, state, command, waker, basis):
    """At this interval, the collector is mostly frozen in the middle of a reading."""
    board.clear()
    trace = board.sh(
        f"echo boot >{TRACING}/trace_clock; echo 1 >{TRACING}/events/power/suspend_resume/enable;"
        "powerprof -q -collect all -interval 1 -r result -- "
        f"sh -ec 'sleep 0.2; {command}; sleep 0.2'; cat {TRACING}/trace;"
        f"echo 0 >{TRACING}/events/power/suspend_resume/enable; echo >{TRACING}/trace",
        wake_every=2 if state == "s2idle" else float("inf"))
    result = board.fetch()
    row = only(report("suspend", result))
    assert (row["name"], row["count"], row["wake_basis"]) == (state, 1, basis)
    assert waker in row["wake_source"]
    began = step_time(trace, "suspend_enter", "begin")
    asleep = step_time(trace, "machine_suspend", "begin")
    assert row["enter_s"] == approx(asleep - began, abs=0.005)
    assert row["enter_s"] + row["seconds"] + row["resume_s"] == approx(
        step_time(trace, "thaw_processes", "end") - began, abs=0.1)
    assert row["seconds"] == approx(summary(result)["suspended_s"], abs=0.1)
    assert row["battery_j"] is row["hardware_s"] is None


@on_a_quiet_machine
def test_each_of_several_suspends_has_its_row_and_a_pause_hides_one(board):
    board.clear()
    freeze, command = "echo freeze >/sys/power/state; sleep 0.3;", "powerprof -r result -command"
    board.sh(f"{COLLECT} sh -c '{freeze} {command} pause; {freeze} {command} resume; {freeze}"
             "echo freezer >/sys/power/pm_test;"
             "echo 0 >/sys/module/suspend/parameters/pm_test_delay;"
             f"{freeze} echo none >/sys/power/pm_test'", wake_every=2)
    rows = report("suspend", board.fetch())
    assert [(row["name"], row["count"]) for row in rows] == [
        ("s2idle", 1), ("s2idle", 1), ("aborted", 1)]
    assert (rows[2]["seconds"], rows[2]["resume_s"]) == (0, None)
    later = ("-time-filter", f"{rows[0]['time_s'] + 0.001}:")
    assert report("suspend", board.fetch(), *later) == rows[1:]


def test_a_suspend_counts_also_if_it_was_stored_with_a_time_from_before_it():
    write_result("result", [payload([
        Record(SOURCE, (1,), ("devices", "suspend")),
        Record(SUSPEND_CYCLE, (1, 5 * SECOND), ("deep",), start=3 * SECOND, end=2 * SECOND)])])
    row = only(report("suspend", "result"))
    assert (row["time_s"], row["name"], row["seconds"]) == (2, "deep", 5)


def across(board, folder, files, suspend, change, **options):
    """The folder's files are constructed. The collector is held while it changes."""
    board.clear()
    board.sh(f"mount -t tmpfs none {folder}; trap 'umount {folder}' EXIT; mkdir {folder}/BAT0;"
             + "".join(f"echo {value} >{folder}/{name};" for name, value in files.items())
             + f"{COLLECT} sh -c 'kill -STOP $PPID; {suspend}; {change}; kill -CONT $PPID'",
             **options)
    return only(report("suspend", board.fetch()))


@pytest.mark.parametrize("booted", ["6.12"], indirect=True)
@pytest.mark.parametrize("gauge, full, volts, left, joules", [
    ("energy", 50_000_000, [10], 0.6, 36000), ("charge", 5_000_000, [10], 0.6, 36000),
    ("charge", 5_000_000, [8, 12], 0.6, 36000), ("energy", 50_000_000, [10], 0.9, None)])
def test_drain_is_what_the_battery_lost_unless_it_gained(board, gauge, full, volts, left, joules):
    files = {"type": "Battery", "status": "Discharging",
             **{f"voltage_{end}_design": v * 10**6 for end, v in zip(("min", "max"), volts)},
             f"{gauge}_now": round(0.8 * full), f"{gauge}_full": full}
    row = across(board, SUPPLIES, {f"BAT0/{name}": value for name, value in files.items()},
                 "rtcwake -m mem -s 2", f"echo {round(left * full)} >{SUPPLIES}/BAT0/{gauge}_now")
    wanted = (joules, 20, joules / row["seconds"]) if joules else (None, None, None)
    assert (row["battery_j"], row["battery_percent"], row["battery_w"]) == approx(wanted)


@on_a_quiet_machine
def test_hardware_sleep_is_what_the_platform_counted(board):
    row = across(board, STATS, {"total_hw_sleep": 7_000_000}, "echo freeze >/sys/power/state",
                 f"echo 7010000 >{STATS}/total_hw_sleep", wake_every=2)
    assert (row["hardware_s"], row["hardware_percent"]) == approx((0.01, 1 / row["seconds"]), 1e-4)


@on_a_quiet_machine
def test_a_usb_devices_time_suspended_is_the_kernels(board):
    board.clear()
    nap = f"echo auto >{TABLET}/control; sleep 0.8; echo on >{TABLET}/control; sleep 0.5;"
    asleep = f"cat {TABLET}/runtime_suspended_time"
    before, after = map(int, board.sh(f"echo 0 >{TABLET}/autosuspend_delay_ms; {asleep};"
                                      f"{COLLECT} sh -c '{nap * 2}'; {asleep}").split())
    result = board.fetch()
    rows = where(report("devices", result), name="1-1", subsystem="usb", driver="usb")
    suspended = only(rows, state="suspended")
    assert after - before > 500
    assert suspended["seconds"] == approx((after - before) / 1000, abs=0.05)
    assert 1 <= suspended["count"] <= 2
    assert total(rows, "seconds") == approx(summary(result)["duration_s"])


@on_a_quiet_machine
def test_a_planted_wakelock_has_its_count_and_time(board):
    board.clear()
    held = planted(board.sh(f"{COLLECT} hold_awake 12 100"))
    row = report("wakelocks", board.fetch())[0]
    assert (row["name"], row["count"]) == ("[eventfd]", 12)
    assert 0.95 * held["least_ms"] <= 1000 * row["seconds"] <= held["most_ms"]
