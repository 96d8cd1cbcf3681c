# SPDX-License-Identifier: GPL-2.0-only
"""A cross-built powerprof on arm64, whose emulated PMU samples. The host reads the results."""

import base64
import contextlib
import re
from pathlib import Path

import pytest
from pytest import approx

from bundles import cross_bundle
from planted_code import SPLIT, build, line
from product import SOURCE, only, planted, powerprof, report, run, summary, total
from rig.arm64 import CROSS_COMPILE, run_on_arm64
from test_wakeups import PLANTED_CAUSES

C_LIBRARY = [f"/usr/aarch64-linux-gnu/lib/{name}"
             for name in ("ld-linux-aarch64.so.1", "libc.so.6")]
COMPILER = f"{CROSS_COMPILE}gcc-12"
RUNS = {
    "cycles": "hotspots -knob sampling-mode=hw -- /lines split 2000",
    "arm32": "hotspots -- /thumb",
    "stacks": "sleep -knob enable-stack-collection=true -- /lines sleeps 40",
    "wake-bpf": "sleep -plugin wake-bpf -- /plant wakers 3000 4 >wake-bpf.out",
    "wake-perf": "sleep -plugin wake-perf -- /plant wakers 3000 4 >wake-perf.out",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm64")
    with contextlib.chdir(folder):
        run("mkdir", "bundle", "lib")
        run("tar", "-C", "bundle", "-xf", cross_bundle("arm64"))
        run("cp", *C_LIBRARY, "lib")
        build("lines", compiler=COMPILER)
        build(
            "plant", f"-I{SOURCE}/src", compiler=COMPILER, source=SOURCE / "tests/programs/plant.c"
        )
        run(
            "clang",
            "--target=thumbv7-linux-gnueabi",
            "-O1",
            "-g",
            "-c",
            SOURCE / "tests/programs/thumb.c",
        )
        run(f"{CROSS_COMPILE}ld", "-m", "armelf_linux_eabi", "--build-id", "thumb.o", "-o", "thumb")
        script = "".join(
            f"/bundle/powerprof -q -finalization-mode deferred -r {name} -collect {rest}\n"
            for name, rest in RUNS.items()
        )
        files = [folder / name for name in ("bundle", "lib", "lines", "plant", "thumb")]
        output = run_on_arm64(files,
                              f"mkdir /out; cd /out\n{script}echo RESULTS; tar cz . | base64")
        complaints, _, packed = output.partition("RESULTS")
        # A busy host makes the guest's kernel say this.
        assert re.sub(r".*hrtimer: interrupt took.*\n", "", complaints) == ""
        Path("results.tgz").write_bytes(base64.b64decode(packed))
        run("tar", "xf", "results.tgz")
        for name in RUNS:
            powerprof("-finalize", "-r", name, "-search-dir", ".")
    return folder


def test_the_pmu_finds_the_split(results):
    rows = report("hotspots", results / "cycles")
    # Among the three alone: emulated, the program's calls to the clock take about 3%.
    counts = [only(rows, function=name)["samples"] for name in SPLIT]
    assert [100 * count / sum(counts) for count in counts] == approx(list(SPLIT.values()), abs=2)
    assert total(rows, "samples") > 1000 and total(rows, "cpu_s") == approx(2, 0.1)
    assert report("callstacks", results / "cycles")[0]["callstack"].endswith(";main;split;sixty")
    assert "cpu-clock" not in powerprof("-report", "hotspots", "-r", results / "cycles").stderr


@pytest.mark.parametrize("name, program, callers", [("cycles", "lines", "split;sixty"),
                                                    ("arm32", "thumb", "_start;spin")])
def test_the_host_disassembles_64_and_32_bit_arm(results, name, program, callers):
    rows = report("assembly", results / name, "-search-dir", results)
    objdump = run(f"{CROSS_COMPILE}objdump", f"--disassemble={callers.split(';')[1]}",
                  "--no-show-raw-insn", results / program).stdout
    # objdump writes movz as its alias, mov.
    assert [(row["address"], re.match("[a-y]+", row["instruction"])[0]) for row in rows] == [
        (f"0x{address}", mnemonic)
        for address, mnemonic in re.findall(r"^ +(\w+):\t([a-y]+)", objdump, re.M)]
    assert total(rows, "percent") > 50
    assert report("callstacks", results / name)[0]["callstack"].endswith(callers)


def test_wakeups_land_on_their_lines(results):
    rows = report("wakeups", results / "stacks", "-group-by", "source-line", "-filter", "app=1")
    for word in ("polls", "naps", "polls-again"):
        assert only(rows, **{"source-line": line(word)})["count"] == approx(120, 0.1)


def test_planted_wakeups_have_their_kind_and_thread(results, provider):
    counts, rows = (
        planted((results / f"{provider}.out").read_text()),
        report("wakeups", results / provider),
    )
    for thread, (kind, cause) in PLANTED_CAUSES.items():
        right = total(rows, "count", thread=thread, kind=kind, cause=cause)
        assert (
            right >= 0.95 * total(rows, "count", thread=thread) and right >= 0.75 * counts[thread]
        )
    assert total(rows, "count", kind="unknown") < 0.02 * summary(results / provider)["wakeups"]
