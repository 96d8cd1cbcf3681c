# SPDX-License-Identifier: GPL-2.0-only
"""Another machine's /sys, /proc/cpuinfo and registers, mounted over ours in a private namespace."""

import functools
import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import CompletedProcess

from product import POWERPROF, SOURCE, Row, report, run, summary

CPU = "sys/devices/system/cpu"
POWERCAP = "sys/class/powercap"
RANGE = 262143328850

Files = Mapping[str, object]


@functools.cache
def stand_in(source: str, name: str) -> Path:
    library = Path(tempfile.mkdtemp(dir=Path.cwd().parent), name)
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", f"-I{SOURCE}/src",
        SOURCE / "tests/programs" / source, "-o", library)
    return library


def put(values: Files) -> str:
    """A shell command that changes files in place, never leaving one empty."""
    return "".join(f"printf '%-24s\\n' {shlex.quote(str(value))} 1<>{shlex.quote(path)};"
                   for path, value in values.items())


def energy(zone: str) -> str:
    return f"{POWERCAP}/intel-rapl{zone}/energy_uj"


def msr(cpu: int, address: int) -> str:
    return f"msr/{cpu}/{address:#x}"


class Machine:
    """Lives in the current folder. The profiled command plays the hardware."""

    def __init__(self, vendor: str = "GenuineIntel", family: int = 6, model: int = 0x9E,
                 archive: Path | None = None) -> None:
        self.environment = {"FAKE_MSR": str(Path("msr").resolve())}
        self.stderr = ""
        self.files({"cpuinfo": f"processor\t: 0\nvendor_id\t: {vendor}\ncpu family\t: {family}\n"
                               f"model\t\t: {model}\nmodel name\t: test\n"})
        if archive:
            run("tar", "--no-same-owner", "-xf", archive)
        else:
            self.cpus([(0, 0)])

    def files(self, values: Files) -> None:
        for path, value in values.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(f"{value}\n")
        if any(path.startswith("msr/") for path in values):
            self.environment["LD_PRELOAD"] = str(stand_in("fake_msr.c", "fake_msr.so"))

    def cpus(self, places: list[tuple[int, int]]) -> None:
        """Takes each CPU's package and core."""
        self.files({f"{CPU}/{name}": f"0-{len(places) - 1}" for name in ("online", "present")})
        for cpu, place in enumerate(places):
            siblings = ",".join(str(n) for n, other in enumerate(places) if other == place)
            self.files({f"{CPU}/cpu{cpu}/topology/{name}": value for name, value in zip(
                ("physical_package_id", "core_id", "thread_siblings_list"), (*place, siblings))})

    def zone(self, number: str, name: str, microjoules: int = 10**9, wrap: int = RANGE) -> None:
        folder = f"{POWERCAP}/intel-rapl{number}"
        self.files({f"{folder}/name": name, f"{folder}/energy_uj": microjoules,
                    f"{folder}/max_energy_range_uj": wrap})

    def powerprof(self, *arguments: object, check: bool = True,
                  before: str = "") -> CompletedProcess[str]:
        """Without capabilities: this kernel must not be asked to trace CPUs that it lacks."""
        mounts = ("mount --bind sys /sys; mount --bind cpuinfo /proc/cpuinfo;"
                  "[ ! -d /dev/cpu ] || mount -t tmpfs none /dev/cpu;")
        done = run("unshare", "-m", "sh", "-ec",
                   f'{mounts} {before} exec setpriv --bounding-set=-all "$@"', "sh", "env",
                   *(f"{name}={value}" for name, value in self.environment.items()),
                   POWERPROF, *arguments, check=check, env={"PATH": os.environ["PATH"]})
        self.stderr = " ".join(done.stderr.split())
        return done

    def collect(self, *steps: str | Files, types: str = "energy", options: Sequence[object] = (),
                before: str = "") -> Row:
        """Runs shell commands, or dicts of files to change, each between two readings.

        Those at the run's edges would not do: when one is late, a part of its rise falls outside.
        """
        mark = f"{POWERPROF} -command mark -r result;"
        script = mark + "".join((f"{step};" if isinstance(step, str) else put(step)) + mark
                                for step in steps)
        self.powerprof("-collect", types, "-r", "result", *options, "--", "sh", "-ec", script,
                       before=before)
        return summary("result")

    @staticmethod
    def joules() -> Row:
        return {row["domain"]: row["joules"] for row in report("energy", "result")}
