# SPDX-License-Identifier: GPL-2.0-only
"""The driver in guests: against wake-bpf, planted workloads and the board's key, and misused."""

import errno
import re
import shutil

import pytest
from pytest import approx

from driven import DRIVER_SOURCE, driven
from product import (POWERPROF, SOURCE, on_a_quiet_machine, only, planted, powerprof, report, run,
                     summary, total, where)
from rig import KEY_PATH, Key
from rig.arm64 import CROSS_COMPILE, arm64_kernel, run_on_arm64
from rig.driver import build_driver
from rig.kernel import debian_kernel
from test_wakeups import PLANTED_CAUSES

CPU1 = "/sys/devices/system/cpu/cpu1"
COLLECT = "powerprof -q -collect sleep -plugin apwr -r result"
AWAIT = "until powerprof -command status -r result >/dev/null 2>&1; do sleep 0.05; done"
# The share of each requested state that the board spends in C3 and in C6; see docs/test-board.md.
BOARD_ACHIEVES = {"C1": (0, 0), "C3": (90, 0), "C6": (15, 80)}


def build_client(output, *compiler):
    run(*compiler, "-static", "-O2", "-Wall", "-Werror", "-D_GNU_SOURCE", f"-I{DRIVER_SOURCE}",
        f"-I{SOURCE}/src", SOURCE / "tests/programs/apwr_client.c", "-o", output)
    return output


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    return {64: build_client(folder / "client64", "gcc-12"),
            32: build_client(folder / "client32", "gcc-12", "-m32",
                             "-idirafter", "/usr/include/x86_64-linux-gnu")}


@pytest.fixture(scope="module", params=[None, "6.12"], ids=["6.1", "6.12"])
def booted(request, clients):
    with driven(request.param, [*clients.values(), "/usr/bin/setpriv"]) as machine:
        machine.sh("insmod $DRIVER")
        yield machine


@pytest.fixture
def board(booted):
    booted.clear()
    yield booted
    assert booted.trouble() == []


def active(result):
    return only(report("sources", result), provides="wakeups", state="usable")["source"]


def assert_time_adds_up(result):
    states = report("cstates", result, "-filter", "basis=requested")
    for cpu in (0, 1):
        assert total(states, "seconds", cpu=cpu) == approx(summary(result)["duration_s"], abs=1e-6)


@on_a_quiet_machine
def test_planted_wakeups_are_found_and_wake_bpf_agrees(board):
    board.clear()
    counts = planted(board.sh("powerprof -q -collect sleep -plugin wake-bpf -r outer -- "
                              "powerprof -q -collect sleep -r result -- plant wakers 3000 5"))
    inner, outer = board.fetch(), board.guest.share / "outer"
    assert (active(inner), active(outer)) == ("apwr", "wake-bpf")
    assert_time_adds_up(inner)
    threads, wakeups = report("processes", inner, "-group-by", "thread"), report("wakeups", inner)
    for thread, (kind, cause) in PLANTED_CAUSES.items():
        woken = only(threads, thread=thread)["thread_wakeups"]
        assert woken == approx(counts[f"{thread}.blocked"] + 1, abs=2)
        # The rest find their CPU awake already, as it often is under emulation.
        assert total(wakeups, "count", thread=thread, kind=kind, cause=cause) > woken / 2

    figures = summary(inner)
    begin = figures["start_monotonic_s"] - summary(outer)["start_monotonic_s"]
    same_time = ("-time-filter", f"{begin}:{begin + figures['duration_s']}")
    assert summary(outer, *same_time)["wakeups"] == approx(figures["wakeups"], abs=2)
    by_bpf = report("wakeups", outer, "-group-by", "kind,cause,thread", *same_time)
    for row in report("wakeups", inner, "-group-by", "kind,cause,thread"):
        assert total(by_bpf, "count", kind=row["kind"], cause=row["cause"],
                     thread=row["thread"]) == approx(row["count"], abs=2), row


