// SPDX-License-Identifier: GPL-2.0-only
/* Energy, power and temperature sensors. */
#include "sdk/pace.h"
#include "sdk/rapl.h"
#include "sdk/refuse.h"

#include <errno.h>

#define MAX_WATTS 20000
#define MAX_CELSIUS 250
#define TEMPERATURE_PERIOD (100 * NS_PER_MS)
/* ACPI's meter asks a server's management controller, which takes long and knows no better. */
#define ACPI_METER "power_meter"
#define ACPI_METER_PERIOD NS_PER_S
#define HWMON_DIR "/sys/class/hwmon"

struct sensor {
	int id;
	struct pp_polled input;
	struct pp_polled factor; /* millivolts, where "input" is milliamperes */
	struct pp_polled device_state;
	bool is_temperature, is_level, is_acpi;
};

struct hwmon {
	struct sensor *sensors;
	size_t count;
	uint64_t last_temperatures, last_acpi;
	bool any;
	int error;
};

/* One channel of a chip, such as "power2". */
struct channel {
	const char *folder, *chip, *kind;
	long number;
};

static bool has_file(const struct channel *channel, const char *kind, const char *item)
{
	AUTO_FREE char *path =
		xasprintf("%s/%s%ld_%s", channel->folder, kind, channel->number, item);

	return !access(path, F_OK);
}

static bool is_rail(const struct channel *channel)
{
	return starts_with(channel->chip, "ina2") || starts_with(channel->chip, "ina3");
}

/* A rail goes by its label alone, as on the board's schematic. */
static char *name_of(const struct channel *channel)
{
	const char *kind = streq(channel->kind, "curr") ? "in" : channel->kind;
	char *label = pp_read_text("%s/%s%ld_label", channel->folder, kind, channel->number), *name;

	if (!label && is_rail(channel))
		label = pp_read_text("%s/label", channel->folder)
				?: pp_read_text("%s/of_node/label", channel->folder);
	if (label && is_rail(channel))
		return label;
	name = label ? xasprintf("%s/%s", channel->chip, label)
		     : xasprintf("%s/%s%ld", channel->chip, channel->kind, channel->number);
	free(label);
	return name;
}

/* Two chips of one kind, or two channels with one label, are still two sensors. */
static int add_uniquely(struct pp_host *host, struct pp_counter counter)
{
	const char *name = counter.name;
	int id = host->add_counter(host, &counter);

	for (int copy = 2; id < 0 && copy < PP_MAX_CPUS; copy++) {
		AUTO_FREE char *numbered = xasprintf("%s#%d", name, copy);

		counter.name = numbered;
		id = host->add_counter(host, &counter);
	}
	return id;
}

/* Where there are several, as on Grace, each sees a part of the machine. */
static size_t count_acpi_meters(void)
{
	glob_t found;
	size_t count;

	pp_glob(&found, HWMON_DIR "/*/{,device/}power1_oem_info");
	count = found.gl_pathc;
	globfree(&found);
	return count;
}

static int add_counter(struct pp_host *host, const struct channel *channel,
		       const struct sensor *sensor)
{
	AUTO_FREE char *name = name_of(channel);
	const char *label = strchrnul(name, '/');
	struct pp_counter counter = { .name = name,
				      .role = PP_ROLE_ENERGY,
				      .scale = 1e-6,
				      .max_rate = MAX_WATTS,
				      .flags = sensor->is_level ? PP_COUNTER_LEVEL : 0 };

	/* These drivers repeat RAPL. */
	if (streq(channel->chip, "amd_energy") || streq(channel->chip, "zenergy")) {
		if (!starts_with(label, "/Esocket"))
			return -1;
		return pp_rapl_add_counter(host, PP_RAPL_PACKAGE,
					   (int)strtol(label + strlen("/Esocket"), NULL, 10), 1e-6,
					   0);
	}
	if (sensor->is_temperature) {
		counter.role = PP_ROLE_TEMPERATURE;
		counter.scale = 1e-3;
		counter.max_rate = MAX_CELSIUS;
	} else if (is_rail(channel)) {
		counter.coverage = PP_COVERS_RAIL;
	} else if (sensor->is_acpi) {
		counter.coverage = count_acpi_meters() > 1 ? PP_COVERS_RAIL : PP_COVERS_SYSTEM;
	} else if (streq(name, "xe/pkg")) {
		counter.parent = "xe/card";
	} else if (starts_with(channel->chip, "i915_gt")) {
		counter.parent = "i915/energy1";
	}
	return add_uniquely(host, counter);
}

static void close_sensor(struct sensor *sensor)
{
	pp_polled_close(&sensor->input);
	pp_polled_close(&sensor->factor);
	pp_polled_close(&sensor->device_state);
}

static int open_sensor(struct sensor *sensor, const struct channel *channel, const char *file)
{
	AUTO_FREE char *state = pp_read_text("%s/device/power/runtime_status", channel->folder);
	int error = pp_polled_open(&sensor->input, "%s", file);

	if (!error && streq(channel->kind, "curr"))
		error = pp_polled_open(&sensor->factor, "%s/in%ld_input", channel->folder,
				       channel->number);
	if (state && !streq(state, "unsupported") && !is_rail(channel))
		pp_polled_open(&sensor->device_state, "%s/device/power/runtime_status",
			       channel->folder);
	return error;
}

