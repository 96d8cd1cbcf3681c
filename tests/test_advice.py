# SPDX-License-Identifier: GPL-2.0-only
"""Each rule on both sides of its thresholds, in composed results; and how findings are shown."""

import csv
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from composed import (APP, CORE_STATE, FREQUENCY, IDLE_STATE, INFO, IRQ, ORIGIN, PACKAGE_STATE,
                      SETTING, THROTTLED, Composed, ns)
from machine import CPU, Machine
from product import PLANT, SOURCE, only, powerprof, report
from terminal import Terminal

CASES = []


def case(rule, raises, misses, *words, **machine):
    """The planting function takes the machine and one value from `raises` or `misses`."""
    def register(plant):
        for values, wanted in ((raises, words), (misses, None)):
            CASES.extend(pytest.param(rule, plant, value, wanted, machine,
                                      id=f"{plant.__name__}-{value}") for value in values)
        return plant
    return register


@case("polling", [9], [7], "poller polls", "Pid 200", "9.0 times a second",
      "-target-process poller")
def timer_rate(machine, per_second):
    machine.thread(200, "poller")
    machine.rhythm(0, per_second, [200])


@case("polling", [0.2], [0.3], "60.0 times", "3333 us")
def work_per_frame(machine, busy):
    machine.thread(200, "renderer")
    machine.rhythm(0, 60, [200], busy)


@case("polling", [0], [30])
def woken_by_a_device(machine, irq):
    machine.thread(200, "server")
    machine.rhythm(0, 100, [200], irq=irq)


@case("relaunching", [9], [7], "starting sleep again", "18 of them")
def processes_that_sleep_once(machine, per_second):
    for pid in range(200, 220):
        machine.thread(pid, "sleep")
    machine.rhythm(0, per_second, range(200, 220), exits=True)


@case("shared-timers", [3], [2], "timers of daemon", "15.0 times", "5.0 would do")
def threads_with_a_timer_each(machine, count):
    machine.thread(200, "daemon")
    for tid in (201, 202):
        machine.thread(tid, "worker", 200)
    machine.rhythm(0, 5 * count, range(200, 200 + count))


@case("shared-timers", [0], [202])
def timers_that_are_aligned_already(machine, along):
    """Aligned, a thread wakes in every round, whichever timer is blamed for it."""
    machine.thread(200, "daemon")
    for tid in (201, 202):
        machine.thread(tid, "worker", 200)
    machine.rhythm(0, 50, [200, 201, 202], along=along)


@case("spinning", [0.85], [0.75], "hog hardly sleeps", "85% of the time", "-target-pid 200")
def busy_share(machine, busy):
    machine.thread(200, "hog")
    machine.rhythm(0, 1, [200], busy)


@case("spinning", [9], [12])
def busy_with_breaks(machine, per_second):
    machine.thread(200, "server")
    machine.rhythm(0, per_second, [200], 0.95, irq=30)


@case("short-sleeps", [350], [320], "C6", "2854 us on average", "after 3000 us", "irq 30", "CPU 1")
def wakeup_rate(machine, per_second):
    machine.rhythm(1, per_second, state=1, irq=30)


@case("short-sleeps", [200], [99])
def the_profilers_own_wakeups(machine, tid):
    machine.thread(200, "poller")
    machine.rhythm(1, 1000, [tid], state=1)


@case("disabled-state", [(2, 1)], [(1, 0), (2, 2)], "C6 is disabled", "CPUs 0-1,3",
      "cpu{0,1,3}/cpuidle/state2/disable", cores=range(4))
def disabled_and_used(machine, states):
    for cpu in (0, 1, 3):
        machine.describe(IDLE_STATE, [states[0], 2, 200, 3000], ("C6",), cpu)
        machine.rest(cpu, states[1])


@case("latency-request", [199, 0], [200], "C6 takes 200 us", "jackd (pid 7)")
def latency_limit(machine, limit):
    machine.describe(SETTING, texts=("latency_limit_us", limit, "jackd (pid 7)"))
    machine.rest(0, 1)


@case("resume-latency", [199, "n/a"], [200, 0], "cpu1/power/pm_qos_resume_latency_us")
def resume_latency(machine, limit):
    machine.settings(1, resume_latency_us=limit)
    machine.rest(1, 0)


@case("boot-option", ["intel_idle.max_cstate=1", "idle=nomwait,idle=poll"],
      ["intel_idle.max_cstate=10", "idle=nomwait"], "command line", states=[("C1", 2, 2)])
