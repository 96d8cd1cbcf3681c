# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/export.c src/cli/export.h
