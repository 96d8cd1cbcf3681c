# SPDX-License-Identifier: GPL-2.0-only
"""Code samples, and their names: against a planted split, perf and real programs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from planted_code import LINES, SPLIT, build, line
from product import (POWERPROF, on_a_quiet_machine, only, powerprof, report, run, start, summary,
                     total, wait_until, where)

FAST = ("-knob", "sampling-interval=0.1")


def collect(*app, options=FAST):
    return powerprof("-collect", "hotspots", "-r", "result", *options, "--", *app)


def percents(*options, result="result"):
    return {row["function"]: row["percent"] for row in report("hotspots", result, *options)}


def assert_split(*options, result="result", names=SPLIT):
    found = percents(*options, result=result)
    parts = [found.get(name, 0) for name in names]
    # On a busy host, switches and interrupts take a few percent.
    assert sum(parts) > 90
    assert [100 * part / sum(parts) for part in parts] == approx(list(SPLIT.values()), abs=2)


def messages(*options):
    return powerprof("-report", "hotspots", "-r", "result", *options).stderr


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", []),
        ("gcc", ["-no-pie", "-Wl,--build-id=none"]),
        ("gcc", ["-static"]),
        ("gcc", ["-m32"]),
        ("gcc", ["-fno-asynchronous-unwind-tables", "-gdwarf-4", "-gz"]),
        ("clang", ["-fno-unroll-loops"]),
    ],
    ids=["pie", "no build-id", "static", "i386", "debug_frame", "clang"],
)
@on_a_quiet_machine
def test_the_split_is_found_however_it_was_built(compiler, flags):
    if (
        "-m32" in flags
        and run("sh", "-c", f"{build('probe', *flags)} none 0", check=False).returncode
    ):
        pytest.skip("this kernel runs no 32-bit programs")
    collect(build("lines", *flags, compiler=compiler), "split", 700)
    assert_split()
    by_line = report("hotspots", "result", "-group-by", "source-line")
    assert only(by_line, **{"source-line": line("thirty")})["percent"] == approx(
        percents()["inlined_thirty"], abs=0.5)
    stacks = report("callstacks", "result")
    assert stacks[1]["callstack"].endswith(";main;split;holder;inlined_thirty")
    assert total(stacks, "samples") == total(by_line, "samples")
    assert only(report("top-down", "result"), function="split")["total_percent"] > 98


@pytest.mark.alone
@on_a_quiet_machine
def test_a_fork_storm_does_not_wake_the_collector_for_each_process():
    collect("sh", "-c", "for i in $(seq 3000); do (:); done", options=())
    figures = summary("result")
    assert figures["self_wakeups"] < 100 + 300 * figures["duration_s"]
    assert figures["lost_records"] == 0 and len(report("processes", "result")) > 3000


@on_a_quiet_machine
def test_it_agrees_with_perf_in_one_run():
    run("perf", "record", "-q", "-e", "cpu-clock", "-c", 130000, "-o", "perf.data", "--", POWERPROF,
        "-q", "-collect", "hotspots", *FAST, "-r", "result", "--", build(), "split", 1000)
    listing = run(
        "perf",
        "report",
        "-i",
        "perf.data",
        "--stdio",
        "--comm",
        "lines",
        "--sort",
        "sym",
        "--percentage",
        "relative",
    ).stdout
    perfs = {name: float(share) for share, name in re.findall(r"([\d.]+)%\s+\[\.\] (\w+)", listing)}
    for row in report("hotspots", "result", "-group-by", "symbol", "-limit", 3):
        assert row["percent"] == approx(perfs[row["symbol"]], abs=2)


@pytest.mark.parametrize("interval", [0.1, 1, 5])
@on_a_quiet_machine
def test_cpu_time_is_right_at_every_interval(interval):
    collect(
        build(),
        "split",
        600,
        options=("-knob", f"sampling-interval={interval}", "-k", "sampling-mode=sw"),
    )
    rows = report("hotspots", "result")
    assert total(rows, "samples") == approx(600 / interval, 0.05)
    assert total(rows, "cpu_s") == approx(summary("result")["app_cpu_s"], 0.05)


@on_a_quiet_machine
def test_cxx_names_are_demangled():
    collect(build("lines", "-x", "c++", compiler="g++"), "split", 500)
    assert_split(names=["sixty(long)", "inlined_thirty", "shop::ten(long)"])
    assert report("hotspots", "result", "-source-object", "function=shop::ten")


def test_a_stack_goes_on_through_a_signal_handler():
    collect(build(), "signal", 0)
    assert re.search(
        ";main;.*;on_signal;split;sixty$", report("callstacks", "result")[0]["callstack"]
    )


def test_a_stack_that_is_cut_short_says_how_to_get_the_rest():
    collect(build(), "deep", 200)
    assert report("callstacks", "result")[0]["callstack"].startswith("(deeper than")
    assert "-knob stack-size" in messages()
    shutil.rmtree("result")
    collect("./lines", "deep", 200, options=("-knob", "stack-size=60000"))
    assert report("callstacks", "result")[0]["callstack"].count("deep;") == 31


def test_the_raw_stack_is_never_stored():
    secret = "hunter2-" * 20
    powerprof("-collect", "hotspots", "-r", "result", "-knob", "stack-size=60000", "--",
              build(), "split", 200, secret)
    unpacked = b"".join(
        subprocess.run(["zstd", "-dc"], input=frame, capture_output=True).stdout
        for frame in re.split(b"(?=\\(\xb5\x2f\xfd)", Path("result/recording").read_bytes())
    )
    assert b"libc.so.6" in unpacked and b"hunter2" not in unpacked


@on_a_quiet_machine
def test_a_library_that_was_loaded_and_deleted_keeps_its_names_and_code():
    collect(build(), "library", 500, build("libgone.so", "-shared", "-fPIC"))
    assert not Path("libgone.so").exists()
    assert_split("-filter", "module=libgone.so")
    assert total(report("assembly", "result"), "percent") == approx(60, abs=2)


@on_a_quiet_machine
def test_a_process_in_a_container_has_its_own_binary():
    Path("root/bin").mkdir(parents=True)
    build("root/bin/ls", "-static")
    collect("unshare", "--pid", "--fork", "--mount", "chroot", "root", "/bin/ls", "split", 500)
    assert_split("-filter", "module=ls")


@on_a_quiet_machine
def test_a_collector_in_a_container_knows_its_threads():
    run("unshare", "--pid", "--fork", "--mount-proc", POWERPROF, "-collect", "hotspots", *FAST,
        "-r", "result", "--", build(), "split", 500)
    assert_split("-filter", "process=lines", "-filter", "app=1")


def test_generated_code_is_named_from_its_perf_map():
    os.unlink(collect(build(), "generated", 500).stdout.strip())
    top = report("callstacks", "result")[0]
    assert (top["function"], top["module"]) == ("JS:hot loop", "[jit]")
    assert ";main;" in top["callstack"]


def test_kernel_code_is_named_and_joins_the_user_stack():
    collect("dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=100")
    top = report("callstacks", "result")[0]
    assert top["module"] == "[kernel]" and re.search("read;.*;vfs_read;", top["callstack"])
    assert all(int(row["address"].rsplit("+", 1)[1], 16) < 2**32
               for row in report("hotspots", "result", "-group-by", "address"))


@on_a_quiet_machine
def test_a_stripped_binary_says_so_and_takes_its_debug_file_later():
    Path("debug/far/down").mkdir(parents=True)
    run("objcopy", "--only-keep-debug", build(), "debug/far/down/anything")
    run("strip", "lines")
    assert "stripped lines" in " ".join(collect("./lines", "split", 500).stderr.split())
    assert percents()["(no symbol in lines)"] > 95
    powerprof("-finalize", "-r", "result", "-search-dir", "debug")
    assert_split()

    shutil.rmtree("debug")
    powerprof("-finalize", "-r", "result")
    os.unlink("lines")
    shutil.copytree("result", "elsewhere")
    assert_split(result="elsewhere")


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
@on_a_quiet_machine
def test_a_rebuilt_binary_never_lends_its_names(flags):
    collect(build("lines", *flags), "split", 500, options=(*FAST, "-finalization-mode", "deferred"))
    assert os.listdir("result") != [] and not Path("result/symbols").exists()
    assert_split()
    Path("sysroot").mkdir()
    os.rename("lines", "sysroot/old")
    build("lines", *flags, "-O1")
    assert percents()["(no symbol in lines)"] > 95 and "build-id" in messages()
    assert_split("-search-dir", "sysroot")


def test_without_finalizing_a_report_says_what_to_run():
    collect(build(), "split", 100, options=("-finalization-mode", "none"))
    assert "sixty" not in percents() and "powerprof -finalize" in messages()
    powerprof("-finalize")
    assert "sixty" in percents()


@on_a_quiet_machine
def test_source_and_assembly_show_the_time_on_each_line():
    Path("src").mkdir()
    collect(build(source=shutil.copy2(LINES, "src")), "split", 500)
    listing = ("-source-object", "function=holder")
    hot = max(report("hotspots", "result", *listing), key=lambda row: row["samples"])
    assert (hot["source-line"], hot["percent"]) == (line("inlining"), approx(30, abs=2))
    assert "inlined_thirty(rounds);" in hot["source"]

    instructions = report("hotspots", "result", *listing, "-group-by", "address")
    objdump = run("objdump", "--disassemble=holder", "--no-show-raw-insn", "lines").stdout
    assert [row["address"] for row in instructions] == [
        f"0x{address}" for address in re.findall(r"^ +(\w+):\t", objdump, re.M)]
    assert total(instructions, "samples") == approx(hot["samples"], abs=5)

    os.rename("src", "moved")
    assert "-search-dir" in messages(*listing)
    assert hot in report("hotspots", "result", *listing, "-search-dir", "moved")
    done = powerprof("-report", "hotspots", "-source-object", "function=absent", check=False)
    assert done.returncode == 1 and "no sample" in done.stderr


@pytest.mark.parametrize("scope", ["attached", "system"])
@on_a_quiet_machine
def test_a_running_process_beside_sleep_and_frequency(scope, background):
    app = background(subprocess.Popen([build(), "split", "60000"]))
    wait_until(lambda: "libc" in Path(f"/proc/{app.pid}/maps").read_text())
    powerprof("-collect", "advanced-hotspots,sleep,frequency", *FAST, "-r", "result", "-d", 0.7,
              *(("-target-pid", app.pid) if scope == "attached" else ()))
    app.kill()
    rows = report("hotspots", "result", "-filter", f"pid={app.pid}")
    assert [
        100 * only(rows, function=name)["samples"] / total(rows, "samples") for name in SPLIT
    ] == approx(list(SPLIT.values()), abs=2)
    assert summary("result")["wakeups"] is not None


@on_a_quiet_machine
def test_without_privilege_the_app_is_still_sampled():
    done = run(
        "setpriv",
        "--bounding-set=-all",
        POWERPROF,
        "-collect",
        "hotspots",
        *FAST,
        "-r",
        "result",
        "--",
        build(),
        "split",
        500,
    )
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        assert re.search("Hotspots +unavailable", done.stderr)
        return
    assert_split("-filter", "process=lines", "-filter", "app=1")


def test_asking_for_a_pmu_that_is_not_there_fails_with_the_reason():
    has_pmu = "<not supported>" not in run("perf", "stat", "-e", "cycles", "true").stderr
    done = powerprof("-collect", "hotspots", "-knob", "sampling-mode=hw", "--", "true", check=False)
    assert (done.returncode, "no PMU" in done.stderr) == ((0, False) if has_pmu else (125, True))
    assert has_pmu or "no PMU" in " ".join(collect("true").stderr.split())


@pytest.mark.parametrize(
    "knob", ["sampling-interval=0", "sampling-mode=fast", "enable-stack-collection=1"]
)
def test_a_bad_knob_is_a_usage_error(knob):
    assert (
        powerprof("-collect", "hotspots", "-knob", knob, "--", "true", check=False).returncode == 2
    )


def test_a_misspelt_knob_is_pointed_out():
    said = powerprof("-collect", "hotspots", "-knob", "stack-sise=64", "-knob", "stack-size=64",
                     "--", "true").stderr
    assert "knob 'stack-sise'" in " ".join(said.split()) and "'stack-size'" not in said


def test_without_stacks_there_are_no_callers_and_it_says_why():
    collect(build(), "split", 200, options=("-knob", "enable-stack-collection=false"))
    assert report("callstacks", "result")[0]["callstack"] == "sixty"
    assert "enable-stack-collection" in messages()


def test_python_is_unwound_to_its_start():
    collect(sys.executable, "-c", "import json\nfor i in range(20000): json.dumps(list(range(99)))")
    tree = report("top-down", "result")
    assert total(where(tree, depth=0), "total_percent", function="_start") > 80
    assert total(tree, "total_percent", function="Py_RunMain") > 70
    assert any(row["module"].startswith("_json") or "python" in row["module"] for row in tree[:9])


def test_redis_under_load(background):
    socket = Path("redis.sock").resolve()
    # One binary, which goes by its name. The server's own package would start a service.
    Path("redis-server").symlink_to("/usr/bin/redis-check-rdb")
    background(start("result", "-collect", "hotspots", *FAST, "--", "./redis-server", "--port", 0,
                     "--unixsocket", "redis.sock", "--save", ""))
    wait_until(socket.exists)
    run("redis-benchmark", "-s", "redis.sock", "-n", 20000, "-t", "set", "-q")
    powerprof("-command", "stop")
    wait_until(Path("result/symbols").exists)
    assert total(report("top-down", "result"), "total_percent", function="aeMain") > 80
