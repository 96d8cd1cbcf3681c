// SPDX-License-Identifier: GPL-2.0-only
#include "zone.h"

#include "sdk/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <powercap-sysfs.h>
#include <sys/stat.h>

/* The library takes descriptor 0 for none. */
static int *descriptor_of(struct zone *zone)
{
	return zone->is_power ? &zone->files.power_uw : &zone->files.energy_uj;
}

static int open_file(struct zone *zone)
{
	powercap_zone_file file =
		zone->is_power ? POWERCAP_ZONE_FILE_POWER_UW : POWERCAP_ZONE_FILE_ENERGY_UJ;

	if (powercap_zone_file_open(&zone->files, file, zone->control, zone->numbers, zone->depth,
				    O_RDONLY | O_CLOEXEC) > 0)
		return 0;
	*descriptor_of(zone) = 0;
	return errno ? -errno : -ENOENT;
}

static void read_names(const struct zone *zone, char name[static 64], char top_name[static 64])
{
	if (powercap_sysfs_zone_get_name(zone->control, zone->numbers, zone->depth, name,
					 sizeof(zone->name)) <= 0)
		snprintf(name, sizeof(zone->name), "%.63s", strchrnul(zone->folder, ':'));
	if (powercap_sysfs_zone_get_name(zone->control, zone->numbers, 1, top_name,
					 sizeof(zone->top_name)) <= 0)
		*top_name = '\0';
}

int zone_open(struct zone *zone, const char *folder)
{
	char *next = strchr(folder, ':');
	int error;

	*zone = (struct zone){ 0 };
	snprintf(zone->folder, sizeof(zone->folder), "%s", folder);
	snprintf(zone->control, sizeof(zone->control), "%.*s", (int)(next - folder), folder);
	while (*next == ':' && zone->depth < MAX_ZONE_DEPTH)
		zone->numbers[zone->depth++] = strtoul(next + 1, &next, 16);
	read_names(zone, zone->name, zone->top_name);
	powercap_sysfs_zone_get_max_energy_range_uj(zone->control, zone->numbers, zone->depth,
						    &zone->range);
	powercap_sysfs_zone_get_max_energy_range_uj(zone->control, zone->numbers, 1,
						    &zone->top_range);

	error = open_file(zone);
	if (error != -ENOENT)
		return error;
	zone->is_power = true;
	return open_file(zone);
}

void zone_close(struct zone *zone)
{
	if (*descriptor_of(zone))
		close(*descriptor_of(zone));
	*descriptor_of(zone) = 0;
}

/* A package that comes back online may get another's number. */
static int reopen(struct zone *zone)
{
	char name[sizeof(zone->name)], top_name[sizeof(zone->top_name)];

	zone_close(zone);
	read_names(zone, name, top_name);
	return streq(name, zone->name) && streq(top_name, zone->top_name) ? open_file(zone)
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
	error = pp_read_number(&checked, POWERCAP_DIR "/%s/%s", zone->folder,
			       zone->is_power ? "power_uw" : "energy_uj");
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