/* Each channel counts once, by the most direct of its files. */
static bool is_wanted(const struct channel *channel, const char *item)
{
	bool is_current = streq(channel->kind, "curr");

	if (!pp_number_or(1, "%s/%s%ld_enable", channel->folder, is_current ? "in" : channel->kind,
			  channel->number))
		return false;
	if (is_current)
		/* The INA3221's channel 4 is the sum of the others' currents. */
		return is_rail(channel) && channel->number <= 3 &&
		       !has_file(channel, "power", "input");
	if (streq(channel->kind, "power"))
		return !has_file(channel, "energy", "input") &&
		       (streq(item, "_input") || !has_file(channel, "power", "input"));
	/* Asking a disk for its temperature keeps it out of its own sleep states. */
	return !streq(channel->chip, "drivetemp") && !streq(channel->chip, "nvme");
}

static void add_sensor(struct pp_host *host, const char *kind, const char *file)
{
	struct hwmon *self = host->state;
	AUTO_FREE char *folder = xasprintf("%.*s", (int)(strrchr(file, '/') - file), file);
	AUTO_FREE char *chip = pp_read_text("%s/name", folder);
	AUTO_FREE char *supply = pp_read_text("%s/device/type", folder);
	struct sensor sensor = { .is_temperature = streq(kind, "temp"),
				 .is_level = !streq(kind, "energy"),
				 .is_acpi = streq(chip, ACPI_METER) };
	struct channel channel = { folder, chip ?: basename(folder), kind, 0 };
	char *item;
	int error;

	channel.number = strtol(basename(file) + strlen(kind), &item, 10);
	/* A battery's channels are the battery plugin's, which knows when they mean discharge. */
	if (streq(supply, "Battery") || pp_number_or(-1, "%s/device/present", folder) >= 0 ||
	    !is_wanted(&channel, item))
		return;
	self->any = true;
	/* Power must be polled all along, and a sensor on a bus raises interrupts. */
	if (sensor.is_level && !sensor.is_temperature && host->quiet &&
	    host->provided(host, "energy") && !host->knob(host, "energy-total"))
		return;
	error = open_sensor(&sensor, &channel, file);
	self->error = self->error ?: error;
	sensor.id = error ? -1 : add_counter(host, &channel, &sensor);
	if (sensor.id < 0)
		close_sensor(&sensor);
	else
		*APPEND(self->sensors, self->count) = sensor;
}

/* Its files are its device's. So are those of a few old drivers, which list limits as readings. */
static void add_old_acpi_meters(struct pp_host *host)
{
	glob_t files;

	pp_glob(&files, HWMON_DIR "/*/device/power1_average");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *file = files.gl_pathv[i];
		AUTO_FREE char *chip =
			pp_read_text("%.*s/name", (int)(strrchr(file, '/') - file), file);

		if (streq(chip, ACPI_METER))
			add_sensor(host, "power", file);
	}
	globfree(&files);
}

static int probe(struct pp_host *host)
{
	static const struct {
		const char *kind, *items;
	} kinds[] = { { "energy", "input" },
		      { "power", "{input,average}" },
		      { "curr", "input" },
		      { "temp", "input" } };
	struct hwmon *self = host->state;

	for (size_t i = 0; i < ARRAY_SIZE(kinds) - !(host->types & PP_COLLECT_FREQUENCY); i++) {
		glob_t files;

		pp_glob(&files, HWMON_DIR "/*/%s[0-9]*_%s", kinds[i].kind, kinds[i].items);
		for (size_t k = 0; k < files.gl_pathc; k++)
			add_sensor(host, kinds[i].kind, files.gl_pathv[k]);
		globfree(&files);
	}
	add_old_acpi_meters(host);
	if (!self->count && self->error)
		return pp_refuse_errno(host, "cannot read the sensors in " HWMON_DIR, -self->error);
	return self->any ? 0
			 : host->refuse(
				   host, "no such sensor in " HWMON_DIR,
				   "load the sensor's driver, such as ina2xx, coretemp or k10temp");
}

static int read_sensor(struct sensor *sensor, int64_t *value)
{
	int64_t factor = 1;
	char state[16];
	int error;

	/* The read would power the device up. */
	if (pp_polled_read(&sensor->device_state, state, sizeof(state)) > 0 &&
	    starts_with(state, "suspended"))
		return -EAGAIN;
	error = pp_polled_number(&sensor->input, value);
	if (!error && sensor->factor.path)
		error = pp_polled_number(&sensor->factor, &factor);
	return error ?: __builtin_mul_overflow(*value, factor, value) ? -ERANGE : 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct hwmon *self = host->state;
	bool temperatures_due = pp_is_due(&self->last_temperatures, moment, TEMPERATURE_PERIOD);
	bool acpi_due = pp_is_due(&self->last_acpi, moment, ACPI_METER_PERIOD);

	for (size_t i = 0; i < self->count; i++) {
		struct sensor *sensor = &self->sensors[i];
		int64_t value = 0;

		if (sensor->is_acpi && !acpi_due)
			continue;
		if (sensor->is_temperature ? !temperatures_due
					   : !sensor->is_level && !pp_may_interrupt(moment, -1))
			continue;
		if (read_sensor(sensor, &value) || (!sensor->is_level && value < 0))
			host->fail(host, sensor->id);
		else
			host->update(host, sensor->id, value);
	}
}

static void stop(struct pp_host *host)
{
	struct hwmon *self = host->state;

	for (size_t i = 0; i < self->count; i++)
		close_sensor(&self->sensors[i]);
	free(self->sensors);
}

PP_PLUGIN(.name = "hwmon", .provides = "energy,temperature", .types = PP_COLLECT_ANY,
	  .priority = 101, .state_size = sizeof(struct hwmon), .probe = probe, .sample = sample,
	  .stop = stop);
