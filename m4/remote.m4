# SPDX-License-Identifier: GPL-2.0-only

AC_DEFUN([PP_REMOTE], [
PP_OPTION([bundle], [the collector that is sent to targets of this architecture], [])
AC_CHECK_TOOL([READELF], [readelf], [readelf])
dnl As bundle_architecture() in src/remote/install.c names what "uname -m" says.
AS_CASE([$host_cpu], [aarch64], [BUNDLE_ARCH=arm64], [arm*], [BUNDLE_ARCH=armhf],
	[i?86], [BUNDLE_ARCH=i386], [powerpc64le], [BUNDLE_ARCH=ppc64le], [BUNDLE_ARCH=$host_cpu])
AC_SUBST([BUNDLE_ARCH])
dnl The linker looks there by itself, and the compiler does not know.
AS_IF([test "$cross_compiling" = no], [BUNDLE_LDFLAGS=-L/usr/local/lib])
AC_SUBST([BUNDLE_LDFLAGS])
])
