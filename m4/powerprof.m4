# SPDX-License-Identifier: GPL-2.0-only
# Checks whose errors name the missing piece, its Debian package and what needs it.

# PP_NEED_PACKAGE(PREFIX, MODULE, DEBIAN-PACKAGE, USER)
AC_DEFUN([PP_NEED_PACKAGE],
	[PKG_CHECK_MODULES([$1], [$2], [], [AC_MSG_ERROR([$2 (Debian: $3) is needed for $4])])])

# PP_NEED_HEADER(HEADER, DEBIAN-PACKAGE, USER)
AC_DEFUN([PP_NEED_HEADER],
	[AC_CHECK_HEADER([$1], [], [AC_MSG_ERROR([$1 (Debian: $2) is needed for $3])])])

# PP_NEED_PROGRAM(VARIABLE, PROGRAM, USER)
AC_DEFUN([PP_NEED_PROGRAM], [
	AC_ARG_VAR([$1], [the $2 command])
	AC_PATH_PROG([$1], [$2], [], [$PATH:/usr/sbin:/sbin])
	AS_IF([test -z "$$1"], [AC_MSG_ERROR([$2 is needed for $3])])
])

# PP_OPTION(NAME, WHAT, CHECKS): a part that is built unless --disable-NAME is given.
AC_DEFUN([PP_OPTION], [
	AC_ARG_ENABLE([$1], [AS_HELP_STRING([--disable-$1], [leave out $2])])
	AS_IF([test "$enable_$1" != no], [$3])
	AM_CONDITIONAL([WITH_]m4_toupper([$1]), [test "$enable_$1" != no])
])
