# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/power_log.c src/cli/power_log.h
# The options name units in every build.
src_libcore_a_SOURCES += \
	src/import/power_log/heading.c \
	src/import/power_log/heading.h \
	src/import/power_log/number.h \
	src/import/power_log/options.h

if WITH_CSV
src_libcore_a_SOURCES += \
	src/import/power_log/align.c \
	src/import/power_log/align.h \
	src/import/power_log/columns.c \
	src/import/power_log/columns.h \
	src/import/power_log/layout.c \
	src/import/power_log/layout.h \
	src/import/power_log/log.c \
	src/import/power_log/log.h \
	src/import/power_log/merge.c \
	src/import/power_log/meter.c \
	src/import/power_log/meter.h \
	src/import/power_log/number.c \
	src/import/power_log/readings.c \
	src/import/power_log/readings.h \
	src/import/power_log/rows.c \
	src/import/power_log/rows.h \
	src/import/power_log/spelling.c \
	src/import/power_log/spelling.h \
	src/import/power_log/stamp.c \
	src/import/power_log/stamp.h \
	src/import/power_log/steps.c \
	src/import/power_log/steps.h \
	src/import/power_log/store.c \
	src/import/power_log/store.h \
	src/import/power_log/timing.c \
	src/import/power_log/timing.h
endif

dist_man_MANS += man/powerprof-power-log.5