def boot_options(machine, options):
    machine.settings(boot_options=options)


@case("boot-option", [], ["processor.max_cstate=1"])
def option_of_an_unused_driver(machine, options):
    machine.settings(boot_options=options)


@case("not-achieved", [0.45], [0.55], "C6 or deeper for at least 100%", "gave it for 45%", "CPU 1")
def demoted(machine, achieved):
    for cpu, share in enumerate((0.95, achieved)):
        machine.share(CORE_STATE, "C3", 1 - share, cpu)
        machine.share(CORE_STATE, "C6", share, cpu)


@case("not-achieved", [2], [0], cores=(0, 0))
def sibling_thread(machine, state):
    machine.rest(1, state)
    for cpu in (0, 1):
        machine.share(CORE_STATE, "C6", 0, cpu)


@case("package-cpu", [1], [2], "CPU 0 was idle", "100% or more", "irq 30", cores=range(4))
def light_sleepers(machine, count):
    for cpu in range(count):
        machine.rhythm(cpu, 500, state=1, irq=30)


@case("package-cpu", [200], [APP], "runs on CPU 1")
def busy_cpu(machine, pid):
    machine.thread(pid, "hog")
    machine.rhythm(1, 1, [pid], 0.9)


@case("package-device", [(0.95, 0.2)], [(0.95, 0.25), (0.7, 0)], "at least 90%", "for 20%",
      "0000:03:00.0 (r8169)")
def package_short_of_its_cores(machine, shares):
    machine.device("0000:03:00.0", "pci", "r8169", "auto")
    machine.share(PACKAGE_STATE, "PC2", 0.4)
    machine.share(PACKAGE_STATE, "PC8", shares[1])
    for cpu in (0, 1):
        machine.share(CORE_STATE, "C7", shares[0], cpu)


@case("interrupt-storm", [550], [450], "eth0 (irq 30)", "1100 times", "'^ *30:' /proc/interrupts")
def interrupts_on_each_cpu(machine, per_second):
    machine.describe(IRQ, [30], ("eth0",))
    for cpu in (0, 1):
        machine.rhythm(cpu, per_second, irq=30)


@case("interrupt-load", [0.55], [0.45], "CPU 1 was awake and ran no thread for 55%", "irq 30")
def time_in_interrupts(machine, busy):
    machine.rhythm(1, 5, busy=busy, irq=30)


@case("throttling", [("package-heat", 0.06)], [("package-heat", 0.04), ("turbo-limit", 1)],
      "by heat", "for 6% of the time")
def heat(machine, reason):
    machine.share(THROTTLED, *reason)


def scaling(machine, governor="schedutil", min_khz=800000, max_khz=3200000, driver="cppc_cpufreq"):
    machine.settings(governor=governor, min_khz=min_khz, max_khz=max_khz, lowest_khz=800000,
                     highest_khz=3200000, governors="performance,schedutil", driver=driver)


@case("pinned-frequency", [0.15], [0.25], "85% of the time", "3200 MHz", "echo schedutil")
def load_under_performance(machine, busy):
    scaling(machine, "performance")
    machine.rhythm(0, 2, busy=busy, irq=30)


@case("pinned-frequency", [3200000], [1600000], "echo powersave")
def ceiling_under_performance(machine, max_khz):
    scaling(machine, "performance", max_khz=max_khz, driver="intel_pstate")


@case("pinned-frequency", [3000000], [2400000], "echo 800000", "cpu0/cpufreq/scaling_min_freq")
def floor(machine, min_khz):
    scaling(machine, min_khz=min_khz)


@case("pinned-frequency", [3200000], [800000], "the governor userspace")
def requested_by_hand(machine, khz):
    scaling(machine, "userspace")
    machine.span(FREQUENCY, [khz])


@case("pinned-frequency", [2400000], [1000000], "held at 2400 MHz")
def requested_under_performance(machine, khz):
    """The top may be a boost that cannot be asked for; or the governor has been changed since."""
    scaling(machine, "performance")
    machine.span(FREQUENCY, [khz])


@case("active-device", [("r8169", 0)], [("r8169", 0.01), ("virtio-pci", 0), ("-", 0)],
      "echo auto | sudo tee /sys/bus/pci/devices/0000:03:00.0/power/control")
