# SPDX-License-Identifier: GPL-2.0-only
"""Energy, idle states and frequency on the simulated board, against its key and other tools."""

import re

import pytest
from pytest import approx

from product import (
    PLANT,
    POWERPROF,
    PREFIX,
    on_a_quiet_machine,
    only,
    report,
    summary,
    total,
    where,
)
from rig import KEY_PATH, Guest, Key

STATES = ("C1", "C3", "C6")
DOMAINS = {"package-0": "package", "package-0/core": "core", "package-0/uncore": "uncore",
           "package-0/dram": "dram", "psys": "psys"}
MIXED_LOAD = "plant bursts some 0 {ms} 130 170 & plant wakers {ms} 2 >/dev/null; wait"
CPU1 = "/sys/devices/system/cpu/cpu1"


def boot(**options):
    with Guest(**options) as guest:
        guest.run(f"mkdir /run/bin; cp {PLANT} /run/bin; {POWERPROF} -version", check=True)
        yield guest


@pytest.fixture(scope="module")
def board():
    # Busy, a hot task draws three times what a cool one does.
    yield from boot(
        board_args={"pmu": True, "psys": "counting", "tasks": {"hot": 16000, "cool": 0}}
    )


@pytest.fixture(scope="module")
def wrapping_board():
    yield from boot(board_args={"esu": 23, "fabric_mw": 250000})


@pytest.fixture(scope="module")
def amd_board():
    yield from boot(cpu="EPYC", board_args={"pmu": True})


class Run:
    """A collection whose workload reads the key as it starts and ends."""

    def __init__(self, guest, options, workload, wrapper=""):
        (guest.share / "workload").write_text(
            f"cat {KEY_PATH} >key0; {workload}; cat {KEY_PATH} >key1")
        self.stderr = guest.run(
            f"rm -rf result; cp workload /run; cd /run; rm -rf result; PATH=/run/bin:$PATH;"
            f"{wrapper} {POWERPROF} {options} -r result -- sh workload &&"
            f"cp -r result key0 key1 {guest.share}", check=True, timeout=120).stderr
        self.result = guest.share / "result"
        first, last = (Key.parse((guest.share / name).read_text()) for name in ("key0", "key1"))
        self.truth, self.seconds = last - first, (last - first)["time.ns"] / 1e9
        origin = summary(self.result)["start_monotonic_s"]
        self.same_time = ("-time-filter", f"{first['time.ns'] / 1e9 - origin}:"
                                          f"{last['time.ns'] / 1e9 - origin}")

    def report(self, name, *options):
        return report(name, self.result, *self.same_time, *options)

    def percent(self, name):
        return 100 * self.truth[f"{name}.ns"] / self.truth["time.ns"]

    def assert_energy(self, source, domains):
        rows = self.report("energy")
        assert {row["domain"]: row["joules"] for row in where(rows, source=source)} == approx(
            {name: self.truth[f"{DOMAINS[name]}.uj"] / 1e6 for name in domains}, 0.01)
        assert total(rows, "gap_s") == 0


@pytest.mark.parametrize("source", ["powercap", "rapl-perf", "rapl-msr"])
@on_a_quiet_machine
def test_energy_is_the_keys_through_every_plugin(board, source):
    run = Run(board, f"-collect energy -interval 20 -plugin {source}", MIXED_LOAD.format(ms=2000))
    rows = run.report("energy")
    assert {row["domain"] for row in rows} == set(DOMAINS)
    run.assert_energy(source, [row["domain"] for row in where(rows, source=source)])
    assert only(rows, domain="package-0")["source"] == source
    assert summary(run.result, *run.same_time)["energy_j"] == approx(
        (run.truth["package.uj"] + run.truth["dram.uj"]) / 1e6, 0.01)
    package = only(rows, domain="package-0")
    assert package["average_w"] < package["peak_w"] < 19


@pytest.mark.parametrize("source", ["powercap", "rapl-msr"])
@pytest.mark.parametrize("options", ["-collect energy -interval 10000", "-collect sleep"])
@on_a_quiet_machine
def test_wraps_are_kept_also_with_a_longer_interval(wrapping_board, source, options):
    run = Run(wrapping_board, f"{options} -plugin {source}", "sleep 4.3")
    assert run.truth["package.uj"] > 2 * 512e6
    row = only(run.report("energy"), domain="package-0")
    assert (row["joules"], row["gap_s"]) == (approx(run.truth["package.uj"] / 1e6, 0.01), 0)


