// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/settings.h"

#define KEY_SIZE 64

struct setting {
	char key[KEY_SIZE];
	struct setting_value *values;
	size_t count;
	UT_hash_handle hh;
};

static struct setting *find(const struct settings *settings, const char *name, unsigned int cpu,
			    char key[static KEY_SIZE])
{
	struct setting *setting;

	memset(key, 0, KEY_SIZE);
	snprintf(key, KEY_SIZE, "%u %s", cpu, name);
	hash_find(settings->all, key, setting);
	return setting;
}

void settings_add(struct settings *settings, const struct pp_record *record)
{
	char key[KEY_SIZE];
	struct setting *setting = find(settings, record->name ?: "", record->cpu, key);
	uint64_t earliest;

	if (!setting) {
		setting = xcalloc(1, sizeof(*setting));
		memcpy(setting->key, key, KEY_SIZE);
		hash_add(settings->all, setting);
	}
	earliest = setting->count ? setting->values[setting->count - 1].time : 0;
	*APPEND(setting->values, setting->count) =
		(struct setting_value){ MAX(record->time, earliest), xstrdup(record->subject),
					xstrdup(record->reason) };
}

static void free_setting(struct setting *setting)
{
	for (size_t i = 0; i < setting->count; i++) {
		free(setting->values[i].text);
		free(setting->values[i].holders);
	}
	free(setting->values);
	free(setting);
}

void settings_release(struct settings *settings)
{
	hash_release(settings->all, free_setting);
}

size_t settings_during(const struct settings *settings, const char *name, unsigned int cpu,
		       uint64_t from, uint64_t to, const struct setting_value **values)
{
	char key[KEY_SIZE];
	const struct setting *setting = find(settings, name, cpu, key);
	const struct setting_value *last =
		setting ? last_at_most(setting->values, setting->count, sizeof(*last), to) : NULL;

	if (!last)
		return 0;
	*values = last_at_most(setting->values, setting->count, sizeof(*last), MIN(from, to))
			  ?: setting->values;
	return last - *values + 1;
}
