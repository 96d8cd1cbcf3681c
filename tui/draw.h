/* SPDX-License-Identifier: GPL-2.0-only */
/* Text and shapes. Nothing leaves its area, and no name can be anything but text. */
#ifndef TUI_DRAW_H
#define TUI_DRAW_H

#include "tui/terminal.h"

#define GLYPH(unicode, ascii) (terminal_has_unicode() ? (unicode) : (ascii))

/* Writes along one line, up to "end". */
struct pen {
	int x, y, end;
};

/* A line outside the area gives a pen that writes nothing. */
struct pen pen_at(struct area area, int line);
/* Takes the next "width" columns of a pen, or the last if it is negative. */
struct pen pen_take(struct pen *pen, int width);
void pen_text(struct pen *pen, enum style style, const char *text);
void pen_print(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3);
void pen_repeat(struct pen *pen, enum style style, wchar_t glyph, int count);
/* Fills "width" columns. */
void pen_cell(struct pen *pen, enum style style, int width, bool to_right, const char *text);
/* A dash if it is unknown. A width of 0 is the number's own. */
void pen_number(struct pen *pen, enum style style, int width, int decimals, double number);
void pen_gauge(struct pen *pen, enum style style, int width, double fraction);
/* "level" is as in STYLE_DEPTH. Without colour, the glyph tells it. */
void pen_depth(struct pen *pen, int level, int count);

int draw_width(const char *text);
/* Returns the lines that it took. */
int draw_wrapped(struct area area, enum style style, const char *text);
/* A rule with a title, and a figure after that. Returns the area under it. */
struct area draw_panel(struct area area, const char *title, const char *figure);
/* The whole area says why it is empty. */
void draw_notice(struct area area, const char *title, const char *text);

/* These cut a part off an area, and return the part. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
struct area area_take_left(struct area *area, int width);
struct area area_inset(struct area area);
bool area_holds(struct area area, int x, int y);

static inline int clamp(int value, int low, int high)
{
	return MAX(MIN(value, high), low);
}

#endif
