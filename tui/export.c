// SPDX-License-Identifier: GPL-2.0-only
/* The "e" key: the view's table as CSV, in a new file here. */
#include "collect/user.h"
#include "report/render.h"
#include "tui/screen.h"

#include <errno.h>
#include <fcntl.h>

/* Never over a file that is there. Like a result, it is the invoking user's alone. */
static FILE *create_numbered(const char *name, char **path)
{
	struct user owner = user_invoking();
	unsigned int number = 0;
	int fd;

	do {
		free(*path);
		*path = xasprintf("powerprof-%s-%03u.csv", name, number++);
		fd = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	} while (fd < 0 && errno == EEXIST);
	if (fd < 0)
		return NULL;
	(void)!fchown(fd, owner.uid, owner.gid);
	return fdopen(fd, "w");
}

static char *write_table(const char *name, const struct table *table)
{
	AUTO_FREE char *path = NULL;
	FILE *out = create_numbered(name, &path);
	bool failed = !out;

	if (out) {
		render_csv(out, table, &(struct csv_dialect){ .delimiter = ',' });
		failed = ferror(out);
		failed |= fclose(out) != 0;
	}
	return failed ? xasprintf("Cannot write %s: %s.", path, strerror(errno))
		      : xasprintf("Wrote %zu rows to %s", table->row_count, path);
}

void export_view(struct screen *screen)
{
	struct table table = { 0 };
	const char *name =
		screen_stretch(screen) ? views[screen->view]->export(screen, &table) : NULL;

	screen_say(screen,
		   name ? write_table(name, &table) : xstrdup("There is no table to export."));
	table_release(&table);
}
