// SPDX-License-Identifier: GPL-2.0-only
#include "report/render.h"
#include "report/text.h"

#include <json.h>

static struct json_object *value_of(const struct column *column, union cell cell)
{
	AUTO_FREE char *text = NULL;
	char number[NUMBER_TEXT_SIZE];

	if (cell_is_unknown(column, cell))
		return NULL;
	if (column->type == COLUMN_TEXT) {
		text = text_printable(cell.text, TEXT_KEEP_ASCII_CONTROLS);
		return json_object_new_string(text);
	}
	format_number(number, column, cell.number, true);
	return json_object_new_double_s(cell.number, number);
}

/* One row at a time, so that memory does not grow with the table. */
void render_json(FILE *out, const struct table *table)
{
	fputc('[', out);
	for (size_t row = 0; row < table->row_count; row++) {
		struct json_object *object = json_object_new_object();

		for (size_t i = 0; i < table->column_count; i++) {
			AUTO_FREE char *name = text_printable(table->columns[i].name, 0);

			json_object_object_add(
				object, name,
				value_of(&table->columns[i], table_row(table, row)[i]));
		}
		fprintf(out, "%s\n%s", row ? "," : "",
			json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
		json_object_put(object);
	}
	fputs("\n]\n", out);
}
