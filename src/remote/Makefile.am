# SPDX-License-Identifier: GPL-2.0-only

powerprof_SOURCES += \
	src/cli/agent.c \
	src/cli/collect.h \
	src/cli/remote.c \
	src/cli/remote.h \
	src/cli/remote_collect.c \
	src/cli/remote_run.c
src_libcore_a_SOURCES += \
	src/collect/bundle.c \
	src/collect/bundle.h \
	src/collect/files.c \
	src/collect/files.h \
	src/collect/relay.c \
	src/collect/relay.h \
	src/collect/signals.c \
	src/collect/signals.h \
	src/remote/address.c \
	src/remote/address.h \
	src/remote/agent.c \
	src/remote/agent.h \
	src/remote/buffer.c \
	src/remote/buffer.h \
	src/remote/child.c \
	src/remote/child.h \
	src/remote/client.c \
	src/remote/client.h \
	src/remote/detached.c \
	src/remote/detached.h \
	src/remote/install.c \
	src/remote/install.h \
	src/remote/jobs.c \
	src/remote/link.c \
	src/remote/link.h \
	src/remote/spool.c \
	src/remote/spool.h \
	src/remote/streams.c \
	src/remote/streams.h \
	src/remote/unpacker.c \
	src/remote/unpacker.h \
	src/remote/wire.c \
	src/remote/wire.h

dist_man_MANS += man/powerprof-remote.1
EXTRA_DIST += src/remote/cross-bundle src/remote/make-bundle

# "make target-bundle [ARCH=arm64]" builds targets/ARCH.tar.gz. See docs/remote.md.
ARCH = $(BUNDLE_ARCH)
bundledir = $(pkgdatadir)/targets
AM_CPPFLAGS += -DBUNDLE_DIR='"$(bundledir)"'
if WITH_BUNDLE
bundle_DATA = targets/$(BUNDLE_ARCH).tar.gz
endif

BUNDLE_LIBRARY_DIRS = $(filter -L%,$(LDFLAGS) $(CORE_LIBS) $(BPF_LIBS) $(TRACEEVENT_LIBS) \
	$(POWERCAP_LIBS) $(DW_LIBS) $(BUNDLE_LDFLAGS))

targets/$(BUNDLE_ARCH).tar.gz: src/remote/make-bundle powerprof$(EXEEXT) $(pkglib_LTLIBRARIES)
	$(AM_V_GEN)$(MKDIR_P) targets && \
	CC='$(CC) $(BUNDLE_LIBRARY_DIRS:-L%=-B%)' READELF='$(READELF)' STRIP='$(STRIP)' \
		$(SHELL) $(srcdir)/src/remote/make-bundle $@ powerprof$(EXEEXT) \
		$(pkglib_LTLIBRARIES:plugins/%.la=plugins/.libs/%.so)

# A source folder that is itself configured cannot serve a second build, so that takes a copy.
SOURCE_COPY = $(if $(wildcard $(srcdir)/config.status),targets/$(ARCH)/source)

cross-bundle:
	@$(MKDIR_P) targets/$(ARCH)
	@$(if $(SOURCE_COPY),$(MAKE) $(AM_MAKEFLAGS) -s distdir distdir=$(SOURCE_COPY))
	+@MAKE='$(MAKE)' MAKEFLAGS='$(filter -j% --jobserver%,$(MAKEFLAGS))' \
	SYSROOT='$(abspath $(SYSROOT))' $(SHELL) $(srcdir)/src/remote/cross-bundle $(ARCH) \
		$(abspath $(or $(SOURCE_COPY),$(srcdir))) targets/$(ARCH) $(TARGET_CONFIGURE_FLAGS)
	@cp targets/$(ARCH)/build/targets/$(ARCH).tar.gz targets

native-bundle: $(BUILT_SOURCES)
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory targets/$(ARCH).tar.gz

target-bundle: $(if $(filter $(BUNDLE_ARCH),$(ARCH)),native,cross)-bundle
	@echo "The bundle is targets/$(ARCH).tar.gz"

install-target-bundle: target-bundle
	$(MKDIR_P) $(DESTDIR)$(bundledir)
	$(INSTALL_DATA) targets/$(ARCH).tar.gz $(DESTDIR)$(bundledir)

clean-local: clean-bundles
clean-bundles:
	rm -rf targets

.PHONY: clean-bundles cross-bundle install-target-bundle native-bundle target-bundle