@pytest.mark.parametrize("source", ["powercap", "rapl-perf", "rapl-msr"])
@on_a_quiet_machine
def test_amd_has_its_package_and_all_its_cores(amd_board, source):
    run = Run(
        amd_board, f"-collect energy -interval 20 -plugin {source}", MIXED_LOAD.format(ms=1500)
    )
    assert {row["domain"]: row["joules"] for row in run.report("energy")} == approx(
        {name: run.truth[f"{DOMAINS[name]}.uj"] / 1e6 for name in ("package-0", "package-0/core")},
        0.01,
    )


@pytest.mark.parametrize("wrapper, options", [
    ("", "-plugin wake-bpf"), ("", "-plugin wake-perf"), ("setpriv --bounding-set=-all", "")])
@on_a_quiet_machine
def test_requested_idle_states_are_within_a_point(board, wrapper, options):
    board.run("sysctl -w kernel.perf_event_paranoid=3", check=True)
    run = Run(board, f"-collect sleep -interval 20 {options}", MIXED_LOAD.format(ms=3000), wrapper)
    rows = where(run.report("cstates"), basis="requested")
    for cpu in (0, 1):
        for state in STATES:
            row = only(rows, cpu=cpu, state=state)
            assert row["percent"] == approx(run.percent(f"cpu{cpu}.idle.{state}"), abs=1)
            assert row["entries"] == approx(run.truth[f"cpu{cpu}.idle.{state}.entries"],
                                            abs=30 if wrapper else 2)
        assert only(rows, cpu=cpu, state="(busy)")["percent"] == approx(
            run.percent(f"cpu{cpu}.busy"), abs=1
        )


@pytest.mark.parametrize("machine", ["board", "wrapping_board"], ids=["perf", "msr"])
@on_a_quiet_machine
def test_achieved_idle_states_are_within_a_point(request, machine):
    run = Run(
        request.getfixturevalue(machine), "-collect sleep -interval 50", MIXED_LOAD.format(ms=3000)
    )
    rows = where(run.report("cstates"), basis="achieved")
    for cpu in (0, 1):
        for state, name in (
            ("C3", "achieved.C3"),
            ("C6", "achieved.C6"),
            ("(shallow)", "achieved.C1"),
            ("(busy)", "busy"),
        ):
            assert only(rows, cpu=cpu, state=state)["percent"] == approx(
                run.percent(f"cpu{cpu}.{name}"), abs=1
            )
    for state in ("C2", "C3", "C6"):
        assert only(rows, state=f"P{state}")["percent"] == approx(
            run.percent(f"package.achieved.{state}"), abs=1
        )


@pytest.fixture
def governed(board):
    board.run(
        "sysctl -w kernel.perf_event_paranoid=3; cpupower frequency-set -g userspace", check=True
    )
    yield board
    board.run("cpupower frequency-set -g performance", check=True)


@pytest.mark.parametrize(
    "wrapper", ["", "setpriv --bounding-set=-all"], ids=["tracepoint", "statistics"]
)
@on_a_quiet_machine
def test_frequency_residency_is_within_two_points(governed, wrapper):
    steps = "".join(
        f"echo {khz} >{CPU1}/cpufreq/scaling_setspeed; sleep {seconds};"
        for khz, seconds in (
            (800000, 0.7),
            (2400000, 1.1),
            (1600000, 0.4),
            (800000, 0.3),
            (3200000, 0.6),
        )
    )
    run = Run(
        governed, "-collect frequency", f"plant bursts some 1 3000 130 70 & {steps} wait", wrapper
    )
    rows = run.report("pstates")
    for mhz in (800, 1600, 2400, 3200):
        assert total(rows, "percent", cpu=1, mhz=mhz, basis="requested") == approx(
            run.percent(f"cpu1.freq.{mhz}000"), abs=2)
    if not wrapper:
        cpu = only(run.report("cpus"), cpu=1)
        assert cpu["average_mhz"] == approx(run.truth["cpu1.aperf"] / run.seconds / 1e6, 0.02)
        assert cpu["busy_mhz"] == approx(
            run.truth["cpu1.aperf"] / run.truth["cpu1.busy.ns"] * 1e3, 0.02
        )
        assert total(rows, "percent", cpu=1, basis="achieved", other=None) == approx(
            run.percent("cpu1.busy"), abs=2
        )


