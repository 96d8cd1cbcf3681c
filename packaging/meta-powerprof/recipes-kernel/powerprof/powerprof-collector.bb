# SPDX-License-Identifier: GPL-2.0-only
SUMMARY = "Energy, frequency and wake-up profiler (collector)"
DESCRIPTION = "As much of powerprof as a device needs to be profiled from a host, or at boot."

require powerprof.inc

PACKAGECONFIG ??= "cpupower symbols tracepoints"

do_install:append() {
    rm -r ${D}${datadir} ${D}${includedir} ${D}${libdir}/pkgconfig ${D}${systemd_unitdir}
    # Code is named on the host.
    rm -rf ${D}${libdir}/powerprof/modules
    find ${D} -mindepth 1 -type d -empty -delete
}

RCONFLICTS:${PN} = "powerprof"
