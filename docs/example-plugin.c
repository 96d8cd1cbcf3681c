// SPDX-License-Identifier: GPL-2.0-only
/*
 * A whole plugin: it counts the tasks that the machine creates. See powerprof-plugin(7).
 *
 *	cc -shared -fPIC $(pkg-config --cflags powerprof) example-plugin.c -o forks.so
 *	sudo cp forks.so $(pkg-config --variable=plugindir powerprof)
 *	sudo powerprof -collect sleep -d 5 && powerprof -report counters
 */
#include <powerprof/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct forks {
	int id;
};

static bool read_forks(uint64_t *count)
{
	FILE *file = fopen("/proc/stat", "re");
	bool found = false;
	char line[256];

	while (file && !found && fgets(line, sizeof(line), file))
		found = !strncmp(line, "processes ", strlen("processes "));
	if (found)
		*count = strtoull(line + strlen("processes "), NULL, 10);
	if (file)
		fclose(file);
	return found;
}

static int probe(struct pp_host *host)
{
	struct forks *self = host->state;
	uint64_t count;

	if (!read_forks(&count))
		return host->refuse(host, "cannot read /proc/stat", "mount /proc");
	self->id =
		host->add_counter(host, &(struct pp_counter){ .name = "forks", .unit = "tasks" });
	return 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct forks *self = host->state;
	uint64_t count;

	(void)moment;
	if (read_forks(&count))
		host->update(host, self->id, count);
	else
		host->fail(host, self->id);
}

PP_PLUGIN(.name = "forks", .provides = "forks", .types = PP_COLLECT_ANY,
	  .state_size = sizeof(struct forks), .probe = probe, .sample = sample);
