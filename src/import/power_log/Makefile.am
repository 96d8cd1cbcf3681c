# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/power_log.c src/cli/power_log.h
