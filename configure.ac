# SPDX-License-Identifier: GPL-2.0-only
AC_PREREQ([2.69])
AC_INIT([powerprof], [0.3.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

m4_ifndef([LT_INIT], [m4_fatal([autoreconf needs libtool])])
m4_ifndef([PKG_INSTALLDIR], [m4_fatal([autoreconf needs pkg-config])])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is needed to find libraries])])
PKG_INSTALLDIR

PP_NEED_PACKAGE([ZSTD], [libzstd], [libzstd-dev], [the recording])
PP_NEED_PACKAGE([JSON], [json-c], [libjson-c-dev], [JSON reports])
PP_NEED_HEADER([uthash.h], [uthash-dev], [hash tables])

PP_OPTION([bpf], [the wake-bpf plugin, and cheap stacks of wake-ups], [
	PP_NEED_PACKAGE([BPF], [libbpf >= 1.0], [libbpf-dev], [wake-bpf (or --disable-bpf)])
	PP_NEED_PROGRAM([CLANG], [clang], [wake-bpf (or --disable-bpf)])
	PP_NEED_PROGRAM([BPFTOOL], [bpftool], [wake-bpf (or --disable-bpf)])
	AC_DEFINE([WITH_STACK_CACHE], [1], [The hotspots plugin may use BPF.])
	dnl For <asm/types.h>, which clang does not look for when it targets BPF.
	AC_SUBST([BPF_ARCH_CPPFLAGS],
		 ["-idirafter $($CC -print-sysroot)/usr/include/$($CC -print-multiarch)"])
	AS_CASE([$host_cpu], [x86_64|i?86], [],
		[BPF_ARCH_CPPFLAGS="$BPF_ARCH_CPPFLAGS -DREDUCER_WEAK_ORDERING"])
])
PP_OPTION([tracepoints], [the wake-perf and cpufreq plugins], [
	PP_NEED_PACKAGE([TRACEEVENT], [libtraceevent], [libtraceevent-dev],
			[wake-perf and cpufreq (or --disable-tracepoints)])
])
PP_OPTION([symbols], [the hotspots plugin, and naming code], [
	AS_IF([test "$enable_tracepoints" = no], [AC_MSG_ERROR([hotspots needs tracepoints (or --disable-symbols)])])
	PP_NEED_PACKAGE([DW], [libdw libelf], [libdw-dev], [hotspots (or --disable-symbols)])
])
AS_IF([test "$enable_symbols" = no], [enable_assembly=no])
PP_OPTION([assembly], [the assembly report], [
	PP_NEED_PACKAGE([CAPSTONE], [capstone], [libcapstone-dev], [assembly (or --disable-assembly)])
	AC_DEFINE([WITH_ASSEMBLY], [1], [Instructions can be decoded.])
])
PP_OPTION([powercap], [the powercap plugin], [
	PP_NEED_PACKAGE([POWERCAP], [powercap], [libpowercap-dev],
			[powercap (or --disable-powercap)])
])
PP_OPTION([cpupower], [the cpuidle and cpufreq plugins], [
	PP_NEED_HEADER([cpuidle.h], [libcpupower-dev], [cpuidle and cpufreq (or --disable-cpupower)])
])
PP_OPTION([screen], [the screen of -live and -view], [
	PP_NEED_PACKAGE([NCURSES], [ncursesw], [libncurses-dev], [the screen (or --disable-screen)])
])
PP_IMPORT
PP_POWER_LOG
PP_EXPORT
PP_REMOTE
PP_STOP_IF_MISSING

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs libcmocka-dev])])

AC_CONFIG_FILES([Makefile powerprof.pc])
AC_OUTPUT
