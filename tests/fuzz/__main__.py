# SPDX-License-Identifier: GPL-2.0-only
"""python3 -m fuzz run [NAME] [SECONDS], and python3 -m fuzz sanitize [PYTEST-ARGUMENTS]."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .sanitized import OPTIONS, SANITIZED, TARGETS, build, fuzz

# These have builds or machines of their own, or run the program where ASan cannot start.
NOT_UNDER_SANITIZERS = ["apwr", "arm64", "boot", "fuzz", "install", "limits", "packages",
                        "privilege", "remote_arm", "units"]


def fuzz_targets(arguments: list[str]) -> int:
    seconds = arguments.pop() if arguments and arguments[-1].isdigit() else "60"
    if not set(arguments) <= set(TARGETS):
        sys.exit(f"fuzz: the targets are {', '.join(TARGETS)}")
    build("fuzzers")
    for name in arguments or TARGETS:
        done = fuzz(name, SANITIZED / "corpus" / name, f"-max_total_time={seconds}")
        lines = done.stderr.splitlines()
        if done.returncode:
            print(f"{name}:", *(line for line in lines if " exec/s: " not in line), sep="\n")
            return 1
        print(f"{name}: {lines[-1]}", flush=True)
    return 0


def sanitize(arguments: list[str]) -> int:
    """Findings go to files: a test may expect the program to fail, and would hide one."""
    build("test-programs")
    with tempfile.TemporaryDirectory() as logs:
        os.chmod(logs, 0o1777)
        options = {name: f"{value}:log_path={logs}/finding" for name, value in OPTIONS.items()}
        # The stand-ins for hardware are preloaded.
        options["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        status = subprocess.call(
            [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "fuzz.skips",
             *arguments, *(f"--ignore=test_{name}.py" for name in NOT_UNDER_SANITIZERS)],
            env={**os.environ, **options, "POWERPROF_BUILD": str(SANITIZED)})
        findings = sorted(Path(logs).iterdir())
        for finding in findings:
            print(finding.read_text(errors="replace"))
    print(f"{len(findings)} findings of the sanitizers")
    return status or int(bool(findings))


if __name__ == "__main__":
    sys.exit({"run": fuzz_targets, "sanitize": sanitize}[sys.argv[1]](sys.argv[2:]))
