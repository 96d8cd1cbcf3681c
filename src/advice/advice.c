// SPDX-License-Identifier: GPL-2.0-only
#include "advice/advice.h"

#include "advice/rule.h"

#define HIGH_SCORE 50
#define MEDIUM_SCORE 25

#define POINT_TO_RULE(name) &name##_rule,
static const struct rule *const rules[] = { RULES(POINT_TO_RULE) };

static const struct column columns[] = {
	{ .name = "finding", COLUMN_TEXT },
	{ .name = "rule", COLUMN_TEXT },
	{ .name = "severity", COLUMN_TEXT, MERGE_SAME },
	{ .name = "score", COLUMN_INTEGER, MERGE_MAX },
	{ .name = "evidence", COLUMN_TEXT, MERGE_SAME },
	{ .name = "remedy", COLUMN_TEXT, MERGE_SAME },
	{ .name = "command", COLUMN_TEXT, MERGE_SAME },
};

struct found {
	char *key;
	struct finding worst;
	const struct rule *rule;
	size_t others;
	UT_hash_handle hh;
};

static void finding_release(struct finding *finding)
{
	free(finding->finding);
	free(finding->evidence);
	free(finding->remedy);
	free(finding->command);
}

void advice_add(struct advice *advice, struct finding finding)
{
	struct found *found;

	HASH_FIND_STR(advice->found, finding.finding, found);
	if (!found) {
		found = xcalloc(1, sizeof(*found));
		*found = (struct found){ xstrdup(finding.finding), finding, .rule = advice->rule };
		HASH_ADD_KEYPTR(hh, advice->found, found->key, strlen(found->key), found);
		return;
	}
	found->others++;
	if (finding.score > found->worst.score) {
		finding_release(&found->worst);
		found->worst = finding;
	} else {
		finding_release(&finding);
	}
}

const char *advice_setting(const struct advice *advice, const char *name, unsigned int cpu)
{
	const struct setting_value *value;
	uint64_t end = advice->stretch->to;

	return settings_during(&advice->catalog->settings, name, cpu, end, end, &value)
		       ? value->text
		       : NULL;
}

void advice_report(const struct advice *advice, const char *name, struct query query,
		   struct table *table)
{
	struct report_input input = *advice->input;

	input.query = &query;
	free(report_run(report_named(name), &input, table));
}

char *advice_report_command(const struct advice *advice, const char *report)
{
	const struct search *search = advice->input->search;
	AUTO_FREE char *result = search && search->result ? shell_word(search->result) : NULL;

	return result ? xasprintf("powerprof -report %s -r %s", report, result) : NULL;
}

static void add_row(struct table *table, const struct found *found)
{
	const struct finding *worst = &found->worst;
	double score = round(fmin(fmax(worst->score, 1), 100));
	const char *severity = score >= HIGH_SCORE     ? "high"
			       : score >= MEDIUM_SCORE ? "medium"
						       : "low";
	AUTO_FREE char *evidence = found->others ? xasprintf("%s This is the worst of %zu alike.",
							     worst->evidence, found->others + 1)
						 : xstrdup(worst->evidence);

	TABLE_ROW(table, TEXT(worst->finding), TEXT(found->rule->name), TEXT(severity),
		  NUMBER(score), TEXT(evidence), TEXT(worst->remedy), TEXT(worst->command));
}

static void free_found(struct found *found)
{
	finding_release(&found->worst);
	free(found->key);
	free(found);
}

/* Why the first of its needs is not met, or NULL. */
static char *why_unchecked(const struct advice *advice, const struct rule *rule)
{
	char *why = NULL;

	for (unsigned int need = 1; need <= rule->needs && !why; need <<= 1)
		why = rule->needs & need ? advice_lacks(advice, need) : NULL;
	return why;
}

/* Names the rules that share each reason, and frees the reasons. */
static char *list_unchecked(char *reasons[static ARRAY_SIZE(rules)])
{
	char *list = NULL;

	for (size_t first = 0; first < ARRAY_SIZE(rules); first++) {
		AUTO_FREE char *why = xstrdup(reasons[first]), *names = NULL, *part = NULL;

		if (!why)
			continue;
		for (size_t i = first; i < ARRAY_SIZE(rules); i++) {
			if (!streq(reasons[i], why))
				continue;
			append_text(&names, ", ", rules[i]->name);
			set_text(&reasons[i], NULL);
		}
		part = xasprintf("%s (%s)", names, why);
		append_text(&list, "; ", part);
	}
	return list;
}

/* Returns which rules could not be checked and why, or NULL. */
static char *check_rules(struct advice *advice)
{
	char *reasons[ARRAY_SIZE(rules)];

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		advice->rule = rules[i];
		reasons[i] = why_unchecked(advice, rules[i]);
		if (!reasons[i])
			rules[i]->check(advice);
	}
	return list_unchecked(reasons);
}

void build_advice(struct table *table, const struct report_input *input)
{
	struct stretch stretch = *input->stretches;
	struct advice advice = { input, input->catalog, &stretch,
				 .seconds = stretch_seconds(&stretch),
				 .cpus = usage_by_cpu(&stretch) };
	AUTO_FREE char *unchecked = NULL;

	/* No rule asks whose energy it was, and that takes the longest to work out. */
	stretch.attribution = NULL;
	figures_compute(&advice.figures, &stretch);
	activity_gather(&advice.activity, &stretch);
	unchecked = check_rules(&advice);

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->order = "score";
	hash_for_each(found, advice.found)
		add_row(table, found);
	if (unchecked)
		table->warning = xasprintf("%sNot checked: %s.",
					   advice.found ? "" : "No findings. ", unchecked);
	else if (!advice.found)
		table->warning = xstrdup("No findings, and every rule was checked.");
	hash_release(advice.found, free_found);
	activity_release(&advice.activity);
	free(advice.cpus);
}
