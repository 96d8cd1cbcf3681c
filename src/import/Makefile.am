# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/import.c src/cli/import.h
src_libcore_a_SOURCES += src/import/import.h
src_libsdk_la_SOURCES += \
	src/sdk/heap.h \
	src/sdk/hex.h \
	src/sdk/scratch.c \
	src/sdk/scratch.h \
	src/sdk/stamp.h
dist_man_MANS += man/powerprof-import.1

if WITH_IMPORT
AM_CPPFLAGS += $(TRACECMD_CFLAGS) $(ZLIB_CFLAGS)
module_LTLIBRARIES += src/import.la
src_import_la_SOURCES = \
	src/import/bytes.h \
	src/import/describe.c \
	src/import/draft.c \
	src/import/draft.h \
	src/import/event.h \
	src/import/ftrace_line.c \
	src/import/ftrace_line.h \
	src/import/ftrace_text.c \
	src/import/hits.c \
	src/import/hits.h \
	src/import/import.c \
	src/import/input.c \
	src/import/input.h \
	src/import/intern.c \
	src/import/intern.h \
	src/import/layouts.c \
	src/import/layouts.h \
	src/import/pattern.c \
	src/import/pattern.h \
	src/import/perf_code.c \
	src/import/perf_code.h \
	src/import/perf_data.c \
	src/import/perf_data.h \
	src/import/perf_events.c \
	src/import/perf_header.c \
	src/import/perf_records.c \
	src/import/perf_stacks.c \
	src/import/perfetto.c \
	src/import/perfetto.h \
	src/import/perfetto_export.c \
	src/import/perfetto_ftrace.c \
	src/import/perfetto_power.c \
	src/import/protobuf.h \
	src/import/replay.c \
	src/import/replay.h \
	src/import/replay_cpus.c \
	src/import/replay_threads.c \
	src/import/sorter.c \
	src/import/sorter.h \
	src/import/trace_dat.c \
	src/import/unpack.c \
	src/import/unpack.h
src_import_la_LDFLAGS = $(PLUGIN_LDFLAGS)
src_import_la_LIBADD = src/libsdk.la $(TRACECMD_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) -lm
endif
