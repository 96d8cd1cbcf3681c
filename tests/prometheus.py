# SPDX-License-Identifier: GPL-2.0-only
"""A real node_exporter and Prometheus on loopback, and a reader of their text format."""

import contextlib
import json
import re
import socket
import subprocess
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from product import Row, wait_until

LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def parse(text: str) -> list[Row]:
    """A row for each series: its labels, its name without the prefix, and its value."""
    rows = []
    for line in text.splitlines():
        if line.startswith("powerprof_"):
            series, value = line.removeprefix("powerprof_").rsplit(" ", 1)
            labels = {name: re.sub(r"\\(.)", r"\1", text) for name, text in LABEL.findall(series)}
            rows.append({"name": series.split("{")[0], "value": float(value), **labels})
    return rows


def value(rows: list[Row], name: str, **labels: str) -> float:
    """The sum of the series that match, of which there must be one."""
    found = [row["value"] for row in rows
             if row["name"] == name and labels.items() <= row.items()]
    assert found, f"no {name} {labels} in {rows}"
    return float(sum(found))


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def get(address: str, path: str) -> str:
    """Empty while the server is starting."""
    try:
        with DIRECT.open(f"http://{address}{path}", timeout=10) as response:
            return str(response.read().decode())
    except OSError:
        return ""


class Servers:
    def __init__(self, folder: Path) -> None:
        self.textfiles = folder / "textfiles"
        self.exporter, self.prometheus = free_address(), free_address()

    def query(self, expression: str) -> list[Row]:
        answer = get(self.prometheus, f"/api/v1/query?query={urllib.parse.quote(expression)}")
        return [{**series["metric"], "value": float(series["value"][1])}
                for series in (json.loads(answer)["data"]["result"] if answer else [])]

    def wait(self) -> None:
        wait_until(lambda: self.query("up == 1"), 60)


@contextlib.contextmanager
def servers(folder: Path) -> Iterator[Servers]:
    started = Servers(folder)
    started.textfiles.mkdir()
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [{
        "job_name": "node", "scrape_interval": "200ms",
        "static_configs": [{"targets": [started.exporter]}]}]}))
    with contextlib.ExitStack() as stack:
        for command in (
                ("prometheus-node-exporter", "--collector.disable-defaults", "--collector.textfile",
                 f"--collector.textfile.directory={started.textfiles}",
                 f"--web.listen-address={started.exporter}"),
                ("prometheus", f"--config.file={folder}/prometheus.yml",
                 f"--storage.tsdb.path={folder}/data",
                 f"--web.listen-address={started.prometheus}")):
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        yield started
