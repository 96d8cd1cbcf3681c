# SPDX-License-Identifier: GPL-2.0-only
"""The unit column, with cgroups that are laid out and entered as systemd does it."""

import os
import sys
from pathlib import Path

import pytest

from product import PLANT, only, powerprof, report, run, where

# As systemd 256 and later start a service: its process is never in systemd's own cgroup.
SPAWN = """
import ctypes, os, signal, struct, sys
CLONE3, CLONE_INTO_CGROUP = 435, 1 << 33
arguments = struct.pack("11Q", CLONE_INTO_CGROUP, 0, 0, 0, signal.SIGCHLD, 0, 0, 0, 0, 0,
                        os.open(sys.argv[1], os.O_RDONLY))
if ctypes.CDLL(None).syscall(CLONE3, arguments, len(arguments)) == 0:
    os.execv(sys.argv[2], sys.argv[2:])
os.wait()
"""
UNITS = {
    "a.slice/web.service": "web.service",
    "a.slice/web.service/worker": "web.service",
    "user@7.service/app.slice/editor.scope": "user@7.service",
    "_cpu.service": "cpu.service",
    "container/inner.service": None,
    "init.scope": "init.scope",
}


@pytest.fixture
def top():
    mount = run("findmnt", "-n", "-t", "cgroup2", "-o", "TARGET").stdout.split()[0]
    folder = Path(mount, f"powerprof{os.getpid()}.slice")
    for cgroup in UNITS:
        (folder / cgroup).mkdir(parents=True)
    yield folder
    for inner, _, _ in os.walk(folder, topdown=False):
        os.rmdir(inner)


def collect(provider, top, script, types="sleep"):
    powerprof("-q", "-collect", types, "-plugin", provider, "-r", "result", "--", "sh", "-ec",
              f"echo $$ >{top}/init.scope/cgroup.procs; {script}; true", env={"SPAWN": SPAWN})
    return report("processes", "result", "-group-by", "process,unit,cgroup")


def test_a_process_that_is_forked_and_then_moved_has_its_new_unit(provider, top):
    rows = collect(provider, top, ";".join(
        f"sh -c 'echo $$ >{top}/{cgroup}/cgroup.procs; exec {PLANT} spin p{number} -1 20'"
        for number, cgroup in enumerate(UNITS)), "sleep,hotspots")
    assert [only(rows, process=f"p{n}")["unit"] for n in range(len(UNITS))] == [*UNITS.values()]
    for name in ("hotspots", "callstacks"):
        rows = report(name, "result", "-group-by", "unit,process")
        assert {row["unit"] for row in where(rows, process="p0")} == {"web.service"}


def test_a_process_that_is_born_into_its_unit_never_passes_for_its_parents(provider, top):
    spawn = f'{sys.executable} -c "$SPAWN" {top}/a.slice/web.service {PLANT} sleeps'
    stop, go_on = "kill -STOP $PPID", "kill -CONT $PPID"
    rows = collect(provider, top, f"{spawn} lasting 15 100000; {stop}; {spawn} brief 1 1; {go_on}")
    assert only(rows, process="lasting")["unit"] == "web.service"
    assert only(rows, process="brief")["unit"] is only(rows, process="brief")["cgroup"] is None


def test_a_zombie_whose_cgroup_is_gone_keeps_its_name(provider, top):
    gone = top / "gone.service"
    gone.mkdir()
    linger = 'SPAWN="${SPAWN%os.wait*}' + (
        f"os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT); os.rmdir('{gone}');"
        'os.kill($PPID, signal.SIGCONT); import time; time.sleep(1.5)"')
    rows = collect(provider, top, f"{linger}; kill -STOP $PPID;"
                   f'{sys.executable} -c "$SPAWN" {gone} {PLANT} sleeps zombie 1 1')
    assert only(rows, process="zombie")["unit"] == "gone.service"