def forbidden_to_suspend(machine, device):
    machine.device("0000:03:00.0", "pci", device[0], "on", device[1])


@case("active-device", [("usb", "btusb")], [("usb", "hub"), ("pci", "i915")], "allows", seconds=5)
def allowed_to_suspend(machine, device):
    machine.device("1-1", *device, "auto")


@case("wakelock", [0.55], [0.45], "radio", "1.1 s, 55%", "radio | sudo tee /sys/power/wake_unlock")
def held_share(machine, share):
    machine.wakelock("radio", share)


@case("shallow-suspend", [("s2idle", 60, 0.7)],
      [("s2idle", 60, 0.8), ("s2idle", 0.5, 0), ("s2idle", 60, None), ("deep", 60, None)],
      "60.0 s", "70% of that")
@case("aborted-suspend", [("aborted", 0, None)], [("deep", 60, None)], "suspend_stats")
def suspends(machine, suspend):
    machine.suspend(*suspend)


@pytest.mark.parametrize("rule, plant, value, words, options", CASES)
def test_a_rule_is_raised_by_its_fault_and_not_by_a_near_miss(rule, plant, value, words, options):
    machine = Composed(**options)
    plant(machine, value)
    found = report("advice", machine.write(), "-filter", f"rule={rule}")
    assert len(found) == (words is not None), found
    for word in words or ():
        assert word in " ".join(map(str, found[0].values()))


def test_every_rule_has_both_cases_and_a_place_in_the_manual():
    rules = {path.stem.replace("_", "-") for path in (SOURCE / "src/advice/rules").glob("*.c")}
    for raised in (True, False):
        assert rules == {each.values[0] for each in CASES if (each.values[3] is not None) == raised}
    manual = (SOURCE / "man/powerprof-advice.7").read_text().replace("\\-", "-")
    assert rules == set(re.findall(r"^\.B ([a-z-]+)\n(?=[A-Z])", manual.split(".SH RULES")[1]
                                   .split(".SH ")[0], re.MULTILINE))


def test_a_quiet_machine_gets_none_and_is_told_what_went_unchecked():
    machine = Composed()
    machine.settings(latency_limit_us=2000000000)
    scaling(machine)
    for cpu in (0, 1):
        machine.share(CORE_STATE, "C6", 0.9, cpu)
    machine.share(PACKAGE_STATE, "PC6", 0.8)
    machine.share(THROTTLED, "pl1", 0)
    done = powerprof("-report", "advice", "-r", machine.write())
    assert done.stdout == "" and "No findings, and every rule was checked." in done.stderr
    said = powerprof("-report", "advice", "-r", Composed(types="sleep").write("less")).stderr
    assert "No findings. Not checked: " in said
    assert "throttling (it takes -collect frequency)" in said and "polling" not in said


def test_rates_are_not_judged_on_a_moment():
    machine = Composed()
    timer_rate(machine, 100)
    done = powerprof("-report", "advice", "-r", machine.write(), "-time-filter", "0:0.5")
    assert done.stdout == "" and re.search(r"polling, .*\(under a second", done.stderr)


def test_cpus_that_never_sleep_cannot_show_polling():
    machine = Composed(cores=[0])
    machine.thread(200, "server")
    machine.rhythm(0, 20, [200], 0.95, irq=30)
    assert re.search(r"polling, .*\(the CPUs hardly slept",
                     powerprof("-report", "advice", "-r", machine.write()).stderr)


def test_what_an_imported_trace_lacks_raises_nothing():
    machine = Composed()
    machine.describe(INFO, texts=("lacks", "task-time"))
    time_in_interrupts(machine, 0.9)
    assert report("advice", machine.write(), "-filter", "rule=interrupt-load") == []


def test_a_request_counts_only_in_the_time_that_it_was_held():
    machine = Composed(seconds=4)
    machine.settings(latency_limit_us=2000000000)
    machine.span(SETTING, [], start=0, end=ORIGIN + ns(2), texts=("latency_limit_us", 0))
    for cpu in (0, 1):
        machine.rest(cpu, 0)
    assert report("advice", machine.write(), "-time-filter", "0:1.9") == []
    assert "a driver" in only(report("advice", "result", "-time-filter", "2:"))["remedy"]


def faulty(result="result", name="radio"):
    machine = Composed()
    timer_rate(machine, 10)
    machine.wakelock(name, 1)
    machine.share(THROTTLED, "pl1", 0.1)
    return machine.write(result)