@on_a_quiet_machine
def test_throttling_has_its_time_and_reason(board):
    board.set_board(throttle_percent=25, limit_reasons=1 << 10 | 1 << 17)
    run = Run(board, "-collect frequency", "sleep 1")
    board.set_board(throttle_percent=0, limit_reasons=0)
    shares = {
        row["name"]: row["per_second"] for row in report("counters", run.result) if row["total"]
    }
    assert shares == approx({"power-limit": 0.25, "pl1": 1}, abs=0.01)
    assert re.search(r"Throttled +power-limit 2\d", run.stderr)


def tasks_of(run):
    rows = report("processes", run.result)
    assert total(rows, "joules") == approx(summary(run.result)["energy_j"])
    return [
        (only(rows, process=name), run.truth[f"task.{name}.uj"] / 1e6) for name in ("hot", "cool")
    ]


@on_a_quiet_machine
def test_tasks_that_come_and_go_get_their_joules(board):
    tasks = tasks_of(
        Run(
            board,
            "-collect energy",
            "plant bursts hot 0 6000 330 410 & plant bursts cool 1 6000 520 270; wait",
        )
    )
    watts = [truth / row["cpu_s"] for row, truth in tasks]
    assert watts[0] / watts[1] == approx(3, 0.1)
    for row, truth in tasks:
        assert (row["model"], row["joules"]) == ("fit", approx(truth, 0.05))
        assert row["joules_low"] <= truth <= row["joules_high"]


@pytest.mark.parametrize("rhythm", ["300 300", "100 0"], ids=["in step", "steady"])
@on_a_quiet_machine
def test_tasks_that_cannot_be_told_apart_say_so_and_cover_the_truth(board, rhythm):
    both = f"plant bursts hot 0 4000 {rhythm} & plant bursts cool 1 4000 {rhythm}; wait"
    for row, truth in tasks_of(Run(board, "-collect energy", both)):
        assert row["model"] in ("cycles", "unseparated")
        assert row["joules_low"] <= truth <= row["joules_high"]


@pytest.mark.parametrize("source", ["powercap", "rapl-msr"])
@pytest.mark.parametrize("fault", ["fault eio", "fault garbage", "reset 7"])
@on_a_quiet_machine
def test_a_faulty_meter_leaves_a_gap_and_invents_nothing(board, source, fault):
    name, value = fault.split()
    parameters = "/sys/module/simboard/parameters"
    board.set_board(reset=10**9)
    run = Run(
        board,
        f"-collect sleep,energy -plugin {source}",
        f"sleep 0.5; echo {value} >{parameters}/{name}; sleep 0.5;"
        f"echo none >{parameters}/fault; sleep 0.5",
    )
    figures, truth = (
        summary(run.result, *run.same_time),
        (run.truth["package.uj"] + run.truth["dram.uj"]) / 1e6,
    )
    assert figures["energy_gap_s"] >= (0.05 if name == "reset" else 0.45)
    assert 0.3 * truth < figures["energy_j"] < truth
    assert "package-0 has a gap" in run.stderr
    assert total(run.report("cstates"), "seconds", basis="requested", state="(unknown)") == 0


@pytest.mark.parametrize("away", [0.4, 2.2])
@on_a_quiet_machine
def test_an_offline_cpu_is_neither_busy_nor_idle(board, provider, away):
    run = Run(
        board,
        f"-collect all -plugin {provider}",
        f"echo 0 >{CPU1}/online; sleep {away}; echo 1 >{CPU1}/online; sleep 1;"
        "plant spin back 1 500",
    )
    rows = where(run.report("cstates"), cpu=1, basis="requested")
    unseen = total(rows, "percent", state="(offline)") + total(rows, "percent", state="(unknown)")
    assert unseen >= run.percent("cpu1.offline") - 3
    assert only(rows, state="(busy)")["percent"] <= run.percent("cpu1.busy") + 2
    assert only(run.report("processes"), process="back")["cpu_s"] == approx(0.5, abs=0.1)
    assert total(run.report("cstates"), "seconds", cpu=0, state="(unknown)") == approx(0, abs=0.001)
    assert only(run.report("energy"), domain="package-0")["joules"] == approx(
        run.truth["package.uj"] / 1e6, 0.02
    )


