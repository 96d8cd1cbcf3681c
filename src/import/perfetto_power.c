// SPDX-License-Identifier: GPL-2.0-only
/* Android's power rails and battery counters. */
#include "import/perfetto.h"

#define MICRO 1e-6

enum {
	RAILS_DESCRIPTORS = 1,
	RAILS_READINGS = 2,
	RAIL_INDEX = 1,
	RAIL_NAME = 2,
	READING_TIME_MS = 2,
	READING_MICROJOULES = 3,
	BATTERY_CHARGE_UAH = 1,
	BATTERY_PERCENT = 2,
	BATTERY_CURRENT_UA = 3,
	BATTERY_NAME = 5,
	BATTERY_VOLTAGE_UV = 7,
};

uint32_t perfetto_meter(struct perfetto *perfetto, struct bytes name, struct meter like)
{
	struct draft *draft = perfetto->draft;
	uint32_t *place = pairs_value(&perfetto->meters, texts_intern(&draft->texts, name), 0);

	if (!*place) {
		like.about.name = draft_keep(draft, name);
		like.about.scale = MICRO;
		*APPEND(draft->meters, draft->meter_count) = like;
		*place = draft->meter_count;
	}
	return *place - 1;
}

void perfetto_add_reading(struct perfetto *perfetto, uint32_t meter, uint64_t time, double value)
{
	if (time && draft_cover(perfetto->draft, time))
		draft_add(perfetto->draft,
			  (struct event){ time, meter, .kind = EVENT_READING,
					  .rank = isnan(value) ? RANK_LAST : RANK_FIRST,
					  .value = double_to_bits(value) });
}

static void read_rail(struct perfetto *perfetto, const struct flat *reading)
{
	const struct meter rail = { { .role = PP_ROLE_ENERGY, .coverage = PP_COVERS_RAIL },
				    .reading = READING_SUM };
	uint64_t index = reading->value[RAIL_INDEX], ms = reading->value[READING_TIME_MS];
	const char *name =
		texts_get(&perfetto->draft->texts, pairs_lookup(&perfetto->rails, index, 0));
	/* A ring buffer may have overwritten the names. */
	AUTO_FREE char *numbered = name ? NULL : xasprintf("rail-%u", (unsigned int)index);

	perfetto_add_reading(perfetto, perfetto_meter(perfetto, bytes_of(name ?: numbered), rail),
			     ms ? MIN(ms, MAX_TIME / NS_PER_MS + 1) * NS_PER_MS : perfetto->time,
			     (double)reading->value[READING_MICROJOULES] * MICRO);
}

void perfetto_read_rails(struct perfetto *perfetto, struct bytes rails)
{
	for_each_field(field, rails, &perfetto->malformed) {
		struct flat rail = proto_flatten(
			field.number <= RAILS_READINGS ? field.bytes : (struct bytes){ 0 },
			&perfetto->malformed);

		if (field.number == RAILS_DESCRIPTORS)
			*pairs_value(&perfetto->rails, rail.value[RAIL_INDEX], 0) =
				texts_intern(&perfetto->draft->texts, rail.bytes[RAIL_NAME]);
		else if (field.number == RAILS_READINGS)
			read_rail(perfetto, &rail);
	}
}

static void add_level(struct perfetto *perfetto, const char *battery, const char *suffix,
		      struct pp_counter about, double value)
{
	AUTO_FREE char *name = xasprintf("%s%s", battery, suffix);
	uint32_t meter = perfetto_meter(perfetto, bytes_of(name),
					(struct meter){ about, .reading = READING_LEVEL });

	perfetto_add_reading(perfetto, meter, perfetto->time, value);
}

void perfetto_read_battery(struct perfetto *perfetto, struct bytes message)
{
	static const struct {
		int field;
		const char *suffix, *unit;
	} levels[] = { { BATTERY_CHARGE_UAH, "/charge", "Ah" },
		       { BATTERY_CURRENT_UA, "/current", "A" },
		       { BATTERY_VOLTAGE_UV, "/voltage", "V" } };
	struct flat battery = proto_flatten(message, &perfetto->malformed);
	const char *name = draft_keep(perfetto->draft, battery.bytes[BATTERY_NAME]) ?: "battery";
	double amperes = (double)(int64_t)battery.value[BATTERY_CURRENT_UA] * MICRO;
	double volts = (double)(int64_t)battery.value[BATTERY_VOLTAGE_UV] * MICRO;
	union {
		uint32_t bits;
		float value;
	} percent = { battery.value[BATTERY_PERCENT] };

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		if (battery.present >> levels[i].field & 1)
			add_level(perfetto, name, levels[i].suffix,
				  (struct pp_counter){ .unit = levels[i].unit },
				  (double)(int64_t)battery.value[levels[i].field] * MICRO);
	if (battery.present >> BATTERY_PERCENT & 1)
		add_level(perfetto, name, "/capacity", (struct pp_counter){ .unit = "percent" },
			  percent.value);
	/* A drain is negative. While it charges, a battery says nothing of what the machine uses.
	 */
	if (volts > 0 && (battery.present >> BATTERY_CURRENT_UA & 1))
		add_level(
			perfetto, name, "",
			(struct pp_counter){ .role = PP_ROLE_ENERGY, .coverage = PP_COVERS_SYSTEM },
			amperes < 0 ? -amperes * volts : NAN);
}

/* As in a collection: the batteries or, as one rail may feed another, a rail that is the only one.
 */
void perfetto_choose_total(struct perfetto *perfetto)
{
	struct draft *draft = perfetto->draft;
	size_t counts[PP_COVERS_RAIL + 1] = { 0 };
	enum pp_coverage chosen;

	for (size_t i = 0; i < draft->meter_count; i++)
		counts[draft->meters[i].about.coverage]++;
	chosen = !counts[PP_COVERS_SYSTEM] && counts[PP_COVERS_RAIL] == 1 ? PP_COVERS_RAIL
									  : PP_COVERS_SYSTEM;
	for (size_t i = 0; i < draft->meter_count; i++)
		if (draft->meters[i].about.coverage == chosen)
			draft->meters[i].about.flags |= PP_COUNTER_IN_TOTAL;
}
