# SPDX-License-Identifier: GPL-2.0-only
"""Faults planted in a real kernel: each is found, and the command that comes with it cures it."""

import re

import pytest
from pytest import approx

from driven import driven
from planted_code import build, line
from product import BUILD, SOURCE, on_a_quiet_machine, only, powerprof, report, summary

CPU = "/sys/devices/system/cpu"
TABLET = "/sys/bus/usb/devices/1-1/power"
BOARD = "/sys/module/simboard/parameters"
COLLECT = "powerprof -q -collect sleep,frequency,devices -interval 1000 -r result"
TUNE = f"""
    echo schedutil | tee {CPU}/cpu?/cpufreq/scaling_governor
    echo 0 | tee {CPU}/cpu?/cpuidle/state?/disable {CPU}/cpu?/power/pm_qos_resume_latency_us \
        {TABLET}/autosuspend_delay_ms {BOARD}/throttle_percent {BOARD}/limit_reasons
    echo auto | tee /sys/bus/pci/devices/*/power/control {TABLET}/control
"""


@pytest.fixture(scope="module")
def booted():
    # With an HPET, the kernel only emulates the clock chip's interrupts.
    with driven(files=[BUILD / "tests/hold_awake"], modules=["xhci_pci"],
                kernel_args=["hpet=disable"],
                qemu_args=["-device", "qemu-xhci", "-device", "usb-tablet"]) as machine:
        machine.sh("insmod $DRIVER")
        machine.sh(f"until [ -e {TABLET}/autosuspend_delay_ms ]; do sleep 0.1; done")
        yield machine


def advise(board, before="", app="sleep 1.2", **options):
    board.sh(f"rm -rf ./*; {before}\n{COLLECT} -- sh -c '{app}'", **options)
    return report("advice", board.fetch())


def rules(rows):
    return {row["rule"] for row in rows}


@on_a_quiet_machine
def test_settings_are_found_and_their_commands_leave_a_quiet_board_with_none(booted):
    rows = advise(booted, f"""{TUNE}
        echo performance | tee {CPU}/cpu?/cpufreq/scaling_governor
        echo 1 >{CPU}/cpu0/cpuidle/state2/disable
        echo 100 >{CPU}/cpu1/power/pm_qos_resume_latency_us
        echo on >{TABLET}/control""")
    assert rules(rows) == {"pinned-frequency", "disabled-state", "resume-latency", "active-device"}
    assert len(rows) == 4
    assert advise(booted, 'sudo() { "$@"; };' + ";".join(row["command"] for row in rows)) == []
    assert "every rule was checked" in powerprof("-report", "advice", "-r", booted.fetch()).stderr


def holding(microseconds):
    return f"exec 3>/dev/cpu_dma_latency; printf {microseconds:08x} >&3;"


@on_a_quiet_machine
def test_what_an_app_holds_is_found_with_its_holder_and_so_is_throttling(booted):
    rows = advise(booted, f"{TUNE} echo 30 >{BOARD}/throttle_percent;"
                          f"echo 2 >{BOARD}/limit_reasons",
                  f"{holding(100)} echo $$ >pid; exec hold_awake 1 1500")
    booted.sh("killall hold_awake")
    assert rules(rows) == {"latency-request", "wakelock", "throttling"}
    request = only(rows, rule="latency-request")
    assert "within 100 us, and C6 takes 200 us" in request["evidence"]
    assert f"hold_awake (pid {booted.fetch('pid').read_text().strip()})" in request["remedy"]
    assert "EPOLLWAKEUP" in only(rows, rule="wakelock")["remedy"]
    heat, power = (row["evidence"] for row in rows if row["rule"] == "throttling")
    assert "thermal-limit in 100% of the readings" in heat
    assert re.search("power-limit for (29|30|31)% of the time", power)


@on_a_quiet_machine
def test_near_misses_raise_nothing(booted):
    assert advise(booted, f"""{TUNE}
        echo 1 >{CPU}/cpu0/cpuidle/state1/disable
        echo 200 >{CPU}/cpu1/power/pm_qos_resume_latency_us
        echo 3 >{BOARD}/throttle_percent
        echo {1 << 12 | 1 << 17} >{BOARD}/limit_reasons""", f"""
        hold_awake 1 400; {holding(200)} plant sleeps slow 6 150000 &
        plant spin brief -1 300; wait; killall hold_awake""") == []


