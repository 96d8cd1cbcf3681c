# SPDX-License-Identifier: GPL-2.0-only
SUMMARY = "Energy, frequency and wake-up profiler (kernel driver)"
DESCRIPTION = "Traces each CPU's sleeps for powerprof, on kernels without BPF too."

require powerprof-source.inc

POWERPROF_PARTS = "COPYING drivers src/include src/sdk"
B = "${S}/drivers/apwr"

inherit module

PACKAGECONFIG ??= ""
PACKAGECONFIG[autoload] = ""
KERNEL_MODULE_AUTOLOAD += "${@bb.utils.contains('PACKAGECONFIG', 'autoload', 'apwr', '', d)}"

EXTRA_OEMAKE += "-C ${STAGING_KERNEL_DIR} M=${B}"
MAKE_TARGETS = "modules"

# Kbuild looks for the shared headers beside itself.
do_configure() {
    ln -sfn ../../src/sdk ${B}/sdk
    ln -sfn ../../src/include/powerprof ${B}/powerprof
}
