// SPDX-License-Identifier: GPL-2.0-only
#include "advice/advice.h"
#include "report/cells.h"
#include "report/render.h"
#include "report/text.h"

static void print_paragraph(FILE *out, const char *indent, const char *label, const char *text)
{
	AUTO_FREE char *padded = xasprintf("%s%-11s", indent, label);

	text_print_wrapped(out, padded, text);
}

static void print_finding(FILE *out, const struct table *table, size_t row, const char *indent)
{
	const char *command = table_text(table, row, "command");

	print_paragraph(out, indent, table_text(table, row, "severity"),
			table_text(table, row, "finding"));
	print_paragraph(out, indent, "  evidence", table_text(table, row, "evidence"));
	print_paragraph(out, indent, "  remedy", table_text(table, row, "remedy"));
	/* On one line however long, so that it can be copied. */
	if (command) {
		AUTO_FREE char *printable = text_printable(command, 0);

		fprintf(out, "%s%-11s%s\n", indent, "  command", printable);
	}
}

void advice_print(FILE *out, const struct table *table, const char *indent)
{
	/* As -group-by can leave it. */
	if (table_column(table, "finding") < 0) {
		render_text(out, table, indent);
		return;
	}
	for (size_t row = 0; row < table->row_count; row++) {
		if (row)
			fputc('\n', out);
		print_finding(out, table, row, indent);
	}
	if (table->omitted_rows)
		fprintf(out, "%s(%zu more)\n", indent, table->omitted_rows);
}