def test_findings_come_worst_first_in_every_format():
    rows = report("advice", faulty())
    assert [(row["rule"], row["severity"]) for row in rows] == [
        ("wakelock", "high"), ("throttling", "medium"), ("polling", "low")]
    as_csv = powerprof("-report", "advice", "-r", "result", "-format", "csv").stdout
    assert [row["remedy"] for row in csv.DictReader(as_csv.splitlines())] == [
        row["remedy"] for row in rows]
    text = powerprof("-report", "advice", "-r", "result").stdout
    assert " ".join(text.split()) == " ".join(
        "{severity} {finding} evidence {evidence} remedy {remedy} command {command}".format(**row)
        for row in rows)
    assert all(len(line) <= 80 or "  command " in line for line in text.splitlines())
    assert "medium" in powerprof("-report", "advice", "-r", "result", "-group-by", "rule").stdout


def test_two_results_show_which_findings_went():
    machine = Composed()
    timer_rate(machine, 100)
    rows = report("advice", faulty("before"), "-r", machine.write("after"))
    assert {row["rule"]: (row["score_a"], row["only_in"]) for row in rows} == {
        "wakelock": (65, "A"), "throttling": (30, "A"), "polling": (10, None)}
    assert "radio" in powerprof("-report", "advice", "-r", "before", "-r", "after").stdout


def test_a_name_stays_one_word_of_a_command_and_text_in_a_terminal():
    name = "a'; touch x; $(touch y) `touch z` *"
    command = report("advice", faulty(name=name))[0]["command"]
    ran = subprocess.run(["sh", "-c", f"sudo() {{ cat; }}; {command}"], capture_output=True,
                         text=True)
    assert (ran.stdout, [path.name for path in Path().iterdir()]) == (name, ["result"])
    text = powerprof("-report", "advice", "-r", faulty("escapes", "\x1b[2Jx")).stdout
    assert "\x1b" not in text and text.count("\\x1b[2Jx") == 2


def test_settings_are_read_at_the_end_too_and_without_privilege():
    machine = Machine()
    machine.files({f"{CPU}/cpu0/cpufreq/{name}": value for name, value in {
        "scaling_governor": "ondemand", "scaling_available_governors": "powersave performance ",
        "scaling_min_freq": 400000, "scaling_max_freq": 3000000, "cpuinfo_min_freq": 400000,
        "cpuinfo_max_freq": 3000000}.items()})
    machine.files({"cmdline": "password=hunter2 idle=poll quiet", "stat": "cpu\ncpu0 0 0 0 0 0"})
    machine.collect("sleep 1", {f"{CPU}/cpu0/cpufreq/scaling_governor": "performance",
                                "stat": "cpu\ncpu0 0 0 0 100 0"}, types="sleep",
                    before="mount --bind cmdline /proc/cmdline; mount --bind stat /proc/stat;")
    rows = report("advice", "result")
    assert only(rows, rule="pinned-frequency")["command"].startswith("echo ondemand |")
    assert "option idle=poll rules" in only(rows, rule="boot-option")["finding"]


def test_the_summary_fits_80_columns_whatever_the_names():
    long = shutil.copy(PLANT, "./" + "温度を測るプログラム" * 4)
    digest = powerprof("-collect", "sleep,hotspots", "-knob", "enable-stack-collection=true", "-r",
                       "result", "--", long, "spin", "温度を測る", -1, 100).stderr
    digest = digest[digest.index("  Duration"):]
    widths = [len(line) + len(re.findall("[\u3000-\u9fff]", line)) for line in digest.splitlines()]
    assert max(widths) <= 80 and re.search("温度.*[.][.].*ラム ", digest)


def test_the_screen_shows_each_finding_in_full():
    rows = report("advice", faulty())
    terminal = Terminal()
    try:
        terminal.start("-view", "result")
        terminal.wait_for("1 Overview .*8 Advice")
        terminal.type("8")
        for number, row in enumerate(rows, 1):
            terminal.wait_for(f"{number} of 3")
            terminal.wait(lambda text: all(
                row[name] in " ".join(text.split())
                for name in ("finding", "evidence", "remedy", "command")))
            terminal.press("Down")
        terminal.click(rows[0]["finding"])
        terminal.wait_for("1 of 3")
        terminal.type("e")
        terminal.wait_for("Wrote 3 rows to powerprof-advice-000.csv")
    finally:
        terminal.close()
