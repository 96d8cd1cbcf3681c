# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/compare.c src/cli/compare.h src/cli/budget.c src/cli/budget.h src/cli/trials.c
