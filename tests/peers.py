# SPDX-License-Identifier: GPL-2.0-only
"""perf, set up to answer the same question as `-collect sleep`."""

import ctypes
import functools
import os

CLONE_NEWNS = 0x20000
MS_PRIVATE_RECURSIVE = 1 << 18 | 1 << 14
TRACEFS = "/sys/kernel/tracing"

TRACEPOINTS = ",".join([
    "power:cpu_idle", "power:cpu_frequency", "sched:sched_waking", "sched:sched_switch",
    "timer:hrtimer_expire_entry", "timer:timer_expire_entry", "irq:irq_handler_entry",
    "workqueue:workqueue_execute_start", "irq_vectors:local_timer_entry",
    "irq_vectors:reschedule_entry", "irq_vectors:call_function_entry",
    "irq_vectors:call_function_single_entry",
])
PERF_RECORD = ["perf", "record", "-B", "-N", "--no-bpf-event", "-a", "-e", TRACEPOINTS]


@functools.cache
def mount_tracefs_privately() -> None:
    """For this process and its children; perf would otherwise mount it for the whole machine."""
    libc = ctypes.CDLL(None, use_errno=True)
    if os.path.isdir(f"{TRACEFS}/events"):
        return
    if (libc.unshare(CLONE_NEWNS) or libc.mount(None, b"/", None, MS_PRIVATE_RECURSIVE, None)
            or libc.mount(b"tracefs", TRACEFS.encode(), b"tracefs", 0, None)):
        raise OSError(ctypes.get_errno(), "cannot mount tracefs")
