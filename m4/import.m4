# SPDX-License-Identifier: GPL-2.0-only

AC_DEFUN([PP_IMPORT], [
	PP_OPTION([import], [importing other tools' traces], [
		dnl Debian's libtracecmd-dev does not bring in the libtracefs.pc that it requires.
		PP_NEED_PACKAGE([TRACECMD], [libtracecmd libtraceevent],
				[libtracecmd-dev libtracefs-dev libtraceevent-dev],
				[trace.dat (or --disable-import)])
		PP_NEED_PACKAGE([ZLIB], [zlib], [zlib1g-dev], [compressed traces (or --disable-import)])
	])
])