@on_a_quiet_machine
def test_one_polling_thread_keeps_its_cpu_and_its_package_up(booted):
    # Started beforehand, as starting a program keeps the other CPU up too.
    rows = advise(booted, f"{TUNE} taskset 2 plant sleeps poller 100000 1000 & trap 'kill $!' EXIT")
    assert rules(rows) == {"polling", "short-sleeps", "package-cpu"}
    assert only(rows, rule="polling")["finding"] == "poller polls on a short timeout"
    for rule in ("short-sleeps", "package-cpu"):
        assert re.match("CPU 1 .* by sleep or timeout for poller",
                        only(rows, rule=rule)["evidence"])


@on_a_quiet_machine
def test_threads_with_timers_of_their_own_and_a_script_that_polls(booted):
    rows = advise(booted, TUNE, "plant wakers 1200 10 & "
                                "for i in $(seq 20); do usleep 40000; done; wait")
    assert "Timers of 5 of its threads" in only(rows, rule="shared-timers")["evidence"]
    assert "starting usleep again" in only(rows, rule="relaunching")["finding"]


@on_a_quiet_machine
def test_a_suspend_is_found_aborted_and_another_short_of_the_deepest_state(booted):
    """The platform's counter is a constructed file."""
    stats, freeze = "/sys/power/suspend_stats", "echo freeze >/sys/power/state; sleep 0.2;"
    rows = advise(
        booted, f"mount -t tmpfs none {stats}; trap 'umount {stats}' EXIT;"
                f"echo 0 | tee {stats}/total_hw_sleep /sys/module/suspend/parameters/pm_test_delay",
        f"{freeze} echo freezer >/sys/power/pm_test; {freeze} echo none >/sys/power/pm_test",
        wake_every=4)
    assert "deepest state for 0% of that" in only(rows, rule="shallow-suspend")["evidence"]
    assert only(rows, rule="aborted-suspend")["severity"] == "high"


def set_clock_chip(register, value):
    return f"printf '\\{register:o}\\{value:o}' | dd of=/dev/port bs=1 seek=112;"


@on_a_quiet_machine
def test_a_clock_chip_that_interrupts_4096_times_a_second_is_a_storm(booted):
    try:
        rows = advise(booted, TUNE + set_clock_chip(0xA, 0x24) + set_clock_chip(0xB, 0x42))
    finally:
        booted.sh(set_clock_chip(0xB, 0x02))
    assert "from rtc0 (irq 8)" in only(rows, rule="interrupt-storm")["finding"]


def on_host(*arguments):
    digest = powerprof("-r", "result", "-collect", *arguments).stderr
    return " ".join(digest.split()), report("advice", "result")


@pytest.mark.alone
@on_a_quiet_machine
def test_polling_comes_with_its_line_and_timeout_also_in_the_summary():
    digest, rows = on_host("sleep", "-knob", "enable-stack-collection=true", "--",
                           build(), "sleeps", 50)
    row = only(rows, finding="lines polls on a short timeout")
    # Three lines sleep three times in a round, through two callers, and a fourth sleeps once.
    share, place, timeout = re.search(
        r"(\d+)% of them came from poll_loop at (\S+), with a timeout of (\S+) ms",
        row["evidence"]).groups()
    assert int(share) == approx(30, abs=4)
    assert float(timeout) == approx(
        {line("polls"): 1, line("naps"): 2.5, line("polls-again"): 3}[place], 0.02)
    assert place in row["remedy"]
    assert f"{row['evidence']} remedy {row['remedy']}" in digest


@pytest.mark.alone
@pytest.mark.parametrize("workload, finding", [
    ("yield", "waiter spins"), ("flag", "waiter hardly sleeps, and may be spinning"),
    ("work", None)])
@on_a_quiet_machine
def test_samples_tell_spinning_from_work(workload, finding):
    waiter = build("waiter", source=SOURCE / "tests/programs/waiter.c")
    _, rows = on_host("hotspots", "-d", 1.1, "--", waiter, workload)
    assert summary("result")["app_cpu_s"] > 0.9
    found = [row for row in rows if row["finding"].startswith("waiter")]
    assert [row["finding"] for row in found] == [finding] * bool(finding)
    assert not found or f"wait_for_{workload} at waiter.c:" in found[0]["remedy"]
