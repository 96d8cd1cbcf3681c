/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries through which each init system runs the hook: at its start, and when it is done. */
#ifndef BOOT_INIT_SYSTEMS_H
#define BOOT_INIT_SYSTEMS_H

struct init_system {
	const char *name;
	/* Replaces any earlier entries. Returns NULL, or a message. */
	char *(*add_entries)(void);
};

/* The one that runs this machine, or NULL. */
const struct init_system *init_system_find(void);
/* Those of every init system. Returns NULL, or a message. */
char *init_remove_entries(void);

#endif
