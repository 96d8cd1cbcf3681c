# SPDX-License-Identifier: GPL-2.0-only
require powerprof-source.inc

POWERPROF_PARTS = "CHANGELOG.md COPYING Makefile.am README.md configure.ac powerprof.pc.in \
                   docs drivers m4 man packaging plugins src tests tui"
DEPENDS = "json-c uthash zstd"

inherit autotools pkgconfig

PACKAGECONFIG[cpupower] = "--enable-cpupower,--disable-cpupower,cpupower"
PACKAGECONFIG[import] = "--enable-import,--disable-import,libtraceevent trace-cmd zlib"
PACKAGECONFIG[screen] = "--enable-screen,--disable-screen,ncurses,ncurses-libncursesw ncurses-terminfo-base"
PACKAGECONFIG[symbols] = "--enable-symbols,--disable-symbols,elfutils"
PACKAGECONFIG[tracepoints] = "--enable-tracepoints,--disable-tracepoints,libtraceevent"
# These need recipes from further layers.
PACKAGECONFIG[assembly] = "--enable-assembly,--disable-assembly,capstone"
PACKAGECONFIG[bpf] = "--enable-bpf,--disable-bpf,bpftool-native clang-native libbpf"
PACKAGECONFIG[csv] = "--enable-csv,--disable-csv,libcsv"
PACKAGECONFIG[html] = "--enable-html DYGRAPHS=${POWERPROF_DYGRAPHS},--disable-html"
PACKAGECONFIG[powercap] = "--enable-powercap,--disable-powercap,powercap"

# The bundle is what a host sends to its targets.
EXTRA_OECONF = "--disable-bundle"
EXTRA_OEMAKE = "systemdunitdir=${systemd_system_unitdir}"

# The cpupower recipe is built from the machine's kernel, and leaves its headers there.
python () {
    if bb.utils.contains('PACKAGECONFIG', 'cpupower', True, False, d):
        d.setVar('PACKAGE_ARCH', d.getVar('MACHINE_ARCH'))
        d.appendVar('CPPFLAGS', ' -I${STAGING_KERNEL_DIR}/tools/power/cpupower/lib')
        d.appendVarFlag('do_configure', 'depends', ' virtual/kernel:do_shared_workdir')
}

# The driver has a recipe of its own.
do_install:append() {
    rm -r ${D}${datadir}/powerprof
}

FILES:${PN} += "${libdir}/powerprof"
