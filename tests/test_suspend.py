# SPDX-License-Identifier: GPL-2.0-only
"""Real suspends, runtime power management and wakeup sources in a guest, against the kernel's word."""

import re

import pytest
from pytest import approx

from driven import driven
from product import BUILD, on_a_quiet_machine, only, planted, report, summary, total, where

COLLECT = "powerprof -q -collect all -r result --"
TABLET = "/sys/bus/usb/devices/1-1/power"
TRACING = "/sys/kernel/tracing"
BATTERY = "/sys/class/power_supply/BAT0"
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
    ("deep", "rtcwake -m mem -s 2 >/dev/null", "rtc_cmos", "inferred")])
def test_a_suspend_has_the_times_that_ftrace_saw(board, state, command, waker, basis):
    board.clear()
    trace = board.sh(
        f"echo boot >{TRACING}/trace_clock; echo 1 >{TRACING}/events/power/suspend_resume/enable;"
        f"{COLLECT} sh -ec 'sleep 0.2; {command}; sleep 0.2'; cat {TRACING}/trace;"
        f"echo 0 >{TRACING}/events/power/suspend_resume/enable; echo >{TRACING}/trace",
        wake_every=2 if state == "s2idle" else float("inf"))
    result = board.fetch()
    row = only(report("suspend", result))
    assert (row["name"], row["count"], row["wake_basis"]) == (state, 1, basis)
    assert waker in row["wake_source"]
    began, asleep = step_time(trace, "suspend_enter", "begin"), step_time(trace, "machine_suspend", "begin")
    assert row["enter_s"] == approx(asleep - began, abs=0.005)
    assert row["enter_s"] + row["seconds"] + row["resume_s"] == approx(
        step_time(trace, "thaw_processes", "end") - began, abs=0.1)
    assert row["seconds"] == approx(summary(result)["suspended_s"], abs=0.1)
    assert row["battery_j"] is row["hardware_s"] is None


def test_each_of_several_suspends_has_its_row_and_a_pause_hides_one(board):
    freeze, command = "echo freeze >/sys/power/state; sleep 0.3;", "powerprof -r result -command"
    board.sh(f"{COLLECT} sh -ec '{freeze} {command} pause; {freeze} {command} resume; {freeze}"
             "echo freezer >/sys/power/pm_test; echo 0 >/sys/module/suspend/parameters/pm_test_delay;"
             f"{freeze} echo none >/sys/power/pm_test'", wake_every=1.5)
    rows = report("suspend", board.fetch())
    assert [(row["name"], row["count"]) for row in rows] == [("s2idle", 1), ("s2idle", 1), ("aborted", 1)]
    assert (rows[2]["seconds"], rows[2]["resume_s"]) == (0, None)
    assert report("suspend", board.fetch(), "-time-filter", f"{rows[0]['time_s'] + 0.001}:") == rows[1:]


@pytest.mark.parametrize("gauge, before, after, joules", [
    ("energy", 40_000_000, 30_000_000, 36000), ("charge", 4_000_000, 3_000_000, 36000),
    ("energy", 30_000_000, 40_000_000, None)])
def test_drain_and_hardware_sleep_are_the_difference_across_it(board, gauge, before, after, joules):
    """The guest has neither, so they are files. The collector is held while they change."""
    files = {"type": "Battery", "status": "Discharging", "voltage_min_design": 10_000_000,
             f"{gauge}_now": before, f"{gauge}_full": 50 * 10 ** (len(str(before)) - 2)}

    def across(suspend, change, **options):
        board.sh(f"{COLLECT} sh -c 'kill -STOP $PPID; {suspend}; {change}; kill -CONT $PPID'", **options)

    board.sh(f"mount -t tmpfs none /sys/class/power_supply; mount -t tmpfs none {STATS}; mkdir {BATTERY};"
             f"echo 7000000 >{STATS}/total_hw_sleep;"
             + "".join(f"echo {value} >{BATTERY}/{name};" for name, value in files.items()))
    across("rtcwake -m mem -s 2", f"echo {after} >{BATTERY}/{gauge}_now")
    board.sh("mv result deep")
    across("echo freeze >/sys/power/state", f"echo 7001000 >{STATS}/total_hw_sleep", wake_every=1.5)
    board.sh(f"umount /sys/class/power_supply {STATS}")
    row = only(report("suspend", board.fetch("deep")))
    assert row["battery_j"] == approx(joules) and row["hardware_s"] is None
    if joules:
        assert (row["battery_percent"], row["battery_w"]) == approx((20, joules / row["seconds"]))
    row = only(report("suspend", board.guest.share / "result"))
    assert (row["hardware_s"], row["battery_j"]) == approx((0.001, 0))
    assert row["hardware_percent"] == approx(0.1 / row["seconds"])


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
    assert after - before > 500 and suspended["seconds"] == approx((after - before) / 1000, abs=0.05)
    assert 1 <= suspended["count"] <= 2
    assert total(rows, "seconds") == approx(summary(result)["duration_s"])


@on_a_quiet_machine
def test_a_planted_wakelock_has_its_count_and_time(board):
    board.clear()
    held = planted(board.sh(f"{COLLECT} hold_awake 12 100"))
    row = report("wakelocks", board.fetch())[0]
    assert (row["name"], row["count"]) == ("[eventfd]", 12)
    assert 0.95 * held["least_ms"] <= 1000 * row["seconds"] <= held["most_ms"]
