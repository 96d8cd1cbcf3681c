// SPDX-License-Identifier: GPL-2.0-only
/* In place of the screen, with --disable-screen. */
#include "tui/tui.h"

#define UNUSED __attribute__((unused))

char *tui_open(UNUSED struct tui **tui, const char *instead)
{
	return xasprintf("this powerprof was built without the screen; use %s instead", instead);
}

void tui_close(UNUSED struct tui *tui)
{
}

struct record_sink *tui_observer(UNUSED struct tui *tui)
{
	abort();
}

void tui_watch(UNUSED struct tui *tui, UNUSED struct session *session)
{
	abort();
}

char *tui_view(UNUSED struct tui *tui, UNUSED const struct search *search)
{
	abort();
}
