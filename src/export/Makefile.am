# SPDX-License-Identifier: GPL-2.0-only

dist_man_MANS += man/powerprof-export.1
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

# In the order in which they are put into the page.
page_scripts = \
	src/export/page/common.js \
	src/export/page/summary.js \
	src/export/page/series.js \
	src/export/page/charts.js \
	src/export/page/timeline.js \
	src/export/page/residency.js \
	src/export/page/flame.js \
	src/export/page/tables.js \
	src/export/page/main.js
page_parts = src/export/page/page.html src/export/page/page.css $(page_scripts)
EXTRA_DIST += src/export/page/assemble tests/perfetto.proto $(page_parts)

if WITH_HTML
src_libcore_a_SOURCES += \
	src/export/html.c \
	src/export/html.h \
	src/export/html_json.c \
	src/export/html_timeline.c
BUILT_SOURCES += src/export/page.inc
CLEANFILES += src/export/page.inc

src/export/page.inc: src/export/page/assemble $(DYGRAPHS) $(page_parts)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $^ >$@.tmp && mv $@.tmp $@
endif
