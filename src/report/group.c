// SPDX-License-Identifier: GPL-2.0-only
/* Merges a table's rows by some of its keys. */
#include "report/query.h"
#include "sdk/hash.h"

/* A column that is no key, as far as it has been merged. */
struct figure {
	union cell cell;
	double weight; /* behind a mean, or the commonest */
};

/* Its key lies behind the figures. */
struct group {
	UT_hash_handle hh;
	const union cell *first_row;
	double total; /* in a group of scopes: what its percentages are of */
	struct figure figures[];
};

struct grouping {
	const struct table *table;
	const int *keys;
	size_t key_count;
	unsigned int only_flag; /* if set, the other keys are ignored */
	struct group *groups;
	uint64_t *scratch;
	const int *places; /* by column: its place among the figures, or -1 */
	size_t figure_count;
};

static struct group *group_of(struct grouping *grouping, const union cell *row)
{
	size_t size = grouping->key_count * sizeof(uint64_t);
	struct group *group;

	memset(grouping->scratch, 0, size);
	for (size_t i = 0; i < grouping->key_count; i++)
		if (!grouping->only_flag ||
		    (grouping->table->columns[grouping->keys[i]].flags & grouping->only_flag))
			memcpy(&grouping->scratch[i], &row[grouping->keys[i]], sizeof(uint64_t));
	HASH_FIND(hh, grouping->groups, grouping->scratch, size, group);
	if (!group) {
		void *key;

		group = xcalloc(1, sizeof(*group) + grouping->figure_count * sizeof(struct figure) +
					   size);
		key = memcpy(group->figures + grouping->figure_count, grouping->scratch, size);
		HASH_ADD_KEYPTR(hh, grouping->groups, key, size, group);
	}
	return group;
}

static void merge_cell(const struct column *column, union cell *into, union cell cell)
{
	if (cell_is_unknown(column, cell))
		return;
	if (column->type == COLUMN_TEXT)
		into->text = !into->text || into->text == cell.text ? cell.text : "(several)";
	else if (column->merge == MERGE_MAX)
		into->number = fmax(into->number, cell.number);
	else if (column->merge == MERGE_SAME)
		into->number = into->number == cell.number ? cell.number : NAN;
	else
		into->number = (isnan(into->number) ? 0 : into->number) + cell.number;
}

static void merge_mean(struct figure *into, double value, double weight)
{
	if (isnan(value) || !(weight > 0))
		return;
	if (into->weight > 0)
		value = (into->cell.number * into->weight + value * weight) /
			(into->weight + weight);
	*into = (struct figure){ NUMBER(value), into->weight + weight };
}

static void merge_commonest(struct figure *into, union cell cell, double weight)
{
	if (weight > into->weight)
		*into = (struct figure){ cell, weight };
}

static void merge_row(struct grouping *grouping, const union cell *row, const int *weights)
{
	const struct table *table = grouping->table;
	struct group *group = group_of(grouping, row);
	bool first = !group->first_row;

	group->first_row = group->first_row ?: row;
	for (size_t i = 0; i < table->column_count; i++) {
		double weight = weights[i] < 0 ? 1 : row[weights[i]].number;
		struct figure *figure;

		if (grouping->places[i] < 0)
			continue;
		figure = &group->figures[grouping->places[i]];
		if (first)
			figure->cell = row[i];
		if (table->columns[i].merge == MERGE_MEAN)
			merge_mean(figure, row[i].number, weight);
		else if (table->columns[i].merge == MERGE_COMMONEST)
			merge_commonest(figure, row[i], weight);
		else if (!first)
			merge_cell(&table->columns[i], &figure->cell, row[i]);
	}
}

static union cell cell_of(const struct grouping *grouping, const struct group *group, int column)
{
	int place = grouping->places[column];

	return place < 0 ? group->first_row[column] : group->figures[place].cell;
}

/* The keys come first, in the order asked for. Returns how many columns are shown. */
static size_t choose_columns(const struct table *table, const int *keys, size_t key_count,
			     int *shown)
{
	size_t count = 0;

	for (size_t i = 0; i < key_count; i++)
		if (!(table->columns[keys[i]].flags & (COLUMN_INTERNAL | COLUMN_LAST)))
			shown[count++] = keys[i];
	for (size_t i = 0; i < table->column_count; i++)
		if (table->columns[i].merge != MERGE_KEY)
			shown[count++] = (int)i;
	for (size_t i = 0; i < key_count; i++)
		if (table->columns[keys[i]].flags & COLUMN_LAST)
			shown[count++] = keys[i];
	return count;
}

void table_group(const struct table *table, const int *keys, size_t key_count, const bool *keep,
		 const bool *in_scope, struct table *result)
{
	AUTO_FREE uint64_t *scratch = xcalloc(key_count, sizeof(*scratch));
	AUTO_FREE int *shown = xcalloc(table->column_count, sizeof(*shown));
	AUTO_FREE int *weights = xcalloc(table->column_count, sizeof(*weights));
	AUTO_FREE int *places = xcalloc(table->column_count, sizeof(*places));
	AUTO_FREE union cell *cells = xcalloc(table->column_count, sizeof(*cells));
	struct grouping rows = { table, keys, key_count, 0, .scratch = scratch, places };
	struct grouping scopes = { table, keys, key_count, COLUMN_SCOPE, .scratch = scratch };
	size_t shown_count = choose_columns(table, keys, key_count, shown);
	int base = table_column(table, table->percent_of);

	for (size_t i = 0; i < table->column_count; i++) {
		weights[i] = table_column(table, table->columns[i].weight ?: table->weight);
		places[i] = table->columns[i].merge == MERGE_KEY ? -1 : (int)rows.figure_count++;
	}
	for (size_t i = 0; i < table->row_count; i++) {
		const union cell *row = table_row(table, i);

		if (keep[i])
			merge_row(&rows, row, weights);
		if (base >= 0 && in_scope[i])
			group_of(&scopes, row)->total += fmax(row[base].number, 0);
	}

	for (size_t i = 0; i < shown_count; i++)
		table_add_columns(result, &table->columns[shown[i]], 1);
	hash_for_each(group, rows.groups) {
		for (size_t i = 0; i < shown_count; i++) {
			cells[i] = cell_of(&rows, group, shown[i]);
			if (base >= 0 && table->columns[shown[i]].merge == MERGE_PERCENT)
				cells[i].number = 100 * cell_of(&rows, group, base).number /
						  group_of(&scopes, group->first_row)->total;
		}
		table_add_row(result, cells);
	}
	hash_release(rows.groups, free);
	hash_release(scopes.groups, free);
}
