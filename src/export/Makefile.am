# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/export.c src/cli/export.h
src_libcore_a_SOURCES += \
	src/sdk/perfetto_fields.h \
	src/analysis/spool.c \
	src/analysis/spool.h
