// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/kallsyms.h"

struct kernel_function {
	uint64_t address;
	size_t name; /* an offset into the names */
};

/* No function is this long: an address this far past the last is in code without symbols. */
#define LONGEST_FUNCTION 65536

/* Half of all symbols only mark the padding before a function. */
static bool is_generated(const char *name)
{
	return starts_with(name, "__pfx_") || starts_with(name, "__cfi_") || *name == '$';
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
	sort_by_first(symbols->functions, symbols->count, sizeof(*symbols->functions));
}

const char *kallsyms_name(const struct kallsyms *symbols, uint64_t address, uint64_t *offset)
{
	const struct kernel_function *found =
		last_at_most(symbols->functions, symbols->count, sizeof(*found), address);

	*offset = found ? address - found->address : 0;
	return found && *offset < LONGEST_FUNCTION ? symbols->names + found->name : NULL;
}

uint64_t kallsyms_address(const struct kallsyms *symbols, const char *name)
{
	for (size_t i = 0; i < symbols->count; i++)
		if (streq(symbols->names + symbols->functions[i].name, name))
			return symbols->functions[i].address;
	return 0;
}

void kallsyms_release(struct kallsyms *symbols)
{
	free(symbols->functions);
	free(symbols->names);
}
