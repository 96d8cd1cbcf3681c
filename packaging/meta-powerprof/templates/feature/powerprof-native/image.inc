# SPDX-License-Identifier: GPL-2.0-only
IMAGE_INSTALL:append = " apwr powerprof"
