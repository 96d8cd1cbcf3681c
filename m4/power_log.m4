# SPDX-License-Identifier: GPL-2.0-only

AC_DEFUN([PP_POWER_LOG], [
	PP_OPTION([csv], [importing power logs in CSV], [
		PP_NEED_HEADER([csv.h], [libcsv-dev], [power logs (or --disable-csv)])
		AC_SUBST([CSV_LIBS], [-lcsv])
	])
	AS_IF([test "$enable_csv" = no], [AC_DEFINE([WITHOUT_CSV], [1], [Define if there is no libcsv.])])
])
