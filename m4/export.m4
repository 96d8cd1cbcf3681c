# SPDX-License-Identifier: GPL-2.0-only

AC_DEFUN([PP_EXPORT], [
])
