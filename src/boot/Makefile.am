# SPDX-License-Identifier: GPL-2.0-only

src_libcore_a_SOURCES += \
	src/boot/arming.c \
	src/boot/arming.h \
	src/boot/delivery.c \
	src/boot/delivery.h \
	src/boot/files.c \
	src/boot/files.h \
	src/boot/hook.c \
	src/boot/hook.h \
	src/boot/init_systems.c \
	src/boot/init_systems.h \
	src/boot/run.c \
	src/boot/run.h \
	src/boot/state.c \
	src/boot/state.h
powerprof_SOURCES += src/cli/boot.c src/cli/boot.h
TESTS += tests/unit/test_delivery
dist_man_MANS += man/powerprof-boot.1

androiddir = $(pkgdatadir)/android
dist_android_DATA = packaging/android/powerprof.rc
