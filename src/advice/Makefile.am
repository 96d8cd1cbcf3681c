# SPDX-License-Identifier: GPL-2.0-only

src_libcore_a_SOURCES += \
	src/advice/activity.c \
	src/advice/activity.h \
	src/advice/advice.c \
	src/advice/advice.h \
	src/advice/cpus.c \
	src/advice/cpus.h \
	src/advice/devices.h \
	src/advice/needs.c \
	src/advice/places.c \
	src/advice/places.h \
	src/advice/print.c \
	src/advice/rule.h \
	src/advice/rules/aborted_suspend.c \
	src/advice/rules/active_device.c \
	src/advice/rules/boot_option.c \
	src/advice/rules/disabled_state.c \
	src/advice/rules/interrupt_load.c \
	src/advice/rules/interrupt_storm.c \
	src/advice/rules/latency_request.c \
	src/advice/rules/not_achieved.c \
	src/advice/rules/package_cpu.c \
	src/advice/rules/package_device.c \
	src/advice/rules/pinned_frequency.c \
	src/advice/rules/polling.c \
	src/advice/rules/relaunching.c \
	src/advice/rules/resume_latency.c \
	src/advice/rules/shallow_suspend.c \
	src/advice/rules/shared_timers.c \
	src/advice/rules/short_sleeps.c \
	src/advice/rules/spinning.c \
	src/advice/rules/throttling.c \
	src/advice/rules/wakelock.c \
	src/analysis/settings.c \
	src/analysis/settings.h \
	src/report/cells.h \
	src/report/narrow.c \
	src/report/narrow.h

pkglib_LTLIBRARIES += plugins/settings.la
plugins_settings_la_SOURCES = \
	plugins/settings/holders.c \
	plugins/settings/holders.h \
	plugins/settings/plugin.c
plugins_settings_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_settings_la_LIBADD = src/libsdk.la

check_PROGRAMS += tests/compose
tests_compose_SOURCES = tests/programs/compose.c

dist_man_MANS += man/powerprof-advice.7
