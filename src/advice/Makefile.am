# SPDX-License-Identifier: GPL-2.0-only

src_libcore_a_SOURCES += \
	src/advice/activity.c \
	src/advice/activity.h \
	src/advice/advice.c \
	src/advice/advice.h \
	src/advice/needs.c \
	src/advice/print.c \
	src/advice/rule.h \
	src/advice/rules/polling.c \
	src/advice/rules/shared_timers.c \
	src/advice/rules/spinning.c \
	src/analysis/settings.c \
	src/analysis/settings.h \
	src/report/cells.h \
	src/report/narrow.c \
	src/report/narrow.h \
	src/report/shell_word.h
