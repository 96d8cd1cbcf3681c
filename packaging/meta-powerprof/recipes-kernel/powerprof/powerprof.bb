# SPDX-License-Identifier: GPL-2.0-only
SUMMARY = "Energy, frequency and wake-up profiler"
DESCRIPTION = "The whole of powerprof, to collect, report and browse on the device itself."

require powerprof.inc

inherit bash-completion systemd

PACKAGECONFIG ??= "cpupower import screen symbols tracepoints"

SYSTEMD_SERVICE:${PN} = "powerprof-metrics.service"
SYSTEMD_AUTO_ENABLE = "disable"
