/* SPDX-License-Identifier: GPL-2.0-only */
/* The screen, as the command line uses it. */
#ifndef TUI_TUI_H
#define TUI_TUI_H

#include "collect/session.h"
#include "symbols/symbols.h"

struct tui;

/* Checks the terminal, and leaves it alone for now. Returns NULL, or why to use "instead". */
char *tui_open(struct tui **tui, const char *instead);
void tui_close(struct tui *tui);

/* For session_begin(). */
struct record_sink *tui_observer(struct tui *tui);
/* Shows a session that has begun, until that ends or the user ends it. */
void tui_watch(struct tui *tui, struct session *session);
/* Shows the search's result until the user quits. Returns NULL, or a message. */
char *tui_view(struct tui *tui, const struct search *search);

#endif
