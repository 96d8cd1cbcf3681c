// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "record/result.h"
#include "tui/tui.h"

int run_view(const struct arguments *arguments)
{
	struct tui *tui = NULL;
	char *error = NULL;
	AUTO_FREE char *result = result_find(arguments->result, &error);
	struct search search = search_for(arguments, result);

	search.shows_progress = false;
	error = error ?: tui_open(&tui, "-report summary") ?: tui_view(tui, &search);
	tui_close(tui);
	return error ? fail(EXIT_FAILURE, error) : EXIT_SUCCESS;
}
