// SPDX-License-Identifier: GPL-2.0-only
#include "compare/budget.h"

#define SPACES " \t"
/* So that 110 is within 100 + 10%, however that rounds. */
#define ROUNDING 1e-12

const char *budget_parse(struct budget *budget, const char *text)
{
	const char *name = text + strspn(text, SPACES), *at = name + strcspn(name, "<>=!" SPACES);
	bool is_signed, is_percent;
	char *end;

	*budget = (struct budget){ text, .metric = xasprintf("%.*s", (int)(at - name), name) };
	at += strspn(at, SPACES);
	if (*at != '<' && *at != '>')
		return "METRIC<=VALUE or METRIC>=VALUE, in quotes for the shell";
	budget->is_floor = *at++ == '>';
	budget->is_strict = *at != '=';
	at += !budget->is_strict;
	at += strspn(at, SPACES);
	is_signed = *at == '+' || *at == '-';
	budget->amount = strtod(at, &end);
	if (end == at || !isfinite(budget->amount))
		return "a metric, <= or >=, and a number";
	end += strspn(end, SPACES);
	is_percent = *end == '%';
	end += is_percent;
	if (end[strspn(end, SPACES)])
		return "one limit, with a point for decimals and no unit; repeat -budget for more";
	if (is_percent && !is_signed && !strstr(budget->metric, "_percent"))
		return "signed if it is relative, as in +5% or -5%";
	budget->kind = !is_signed ? LIMIT_ABSOLUTE : is_percent ? LIMIT_PERCENT : LIMIT_OFFSET;
	return NULL;
}

/* The profiler's own wake-ups are nobody's fault. */
static double value_of(const struct outcomes *outcomes, const char *metric)
{
	double value = outcomes_estimate(outcomes, metric).mean;

	for (size_t i = 0; list_has("wakeups,wakeups_per_s", metric) && i < outcomes->count; i++) {
		const struct outcome *run = &outcomes->runs[i];

		if (run->own_wakeups > 0)
			value -= outcome_metric(run, metric) * run->own_wakeups /
				 outcome_metric(run, "wakeups") / (double)outcomes->count;
	}
	return value;
}

static char *find_flaw(const struct outcomes *outcomes, const char *metric)
{
	const struct set *set = outcomes->set;

	if (set->count < set->planned)
		return xasprintf("%s: only %zu of its %zu runs were finished", set->path,
				 set->count, set->planned);
	for (size_t i = 0; i < outcomes->count; i++) {
		AUTO_FREE char *flaw = outcome_flaw(&outcomes->runs[i], metric);

		if (flaw)
			return xasprintf("%s: %s", set->runs[i], flaw);
	}
	return NULL;
}

struct ruling budget_judge(const struct budget *budget, const struct outcomes *subject,
			   const struct outcomes *baseline)
{
	struct ruling ruling = { value_of(subject, budget->metric), NAN, budget->amount,
				 .reason = find_flaw(subject, budget->metric) };
	double room, rounding;

	if (baseline->count)
		ruling.baseline = value_of(baseline, budget->metric);
	if (budget->kind != LIMIT_ABSOLUTE) {
		ruling.limit *= budget->kind == LIMIT_PERCENT ? ruling.baseline / 100 : 1;
		ruling.limit += ruling.baseline;
		ruling.reason = ruling.reason ?: find_flaw(baseline, budget->metric);
	}
	room = budget->is_floor ? ruling.value - ruling.limit : ruling.limit - ruling.value;
	rounding = ROUNDING * fabs(ruling.limit);
	ruling.passes = !ruling.reason && (budget->is_strict ? room > rounding : room >= -rounding);
	return ruling;
}
