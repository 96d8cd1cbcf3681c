// SPDX-License-Identifier: GPL-2.0-only
#include "report/query.h"

struct filter {
	int column;
	bool negated;
	const char *value;
};

static size_t filter_name_length(const char *filter)
{
	size_t length = strcspn(filter, "=");

	return length - (length && filter[length - 1] == '!');
}

char *filter_column(const char *filter)
{
	return xasprintf("%.*s", (int)filter_name_length(filter), filter);
}

bool query_uses(const struct query *query, const char *column)
{
	for (size_t i = 0; i < query->filter_count; i++)
		if (filter_name_length(query->filters[i]) == strlen(column) &&
		    starts_with(query->filters[i], column))
			return true;
	return list_has(query->group_by, column);
}

static char *no_such_column(const struct table *table, const char *option, const char *name,
			    bool keys_only)
{
	AUTO_FREE char *names = NULL;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if (!(column->flags & COLUMN_INTERNAL) &&
		    (!keys_only || column->merge == MERGE_KEY))
			append_text(&names, ", ", column->name);
	}
	return xasprintf("%s: '%s' is not one of this report's columns to choose from: %s", option,
			 name, names ?: "none");
}

static int visible_column(const struct table *table, const char *name)
{
	int column = table_column(table, name);

	return column >= 0 && !(table->columns[column].flags & COLUMN_INTERNAL) ? column : -1;
}

/* An empty value stands for unknown. A number is compared as the reports print it. */
static bool cell_equals(const struct column *column, union cell cell, const char *value)
{
	char text[NUMBER_TEXT_SIZE];

	if (cell_is_unknown(column, cell))
		return !*value;
	if (column->type == COLUMN_TEXT)
		return streq(cell.text, value);
	format_number(text, column, cell.number, true);
	return *value && strtod(text, NULL) == strtod(value, NULL);
}

/* Finds the filters that apply to "table": those on keys, or those on the other columns. */
static char *parse_filters(const struct query *query, const struct table *table, bool on_keys,
			   struct filter *filters, size_t *count)
{
	*count = 0;
	for (size_t i = 0; i < query->filter_count; i++) {
		const char *text = query->filters[i], *equals = strchr(text, '=');
		AUTO_FREE char *name = filter_column(text);
		int column = visible_column(table, name);
		char *end;

		if (!equals)
			return xasprintf("-filter: '%s' is not COLUMN=VALUE or COLUMN!=VALUE",
					 text);
		if (column < 0 && on_keys)
			return no_such_column(table, "-filter", name, false);
		if (column < 0)
			continue;
		strtod(equals + 1, &end);
		if (table->columns[column].type != COLUMN_TEXT && *end)
			return xasprintf("-filter: %s holds numbers, and '%s' is not one", name,
					 equals + 1);
		if ((table->columns[column].merge == MERGE_KEY) == on_keys)
			filters[(*count)++] =
				(struct filter){ column, equals[-1] == '!', equals + 1 };
	}
	return NULL;
}

static bool row_passes(const struct table *table, size_t row, const struct filter *filters,
		       size_t count, unsigned int only_flag)
{
	for (size_t i = 0; i < count; i++) {
		const struct column *column = &table->columns[filters[i].column];
		union cell cell = table_row(table, row)[filters[i].column];
		bool passes = filters[i].negated && !cell_equals(column, cell, filters[i].value);

		for (size_t k = 0; !filters[i].negated && k < count; k++)
			passes |= filters[k].column == filters[i].column && !filters[k].negated &&
				  cell_equals(column, cell, filters[k].value);
		if (!passes && (!only_flag || (column->flags & only_flag)))
			return false;
	}
	return true;
}

static bool varies(const struct table *table, int column, const bool *keep)
{
	const union cell *first = NULL;

	for (size_t row = 0; row < table->row_count; row++) {
		const union cell *cell = &table_row(table, row)[column];

		if (keep[row] && first && memcmp(cell, first, sizeof(*cell)) != 0)
			return true;
		first = keep[row] ? cell : first;
	}
	return false;
}

