# SPDX-License-Identifier: GPL-2.0-only
# Checks that gather what is missing, so that one run of configure names all of it.

# PP_MISSING(WHAT, DEBIAN-PACKAGES, USER)
AC_DEFUN([PP_MISSING], [
	AS_VAR_APPEND([pp_missing], ["$as_nl  $1, for $3"])
	AS_VAR_APPEND([pp_packages], [" $2"])
])

AC_DEFUN([PP_STOP_IF_MISSING], [
	AS_IF([test -n "$pp_missing"], [
		pp_packages=$(printf '%s\n' $pp_packages | sort -u | xargs)
		AC_MSG_ERROR([these are missing:$pp_missing
On Debian: sudo apt install $pp_packages])
	])
])

# PP_NEED_PACKAGE(PREFIX, MODULE, DEBIAN-PACKAGE, USER)
AC_DEFUN([PP_NEED_PACKAGE],
	[PKG_CHECK_MODULES([$1], [$2], [], [PP_MISSING([$2], [$3], [$4])])])

# PP_NEED_HEADER(HEADER, DEBIAN-PACKAGE, USER)
AC_DEFUN([PP_NEED_HEADER],
	[AC_CHECK_HEADER([$1], [], [PP_MISSING([$1], [$2], [$3])])])

# PP_NEED_PROGRAM(VARIABLE, PROGRAM, USER)
AC_DEFUN([PP_NEED_PROGRAM], [
	AC_ARG_VAR([$1], [the $2 command])
	AC_PATH_PROG([$1], [$2], [], [$PATH:/usr/sbin:/sbin])
	AS_IF([test -z "$$1"], [PP_MISSING([$2], [$2], [$3])])
])

# PP_OPTION(NAME, WHAT, CHECKS): a part that is built unless --disable-NAME is given.
AC_DEFUN([PP_OPTION], [
	AC_ARG_ENABLE([$1], [AS_HELP_STRING([--disable-$1], [leave out $2])])
	AS_IF([test "$enable_$1" != no], [$3])
	AM_CONDITIONAL([WITH_]m4_toupper([$1]), [test "$enable_$1" != no])
])
