# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/export.c src/cli/export.h
src_libcore_a_SOURCES += \
	src/analysis/spool.c \
	src/analysis/spool.h \
	src/export/csv.c \
	src/export/csv_sleeps.c \
	src/export/export.c \
	src/export/export.h \
	src/export/flame.c \
	src/export/flame.h \
	src/export/folded.c \
	src/export/perfetto.c \
	src/export/perfetto.h \
	src/export/perfetto_counters.c \
	src/export/perfetto_cpus.c \
	src/export/perfetto_ftrace.c \
	src/export/perfetto_tracks.c \
	src/export/protobuf.h \
	src/export/staging.c \
	src/export/staging.h \
	src/sdk/perfetto_fields.h
