# SPDX-License-Identifier: GPL-2.0-only

AC_DEFUN([PP_EXPORT], [
	AC_ARG_VAR([DYGRAPHS], [the path of dygraph.min.js, version 2])
	PP_OPTION([html], [-export html], [
		: "${DYGRAPHS:=/usr/share/javascript/dygraphs/dygraph.min.js}"
		AS_IF([test -f "$DYGRAPHS"], [],
		      [PP_MISSING([$DYGRAPHS], [libjs-dygraphs],
				  [-export html (or DYGRAPHS=FILE, or --disable-html)])])
		AC_DEFINE([WITH_HTML], [1], [Define to build -export html.])
	])
])
