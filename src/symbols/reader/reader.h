/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the symbol reader: finding a module's files, naming addresses, and disassembly. */
#ifndef SYMBOLS_READER_H
#define SYMBOLS_READER_H

#include "symbols/symbols.h"

#include <elfutils/libdwfl.h>

/* Every ELF file under the search folders, by build-id. Made when it is first needed. */
struct finder {
	const struct search *search;
	struct indexed_file *files;
	bool indexed;
};

struct found {
	char *code, *debug; /* paths, or NULL; they may be the same */
	enum pp_module_detail detail;
};

/* Only files of the module's own build: a rebuilt one would lend wrong names. */
struct found finder_find(struct finder *finder, const struct module *module);
void finder_release(struct finder *finder);

struct symbol {
	uint64_t address, size;
	const char *name;
	int rank; /* among aliases, the lowest is the name that people know */
	bool is_thumb;
};

/* One module's files, opened. */
struct image {
	struct found found;
	Dwfl *session;
	Dwfl_Module *module;
	bool gave_debug;
	uint64_t base; /* the address of the kernel symbol that its sites count from, or 0 */
	struct symbol *symbols;
	size_t symbol_count;
	struct unit_range *units;
	size_t unit_count;
	struct unit *scanned;
};

/* NULL if nothing of the module was found. */
struct image *image_open(struct finder *finder, const struct module *module);
void image_close(struct image *image);
/* A kernel's site is relative to a symbol, which may not be there. */
bool image_address_of(const struct image *image, const struct site *site, uint64_t *address);
const struct symbol *image_symbol_at(const struct image *image, uint64_t address);
/* The innermost first. The caller frees them. */
size_t image_places_at(struct image *image, uint64_t address, struct place **places);
void image_forget_units(struct image *image);
char *demangled(const char *name);

size_t disassemble(const struct site *site, const struct search *search,
		   struct instruction **instructions);

#endif
