# SPDX-License-Identifier: GPL-2.0-only
IMAGE_INSTALL:append = " apwr powerprof-collector"
IMAGE_FEATURES += "ssh-server-openssh"
