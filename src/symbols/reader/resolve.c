// SPDX-License-Identifier: GPL-2.0-only
/* Names every site of a result, one module at a time. */
#include "reader.h"

#define PROGRESS_PERIOD (250 * NS_PER_MS)

struct progress {
	bool wanted;
	uint64_t next;
	size_t done, total;
};

static void advance(struct progress *progress)
{
	progress->done++;
	if (!progress->wanted || now_ns() < progress->next)
		return;
	progress->next = now_ns() + PROGRESS_PERIOD;
	fprintf(stderr, "\rpowerprof: naming code, %zu of %zu addresses\033[K", progress->done,
		progress->total);
}

static void resolve_module(struct module *module, struct site **sites, size_t count,
			   struct finder *finder, struct progress *progress)
{
	struct image *image = image_open(finder, module);
	uint64_t address;

	/* Names from a file that has gone since are better than fewer names. */
	if (image && image->found.detail >= module->detail) {
		module->detail = image->found.detail;
		for (size_t i = 0; i < count; i++, advance(progress)) {
			if (!image_address_of(image, sites[i], &address))
				continue;
			places_free(sites[i]->places, sites[i]->place_count);
			sites[i]->place_count = image_places_at(image, address, &sites[i]->places);
		}
	}
	image_close(image);
}

static int compare_modules(const void *left, const void *right)
{
	uint64_t a = (*(struct site *const *)left)->module->key,
		 b = (*(struct site *const *)right)->module->key;

	return (a > b) - (a < b);
}

static void resolve(struct code *code, const struct search *search)
{
	AUTO_FREE struct site **sites = xcalloc(HASH_COUNT(code->sites), sizeof(struct site *));
	struct progress progress = { search->shows_progress, .next = now_ns() + PROGRESS_PERIOD };
	struct finder finder = { .search = search };

	hash_for_each(site, code->sites)
		if (site->module)
			sites[progress.total++] = site;
	qsort(sites, progress.total, sizeof(struct site *), compare_modules);
	for (size_t first = 0, end = 0; first < progress.total; first = end) {
		while (end < progress.total && sites[end]->module == sites[first]->module)
			end++;
		resolve_module(sites[first]->module, sites + first, end - first, &finder,
			       &progress);
	}
	finder_release(&finder);
	if (search->shows_progress)
		fputs("\r\033[K", stderr);
}

__attribute__((visibility("default")))
const struct symbol_reader powerprof_symbol_reader = { resolve, disassemble };
