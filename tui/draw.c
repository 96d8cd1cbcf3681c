// SPDX-License-Identifier: GPL-2.0-only
#include "tui/draw.h"

#include "report/text.h"

#include <math.h>
#include <stdarg.h>

#define MOST_CHARACTERS 1024
#define NOTICE_WIDTH 68

struct line {
	wchar_t text[MOST_CHARACTERS];
	size_t length;
	int width;
};

static int width_of(wchar_t character)
{
	return character < 0x7f ? 1 : MAX(wcwidth(character), 0);
}

static void add_character(struct line *line, wchar_t character)
{
	if (line->length == MOST_CHARACTERS)
		return;
	line->text[line->length++] = character;
	line->width += width_of(character);
}

static void add_foreign(struct line *line, const char *text)
{
	AUTO_FREE char *printable = text_printable(text, 0);

	for (const char *at = printable; *at;) {
		wchar_t character = (unsigned char)*at;
		int length = character < 0x7f	      ? 1
			     : terminal_has_unicode() ? mbtowc(&character, at, strlen(at))
						      : -1;
		char escape[sizeof("\\xff")];

		if (length > 0) {
			add_character(line, character);
			at += length;
			continue;
		}
		snprintf(escape, sizeof(escape), "\\x%02x", (unsigned char)*at++);
		for (const char *part = escape; *part; part++)
			add_character(line, *part);
	}
}

static void line_from(struct line *line, const char *text)
{
	line->length = line->width = 0;
	for (; *text >= ' ' && *text < 0x7f; text++)
		add_character(line, *text);
	if (*text)
		add_foreign(line, text);
}

static void put_line(struct pen *pen, enum style style, struct line *line)
{
	int room = pen->end - pen->x;

	if (room <= 0 || !line->length)
		return;
	if (line->width > room) {
		while (line->width >= room)
			line->width -= width_of(line->text[--line->length]);
		add_character(line, GLYPH(L'…', L'~'));
	}
	terminal_put(pen->x, pen->y, style, line->text, line->length);
	pen->x += line->width;
}

struct pen pen_at(struct area area, int line)
{
	bool inside = line >= 0 && line < area.height;

	return (struct pen){ area.x, area.y + line, area.x + (inside ? area.width : 0) };
}

struct pen pen_take(struct pen *pen, int width)
{
	struct pen part = *pen;

	if (width < 0)
		part.x = pen->end = MAX(pen->end + width, pen->x);
	else
		part.end = pen->x = MIN(pen->x + width, pen->end);
	return part;
}

void pen_text(struct pen *pen, enum style style, const char *text)
{
	struct line line;

	line_from(&line, text);
	put_line(pen, style, &line);
}

void pen_print(struct pen *pen, enum style style, const char *format, ...)
{
	char text[MOST_CHARACTERS];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pen_text(pen, style, text);
}

void pen_repeat(struct pen *pen, enum style style, wchar_t glyph, int count)
{
	wchar_t glyphs[MOST_CHARACTERS];

	count = clamp(count, 0, MIN(pen->end - pen->x, MOST_CHARACTERS));
	/* A frame starts blank. */
	if (count && (glyph != ' ' || (style >= STYLE_BAR && style <= STYLE_CURSOR)))
		terminal_put(pen->x, pen->y, style, wmemset(glyphs, glyph, count), count);
	pen->x += count;
}

void pen_cell(struct pen *pen, enum style style, int width, bool to_right, const char *text)
{
	struct pen cell = pen_take(pen, width);
	struct line line;

	line_from(&line, text);
	if (to_right)
		pen_repeat(&cell, style, ' ', width - line.width);
	put_line(&cell, style, &line);
	pen_repeat(&cell, style, ' ', width);
}

void pen_number(struct pen *pen, enum style style, int width, int decimals, double number)
{
	char text[32] = "-";

	if (isfinite(number))
		snprintf(text, sizeof(text), "%.*f", decimals, number);
	pen_cell(pen, style, width ?: (int)strlen(text), true, text);
}

void pen_gauge(struct pen *pen, enum style style, int width, double fraction)
{
	int full = isnan(fraction) ? 0 : (int)lround(fmin(fmax(fraction, 0), 1) * width);

	pen_repeat(pen, style, GLYPH(L'━', L'='), full);
	pen_repeat(pen, STYLE_RULE, isnan(fraction) ? L' ' : GLYPH(L'─', L'.'), width - full);
}

void pen_depth(struct pen *pen, int level, int count)
{
	static const wchar_t shades[DEPTH_LEVELS] = L"#%*+=-:.";

	pen_repeat(pen, STYLE_DEPTH + level,
		   terminal_has_color() ? GLYPH(L'▆', shades[level]) : shades[level], count);
}

int draw_width(const char *text)
{
	struct line line;

	line_from(&line, text);
	return line.width;
}

int draw_wrapped(struct area area, enum style style, const char *text)
{
	AUTO_FREE char *words = xstrdup(text);
	struct pen pen = pen_at(area, 0);
	const char *word;
	int line = 0;

	for (char *rest = words; (word = strsep(&rest, " "));) {
		if (pen.x > area.x && pen.x + 1 + draw_width(word) > pen.end &&
		    line + 1 < area.height)
			pen = pen_at(area, ++line);
		pen_repeat(&pen, style, ' ', pen.x > area.x);
		pen_text(&pen, style, word);
	}
	return line + 1;
}

struct area draw_panel(struct area area, const char *title, const char *figure)
{
	struct pen pen = pen_at(area_take_top(&area, 1), 0);

	pen_print(&pen, STYLE_TITLE, "%s ", title);
	if (figure)
		pen_print(&pen, STYLE_STRONG, " %s ", figure);
	pen_repeat(&pen, STYLE_RULE, GLYPH(L'─', L'-'), area.width);
	return area;
}

void draw_notice(struct area area, const char *title, const char *text)
{
	area_take_left(&area, MAX(area.width - NOTICE_WIDTH, 2) / 2);
	area.width = MIN(area.width - 1, NOTICE_WIDTH);
	area_take_top(&area, MAX(area.height - 8, 0) / 2);
	area_take_top(&area, draw_wrapped(area, STYLE_WARNING, title) + 1);
	draw_wrapped(area, STYLE_PLAIN, text);
}

struct area area_take_top(struct area *area, int height)
{
	struct area part = { area->x, area->y, area->width, clamp(height, 0, area->height) };

	area->y += part.height;
	area->height -= part.height;
	return part;
}

struct area area_take_bottom(struct area *area, int height)
{
	struct area part = *area;

	*area = area_take_top(&part, part.height - height);
	return part;
}

struct area area_take_left(struct area *area, int width)
{
	struct area part = { area->x, area->y, clamp(width, 0, area->width), area->height };

	area->x += part.width;
	area->width -= part.width;
	return part;
}

struct area area_inset(struct area area)
{
	return (struct area){ area.x + 1, area.y, MAX(area.width - 2, 0), area.height };
}

bool area_holds(struct area area, int x, int y)
{
	return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}
