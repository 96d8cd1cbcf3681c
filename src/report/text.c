// SPDX-License-Identifier: GPL-2.0-only
#include "report/text.h"

#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <wchar.h>

#define LINE_WIDTH 80

/* Names are UTF-8 whatever the user's locale is, and so are CSV and JSON. */
static locale_t use_utf8(void)
{
	static locale_t utf8;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return uselocale(utf8);
}

/* The width of the first character, or -1 if it is not safe to print; and its length. */
static int measure_first(const char *text, size_t *length)
{
	mbstate_t state = { 0 };
	wchar_t character;

	*length = 1;
	if (*text >= ' ' && *text <= '~')
		return 1;
	*length = mbrtowc(&character, text, strnlen(text, MB_LEN_MAX), &state);
	if (*length > MB_LEN_MAX) {
		*length = 1;
		return -1;
	}
	/* These reorder the text that follows them. */
	if ((character >= 0x202a && character <= 0x202e) ||
	    (character >= 0x2066 && character <= 0x2069))
		return -1;
	return wcwidth(character);
}

char *text_printable(const char *text, unsigned int flags)
{
	char *printable = xcalloc(4 * strlen(text) + 1, 1), *at = printable;
	locale_t before = use_utf8();

	for (size_t length; *text; text += length) {
		bool safe = measure_first(text, &length) >= 0 ||
			    ((flags & TEXT_KEEP_NEWLINES) && *text == '\n') ||
			    ((flags & TEXT_KEEP_ASCII_CONTROLS) && (unsigned char)*text < ' ');

		for (size_t i = 0; i < length; i++)
			at += safe ? (*at = text[i], 1)
				   : sprintf(at, "\\x%02x", (unsigned char)text[i]);
	}
	uselocale(before);
	return printable;
}

size_t text_width(const char *text)
{
	locale_t before = use_utf8();
	size_t width = 0;

	for (size_t length; *text; text += length) {
		int columns = measure_first(text, &length);

		width += MAX(columns, 0);
	}
	uselocale(before);
	return width;
}

void text_print(FILE *out, const char *format, ...)
{
	AUTO_FREE char *text = NULL, *printable = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	printable = text_printable(text ?: format, TEXT_KEEP_NEWLINES);
	fputs(printable, out);
}

void text_print_wrapped(FILE *out, const char *label, const char *text)
{
	AUTO_FREE char *words = text_printable(text, 0);
	size_t indent = strlen(label), column = indent;
	const char *word;

	fputs(label, out);
	for (char *rest = words; (word = strsep(&rest, " "));) {
		size_t width = text_width(word);

		if (column > indent && column + 1 + width > LINE_WIDTH)
			column = fprintf(out, "\n%*s", (int)indent, "") - 1;
		else if (word != words)
			column += fputc(' ', out) != EOF;
		fputs(word, out);
		column += width;
	}
	fputc('\n', out);
}