static char *choose_keys(const struct query *query, const struct table *table, const bool *keep,
			 int *keys, size_t *count)
{
	AUTO_FREE char *names = xstrdup(query->group_by);
	AUTO_FREE bool *chosen = xcalloc(table->column_count, sizeof(*chosen));
	const char *name;

	for (char *rest = names; (name = strsep(&rest, ","));) {
		int column = visible_column(table, name);

		if (column < 0 || table->columns[column].merge != MERGE_KEY)
			return no_such_column(table, "-group-by", name, true);
		if (!chosen[column])
			keys[(*count)++] = column;
		chosen[column] = true;
	}
	for (int i = 0; i < (int)table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if (column->merge != MERGE_KEY || chosen[i])
			continue;
		if (names ? (column->flags & COLUMN_ALWAYS) && varies(table, i, keep)
			  : !(column->flags & COLUMN_OPTIONAL))
			keys[(*count)++] = i;
	}
	return NULL;
}

struct ordering {
	const struct table *table;
	const struct sort_key *keys;
	const int *columns;
	size_t count;
};

/* Unknown goes last either way, and ties keep their order. */
static int compare_rows(const void *left, const void *right, void *context)
{
	const struct ordering *ordering = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	for (size_t i = 0; i < ordering->count; i++) {
		const struct column *column = &ordering->table->columns[ordering->columns[i]];
		union cell x = table_row(ordering->table, a)[ordering->columns[i]];
		union cell y = table_row(ordering->table, b)[ordering->columns[i]];
		int order = cell_is_unknown(column, x) - cell_is_unknown(column, y);

		if (order)
			return order;
		if (column->type != COLUMN_TEXT)
			order = (x.number > y.number) - (x.number < y.number);
		else if (x.text)
			order = strverscmp(x.text, y.text);
		if (order)
			return ordering->keys[i].descending ? -order : order;
	}
	return (a > b) - (a < b);
}

/* Keeps the listed rows of a table, in the order of "keys". */
static char *arrange(struct table *table, size_t *rows, size_t count, const struct sort_key *keys,
		     size_t key_count)
{
	AUTO_FREE int *columns = xcalloc(key_count, sizeof(*columns));
	struct ordering ordering = { table, keys, columns, key_count };

	for (size_t i = 0; i < key_count; i++) {
		columns[i] = table_column(table, keys[i].column);
		if (columns[i] < 0)
			return no_such_column(table,
					      keys[i].descending ? "-sort-desc" : "-sort-asc",
					      keys[i].column, false);
	}
	qsort_r(rows, count, sizeof(*rows), compare_rows, &ordering);
	table_keep_rows(table, rows, count);
	return NULL;
}

static char *finish(const struct query *query, struct filter *filters, const char *order,
		    struct table *result)
{
	AUTO_FREE size_t *rows = xcalloc(result->row_count, sizeof(*rows));
	struct sort_key usual = { order, true };
	size_t count = 0, filter_count;
	char *error = parse_filters(query, result, false, filters, &filter_count);

	for (size_t i = 0; i < result->row_count; i++)
		if (row_passes(result, i, filters, filter_count, 0))
			rows[count++] = i;
	error = error
			?: arrange(result, rows, count, query->sort_count ? query->sorts : &usual,
				   query->sort_count ?: order != NULL);
	if (query->limit && result->row_count > query->limit) {
		result->omitted_rows = result->row_count - query->limit;
		result->row_count = query->limit;
	}
	return error;
}

char *query_run(const struct query *query, const struct table *table, struct table *result)
{
	AUTO_FREE struct filter *filters = xcalloc(query->filter_count, sizeof(*filters));
	AUTO_FREE int *keys = xcalloc(table->column_count, sizeof(*keys));
	AUTO_FREE bool *keep = xcalloc(table->row_count, sizeof(*keep));
	AUTO_FREE bool *in_scope = xcalloc(table->row_count, sizeof(*in_scope));
	size_t filter_count, key_count = 0;
	char *error = parse_filters(query, table, true, filters, &filter_count);

	*result = (struct table){ .warning = xstrdup(table->warning) };
	for (size_t i = 0; i < table->row_count; i++) {
		keep[i] = row_passes(table, i, filters, filter_count, 0);
		in_scope[i] = row_passes(table, i, filters, filter_count, COLUMN_SCOPE);
	}
	error = error ?: choose_keys(query, table, keep, keys, &key_count);
	if (error)
		return error;
	table_group(table, keys, key_count, keep, in_scope, result);
	return finish(query, filters, table->order, result);
}
