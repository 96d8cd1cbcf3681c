# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/metrics.c src/cli/metrics.h
