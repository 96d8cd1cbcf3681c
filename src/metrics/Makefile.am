# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/metrics.c src/cli/metrics.h
src_libcore_a_SOURCES += \
	src/metrics/machine.c \
	src/metrics/machine.h \
	src/metrics/metrics.c \
	src/metrics/metrics.h \
	src/metrics/page.c \
	src/metrics/page.h \
	src/metrics/roster.c \
	src/metrics/roster.h

systemdunitdir = $(prefix)/lib/systemd/system
systemdunit_DATA = powerprof-metrics.service
CLEANFILES += powerprof-metrics.service
EXTRA_DIST += src/metrics/powerprof-metrics.service.in

powerprof-metrics.service: src/metrics/powerprof-metrics.service.in Makefile
	$(AM_V_GEN)sed 's|@bindir[@]|$(bindir)|' $< >$@
