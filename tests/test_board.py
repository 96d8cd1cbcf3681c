# SPDX-License-Identifier: GPL-2.0-only
"""Proves the simulated board against the kernel's own counters and independent tools."""

import re
from collections.abc import Iterator

import pytest

from rig import KEY_PATH, Guest, GuestError, Key

CPU1 = "/sys/devices/system/cpu/cpu1"
PACKAGE_ZONE = "/sys/class/powercap/intel-rapl:0"
ESU = 23
STATES = ("C1", "C3", "C6")
SPIN = "while :; do :; done"


@pytest.fixture(scope="module")
def guest() -> Iterator[Guest]:
    # turbostat's residency columns need a CPUID leaf on Skylake that QEMU does not have.
    with Guest(cpu="Haswell", board_args={"esu": ESU, "pmu": True}) as booted:
        yield booted


def output(guest: Guest, command: str) -> str:
    return guest.run(command, check=True).stdout


def change_during(guest: Guest, workload: str, files: str = "") -> tuple[Key, list[int]]:
    """Returns how the key changed, and every number in `files`, which one `cat` reads with it."""
    read = f"taskset -c 1 cat {KEY_PATH} {files}"
    _, *halves = output(guest, f"{read}; {workload}; {read}").split("time.ns")
    keys, numbers = [], []
    for half in halves:
        lines = f"time.ns{half}".splitlines()
        keys.append(Key.parse("\n".join(line for line in lines if line[0].isalpha())))
        numbers.append([int(line.split()[-1]) for line in lines if line[0].isdigit()])
    return keys[1] - keys[0], [after - before for before, after in zip(*numbers)]


def changes_around(guest: Guest, tool: str) -> tuple[Key, Key]:
    """Returns how the key changed just inside, and just outside, the window that `tool` measures.

    However slow the host is, the tool's totals must lie between the two.
    """
    (guest.share / "workload").write_text(
        f"cat {KEY_PATH} >key1; timeout 1 sh -c '{SPIN}'; sleep 1; cat {KEY_PATH} >key2"
    )
    output(guest, f"cat {KEY_PATH} >key0; {tool} sh workload; cat {KEY_PATH} >key3")
    keys = [Key.parse((guest.share / f"key{n}").read_text()) for n in range(4)]
    return keys[2] - keys[1], keys[3] - keys[0]


def assert_between(value: float, bounds: tuple[Key, Key], *names: str) -> None:
    inner, outer = (sum(key[name] for name in names) for key in bounds)
    assert 0 < inner * 0.99 <= value <= outer * 1.01, names  # the tools round what they print


def test_commands_give_both_streams_and_share_files(guest: Guest) -> None:
    result = guest.run("echo out; echo err >&2; echo hello >file; exit 3")
    assert (result.returncode, result.stdout, result.stderr) == (3, "out\n", "err\n")
    assert (guest.share / "file").read_text() == "hello\n"
    assert "Read-only" in guest.run("touch /usr/file").stderr


def test_idle_states_match_cpuidle(guest: Guest) -> None:
    files = f"{CPU1}/cpuidle/state?/time {CPU1}/cpuidle/state?/usage"
    key, counters = change_during(guest, "sleep 1", files)
    for state, time_us, usage in zip(STATES, counters[:3], counters[3:]):
        assert key[f"cpu1.idle.{state}.ns"] == pytest.approx(time_us * 1000, abs=1e7)
        assert key[f"cpu1.idle.{state}.entries"] == pytest.approx(usage, abs=3)


def test_only_c6_exits_before_its_interrupt(guest: Guest) -> None:
    trace = output(guest, """
        cd /sys/kernel/tracing
        printf '%s\\n' power:cpu_idle irq_vectors:local_timer_entry >set_event
        taskset -c 1 sh -c 'for s in 0.001 0.002 0.1 0.1; do sleep $s; done'
        echo >set_event
        cat per_cpu/cpu1/trace
    """)
    events = " ".join(a or b for a, b in re.findall(r"state=(\d+)|(local_timer)_entry", trace))
    events = events.replace("4294967295", "exit")
    assert "2 exit local_timer" in events
    assert "2 local_timer" not in events
    assert re.search("[01] local_timer exit", events)


def test_frequencies_match_cpufreq(guest: Guest) -> None:
    key, ticks = change_during(guest, f"""
        echo userspace >{CPU1}/cpufreq/scaling_governor
        echo 800000 >{CPU1}/cpufreq/scaling_setspeed; sleep 0.3
        echo 2400000 >{CPU1}/cpufreq/scaling_setspeed; sleep 0.2
        echo performance >{CPU1}/cpufreq/scaling_governor""", f"{CPU1}/cpufreq/stats/time_in_state")
    assert key["cpu1.freq.800000.ns"] >= 3e8
    for khz, count in zip((800000, 1600000, 2400000, 3200000), ticks):
        assert key[f"cpu1.freq.{khz}.ns"] == pytest.approx(count * 1e7, abs=3e7)