def collect_with_key(board, options, workload):
    """Returns the result, what the key counted, and the filter for the same time."""
    board.clear()
    board.sh(f"powerprof -q {options} -r result -- sh -c "
             f"'cat {KEY_PATH} >key0; {workload}; cat {KEY_PATH} >key1'")
    result = board.fetch()
    first, last = (Key.parse((result.parent / name).read_text()) for name in ("key0", "key1"))
    origin = summary(result)["start_monotonic_s"]
    begin, end = (key["time.ns"] / 1e9 - origin for key in (first, last))
    return result, last - first, ("-time-filter", f"{begin}:{end}")


@on_a_quiet_machine
def test_each_sleeps_requested_and_achieved_state_is_the_boards(board):
    result, key, same_time = collect_with_key(board, "-collect sleep",
                                              "plant wakers 1000 2; plant sleeps slow 20 50000")
    states, achieved = report("cstates", result, *same_time), report("achieved", result, *same_time)
    for cpu in (0, 1):
        for state in BOARD_ACHIEVES:
            row = only(states, cpu=cpu, state=state, basis="requested")
            assert row["entries"] == approx(key[f"cpu{cpu}.idle.{state}.entries"], abs=2)
            assert row["seconds"] == approx(key[f"cpu{cpu}.idle.{state}.ns"] / 1e9, abs=0.02)
            assert total(achieved, "sleeps", cpu=cpu, requested=state) == row["exits"]
            assert total(achieved, "seconds", cpu=cpu, requested=state) == approx(
                row["seconds"], abs=1e-6)
        for state in ("C3", "C6"):
            assert total(achieved, "seconds", cpu=cpu, achieved=state) == approx(
                key[f"cpu{cpu}.achieved.{state}.ns"] / 1e9, abs=0.01)

    achieved = report("achieved", result, "-group-by", "requested,achieved")
    for state, shares in BOARD_ACHIEVES.items():
        rows = where(achieved, requested=state)
        assert [only(rows, achieved=name)["percent"] for name in ("C3", "C6")] == approx(
            shares, abs=2)
        deepest = "(shallow)" if state == "C1" else state
        assert only(rows, achieved=deepest)["sleeps"] >= total(rows, "sleeps") - 2


@on_a_quiet_machine
def test_frequency_is_known_at_every_interval_and_no_cpu_is_woken_for_it(board):
    policy = f"{CPU1}/cpufreq"
    try:
        result, key, _ = collect_with_key(
            board, "-collect sleep,frequency",
            f"plant spin fast 1 500; echo powersave >{policy}/scaling_governor;"
            "plant spin slow 1 500")
    finally:
        board.sh(f"echo performance >{policy}/scaling_governor")
    rows = report("pstates", result, "-filter", "basis=achieved", "-filter", "cpu=1")
    for mhz in (800, 3200):
        assert only(rows, mhz=mhz)["seconds"] == approx(
            key[f"cpu1.freq.{mhz}000.busy.ns"] / 1e9, abs=0.15)
    assert key["cpu0.remote_reads"] == key["cpu1.remote_reads"] == 0


def test_names_cgroups_and_namespaces_are_told(board):
    pid = board.sh("mkdir -p /sys/fs/cgroup/planted; unshare -p -f --mount-proc "
                   f"{COLLECT} -- sh -c 'echo $$; echo $$ >/sys/fs/cgroup/planted/cgroup.procs;"
                   "plant brief 5; exec plant sleeps inside 20 2000'").split()[0]
    rows = report("processes", board.fetch(), "-group-by", "process,pid,thread,tid,cgroup,app")
    assert only(rows, thread="inside", app=1)["pid"] == int(pid)
    for name in ("brief-thread", "brief-child", "after-exec"):
        assert len(where(rows, thread=name, cgroup="/planted", app=1)) == 5


def test_a_second_collection_is_refused_and_uses_the_next_provider(board):
    board.sh(f"{COLLECT} -- sh -c 'powerprof -q -collect sleep -r second -- sleep 0.1;"
             "! powerprof -collect sleep -plugin apwr -r third -- true 2>refusal'")
    second = board.fetch("second")
    assert active(second) == "wake-bpf" and summary(second)["wakeups"] > 0
    assert "another collection" in only(report("sources", second), source="apwr")["reason"]
    assert "another collection is using /dev/apwr" in (second.parent / "refusal").read_text()


