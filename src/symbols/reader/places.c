// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source line of an address, through each function that was inlined there. Units and their
 * inlined calls are indexed once: libdw would walk a whole unit for every address, and without
 * .debug_aranges, which clang leaves out, it finds none.
 */
#include "reader.h"

#include <dwarf.h>

#define MAX_NESTING 256

struct unit_range {
	uint64_t start, end;
	Dwarf_Off offset;
};

/* Outer scopes come before the ones inside them. */
struct unit {
	Dwarf_Off key;
	Dwarf_Die die;
	struct scope {
		uint64_t start, end;
		Dwarf_Die die;
	} * inlined;
	size_t count;
	UT_hash_handle hh;
};

#define for_each_range(die, start, end)             \
	for (Dwarf_Addr base_, start, end, at_ = 0; \
	     (ptrdiff_t)(at_ = dwarf_ranges(die, at_, &base_, &(start), &(end))) > 0;)

static void index_units(struct image *image, Dwarf *debug)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	/* A first one that holds nothing, so that a module without units is not indexed again. */
	APPEND(image->units, image->unit_count)->end = 0;
	while (!dwarf_get_units(debug, unit, &unit, NULL, NULL, &die, NULL))
		for_each_range(&die, start, end) * APPEND(image->units, image->unit_count) =
			(struct unit_range){ start, end, dwarf_dieoffset(&die) };
	sort_by_first(image->units, image->unit_count, sizeof(*image->units));
}

static void collect_inlined(struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	for (int more = depth < MAX_NESTING ? dwarf_child(parent, &die) : 1; !more;
	     more = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			for_each_range(&die, start, end) * APPEND(unit->inlined, unit->count) =
				(struct scope){ start, end, die };
		collect_inlined(unit, &die, depth + 1);
	}
}

static struct unit *unit_at(struct image *image, Dwarf *debug, uint64_t address)
{
	const struct unit_range *range;
	struct unit *unit;

	if (!image->unit_count)
		index_units(image, debug);
	range = last_at_most(image->units, image->unit_count, sizeof(*range), address);
	if (!range || address >= range->end)
		return NULL;
	hash_find(image->scanned, &range->offset, unit);
	if (!unit) {
		unit = xcalloc(1, sizeof(*unit));
		unit->key = range->offset;
		if (dwarf_offdie(debug, range->offset, &unit->die))
			collect_inlined(unit, &unit->die, 0);
		hash_add(image->scanned, unit);
	}
	return unit;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static char *full_path(struct unit *unit, const char *file)
{
	const char *folder = text_of(&unit->die, DW_AT_comp_dir);

	return file && *file != '/' && folder && !starts_with(file, folder)
		       ? xasprintf("%s/%s", folder, file)
		       : xstrdup(file);
}

static char *inlined_name(Dwarf_Die *die)
{
	const char *linkage = text_of(die, DW_AT_linkage_name);

	return demangled(starts_with(linkage, "_Z") ? linkage : text_of(die, DW_AT_name));
}

size_t image_places_at(struct image *image, uint64_t address, struct place **places)
{
	const struct symbol *symbol = image_symbol_at(image, address);
	Dwarf_Addr bias = 0;
	Dwarf *debug = image->found.detail == PP_DETAIL_LINES
			       ? dwfl_module_getdwarf(image->module, &bias)
			       : NULL;
	struct unit *unit = debug ? unit_at(image, debug, address - bias) : NULL;
	Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address - bias) : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	Dwarf_Files *files = NULL;
	size_t count = 0;
	int line = 0;

	*places = NULL;
	if (row && !dwarf_lineno(row, &line))
		dwarf_getsrcfiles(&unit->die, &files, NULL);
	for (size_t i = row ? unit->count : 0; i--;) {
		Dwarf_Die *call = &unit->inlined[i].die;

		if (address - bias < unit->inlined[i].start ||
		    address - bias >= unit->inlined[i].end)
			continue;
		*APPEND(*places, count) =
			(struct place){ inlined_name(call), full_path(unit, file), line };
		file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
		line = (int)number_of(call, DW_AT_call_line);
	}
	if (symbol || row)
		*APPEND(*places, count) =
			(struct place){ symbol ? demangled(symbol->name) : NULL,
					row ? full_path(unit, file) : NULL, line };
	return count;
}

static void free_unit(struct unit *unit)
{
	free(unit->inlined);
	free(unit);
}

void image_forget_units(struct image *image)
{
	hash_release(image->scanned, free_unit);
	free(image->units);
}
