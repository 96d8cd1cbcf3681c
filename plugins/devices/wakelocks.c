// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's wakeup sources. While one is held, the machine does not suspend by itself. */
#include "devices.h"

#define WAKEUP_DIR "/sys/class/wakeup"

enum figure {
	HELD_MS,
	COUNT,
	EVENTS,
	WAKEUPS,
	FIGURES,
};

struct wakelock {
	char *key;   /* with the name, as the kernel gives a freed number to the next source */
	char *label; /* with its driver, as many are named by a bare bus address */
	uint64_t id;
	int64_t figures[FIGURES];
	UT_hash_handle hh;
};

static bool read_figures(const char *folder, int64_t figures[FIGURES])
{
	static const char *const files[FIGURES] = { "total_time_ms", "active_count", "event_count",
						    "wakeup_count" };

	for (int i = 0; i < FIGURES; i++)
		if (pp_read_number(&figures[i], "%s/%s", folder, files[i]) || figures[i] < 0)
			return false;
	return true;
}

static struct wakelock *find_or_describe(struct devices *self, const char *folder, const char *name)
{
	AUTO_FREE char *key = xasprintf("%s %s", folder, name), *device = NULL, *driver = NULL;
	struct wakelock *lock;

	HASH_FIND_STR(self->wakelocks, key, lock);
	if (lock)
		return lock;
	lock = xcalloc(1, sizeof(*lock));
	lock->key = xstrdup(key);
	lock->id = ++self->wakelock_ids;
	HASH_ADD_KEYPTR(hh, self->wakelocks, lock->key, strlen(key), lock);
	device = link_name(folder, "device");
	driver = link_name(folder, "device/driver");
	lock->label = driver ? xasprintf("%s (%s)", name, driver) : xstrdup(name);
	self->host->emit(self->host, &(struct pp_record){ .kind = PP_RECORD_WAKELOCK,
							  .wakelock.id = lock->id,
							  .text = { name, device, driver } });
	return lock;
}

/* Gives the increases since the last reading, and returns whether there are any. */
static bool take_increases(struct wakelock *lock, const int64_t figures[FIGURES],
			   uint64_t increases[FIGURES])
{
	bool made_anew = false, any = false;

	/* The kernel adds up the time without a lock, so that alone may step back a little. */
	for (int i = COUNT; i < FIGURES; i++)
		made_anew |= figures[i] < lock->figures[i];
	if (made_anew)
		memset(lock->figures, 0, sizeof(lock->figures));
	for (int i = 0; i < FIGURES; i++) {
		increases[i] = MAX(figures[i] - lock->figures[i], 0);
		any |= increases[i] > 0;
		lock->figures[i] += (int64_t)increases[i];
	}
	return any;
}

static void read_one(struct devices *self, const char *folder, uint64_t time,
		     struct signals *signals)
{
	AUTO_FREE char *name = pp_read_text("%s/name", folder);
	uint64_t increases[FIGURES];
	int64_t figures[FIGURES];
	struct wakelock *lock;

	if (!name || !read_figures(folder, figures))
		return;
	lock = find_or_describe(self, folder, name);
	/* One that appears later began at zero, so all that it has counted is new. */
	if (!take_increases(lock, figures, increases) || !self->wakelocks_read)
		return;
	self->host->emit(self->host,
			 &(struct pp_record){ .kind = PP_RECORD_WAKELOCK_USE,
					      .start = self->wakelocks_read,
					      .time = time,
					      .wakelock_use = { lock->id, increases[HELD_MS],
								increases[COUNT], increases[EVENTS],
								increases[WAKEUPS] } });
	if (signals && increases[WAKEUPS])
		append_text(&signals->woke, ", ", lock->label);
	if (signals && increases[EVENTS])
		append_text(&signals->signalled, ", ", lock->label);
}

void wakelocks_read(struct devices *self, uint64_t time, struct signals *signals)
{
	glob_t found;

	if (time <= self->wakelocks_read)
		return;
	pp_glob(&found, WAKEUP_DIR "/*");
	for (size_t i = 0; i < found.gl_pathc; i++)
		read_one(self, found.gl_pathv[i], time, signals);
	globfree(&found);
	self->wakelocks_read = time;
}

static void free_wakelock(struct wakelock *lock)
{
	free(lock->key);
	free(lock->label);
	free(lock);
}

void wakelocks_release(struct devices *self)
{
	hash_release(self->wakelocks, free_wakelock);
}