def test_powercap_follows_the_key_across_a_wrap(guest: Guest) -> None:
    guest.set_board(fabric_mw=20000, reset=2**32 - 30 * 2**ESU)  # 30 J before the wrap
    key, (energy_uj,) = change_during(guest, "sleep 2", f"{PACKAGE_ZONE}/energy_uj")
    guest.set_board(fabric_mw=2000)
    range_uj = int(output(guest, f"cat {PACKAGE_ZONE}/max_energy_range_uj"))
    assert energy_uj < 0
    assert energy_uj + range_uj == pytest.approx(key["package.uj"], rel=0.01)


def test_turbostat_agrees(guest: Guest) -> None:
    bounds = changes_around(guest, "turbostat --quiet --Summary --Joules --out summary")
    duration, names, values = (guest.share / "summary").read_text().splitlines()[-3:]
    shown = dict(zip(names.split(), map(float, values.split())))
    for column, domain in (("Pkg_J", "package"), ("Cor_J", "core"), ("GFX_J", "uncore")):
        assert_between(shown[column] * 1e6, bounds, f"{domain}.uj")
    percent_ns = float(duration.split()[0]) * 1e7
    for state in STATES[1:]:
        cores = [f"cpu{cpu}.achieved.{state}.ns" for cpu in (0, 1)]
        package = f"package.achieved.{state}.ns"
        assert_between(shown[f"CPU%{state.lower()}"] * percent_ns * len(cores), bounds, *cores)
        assert_between(shown[f"Pkg%p{state.lower()}"] * percent_ns, bounds, package)


def test_perf_pmu_agrees(guest: Guest) -> None:
    events = "power/energy-ram/,cstate_pkg/c6-residency/"
    bounds = changes_around(guest, f"perf stat -a -x, -e {events} -o stat --")
    joules, ticks = map(float, output(guest, "grep / stat | cut -d, -f1").split())
    assert_between(joules * 1e6, bounds, "dram.uj")
    assert_between(ticks * 1e6 / bounds[0]["tsc.khz"], bounds, "package.achieved.C6.ns")


def test_a_chosen_task_draws_its_extra_power(guest: Guest) -> None:
    guest.set_board(tasks={"hot": 10000})
    key, _ = change_during(guest, f"cp /bin/sh /run/hot1; timeout 1 /run/hot1 -c '{SPIN}'")
    guest.set_board(tasks="")
    assert key["task.hot.busy.ns"] == pytest.approx(1e9, rel=0.2)
    # 8 W at the top frequency and 10 W extra, less C6, plus the regulator's loss.
    assert key["task.hot.uj"] * 1000 / key["task.hot.busy.ns"] == pytest.approx(18.28, rel=0.01)


def test_a_remote_read_is_counted(guest: Guest) -> None:
    read = "dd if=/dev/cpu/1/msr bs=8 count=1 iflag=skip_bytes skip=$((0x3fd)) of=/dev/null"
    key, _ = change_during(guest, f"taskset -c 0 {read}; taskset -c 1 {read}")
    assert (key["cpu1.reads"], key["cpu1.remote_reads"], key["cpu0.reads"]) == (2, 1, 0)


def test_a_fault_hits_only_its_domain(guest: Guest) -> None:
    guest.set_board(fault_domains=0b1, fault="eio")
    package = guest.run(f"cat {PACKAGE_ZONE}/energy_uj")
    core = guest.run(f"cat {PACKAGE_ZONE}:0/energy_uj")
    guest.set_board(fault="garbage")
    first, second = map(int, output(guest, f"cat {PACKAGE_ZONE}/energy_uj;" * 2).split())
    guest.set_board(fault="none")
    assert (package.returncode, core.returncode) == (1, 0)
    assert not 0 <= second - first < 1_000_000


def test_an_offline_cpu_draws_nothing(guest: Guest) -> None:
    output(guest, f"echo 0 >{CPU1}/online")
    before = guest.key()
    key = guest.key() - before
    output(guest, f"echo 1 >{CPU1}/online")
    assert key["cpu1.uj"] == 0
    assert key["cpu1.offline.ns"] == key["time.ns"]


def test_suspend_resets_amd_counters() -> None:
    arguments = {"reset_on_resume": True}
    with Guest(cpu="EPYC", board_args=arguments, ram_files=["/usr/sbin/rtcwake"]) as guest:
        for suspend in ("rtcwake -m mem -s 2", "echo freeze >/sys/power/state"):
            before = guest.key()
            guest.run(f"{suspend} && cat {PACKAGE_ZONE}/energy_uj >uj", check=True, wake_every=2)
            key = guest.key() - before
            guest.fetch_share()
            assert int((guest.share / "uj").read_text()) < key["package.uj"]

        with pytest.raises(GuestError, match="Kernel panic"):
            guest.run("echo c >/proc/sysrq-trigger")