def test_it_needs_privilege_whatever_the_files_mode(board, clients):
    as_nobody = f"/usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups {clients[64]} count"
    output = board.sh(f"stat -c %a /dev/apwr; chmod -R a+rx /tmp; chmod 666 /dev/apwr;"
                      f"{as_nobody} 2>&1 || true; chmod 600 /dev/apwr")
    assert output.startswith("600\n") and "/dev/apwr: Operation not permitted" in output


@pytest.mark.parametrize("bits", [32, 64])
def test_the_interface_is_the_same_for_32_and_64_bits(board, clients, bits):
    counts = planted(board.sh(f"{clients[bits]} count"))
    assert (counts["bits"], counts["registers"]) == (bits, 31)
    assert counts[f"described_as_client{bits}"] == 1
    assert 45 <= counts["woken"] <= 52 and 25 <= counts["timers"] <= 50

    errors = {name: errno.errorcode.get(number) for name, number in
              planted(board.sh(f"{clients[bits]} misuse")).items()}
    wanted = {
        None: "early_registers", "EBUSY": "second_reader second_start reader_while_mapped",
        "ENOTTY": "unknown_ioctl wrong_size",
        "EFAULT": "null_info null_start null_symbol grown_map",
        "ENOENT": "no_symbol", "EPROTO": "other_abi",
        "EINVAL": "unknown_register reserved_field long_map short_map offset_map private_map "
                  "executable_map short_read write",
    }
    assert errors == {name: error for error, names in wanted.items() for name in names.split()}


def test_a_reader_that_overwrites_the_mapping_harms_only_itself(board, clients):
    board.sh(f"plant pingpong 2000 0 1 & {clients[64]} scribble; wait; {COLLECT} -- sleep 0.1")
    assert_time_adds_up(board.fetch())


def test_it_stays_while_open_and_a_killed_reader_leaves_nothing(board):
    tracing = "grep -c apwr /proc/vmallocinfo || true"
    output = board.sh(f"{COLLECT} & {AWAIT}; ! rmmod apwr 2>/dev/null; {tracing}; sleep 1.2;"
                      f"kill -KILL $!; wait $! || true; {tracing}; rmmod apwr; insmod $DRIVER")
    while_open, afterwards = map(int, output.split())
    assert while_open > 0 and afterwards == 0
    figures = summary(board.fetch())
    assert figures["complete"] == 0 and figures["wakeups"] > 0


def test_an_overflow_is_counted_and_leaves_unknown_time(board):
    board.sh(f"{COLLECT} & {AWAIT}; kill -STOP $!; plant pingpong 10000 0 0; kill -CONT $!;"
             "sleep 0.2; powerprof -command stop -r result; wait")
    result = board.fetch()
    # Each round trip is two runs, and a ring holds 8192 events.
    assert summary(result)["lost_records"] >= 20000 - 8192
    assert total(report("cstates", result), "seconds", state="(unknown)", basis="requested") > 0
    assert_time_adds_up(result)


@on_a_quiet_machine
def test_a_reader_that_is_called_in_time_loses_nothing(board):
    board.clear()
    board.sh(f"{COLLECT} -- plant pingpong 20000 0 0")
    result = board.fetch()
    assert summary(result)["lost_records"] == 0
    assert total(report("processes", result, "-filter", "app=1"), "thread_wakeups") >= 20000


@on_a_quiet_machine
@pytest.mark.parametrize("plugin", ["apwr", "wake-bpf"])
def test_cpus_go_and_come(board, plugin):
    board.sh(f"echo 0 >{CPU1}/online")
    toggle = f"sleep 0.2; echo 1 >{CPU1}/online; sleep 0.1; echo 0 >{CPU1}/online;"
    result, key, same_time = collect_with_key(
        board, f"-collect sleep -plugin {plugin}",
        f"sleep 0.3; {toggle * 2} echo 1 >{CPU1}/online; plant spin back 1 200")
    states = report("cstates", result, "-filter", "basis=requested", *same_time)
    assert only(states, cpu=1, state="(offline)")["seconds"] == approx(
        key["cpu1.offline.ns"] / 1e9, abs=0.15)
    assert only(report("processes", result), process="back")["cpu_s"] == approx(0.2, abs=0.05)
    assert_time_adds_up(result)


