# SPDX-License-Identifier: GPL-2.0-only
"""The commands of docs/tutorial.md, on a real Redis, with shorter and fewer runs."""

import os
import re
import socket

import pytest
from pytest import approx

from product import POWERPROF, SOURCE, on_a_quiet_machine, only, report, run, summary

COMMAND = re.compile(r"^    \$ (?:sudo )?((?:.*\\\n)*.*)", re.MULTILINE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.alone
@on_a_quiet_machine
def test_the_tutorial_finds_the_polling_and_proves_the_gain():
    page = (SOURCE / "docs/tutorial.md").read_text()
    for written, quicker in (("-resume-after 2 -d 7", "-resume-after 0.2 -d 1.2"),
                             ("-repeat 5", "-repeat 3"), ("port 6399", f"port {free_port()}")):
        assert written in page
        page = page.replace(written, quicker)
    environment = {**os.environ, "PATH": f"{POWERPROF.parent}:{os.environ['PATH']}"}
    steps = [run("sh", "-c", f"exec 2>&1; {command}", check=False, env=environment)
             for command in COMMAND.findall(page)]
    assert [step.returncode for step in steps] == [0] * 7 + [3], steps
    _, measured, _, compared, _, advised, kept, missed = (
        " ".join(step.stdout.split()) for step in steps)

    # The summary has room for three findings, and the host's own services may have worse.
    polling = only(report("advice", "before"), finding="redis-server polls on a short timeout")
    assert re.search("aeMain, with a timeout of (100|99.9) ms", polling["evidence"])
    assert polling["evidence"] in measured or report("advice", "before").index(polling) >= 3
    assert re.search(r"App wake-ups -\S+ -\S+% \[[^]]*\] better", compared)
    # Redis's own setting says how often it wakes.
    row = only(report("wakeups", "hz", "-filter", "app=1", "-group-by", "cause"),
               cause="sleep or timeout")
    assert (row["per_second_a"], row["per_second_b"]) == approx((10, 1), abs=1.5)
    assert re.search(r"redis-server polls on a short timeout polling low \d+ (- )*A", advised)
    assert kept == "" and summary("after")["app_wakeups_per_s"] <= 3
    assert re.match("Budget missed: .* user-timer sleep or timeout redis-server", missed)
