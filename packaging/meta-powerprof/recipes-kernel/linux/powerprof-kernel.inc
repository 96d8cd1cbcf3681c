# SPDX-License-Identifier: GPL-2.0-only
FILESEXTRAPATHS:prepend := "${THISDIR}/files:"
SRC_URI += "file://powerprof.cfg"
SRC_URI:append:x86 = " file://powerprof-x86.cfg"
SRC_URI:append:x86-64 = " file://powerprof-x86.cfg"
