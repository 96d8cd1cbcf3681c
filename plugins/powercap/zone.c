// SPDX-License-Identifier: GPL-2.0-only
/*
 * A zone appears both nested in its control type and at the top level, and a container may be
 * given only one of the two. The library opens only the first, so it is handed descriptors.
 */
#include "zone.h"

#include "sdk/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static const char *folder_named(char *const *folders, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(basename(folders[i]), name))
			return folders[i];
	return NULL;
}

size_t zones_find(char ***folders)
{
	size_t count = 0;
	glob_t found;

	*folders = NULL;
	pp_glob(&found, POWERCAP_DIR "/{*:*,*/*:*,*/*:*/*:*}");
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!folder_named(*folders, count, basename(found.gl_pathv[i])))
			*APPEND(*folders, count) = xstrdup(found.gl_pathv[i]);
	globfree(&found);
	return count;
}

/* The library takes descriptor 0 for none. */
static int open_in(const char *folder, const char *name, int *fd)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
	int opened = open(path, O_RDONLY | O_CLOEXEC);

	*fd = MAX(opened, 0);
	return opened < 0 ? -errno : 0;
}

static void close_file(int *fd)
{
	if (*fd)
		close(*fd);
	*fd = 0;
}

static struct zone_label read_label(const char *folder)
{
	struct zone_label label = { 0 };
	powercap_zone files = { 0 };

	snprintf(label.folder, sizeof(label.folder), "%s", folder);
	if (open_in(folder, "name", &files.name) ||
	    powercap_zone_get_name(&files, label.name, sizeof(label.name)) <= 0)
		snprintf(label.name, sizeof(label.name), "%s", basename(folder));
	if (!open_in(folder, "max_energy_range_uj", &files.max_energy_range_uj))
		powercap_zone_get_max_energy_range_uj(&files, &label.range);
	close_file(&files.name);
	close_file(&files.max_energy_range_uj);
	return label;
}

static int *descriptor_of(struct zone *zone)
{
	return zone->is_power ? &zone->files.power_uw : &zone->files.energy_uj;
}

static const char *file_of(const struct zone *zone)
{
	return zone->is_power ? "power_uw" : "energy_uj";
}

static int open_file(struct zone *zone)
{
	return open_in(zone->own.folder, file_of(zone), descriptor_of(zone));
}

int zone_open(struct zone *zone, char *const *folders, size_t count, size_t index)
{
	const char *name = basename(folders[index]), *numbers = strchr(name, ':');
	AUTO_FREE char *top_name =
		xasprintf("%.*s", (int)(strchrnul(numbers + 1, ':') - name), name);
	struct zone_label top = read_label(folder_named(folders, count, top_name) ?: top_name);
	int error;

	*zone = (struct zone){ .own = read_label(folders[index]),
			       .is_top = !strcmp(name, top_name),
			       .top = top };
	snprintf(zone->control, sizeof(zone->control), "%.*s", (int)(numbers - name), name);
	error = open_file(zone);
	if (error != -ENOENT)
		return error;
	zone->is_power = true;
	return open_file(zone);
}

void zone_close(struct zone *zone)
{
	close_file(descriptor_of(zone));
}

/* A package that comes back online may get another's number. */
static int reopen(struct zone *zone)
{
	struct zone_label own = read_label(zone->own.folder), top = read_label(zone->top.folder);

	zone_close(zone);
	return streq(own.name, zone->own.name) && streq(top.name, zone->top.name) ? open_file(zone)
										  : -ENODEV;
}

static int read_file(struct zone *zone, uint64_t *value)
{
	int error = zone->is_power ? powercap_zone_get_power_uw(&zone->files, value)
				   : powercap_zone_get_energy_uj(&zone->files, value);
	int64_t checked;

	/* The library reads anything that is not a number as 0. */
	if (error || *value)
		return error;
	error = pp_read_number(&checked, "%s/%s", zone->own.folder, file_of(zone));
	*value = checked;
	return error;
}

static bool is_removed(int fd)
{
	struct stat status;

	return fstat(fd, &status) || !status.st_nlink;
}

int zone_read(struct zone *zone, uint64_t *value)
{
	int error = read_file(zone, value);

	/* A file that is gone fails, or on some file systems goes on giving its last value. */
	if (error || (*value == zone->last && is_removed(*descriptor_of(zone))))
		error = reopen(zone) ?: read_file(zone, value);
	zone->last = error ? zone->last : *value;
	return error;
}
