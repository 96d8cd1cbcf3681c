# SPDX-License-Identifier: GPL-2.0-only
"""As an ordinary user, under sudo and with file capabilities; and which plugins root trusts."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from product import (PLANT, POWERPROF, PREFIX, SOURCE, on_a_quiet_machine, only, powerprof, report,
                     run, summary)

NOBODY = 65534
AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
UNDER_SUDO = {"env": {**os.environ, "SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}}


@pytest.fixture
def home(monkeypatch):
    """A folder of nobody's, with a copy of the programs: the checkout may be closed to them."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(PREFIX / "lib/powerprof", folder / "plugins")
        for program in (POWERPROF, PLANT):
            shutil.copy(program, folder)
        run("chmod", "-R", "a+rX", folder)
        os.chown(folder, NOBODY, NOBODY)
        monkeypatch.chdir(folder)
        yield folder


@on_a_quiet_machine
def test_an_ordinary_user_gets_what_can_be_had_and_the_way_to_the_rest(home):
    os.chmod(".", 0o777)
    done = run(home / "powerprof", "-collect", "sleep", "--", "sh", "-c",
               f"{home}/plant sleeps app 100 1000; {home}/plant spin app 0 500",
               env={"POWERPROF_PLUGIN_PATH": str(home / "plugins")}, **AS_NOBODY)
    assert re.search(r"unavailable: .*run it with\s+sudo", done.stderr, re.DOTALL)
    figures = summary("r000")
    assert figures["app_cpu_s"] == pytest.approx(0.5, abs=0.05)
    assert 100 <= figures["app_thread_wakeups"] <= 115
    assert only(report("cpus", "r000"), cpu=0)["busy_s"] == pytest.approx(0.5, abs=0.1)
    assert figures["app_wakeups"] is None
    assert "sudo" in powerprof("-report", "wakeups").stderr


def test_under_sudo_the_app_and_the_result_are_the_users(home):
    done = powerprof("-collect", "sleep", "--", "sh", "-c",
                     "id -u; id -G; grep CapEff /proc/self/status; ./powerprof -command mark=mine",
                     **UNDER_SUDO)
    assert done.stdout.split() == [str(NOBODY), str(NOBODY), "CapEff:", "0" * 16]
    assert [Path(name).stat().st_uid for name in ("r000", "r000/recording")] == [NOBODY, NOBODY]
    assert "mine" in run("./powerprof", "-report", "phases", **AS_NOBODY).stdout
    as_root = powerprof("-collect", "sleep", "-run-as", "root", "--", "id", "-u", **UNDER_SUDO)
    assert as_root.stdout == "0\n"


def test_a_link_where_the_result_goes_is_not_followed(home):
    os.mkdir("roots")
    os.symlink("roots", "result")
    done = powerprof("-collect", "sleep", "-r", "result/", "--", "true", check=False, **UNDER_SUDO)
    assert done.returncode == 125 and os.listdir("roots") == [] and Path("roots").stat().st_uid == 0


def test_file_capabilities_neither_load_the_users_plugins_nor_read_others_results(home):
    powerprof("-collect", "sleep", "-r", "roots", "--", "true")
    shutil.copy("plugins/procstat.so", "plugins/smuggled.so")
    run("setcap", "cap_bpf,cap_perfmon,cap_dac_read_search=ep", "powerprof")
    environment = {"POWERPROF_PLUGIN_PATH": str(home / "plugins")}
    sources = run("./powerprof", "-check", env=environment, **AS_NOBODY).stdout
    assert re.search("wake-bpf +usable", sources) and "smuggled" not in sources
    done = run(
        "./powerprof", "-collect", "sleep", "--", "grep", "CapEff", "/proc/self/status", **AS_NOBODY
    )
    assert done.stdout.split()[1] == "0" * 16 and summary("r000")["app_wakeups"] is not None
    denied = run("./powerprof", "-report", "summary", "-r", "roots", check=False, **AS_NOBODY)
    assert "Permission denied" in denied.stderr


def build_plugin(*flags):
    """Outside the tree, with nothing but the installed files."""
    os.makedirs("plugins", exist_ok=True)
    shutil.copy(SOURCE / "docs/example-plugin.c", "forks.c")
    cflags = run("pkg-config", "--cflags", "powerprof",
                 env={"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}).stdout.split()
    run("cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", *cflags, *flags, "forks.c",
        "-o", "plugins/forks.so")
    run("chmod", "-R", "go-w", "plugins")
    return {"env": {**os.environ, "POWERPROF_PLUGIN_PATH": f"/nowhere:{Path.cwd()}/plugins"}}


def source_named(name, with_plugin):
    return only(
        json.loads(powerprof("-check", "-format", "json", **with_plugin).stdout), source=name
    )


@on_a_quiet_machine
def test_a_plugin_built_outside_the_tree_shows_its_counter():
    powerprof("-collect", "sleep", "-require", "forks", "--", PLANT, "brief", 50, **build_plugin())
    # Each round makes a thread, a child, and a child with a thread.
    assert 200 <= only(report("counters", "r000"), name="forks", source="forks")["total"] <= 210
    assert report("timeline", "r000")[0]["forks_tasks_per_s"] > 0


def test_a_plugin_of_another_abi_is_refused_and_the_rest_go_on():
    header = (PREFIX / "include/powerprof/plugin.h").read_text()
    Path("other.h").write_text(
        re.sub(r"define PP_PLUGIN_ABI \d+", "define PP_PLUGIN_ABI 99", header)
    )
    with_plugin = build_plugin("-include", "other.h")
    Path("plugins/junk.so").write_text("not a library")
    assert "ABI 99" in source_named("forks", with_plugin)["reason"]
    assert source_named("junk", with_plugin)["state"] == "unavailable"
    powerprof("-collect", "sleep", "-require", "wakeups", "--", "true", **with_plugin)
    done = powerprof(
        "-collect", "sleep", "-plugin", "forks", "--", "true", check=False, **with_plugin
    )
    assert done.returncode == 125 and "ABI 99" in done.stderr


@pytest.mark.parametrize("opening", ["chmod 1777 plugins", "chmod o+w plugins/forks.so",
                                     "chown nobody plugins", "chmod 777 ."])
def test_root_loads_no_plugin_that_another_user_could_replace(opening):
    with_plugin = build_plugin()
    assert source_named("forks", with_plugin)["state"] == "usable"
    run(*opening.split())
    assert "another user can write" in source_named("forks", with_plugin)["reason"]
