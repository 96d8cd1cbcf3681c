// SPDX-License-Identifier: GPL-2.0-only
#include "collect/loader.h"

#include "collect/bundle.h"
#include "sdk/base.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#define SUFFIX ".so"
/* The descriptor as ABI 1 first had it. */
#define SMALLEST_DESCRIPTOR (offsetof(struct pp_plugin, stop) + sizeof(void (*)(void)))

/* Whoever owns the program could change that too, so their files are no further risk. */
static bool others_can_change(const char *path, bool is_ancestor)
{
	struct stat status, program;

	if (stat(path, &status) || stat("/proc/self/exe", &program))
		return true;
	if (status.st_uid && status.st_uid != program.st_uid)
		return true;
	if (is_ancestor && (status.st_mode & S_ISVTX))
		return false;
	return (status.st_mode & S_IWOTH) ||
	       ((status.st_mode & S_IWGRP) && status.st_gid && status.st_gid != program.st_gid);
}

/* "path" has no links in it. Returns NULL, or why it must not run with privilege. */
static char *distrust(const char *path)
{
	AUTO_FREE char *part = xstrdup(path), *program = realpath("/proc/self/exe", NULL);

	if (geteuid() && !getauxval(AT_SECURE))
		return NULL;
	for (int level = 0; *part; level++, *strrchr(part, '/') = '\0') {
		/* Whoever can replace a folder that also holds the program needs no plugin. */
		if (level > 1 && starts_with(program, part) && program[strlen(part)] == '/')
			break;
		if (others_can_change(part, level > 1))
			return xasprintf(
				"not loaded with privilege, as another user can write to %s", part);
	}
	return NULL;
}

static char *check_descriptor(const struct pp_plugin *plugin, const char *name)
{
	if (!plugin)
		return xstrdup("not a plugin: it has no powerprof_plugin symbol");
	if (plugin->abi != PP_PLUGIN_ABI)
		return xasprintf(
			"built for plugin ABI %u, and this powerprof has ABI %u; rebuild it",
			plugin->abi, PP_PLUGIN_ABI);
	if (plugin->size < SMALLEST_DESCRIPTOR || !plugin->provides || !plugin->probe)
		return xstrdup("its descriptor is incomplete");
	if (!streq(plugin->name, name))
		return xstrdup("its descriptor's name is not its file's");
	return NULL;
}

static char *load_file(struct loaded_plugin *loaded, const char *file)
{
	AUTO_FREE char *path = realpath(file, NULL);
	const struct pp_plugin *plugin;
	char *error = path ? distrust(path) : xstrdup(strerror(errno));
	void *library;

	if (error)
		return error;
	library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		return xstrdup(dlerror());
	plugin = dlsym(library, "powerprof_plugin");
	error = check_descriptor(plugin, loaded->name);
	if (error) {
		dlclose(library);
		return error;
	}
	memcpy(&loaded->plugin, plugin, MIN(plugin->size, sizeof(*plugin)));
	loaded->plugin.provides = xstrdup(plugin->provides);
	loaded->library = library;
	return NULL;
}

static int is_plugin_file(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return suffix != entry->d_name && streq(suffix, SUFFIX);
}

static void load_folder(const char *folder, struct loaded_plugin **plugins, size_t *count)
{
	struct dirent **entries = NULL;
	int entry_count = scandir(folder, &entries, is_plugin_file, alphasort);

	for (int i = 0; i < entry_count; i++) {
		AUTO_FREE char *file = xasprintf("%s/%s", folder, entries[i]->d_name);
		char *name = entries[i]->d_name;
		bool known = false;

		*strrchr(name, '.') = '\0';
		for (size_t k = 0; k < *count; k++)
			known |= streq((*plugins)[k].name, name) && !(*plugins)[k].error;
		if (!known) {
			struct loaded_plugin *loaded = APPEND(*plugins, *count);

			loaded->name = xstrdup(name);
			loaded->error = load_file(loaded, file);
		}
		free(entries[i]);
	}
	free(entries);
}

size_t loader_load_all(struct loaded_plugin **plugins)
{
	AUTO_FREE char *path = xstrdup(secure_getenv("POWERPROF_PLUGIN_PATH"));
	AUTO_FREE char *bundled = bundle_root() ? xasprintf("%s/plugins", bundle_root()) : NULL;
	const char *folder;
	size_t count = 0;

	*plugins = NULL;
	for (char *rest = path; (folder = strsep(&rest, ":"));)
		load_folder(folder, plugins, &count);
	load_folder(bundled ?: PLUGIN_DIR, plugins, &count);
	return count;
}
