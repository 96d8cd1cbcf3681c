/* SPDX-License-Identifier: GPL-2.0-only */
/* The only part that knows ncurses: colours, keys, and giving the terminal back. */
#ifndef TUI_TERMINAL_H
#define TUI_TERMINAL_H

#include "sdk/base.h"

#include <wchar.h>

#define DEPTH_LEVELS 8

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_RULE,
	STYLE_TITLE,
	STYLE_BAR,
	STYLE_BAR_STRONG,
	STYLE_CHOSEN,
	STYLE_CURSOR,
	STYLE_WARNING,
	STYLE_POWER,
	STYLE_WAKEUPS,
	STYLE_FREQUENCY,
	STYLE_DEPTH, /* plus a level: 0 is busy, and the last is the deepest idle state */
	STYLE_COUNT = STYLE_DEPTH + DEPTH_LEVELS,
};

/* Lower values are bytes. */
enum {
	INPUT_ENTER = '\n',
	INPUT_ESCAPE = 27,
	INPUT_UP = 256,
	INPUT_DOWN,
	INPUT_LEFT,
	INPUT_RIGHT,
	INPUT_PAGE_UP,
	INPUT_PAGE_DOWN,
	INPUT_HOME,
	INPUT_END,
	INPUT_BACKSPACE,
	INPUT_BACK_TAB,
	INPUT_PRESS,
	INPUT_RELEASE,
	INPUT_WHEEL_UP,
	INPUT_WHEEL_DOWN,
	INPUT_OTHER,
};

struct input {
	int key;
	int x, y; /* of the mouse */
};

struct area {
	int x, y, width, height;
};

/* Returns NULL, or why there can be no screen. It writes nothing to the terminal. */
char *terminal_check(void);
void terminal_begin(void);
void terminal_end(void);
bool terminal_has_unicode(void);
bool terminal_has_color(void);
bool terminal_hung_up(void);

/* Returns false when nothing is waiting. A new size comes as INPUT_OTHER. */
bool terminal_read(struct input *input);
/* Starts a blank frame, and returns its size. */
struct area terminal_frame(void);
void terminal_put(int x, int y, enum style style, const wchar_t *text, size_t length);
void terminal_flush(void);
/* Makes the next flush paint everything again. */
void terminal_repaint(void);

#endif
