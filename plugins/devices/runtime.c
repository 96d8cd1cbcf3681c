// SPDX-License-Identifier: GPL-2.0-only
/* Runtime power management: how long each device was active. Reading this wakes no device. */
#include "devices.h"

#define STATES 2

struct reading {
	uint64_t time; /* 0 if there is none */
	int64_t ms[STATES];
	int state; /* active or suspended */
};

struct device {
	char *path;
	uint64_t id;
	char *driver, *control;
	struct reading last;
	UT_hash_handle hh;
};

static void describe(struct devices *self, struct device *device)
{
	AUTO_FREE char *subsystem = link_name(device->path, "subsystem");
	AUTO_FREE char *driver = link_name(device->path, "driver");
	AUTO_FREE char *control = pp_read_text("%s/power/control", device->path);

	if (device->id && streq(driver ?: "", device->driver ?: "") &&
	    (!control || streq(control, device->control)))
		return;
	device->id = device->id ?: ++self->device_ids;
	set_text(&device->driver, driver);
	set_text(&device->control, control);
	self->host->emit(self->host, &(struct pp_record){ .kind = PP_RECORD_DEVICE,
							  .device.id = device->id,
							  .text = { basename(device->path),
								    subsystem, driver, control } });
}

/* Negative for a device that is gone, or not under runtime power management. */
static int read_state(const char *path)
{
	AUTO_FREE char *status = pp_read_text("%s/power/runtime_status", path);

	if (!status || streq(status, "unsupported"))
		return -1;
	return streq(status, "suspended");
}

static void consider(struct devices *self, const char *link)
{
	char *path = read_state(link) < 0 ? NULL : realpath(link, NULL);
	struct device *device;

	if (!path)
		return;
	HASH_FIND_STR(self->devices, path, device);
	if (device) {
		free(path);
	} else {
		device = xcalloc(1, sizeof(*device));
		device->path = path;
		HASH_ADD_KEYPTR(hh, self->devices, path, strlen(path), device);
	}
	describe(self, device);
}

/* Devices come, go and change drivers only with a uevent. */
void runtime_search(struct devices *self)
{
	int64_t uevents = pp_number_or(0, "/sys/kernel/uevent_seqnum");
	glob_t found;

	if (uevents == self->uevents)
		return;
	self->uevents = uevents;
	pp_glob(&found, "/sys/{bus/*/devices,class/*}/*");
	for (size_t i = 0; i < found.gl_pathc; i++)
		consider(self, found.gl_pathv[i]);
	globfree(&found);
}

/* The kernel counts no transitions, so these are the fewest that explain two readings. */
static void count_entries(const struct reading *last, const struct reading *now,
			  uint64_t entries[STATES])
{
	int other = !now->state;

	if (now->state != last->state)
		entries[now->state] = 1;
	else if (now->ms[other] > last->ms[other])
		entries[now->state] = entries[other] = 1;
}

static void emit_use(struct devices *self, struct device *device, const struct reading *now)
{
	const struct reading *last = &device->last;
	struct pp_record record = { .kind = PP_RECORD_DEVICE_USE,
				    .start = last->time,
				    .time = now->time,
				    .device_use.id = device->id };

	for (int i = 0; i < STATES; i++) {
		/* It was unplugged, and another took its place. */
		if (now->ms[i] < last->ms[i])
			return;
		record.device_use.ms[i] = now->ms[i] - last->ms[i];
	}
	count_entries(last, now, record.device_use.entries);
	self->host->emit(self->host, &record);
	if (record.device_use.entries[now->state])
		describe(self, device);
}

static void read_device(struct devices *self, struct device *device, uint64_t time)
{
	struct reading now = { .time = time, .state = read_state(device->path) };

	if (now.state < 0 ||
	    pp_read_number(&now.ms[0], "%s/power/runtime_active_time", device->path) ||
	    pp_read_number(&now.ms[1], "%s/power/runtime_suspended_time", device->path) ||
	    now.ms[0] < 0 || now.ms[1] < 0)
		now.time = 0;
	else if (device->last.time)
		emit_use(self, device, &now);
	device->last = now;
}

void runtime_read(struct devices *self, uint64_t time)
{
	hash_for_each(device, self->devices)
		read_device(self, device, time);
}

static void free_device(struct device *device)
{
	free(device->path);
	free(device->driver);
	free(device->control);
	free(device);
}

void runtime_release(struct devices *self)
{
	hash_release(self->devices, free_device);
}