def test_a_collection_goes_on_after_both_kinds_of_suspend(board):
    board.sh(f"{COLLECT} -- sh -ec 'until echo freeze >/sys/power/state; do :; done;"
             "rtcwake -m mem -s 2; taskset -c 1 plant sleeps after 20 5000'", wake_every=1.5)
    result = board.fetch()
    assert only(report("processes", result), process="after")["thread_wakeups"] >= 20
    assert total(report("suspend", result), "seconds") == approx(summary(result)["suspended_s"])
    assert_time_adds_up(result)


def test_200_cycles_on_a_machine_without_the_registers():
    with driven(board=False, cpu="EPYC", kernel_args=["rcupdate.rcu_expedited=1"]) as machine:
        output = machine.sh(
            "for n in $(seq 200); do rm -rf result; insmod $DRIVER;"
            f"{COLLECT} -- sleep 0.01; rmmod apwr; echo cycled; done;"
            "grep -c apwr /proc/vmallocinfo || true", timeout=900)
        assert output.split() == ["cycled"] * 200 + ["0"]
        assert machine.trouble() == []
        result = machine.fetch()
        assert active(result) == "apwr" and summary(result)["wakeups"] > 0
        assert report("achieved", result) == []
        assert where(report("cstates", result), basis="achieved") == []


def test_it_cross_builds_and_runs_on_arm64(tmp_path):
    driver = build_driver(DRIVER_SOURCE, arm64_kernel(), "--arch=arm64",
                          f"--cross-compile={CROSS_COMPILE}")
    client = build_client(tmp_path / "client", f"{CROSS_COMPILE}gcc-12")
    output = run_on_arm64([driver, client], "insmod /apwr.ko && /client count &&"
                                            "/client scribble && rmmod apwr && echo unloaded 1")
    counts = planted("\n".join(line for line in output.splitlines() if "taint" not in line))
    assert (counts["registers"], counts["described_as_client"], counts["unloaded"]) == (0, 1, 1)
    assert 45 <= counts["woken"] <= 52 and 25 <= counts["timers"] <= 50


def test_the_checkouts_script_builds_and_signs():
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=apwr test",
        "-keyout", "key.pem", "-outform", "DER", "-out", "key.der")
    kernel = debian_kernel()
    run(SOURCE / "drivers/apwr/build-driver", f"--kernel-src-dir={kernel.headers}",
        f"--kernel-version={kernel.release}", "--sign-key=key.pem", "--sign-cert=key.der")
    about = run(shutil.which("modinfo", path="/usr/sbin:/sbin"), "./apwr.ko").stdout
    assert re.search(r"signer: +apwr test", about) and kernel.release in about
    version = re.search(r"^version: +(.*)", about, re.MULTILINE)[1]
    assert f'PACKAGE_VERSION="{version}"' in (DRIVER_SOURCE / "dkms.conf").read_text()


@pytest.mark.parametrize("options, status, message", [
    (["--kernel-version=4.19.0"], 1, "4.19.0 would not load"),
    (["--kernel-src-dir=/nowhere"], 1, "install the target's headers"),
    (["--sign-key=key"], 2, "go together"), (["--fast"], 2, "unknown option")])
def test_the_script_says_what_is_wrong(options, status, message):
    done = run(DRIVER_SOURCE / "build-driver", f"--kernel-src-dir={debian_kernel().headers}",
               *options, check=False)
    assert done.returncode == status and message in done.stderr


def test_without_the_driver_only_its_own_report_asks_for_it():
    powerprof("-q", "-collect", "sleep", "-r", "result", "--", "true")
    assert "apwr(4)" in powerprof("-report", "achieved", "-r", "result").stderr
    run("setpriv", "--bounding-set=-all", POWERPROF, "-q",
        "-collect", "sleep", "-r", "powerless", "--", "true")
    reason = powerprof("-report", "wakeups", "-r", "powerless").stderr
    assert "no rows" in reason and "apwr" not in reason
