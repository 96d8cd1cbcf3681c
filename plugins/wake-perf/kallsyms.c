// SPDX-License-Identifier: GPL-2.0-only
#include "kallsyms.h"

struct kernel_function {
	uint64_t address;
	size_t name; /* an offset into the names */
};

/* Over half of all symbols are these, and none is the callback of a timer or a work item. */
static bool is_generated(const char *name)
{
	static const char *const prefixes[] = { "__pfx_",
						"__cfi_",
						"__traceiter_",
						"__probestub_",
						"__bpf_trace_",
						"trace_event_raw_",
						"trace_raw_output_",
						"perf_trace_",
						"__x64_",
						"__ia32_",
						"__SCT__" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return true;
	return false;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct kernel_function *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void add_function(struct kallsyms *symbols, uint64_t address, char *name)
{
	char *tab = strchr(name, '\t');

	if (tab)
		*tab = ' ';
	*APPEND(symbols->functions, symbols->count) =
		(struct kernel_function){ address, symbols->names_size };
	for (size_t i = 0, length = strlen(name); i <= length; i++)
		*APPEND(symbols->names, symbols->names_size) = name[i];

	/* The hrtimer's callback took over the name of the low-resolution handler in Linux 6.9. */
	if (streq(name, "tick_sched_timer") || streq(name, "tick_nohz_highres_handler") ||
	    (!symbols->tick_callback && streq(name, "tick_nohz_handler")))
		symbols->tick_callback = address;
}

void kallsyms_load(struct kallsyms *symbols)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/kallsyms", "re");
	char line[640];

	while (file && fgets(line, sizeof(line), file)) {
		char *type;
		uint64_t address = strtoull(line, &type, 16);

		type[strcspn(type, "\n")] = '\0';
		if (address && strlen(type) > strlen(" t ") && strchr("tTwW", type[1]) &&
		    !is_generated(type + strlen(" t ")))
			add_function(symbols, address, type + strlen(" t "));
	}
	if (symbols->count)
		qsort(symbols->functions, symbols->count, sizeof(*symbols->functions),
		      compare_addresses);
}

const char *kallsyms_name(const struct kallsyms *symbols, uint64_t address)
{
	const struct kernel_function wanted = { .address = address }, *found = NULL;

	if (symbols->count)
		found = bsearch(&wanted, symbols->functions, symbols->count, sizeof(wanted),
				compare_addresses);
	return found ? symbols->names + found->name : NULL;
}

void kallsyms_release(struct kallsyms *symbols)
{
	free(symbols->functions);
	free(symbols->names);
}
