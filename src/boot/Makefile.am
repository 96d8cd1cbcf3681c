# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/boot.c src/cli/boot.h
