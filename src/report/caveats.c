// SPDX-License-Identifier: GPL-2.0-only
#include "report/caveats.h"

#include <inttypes.h>
#include <math.h>

/* Below this share of the duration, unseen CPU time changes no figure that is printed. */
#define UNSEEN_WORTH_A_WORD 0.001

void caveats_add(struct caveats *caveats, char *text)
{
	*APPEND(caveats->texts, caveats->count) = text;
}

static void find_in_recording(struct caveats *caveats, const struct catalog *catalog)
{
	const struct schedule *schedule = &catalog->schedule;
	double known = schedule->origin ? to_seconds(schedule->horizon - schedule->origin) : 0;

	if (catalog->growing && schedule->horizon != FOREVER)
		caveats_add(caveats,
			    xasprintf("This result is still being written; the figures cover its "
				      "first %.1f s.",
				      known));
	else if (!catalog->ended && !catalog->growing)
		caveats_add(caveats,
			    xasprintf("This result was cut off: the collector was killed, the "
				      "disk filled up or the file was "
				      "truncated. The figures cover its first %.1f s.",
				      known));
	if (catalog_info(catalog, "cut_off"))
		caveats_add(caveats, xasprintf("The imported file is cut off %s. The figures cover "
					       "what came before.",
					       catalog_info(catalog, "cut_off")));
	if (catalog->damaged_places)
		caveats_add(caveats,
			    xasprintf("This result is damaged: %" PRIu64
				      " bytes could not be read. Totals leave out what they "
				      "held, and names may be missing.",
				      catalog->damaged_bytes));
	if (schedule->data_limit)
		caveats_add(caveats,
			    xasprintf("The data limit was reached after %.1f s. Wake-ups, task "
				      "time and requested states stop "
				      "there, and counters go on. -data-limit raises it.",
				      to_seconds(schedule->data_limit - schedule->origin)));
	if (streq(catalog_info(catalog, "remote"), "streamed") &&
	    catalog_provides(catalog, "wakeups"))
		caveats_add(caveats,
			    xstrdup("The recording was sent over the connection each second, "
				    "and that traffic woke the target too. -detach measures "
				    "without it."));
	for (size_t i = 0; i < catalog->note_count; i++)
		caveats_add(caveats, xstrdup(catalog->notes[i]));
}

static char *describe_gaps(unsigned int reasons)
{
	static const char *const texts[] = {
		[PP_GAP_READ_FAILED] = "reads failed",
		[PP_GAP_IMPLAUSIBLE] = "readings could not be true",
		[PP_GAP_SUSPEND] = "the machine was suspended",
		[PP_GAP_LATE] = "it was read too late to tell how often it wrapped",
	};
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (reasons >> i & 1)
			append_text(&text, "; ", texts[i]);
	return text;
}

static void find_in_meter(struct caveats *caveats, const struct counter_info *meter,
			  const struct stretch *stretch)
{
	AUTO_FREE char *reasons = describe_gaps(meter->gap_reasons);
	double gap = stretch_gap(stretch, stretch_counter(stretch, meter));

	if (counter_is_stuck(meter) && !reasons)
		caveats_add(caveats, xasprintf("%s never advanced, so it is treated as absent.",
					       meter->about.name));
	else if (reasons && gap > 0)
		caveats_add(caveats,
			    xasprintf("%s has a gap of %.3f s, whose joules are left out: %s.",
				      meter->about.name, gap, reasons));
}

static void find_in_figures(struct caveats *caveats, const struct stretch *stretch)
{
	struct figures figures;
	double unseen;

	figures_compute(&figures, stretch);
	unseen = 1 - figures.watched_s / figures.duration_s;
	if (figures.lost_records > 0)
		caveats_add(
			caveats,
			xasprintf(catalog_info(stretch->catalog, "imported")
					  ? "At least %.0f events were lost while the file was "
					    "recorded. Counts are too low by what they held."
					  : "%.0f records were lost, as the collector could not "
					    "keep up. Counts are too low by what they held.",
				  figures.lost_records));
	if (figures.usage.traced && unseen > UNSEEN_WORTH_A_WORD)
		caveats_add(
			caveats,
			xasprintf("%.1f%% of the CPUs' time went unseen. Rates are over the rest.",
				  100 * unseen));
	if (figures.suspended_s > 0)
		caveats_add(
			caveats,
			xasprintf("The machine was suspended for %.1f s, which is not measured.",
				  figures.suspended_s));
	hash_for_each(counter, stretch->catalog->counters)
		if (counter->about.role == PP_ROLE_ENERGY && figures.duration_s > 0)
			find_in_meter(caveats, counter, stretch);
}

