# SPDX-License-Identifier: GPL-2.0-only
# The driver is installed as source, with the headers that it shares, for build-driver or DKMS.

apwrdir = $(pkgdatadir)/apwr
dist_apwr_SCRIPTS = drivers/apwr/build-driver
dist_apwr_DATA = \
	drivers/apwr/Kbuild \
	drivers/apwr/apwr.h \
	drivers/apwr/compat.h \
	drivers/apwr/device.c \
	drivers/apwr/dkms.conf \
	drivers/apwr/probes.c \
	drivers/apwr/registers.c \
	drivers/apwr/tasks.c

apwr_sdkdir = $(apwrdir)/sdk
apwr_sdk_DATA = src/sdk/apwr_abi.h src/sdk/reducer.h src/sdk/reducer_state.h src/sdk/ring_layout.h

apwr_publicdir = $(apwrdir)/powerprof
apwr_public_DATA = src/include/powerprof/evidence.h src/include/powerprof/record.h

dist_man4_MANS = man/apwr.4
