# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/import.c src/cli/import.h
