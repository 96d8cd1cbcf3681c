// SPDX-License-Identifier: GPL-2.0-only
/* Comparisons and means, for people to read. */
#include "compare/comparison.h"
#include "report/text.h"

#define LABEL "  %-18s"

/* Enough for four digits of a figure of this size. */
static int decimals_for(double size, int most)
{
	return (int)fmin(fmax(3 - floor(log10(fabs(size))), 0), size != 0 ? most : 0);
}

static int decimals_of(const struct change *change)
{
	return decimals_for(fmax(fabs(change->sides[ARM_A].mean), fabs(change->sides[ARM_B].mean)),
			    *change->unit ? 6 : 1);
}

static void print_note(FILE *out, const char *label, const char *text)
{
	AUTO_FREE char *padded = xasprintf(LABEL, label);

	text_print_wrapped(out, padded, text);
}

static void print_side(FILE *out, const struct comparison *comparison, enum arm arm,
		       const char *command)
{
	text_print(out, "%s: %s\n", arm_names[arm], command);
	for (size_t i = 0; i < COMPARED_METRICS; i++) {
		const struct change *change = &comparison->changes[i];
		const struct estimate *side = &change->sides[arm];
		int decimals = decimals_of(change);

		if (isnan(side->mean))
			continue;
		fprintf(out, LABEL "%10.*f", change->label, decimals, side->mean);
		if (!isnan(side->deviation))
			fprintf(out, " %1s +- %.*f", change->unit, decimals, side->deviation);
		fprintf(out, "%s%s\n", *change->unit ? " " : "", change->unit);
	}
	fputc('\n', out);
}

static void print_change(FILE *out, const struct change *change)
{
	double difference = change->difference.mean, margin = change->difference.margin;
	double percent = 100 * ratio(difference, change->sides[ARM_A].mean);
	int decimals = decimals_of(change);
	AUTO_FREE char *share = isnan(percent) ? xstrdup("") : xasprintf("%+.1f%%", percent);
	AUTO_FREE char *interval =
		isnan(margin) ? xstrdup("")
			      : xasprintf("[%+.*f, %+.*f]", decimals, difference - margin, decimals,
					  difference + margin);

	if (change->verdict)
		fprintf(out, LABEL "%+10.*f %1s %8s  %-22s  %s\n", change->label, decimals,
			difference, change->unit, share, interval, change->verdict);
	if (change->note)
		print_note(out, change->verdict ? "" : change->label, change->note);
}

void comparison_print(FILE *out, const struct comparison *comparison, char *const commands[2])
{
	print_side(out, comparison, ARM_A, commands[ARM_A]);
	print_side(out, comparison, ARM_B, commands[ARM_B]);
	if (!isnan(comparison->idle_w.mean))
		fprintf(out, "Idle: %.3f W, subtracted\n\n", comparison->idle_w.mean);
	if (comparison->rounds > 1)
		fprintf(out,
			"B against A, %zu runs of each; %g%% confidence in all verdicts together\n",
			comparison->rounds, 100 * CONFIDENCE);
	else
		fputs("B against A; a verdict takes two runs of each or more\n", out);
	for (size_t i = 0; i < COMPARED_METRICS; i++)
		print_change(out, &comparison->changes[i]);
}

void outcomes_print(FILE *out, const struct outcomes *outcomes)
{
	static const char *const metrics[] = {
		"duration_s",	 "energy_j",	 "average_w",	      "wakeups",
		"wakeups_per_s", "app_wakeups",	 "app_wakeups_per_s", "app_thread_wakeups",
		"app_cpu_s",	 "app_energy_j", "busy_percent",      "lost_records",
		"self_cpu_s",	 "self_wakeups",
	};

	text_print(out, "\npowerprof: %s, %zu run%s: means and their %g%% intervals\n\n",
		   outcomes->set->path, outcomes->count, outcomes->count == 1 ? "" : "s",
		   100 * CONFIDENCE);
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		struct estimate estimate = outcomes_estimate(outcomes, metrics[i]);
		int decimals = decimals_for(estimate.mean, strstr(metrics[i], "wakeups") ? 1 : 6);
		AUTO_FREE char *why = outcome_flaw(outcomes->runs, metrics[i]);

		if (isnan(estimate.mean) && list_has("energy_j,wakeups", metrics[i]))
			print_note(out, metrics[i], why ?: "not measured in every run");
		if (isnan(estimate.mean))
			continue;
		fprintf(out, LABEL "%10.*f", metrics[i], decimals, estimate.mean);
		if (!isnan(estimate.margin))
			fprintf(out, "  [%.*f, %.*f]", decimals, estimate.mean - estimate.margin,
				decimals, estimate.mean + estimate.margin);
		fputc('\n', out);
	}
	for (size_t i = 0; i < outcomes->caveats.count; i++)
		print_note(out, "Note", outcomes->caveats.texts[i]);
}
