# SPDX-License-Identifier: GPL-2.0-only

src_libcore_a_SOURCES += \
	src/compare/budget.c \
	src/compare/budget.h \
	src/compare/comparison.c \
	src/compare/comparison.h \
	src/compare/contributors.c \
	src/compare/contributors.h \
	src/compare/outcomes.c \
	src/compare/outcomes.h \
	src/compare/print.c \
	src/compare/set.c \
	src/compare/set.h \
	src/compare/set_report.c \
	src/compare/set_report.h \
	src/compare/statistics.c \
	src/compare/statistics.h \
	src/report/blend.c \
	src/report/blend.h \
	src/report/blend_order.c \
	src/report/match.c \
	src/report/match.h \
	src/report/row_index.c \
	src/report/row_index.h

powerprof_SOURCES += \
	src/cli/apart.c \
	src/cli/budget.c \
	src/cli/budget.h \
	src/cli/compare.c \
	src/cli/compare.h \
	src/cli/rounds.c \
	src/cli/trials.c

dist_man_MANS += man/powerprof-compare.1

TESTS += tests/unit/test_comparison
