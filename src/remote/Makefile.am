# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/remote.c src/cli/remote.h
