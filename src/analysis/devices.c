// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/devices.h"

/* A device is described again when its driver or its setting changes. The last word counts. */
void devices_describe(struct devices *devices, const struct pp_record *record)
{
	struct device **table =
		record->kind == PP_RECORD_DEVICE ? &devices->devices : &devices->wakelocks;
	struct device *device;

	hash_find(*table, &record->device.id, device);
	if (!device) {
		device = xcalloc(1, sizeof(*device));
		device->key = record->device.id;
		hash_add(*table, device);
	}
	set_text(&device->name, record->name);
	set_text(&device->parent, record->subject);
	set_text(&device->driver, record->driver);
	set_text(&device->control, record->control);
}

void devices_add_suspend(struct devices *devices, const struct pp_record *record)
{
	struct pp_record *copy = APPEND(devices->suspends, devices->suspend_count);

	*copy = *record;
	for (int i = 0; i < PP_RECORD_TEXTS; i++)
		copy->text[i] = xstrdup(record->text[i]);
}

static void free_device(struct device *device)
{
	free(device->name);
	free(device->parent);
	free(device->driver);
	free(device->control);
	free(device);
}

void devices_release(struct devices *devices)
{
	hash_release(devices->devices, free_device);
	hash_release(devices->wakelocks, free_device);
	for (size_t i = 0; i < devices->suspend_count; i++)
		for (int text = 0; text < PP_RECORD_TEXTS; text++)
			free((char *)devices->suspends[i].text[text]);
	free(devices->suspends);
}
