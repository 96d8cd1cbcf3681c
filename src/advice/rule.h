/* SPDX-License-Identifier: GPL-2.0-only */
/* What a rule sees, and how it reports. A new one is a file in rules/, and a word in RULES. */
#ifndef ADVICE_RULE_H
#define ADVICE_RULE_H

#include "advice/activity.h"
#include "analysis/figures.h"
#include "report/reports.h"
#include "sdk/shell.h"

/* clang-format off */
#define RULES(each) \
	each(polling) \
	each(relaunching) \
	each(shared_timers) \
	each(spinning) \
	each(short_sleeps) \
	each(disabled_state) \
	each(latency_request) \
	each(resume_latency) \
	each(boot_option) \
	each(not_achieved) \
	each(package_cpu) \
	each(package_device) \
	each(interrupt_storm) \
	each(interrupt_load) \
	each(throttling) \
	each(pinned_frequency) \
	each(active_device) \
	each(wakelock) \
	each(shallow_suspend) \
	each(aborted_suspend)
/* clang-format on */

/* The data that a rule may need. Without it, the rule is listed as not checked. */
enum need {
	NEEDS_TIME = 1 << 0,   /* long enough for rates and shares to mean something */
	NEEDS_SLEEPS = 1 << 1, /* each one, from a trace */
	NEEDS_CAUSES = 1 << 2, /* of wake-ups, on CPUs that had the time to sleep */
	NEEDS_TASK_TIME = 1 << 3,
	NEEDS_EVERY_RECORD = 1 << 4, /* none was lost */
	NEEDS_LOAD = 1 << 5,	     /* the share of the time that CPUs idled */
	NEEDS_IDLE_STATES = 1 << 6,
	NEEDS_CORE_STATES = 1 << 7,
	NEEDS_PACKAGE_STATES = 1 << 8,
	NEEDS_THROTTLING = 1 << 9,
	NEEDS_DEVICES = 1 << 10,
	NEEDS_SUSPEND_DEPTH = 1 << 11,
	NEEDS_SETTINGS = 1 << 12,
	NEEDS_GOVERNOR = 1 << 13,
	NEEDS_LATENCY_LIMIT = 1 << 14,
};

struct advice {
	const struct report_input *input;
	const struct catalog *catalog;
	const struct stretch *stretch;
	double seconds; /* that were measured */
	struct figures figures;
	struct usage *cpus; /* one for each below the catalog's "cpu_end" */
	struct activity activity;

	const struct rule *rule; /* that is being checked */
	struct found *found;
};

struct rule {
	const char *name;
	unsigned int needs;
	void (*check)(struct advice *advice);
};

#define DECLARE_RULE(name) extern const struct rule name##_rule;
RULES(DECLARE_RULE)

struct finding {
	double score;  /* from 0 to 100; it ranks findings, and measures nothing */
	char *finding; /* without figures or pids, so that it reads the same in the next run */
	char *evidence, *remedy;
	char *command; /* for a shell, with every name quoted; may be NULL */
};

/* Takes the texts over. Of findings that read the same, the worst stands for all. */
void advice_add(struct advice *advice, struct finding finding);
/* Why this need is not met, or NULL if it is. The caller frees it. */
char *advice_lacks(const struct advice *advice, enum need need);

/* A setting's last value in the stretch, or NULL. Those of the whole machine are CPU 0's. */
const char *advice_setting(const struct advice *advice, const char *name, unsigned int cpu);
/* Runs another report on the same stretch. */
void advice_report(const struct advice *advice, const char *name, struct query query,
		   struct table *table);
/* The command line that prints a report of this result. The caller frees it. */
char *advice_report_command(const struct advice *advice, const char *report);

/* Grows by 25 with each tenfold of wake-ups a second: 10 at 10, and 60 at 1000. */
static inline double score_of_rate(double per_second)
{
	return 25 * log10(per_second) - 15;
}

#endif
