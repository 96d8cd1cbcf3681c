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
	size_t size = strcspn(name, "\n") + 1;
	char *tab = memchr(name, '\t', size);

	if (tab)
		*tab = ' ';
	name[size - 1] = '\0';
	*APPEND(symbols->functions, symbols->count) =
		(struct kernel_function){ address, symbols->names_size };
	if (symbols->names_size + size > symbols->names_room) {
		symbols->names_room = 2 * (symbols->names_size + size);
		symbols->names = xreallocarray(symbols->names, symbols->names_room, 1);
	}
	memcpy(symbols->names + symbols->names_size, name, size);
	symbols->names_size += size;
}

void kallsyms_read(struct kallsyms *symbols, FILE *file)
{
	uint64_t highest = 0;
	bool in_order = true;
	char line[640];

	while (file && fgets(line, sizeof(line), file)) {
		char *type = strchrnul(line, ' '), *name = type + strlen(" t ");
		uint64_t address = 0;

		if (strnlen(type, sizeof(" t ")) < sizeof(" t ") || !strchr("tTwW", type[1]) ||
		    is_generated(name))
			continue;
		/* strtoull() would take a third of the time. */
		for (const char *digit = line; digit < type; digit++)
			address = address << 4 | ((*digit & 0xf) + (*digit > '9' ? 9 : 0));
		if (!address)
			continue;
		add_function(symbols, address, name);
		in_order &= address >= highest;
		highest = address;
	}
	if (!in_order)
		sort_by_first(symbols->functions, symbols->count, sizeof(*symbols->functions));
}

void kallsyms_load(struct kallsyms *symbols)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/kallsyms", "re");

	kallsyms_read(symbols, file);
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
