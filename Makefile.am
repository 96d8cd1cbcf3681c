# SPDX-License-Identifier: GPL-2.0-only
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(srcdir)/src/include \
	-DPLUGIN_DIR='"$(pkglibdir)"' -DMODULE_DIR='"$(moduledir)"' $(ZSTD_CFLAGS) $(JSON_CFLAGS) $(BPF_CFLAGS) \
	$(TRACEEVENT_CFLAGS) $(POWERCAP_CFLAGS) $(DW_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -fvisibility=hidden \
	-ffunction-sections -fdata-sections
AM_LDFLAGS = -Wl,--gc-sections -Wl,--as-needed

moduledir = $(pkglibdir)/modules
pkgconfig_DATA = powerprof.pc
dist_man_MANS = man/powerprof.1 man/powerprof-result.5 man/powerprof-plugin.7
dist_doc_DATA = README.md CHANGELOG.md docs/example-plugin.c
# Where the README and the man pages point.
guidedir = $(docdir)/docs
guide_DATA = $(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.png)
EXTRA_DIST = dev docs .ci .clang-format .clang-tidy .flake8
CLEANFILES =
BUILT_SOURCES =
TESTS =
check_PROGRAMS =
module_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES =

include src/Makefile.am
include src/advice/Makefile.am
include src/boot/Makefile.am
include src/compare/Makefile.am
include src/export/Makefile.am
include src/import/Makefile.am
include src/import/power_log/Makefile.am
include src/metrics/Makefile.am
include src/remote/Makefile.am
include tui/Makefile.am
include plugins/Makefile.am
include drivers/Makefile.am
include packaging/Makefile.am
include tests/Makefile.am
include tests/fuzz/Makefile.am

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
