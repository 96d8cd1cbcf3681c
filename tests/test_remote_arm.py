# SPDX-License-Identifier: GPL-2.0-only
"""Cross-built collectors on an arm64 board with BusyBox, dropbear and the apwr driver."""

import concurrent.futures
import re

import pytest

from bundles import FOLDER, cross_bundle
from driven import DRIVER_SOURCE
from planted_code import SPLIT, build
from product import SOURCE, only, planted, powerprof, report, summary, total
from rig.arm64 import CROSS_COMPILE
from rig.driver import build_driver
from rig.ssh import arm64, ssh_board
from test_wakeups import PLANTED_CAUSES

TARGET = "-target-system=ssh:board"
COMPILERS = {"arm64": f"{CROSS_COMPILE}gcc-12", "armhf": "arm-linux-gnueabihf-gcc-12"}
MEMORY = "for pid in $(pidof powerprof); do grep ^Pss: /proc/$pid/smaps_rollup >&2; done"


def prepare(arch, folder):
    cross_bundle(arch)
    build(folder / f"lines-{arch}", "-static", compiler=COMPILERS[arch])
    build(folder / f"plant-{arch}", "-static", f"-I{SOURCE}/src", compiler=COMPILERS[arch],
          source=SOURCE / "tests/programs/plant.c")


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    # At once, so that one compiles while another downloads.
    with concurrent.futures.ThreadPoolExecutor() as pool:
        prepared = pool.map(prepare, COMPILERS, [folder] * len(COMPILERS))
        machine = arm64()
        driver = build_driver(DRIVER_SOURCE, machine.kernel, "--arch=arm64",
                              f"--cross-compile={CROSS_COMPILE}")
        list(prepared)
    with ssh_board(machine, [driver, *folder.iterdir()]) as login:
        login.run("insmod /bin/apwr.ko")
        yield login


@pytest.fixture(params=COMPILERS)
def arch(request, booted, monkeypatch):
    """Under linux32 the board calls itself armv8l, and so is sent the 32-bit collector."""
    shell = "linux32 sh" if request.param == "armhf" else "sh"
    monkeypatch.setenv("POWERPROF_SSH", f"exec {booted.command} board exec {shell} #")
    monkeypatch.setenv("POWERPROF_BUNDLE_PATH", str(FOLDER))
    monkeypatch.setenv("POWERPROF_TARGET_PRODUCT_DIR", f"/tmp/{request.param}")
    return request.param


def test_the_driver_tells_what_woke_the_board(arch):
    done = powerprof(TARGET, "-collect", "sleep", "--", "sh", "-c",
                     f"plant-{arch} wakers 2000 4; {MEMORY}")
    assert f"sending the {arch} collector" in done.stderr
    assert (FOLDER / f"{arch}.tar.gz").stat().st_size < 3e6
    shares = [int(size) for size in re.findall(r"Pss: +(\d+) kB", done.stderr)]
    assert len(shares) == 2 and sum(shares) * 1024 < 8e6
    assert only(report("sources", "r000"), source="apwr")["state"] == "usable"
    counts, rows = planted(done.stdout), report("wakeups", "r000")
    for thread, (kind, cause) in PLANTED_CAUSES.items():
        right = total(rows, "count", thread=thread, kind=kind, cause=cause)
        # A thread that finds its CPU busy wakes nothing.
        assert right >= 0.9 * total(rows, "count", thread=thread) and right >= counts[thread] / 5
    assert summary("r000")["complete"] == 1


def test_detached_samples_are_named_on_the_host(arch):
    powerprof(TARGET, "-collect", "hotspots", "-detach", "--", f"lines-{arch}", "split", 700)
    powerprof(TARGET, "-fetch")
    rows = report("hotspots", "r000")
    counts = [only(rows, function=name)["samples"] for name in SPLIT]
    assert counts == sorted(counts, reverse=True) and counts[0] > 2 * counts[-1]
