# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += src/cli/remote.c src/cli/remote.h
src_libcore_a_SOURCES += \
	src/collect/bundle.c \
	src/collect/bundle.h \
	src/remote/address.c \
	src/remote/address.h \
	src/remote/shell.c \
	src/remote/shell.h
