/* SPDX-License-Identifier: GPL-2.0-only */
/* How an option is described. Each feature keeps its own in a group, beside its action. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "sdk/base.h"

enum action {
	ACTION_COLLECT = 1 << 0,
	ACTION_REPORT = 1 << 1,
	ACTION_COMMAND = 1 << 2,
	ACTION_CHECK = 1 << 3,
	ACTION_LIVE = 1 << 4,
	ACTION_VIEW = 1 << 5,
	ACTION_FINALIZE = 1 << 6,
	ACTION_EXPORT = 1 << 7,
	ACTION_IMPORT = 1 << 8,
	ACTION_METRICS = 1 << 9,
	ACTION_COMPARE = 1 << 10,
	ACTION_BUDGET = 1 << 11,
	ACTION_BOOT = 1 << 12,
	ACTION_FETCH = 1 << 13,
	ACTION_AGENT = 1 << 14,
	ACTION_HELP = 1 << 29,
	ACTION_VERSION = 1 << 30,
};

#define COLLECTING (ACTION_COLLECT | ACTION_COMPARE | ACTION_BOOT)
#define MEASURING (COLLECTING | ACTION_CHECK | ACTION_LIVE | ACTION_METRICS)
#define ANY_ACTION (~0U)

struct arguments;

/* Each takes one option's value, and returns NULL or what the value should have been. */
#define HANDLER(name) \
	static const char *name(struct arguments *arguments, __attribute__((unused)) char *value)

struct option_spec {
	const char *name, *short_name;
	/* Without one, the value is the action's operand. */
	const char *(*take)(struct arguments *arguments, char *value);
	unsigned int actions; /* the others that it goes with */
	/* The action that it is, unless one of those others is given. */
	enum action is;
	int (*run)(const struct arguments *arguments);
	bool is_flag;
	bool takes_two; /* values, which "take" gets one after the other */
};

struct option_group {
	const struct option_spec *specs;
	size_t count;
	/* Optional. Returns NULL, or what is wrong with the options together. */
	char *(*check)(const struct arguments *arguments);
	void (*release)(struct arguments *arguments);
};

/* As typed, for an action that passes options on. */
struct given_option {
	const struct option_spec *spec;
	const char *value;
};

extern const struct option_group common_options, collect_options, report_options, export_options,
	import_options, power_log_options, metrics_options, compare_options, budget_options,
	remote_options, boot_options;

#endif
