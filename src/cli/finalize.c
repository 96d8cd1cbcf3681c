// SPDX-License-Identifier: GPL-2.0-only
#include "cli/collect.h"
#include "record/result.h"
#include "report/caveats.h"

struct search search_for(const struct arguments *arguments, const char *result)
{
	return (struct search){ result, arguments->search_dirs, arguments->search_dir_count,
				!arguments->quiet && isatty(STDERR_FILENO) };
}

bool is_finalized_at_once(const struct catalog *catalog)
{
	return streq(catalog_info(catalog, "finalization") ?: "full", "full");
}

static char *finalize(const struct arguments *arguments, const char *result, bool only_if_asked,
		      bool tells_what_is_missing)
{
	struct search search = search_for(arguments, result);
	struct caveats caveats = { 0 };
	struct fold fold;
	char *error = fold_descriptions(&fold, result);

	if (!error && fold.catalog.growing)
		error = xasprintf("%s is still being collected", result);
	if (!error && (!only_if_asked || is_finalized_at_once(&fold.catalog)))
		error = symbols_finalize(&fold.catalog, &search);
	if (!error && tells_what_is_missing)
		caveats_find_in_modules(&caveats, &fold.catalog.code);
	complain_of(&caveats);
	fold_release(&fold);
	return error;
}

char *finalize_result(const struct arguments *arguments, const char *result,
		      bool tells_what_is_missing)
{
	return finalize(arguments, result, false, tells_what_is_missing);
}

void finalize_if_asked(const struct arguments *arguments, const char *result)
{
	char *error = finalize(arguments, result, true, false);

	if (error)
		fail(EXIT_FAILURE, error);
}

int run_finalize(const struct arguments *arguments)
{
	char *error = NULL;
	AUTO_FREE char *result = result_find(arguments->result, &error);

	error = error ?: finalize_result(arguments, result, !arguments->quiet);
	return error ? fail(EXIT_FAILURE, error) : EXIT_SUCCESS;
}
