# SPDX-License-Identifier: GPL-2.0-only
"""What every end-to-end test gets: a folder of its own, and nothing left running after it."""

import os
import subprocess

import pytest

import product

RETRIED = "retried"

# The tests run under sudo for other users, and powerprof would hand the apps back to them.
for variable in ("SUDO_UID", "SUDO_GID"):
    os.environ.pop(variable, None)


def pytest_addoption(parser):
    parser.addoption("--with-crowded-out", action="store_true",
                     help="count the tests that failed in the last run as marked alone")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("with_crowded_out"):
        failed = config.cache.get("cache/lastfailed", {})
        for item in items:
            if item.nodeid in failed:
                item.add_marker("alone")
                item.user_properties.append((RETRIED, "it failed in the first pass"))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    product.failed_tries.clear()
    yield
    item.user_properties += [(RETRIED, why) for why in product.failed_tries]


def pytest_terminal_summary(terminalreporter):
    """A second try can hide a fault that comes and goes. .ci/run repeats these lines."""
    for report in terminalreporter.stats.get("passed", []):
        if reasons := [why for name, why in report.user_properties if name == RETRIED]:
            terminalreporter.line(f"Passed only on a later try: {report.nodeid} ({reasons[-1]})")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def background():
    """Takes processes, and ends those that still run when the test does."""
    processes: list[subprocess.Popen] = []

    def adopt(process):
        processes.append(process)
        return process

    yield adopt
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture(params=["wake-bpf", "wake-perf"])
def provider(request):
    return request.param


@pytest.fixture(scope="session")
def shared_data():
    if not product.SHARED_DATA.is_dir():
        pytest.skip(f"other people's data is not at {product.SHARED_DATA}")
    return product.SHARED_DATA
