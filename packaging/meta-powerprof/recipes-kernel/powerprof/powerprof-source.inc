# SPDX-License-Identifier: GPL-2.0-only
SECTION = "devel"
LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://COPYING;md5=b234ee4d69f5fce4486a80fdaf4a4263"
PV = "0.3.0"

FILESEXTRAPATHS:prepend := "${POWERPROF_SOURCE}:"
SRC_URI = "${@' '.join('file://%s;subdir=${BP}' % part for part in d.getVar('POWERPROF_PARTS').split())}"
