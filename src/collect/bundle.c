// SPDX-License-Identifier: GPL-2.0-only
#include "collect/bundle.h"

#include "sdk/base.h"

#include <sys/auxv.h>

/* The bundle's dynamic loader, which has this name so that the process has it too. */
#define LOADER "/lib/powerprof"

const char *bundle_root(void)
{
	static char *root;
	char *suffix;

	/* The kernel loads no interpreter when the loader itself is what was run. */
	if (root || getauxval(AT_BASE))
		return root;
	root = realpath("/proc/self/exe", NULL);
	suffix =
		root && strlen(root) > strlen(LOADER) ? root + strlen(root) - strlen(LOADER) : NULL;
	if (suffix && streq(suffix, LOADER))
		*suffix = '\0';
	else
		set_text(&root, NULL);
	return root;
}

char *own_program(void)
{
	return bundle_root() ? xasprintf("%s/powerprof", bundle_root())
			     : realpath("/proc/self/exe", NULL);
}
