# SPDX-License-Identifier: GPL-2.0-only
"""python3 -m fuzz run [NAME] [SECONDS], and python3 -m fuzz sanitize [PYTEST-ARGUMENTS]."""

import os
import subprocess
import sys

from .sanitized import SANITIZED, TARGETS, build, fuzz

# These have builds or machines of their own, or run the program where ASan cannot start.
NOT_UNDER_SANITIZERS = ["apwr", "arm64", "boot", "fuzz", "install", "limits", "packages",
                        "privilege", "remote_arm", "units"]


def fuzz_targets(arguments: list[str]) -> int:
    seconds = arguments.pop() if arguments and arguments[-1].isdigit() else "60"
    if not set(arguments) <= set(TARGETS):
        sys.exit(f"fuzz: the targets are {', '.join(TARGETS)}")
    build("fuzzers")
    for name in arguments or TARGETS:
        done = fuzz(name, SANITIZED / "corpus" / name, f"-max_total_time={seconds}",
                    "-entropic_scale_per_exec_time=1")
        lines = done.stderr.splitlines()
        if done.returncode:
            print(f"{name}:", *(line for line in lines if " exec/s: " not in line), sep="\n")
            return 1
        print(f"{name}: {lines[-1]}", flush=True)
    return 0


def sanitize(arguments: list[str]) -> int:
    """The tests' own programs stay plain: a leak checker in one would be measured with it."""
    build()
    return subprocess.call(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "fuzz.plugin",
         *arguments, *(f"--ignore=test_{name}.py" for name in NOT_UNDER_SANITIZERS)],
        env={**os.environ, "POWERPROF_PREFIX": str(SANITIZED / "prefix")})


if __name__ == "__main__":
    sys.exit({"run": fuzz_targets, "sanitize": sanitize}[sys.argv[1]](sys.argv[2:]))
