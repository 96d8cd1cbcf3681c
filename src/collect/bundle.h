/* SPDX-License-Identifier: GPL-2.0-only */
/* The relocatable collector that make-bundle packs, as seen from inside it. */
#ifndef COLLECT_BUNDLE_H
#define COLLECT_BUNDLE_H

/* The folder of the bundle that this process runs from, or NULL. */
const char *bundle_root(void);
/* An executable that runs this very powerprof. The caller frees it. */
char *own_program(void);

#endif
