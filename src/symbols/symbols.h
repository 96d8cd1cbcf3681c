/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives a result's code its names, and keeps them with it. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "analysis/catalog.h"

#define SYMBOLS_NAME "symbols"

/* Where to look for binaries, debug files and sources, besides where they were. */
struct search {
	const char *result; /* NULL if nothing is kept */
	char **folders;
	size_t folder_count;
	bool shows_progress;
};

struct instruction {
	uint64_t address; /* as a site's */
	char *text;
	struct place *places;
	size_t place_count;
};

/* Each returns NULL, or a message. */
/* Reads the names kept with the result. If there are none, works them out unless told not to. */
char *symbols_load(struct catalog *catalog, const struct search *search);
/* Works them out, keeping any that cannot be improved on, and stores them with the result. */
char *symbols_finalize(struct catalog *catalog, const struct search *search);

/* The function around a site, or nothing if its binary cannot be found. */
size_t symbols_disassemble(const struct site *site, const struct search *search,
			   struct instruction **instructions);
void instructions_free(struct instruction *instructions, size_t count);

/* Libraries that would weigh on every collection are in a module that is loaded for this alone. */
struct symbol_reader {
	void (*resolve)(struct code *code, const struct search *search);
	size_t (*disassemble)(const struct site *site, const struct search *search,
			      struct instruction **instructions);
};

#endif