void caveats_find(struct caveats *caveats, const struct catalog *catalog,
		  const struct stretch *stretches, size_t count)
{
	struct tally all = { 0 };
	struct stretch whole;

	*caveats = (struct caveats){ 0 };
	find_in_recording(caveats, catalog);
	if (!count)
		return;
	whole = stretches[0];
	whole.to = stretches[count - 1].to;
	whole.attribution = NULL;
	for (size_t i = 0; count > 1 && i < count; i++) {
		tally_add(&all, stretches[i].tally);
		whole.tally = &all;
	}
	find_in_figures(caveats, &whole);
	tally_release(&all);
}

void caveats_release(struct caveats *caveats)
{
	for (size_t i = 0; i < caveats->count; i++)
		free(caveats->texts[i]);
	free(caveats->texts);
}

static int helpfulness(const struct source_info *source)
{
	if (starts_with(source->remedy, PP_OPTIONAL))
		return 0;
	return strstr(source->remedy ?: "", "sudo") ? 2 : 1;
}

/* Whether a collection of these types would have measured it, given a plugin. */
static bool is_measured_by(const char *types, const char *provides)
{
	static const struct {
		const char *type, *provides;
	} measures[] = {
		{ "sleep", "wakeups,idle,cpuidle,residency,apwr" },
		{ "frequency", "residency" },
		{ "energy", "wakeups,idle,cpuidle,apwr" },
		{ "hotspots", "wakeups,idle,cpuidle,hotspots" },
		{ "advanced-hotspots", "wakeups,idle,cpuidle,hotspots" },
		{ "devices", "devices,wakelocks,suspend" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		if (list_has(types, measures[i].type) && list_has(measures[i].provides, provides))
			return true;
	return list_has(types, "all") || list_has("energy,temperature,frequency", provides);
}

static char *why_no_source(const struct catalog *catalog, const char *provides)
{
	const char *types = catalog_info(catalog, "types") ?: "";

	if (catalog_info(catalog, "imported"))
		return xstrdup("the imported file does not hold it");
	if (!is_measured_by(types, provides))
		return xasprintf("-collect %s does not measure it; -collect all does", types);
	for (size_t i = 0; i < catalog->source_count; i++)
		if (catalog->sources[i].state == PP_SOURCE_UNAVAILABLE &&
		    !catalog->sources[i].provides && catalog->sources[i].reason)
			return xasprintf("%s could not be loaded: %s", catalog->sources[i].name,
					 catalog->sources[i].reason);
	return xstrdup("no plugin for it was installed; see ./configure --help");
}

char *why_missing(const struct catalog *catalog, const char *provides)
{
	const struct source_info *best = NULL;
	/* A trace can have task time, which makes it a source of wake-ups, and yet no sleeps. */
	bool in_part = streq(provides, "wakeups") && catalog_lacks(catalog, "sleeps");
	bool took_part = false;

	/* One reason is enough: the best source's that the user can do something about. */
	for (size_t i = 0; i < catalog->source_count; i++) {
		const struct source_info *source = &catalog->sources[i];

		if (!list_has(source->provides, provides) && !streq(source->name, provides))
			continue;
		took_part = true;
		if (source->state == PP_SOURCE_UNAVAILABLE && source->reason &&
		    (!best || helpfulness(source) > helpfulness(best)))
			best = source;
	}
	/* A plugin that the collection's type had no use for is on standby too. */
	took_part &= is_measured_by(catalog_info(catalog, "types") ?: "all", provides);
	if ((catalog_provides(catalog, provides) && !in_part) || (took_part && !best))
		return xstrdup("nothing was measured in this time");
	if (!best)
		return why_no_source(catalog, provides);
	return xasprintf("%s%s%s", best->reason, best->remedy ? "; " : "", best->remedy ?: "");
}

char *why_no_energy(const struct catalog *catalog)
{
	bool any_meter = false;

	hash_for_each(counter, catalog->counters) {
		if (counter->about.flags & PP_COUNTER_IN_TOTAL)
			return xstrdup("its meter gave no usable readings in this time");
		any_meter |= counter->about.role == PP_ROLE_ENERGY;
	}
	if (any_meter)
		return xstrdup("no meter is known to cover the processor; name those that make the "
			       "total with -knob energy-total=NAME[,NAME]");
	return why_missing(catalog, "energy");
}

static char *why_no_rows(const struct stretch *stretch, const char *needs)
{
	struct usage usage = usage_of_machine(stretch);

	if (streq(needs, "wakeups") && usage.traced && usage.wakeups == 0)
		return xstrdup(
			"no CPU left idle in this time; -report processes has thread_wakeups");
	if (streq(needs, "suspend") && catalog_provides(stretch->catalog, needs) &&
	    stretch_seconds(stretch) > 0)
		return xstrdup("the machine did not suspend in this time");
	return why_missing(stretch->catalog, needs);
}

void caveats_add_no_rows(struct caveats *caveats, const struct stretch *stretch, const char *needs)
{
	AUTO_FREE char *why = why_no_rows(stretch, needs);

	caveats_add(caveats, xasprintf("no rows: %s", why));
}