def test_a_suspend_that_resets_the_counters_invents_nothing():
    # Just short of a wrap, where the reset would pass for a plausible increase.
    arguments = {"reset_on_resume": True, "start": [2**32 - 16384 * 150] * 5}
    with Guest(
        ram_files=[PREFIX / "bin", PREFIX / "lib", "/usr/sbin/rtcwake"], board_args=arguments
    ) as guest:
        guest.run(f"cat {KEY_PATH} >key0; {POWERPROF} -collect sleep,energy -r result -- sh -c "
                  f"'sleep 0.5; rtcwake -m mem -s 2; sleep 0.5'; cat {KEY_PATH} >key1", check=True)
        guest.fetch_share()
        truth = Key.parse((guest.share / "key1").read_text()) - Key.parse(
            (guest.share / "key0").read_text()
        )
        figures = summary(guest.share / "result")
    assert 3 < figures["energy_j"] < (truth["package.uj"] + truth["dram.uj"]) / 1e6
    assert figures["suspended_s"] > 0.5 and figures["energy_gap_s"] > 0
    assert figures["elapsed_s"] == approx(figures["duration_s"] + figures["suspended_s"])


@on_a_quiet_machine
def test_sleep_wakes_no_cpu_for_a_reading_between_its_edges(board):
    run = Run(board, "-collect sleep", "sleep 3.5")
    assert run.truth["cpu0.reads"] >= 3
    assert run.truth["cpu0.remote_reads"] == run.truth["cpu1.remote_reads"] == 0
    assert len({row["power_w"] for row in report("timeline", run.result)}) >= 3


def around(run, name):
    """The time between a tool's own two readings, which its workload stamps from inside."""
    stamps = [
        Key.parse((run.result.parent / f"{name}{n}").read_text())["time.ns"] / 1e9 for n in (0, 1)
    ]
    origin = summary(run.result)["start_monotonic_s"]
    return "-time-filter", f"{stamps[0] - origin}:{stamps[1] - origin}"


@on_a_quiet_machine
def test_turbostat_and_cpupower_agree_in_the_same_run(board):
    share = board.share
    (share / "inner").write_text(
        f"cat {KEY_PATH} >/run/stamp0; {MIXED_LOAD.format(ms=8000)}; cat {KEY_PATH} >/run/stamp1"
    )
    run = Run(
        board,
        "-collect sleep -interval 50",
        f"cp {share}/inner .; cpupower monitor -m Idle_Stats "
        "turbostat --quiet --Summary --out turbostat "
        f"--show C6%,PkgWatt,CorWatt,RAMWatt sh inner >cpupower;"
        f"cp stamp? turbostat cpupower {share}",
    )
    watts = {
        row["domain"]: row["average_w"]
        for row in report("energy", run.result, *around(run, "stamp"))
    }
    deep = where(
        report("cstates", run.result, *around(run, "stamp")), state="C6", basis="requested"
    )
    turbostat = dict(
        zip(*(line.split() for line in (share / "turbostat").read_text().splitlines()[-2:]))
    )
    for column, domain in (
        ("PkgWatt", "package-0"),
        ("CorWatt", "package-0/core"),
        ("RAMWatt", "package-0/dram"),
    ):
        assert float(turbostat[column]) == approx(watts[domain], 0.03)
    assert float(turbostat["C6%"]) == approx(total(deep, "percent") / 2, abs=3)

    deep = where(run.report("cstates"), state="C6", basis="requested")
    lines = (share / "cpupower").read_text().splitlines()[-2:]
    assert [float(line.split("|")[-1]) for line in lines] == approx(
        [row["percent"] for row in deep], abs=3
    )


def test_check_lists_every_source_and_require_passes(board):
    lines = board.run(
        f"{POWERPROF} -check -require energy,wakeups,frequency -format csv", check=True
    ).stdout
    states = {
        line.split(",")[0]: re.search("usable|standby|unavailable", line)[0]
        for line in lines.splitlines()[1:]
    }
    assert set(states) == {file.stem for file in PREFIX.glob("lib/powerprof/*.so")}
    assert [states[name] for name in ("powercap", "rapl-msr", "residency", "battery")] == [
        "usable", "standby", "usable", "unavailable"]
