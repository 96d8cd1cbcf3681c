/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds plugin files, decides whether to trust them, and loads them. */
#ifndef COLLECT_LOADER_H
#define COLLECT_LOADER_H

#include <powerprof/plugin.h>

struct loaded_plugin {
	char *name;		 /* from the file's name */
	struct pp_plugin plugin; /* zeroed if it did not load; "provides" is the caller's to free */
	void *library;
	char *error;
};

/* Every plugin on POWERPROF_PLUGIN_PATH and in our own folder. The first of each name wins. */
size_t loader_load_all(struct loaded_plugin **plugins);

#endif
