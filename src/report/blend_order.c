// SPDX-License-Identifier: GPL-2.0-only
/* The order of a blend's rows. */
#include "report/blend.h"
#include "sdk/hash.h"

/* A node of a tree weighs as much as the heaviest row in it or below it. */
struct node {
	UT_hash_handle hh;
	double weight;
};

struct ranking {
	const struct table *table;
	int *columns; /* whose sizes decide, one after the other */
	size_t column_count;
	int path; /* -1 unless it is a tree */
	struct node *nodes;
};

/* Unknown is less than anything, and a change from nothing is larger than any percentage. */
static double size_at(const struct ranking *ranking, size_t row, size_t rank)
{
	int column = ranking->columns[rank];
	const union cell *cell = &table_row(ranking->table, row)[column];

	if (ranking->table->columns[column].type == COLUMN_TEXT)
		return cell->text != NULL;
	if (isnan(cell->number) && streq(ranking->table->columns[column].name, CHANGE_COLUMN))
		return cell[-1].number == 0 ? 0 : isnan(cell[-1].number) ? -1 : INFINITY;
	return fmax(fabs(cell->number), -1);
}

static struct node *node_at(const struct ranking *ranking, const char *path, size_t length)
{
	struct node *node;

	HASH_FIND(hh, ranking->nodes, path, length, node);
	return node;
}

static void weigh_nodes(struct ranking *ranking, size_t row)
{
	const char *path = table_row(ranking->table, row)[ranking->path].text;
	double weight = size_at(ranking, row, 0);

	for (const char *end = strchr(path, '\0'); end; end = memrchr(path, ';', end - path)) {
		struct node *node = node_at(ranking, path, end - path);

		if (node && node->weight >= weight)
			return;
		if (!node) {
			node = xcalloc(1, sizeof(*node));
			HASH_ADD_KEYPTR(hh, ranking->nodes, path, end - path, node);
		}
		node->weight = weight;
	}
}

/* A node comes before its children, and they go by their weight. */
static int compare_paths(const struct ranking *ranking, const char *a, const char *b)
{
	size_t same = 0, a_end, b_end;
	double a_weight, b_weight;

	while (a[same] && a[same] == b[same])
		same++;
	a_end = same + strcspn(a + same, ";");
	b_end = same + strcspn(b + same, ";");
	if (a_end == same && b_end == same)
		return a[same] - b[same];
	a_weight = node_at(ranking, a, a_end)->weight;
	b_weight = node_at(ranking, b, b_end)->weight;
	if (a_weight != b_weight)
		return a_weight < b_weight ? 1 : -1;
	return (a_end == same ? 0 : (unsigned char)a[same]) -
	       (b_end == same ? 0 : (unsigned char)b[same]);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct ranking *ranking = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	int order = 0;

	if (ranking->path >= 0)
		order = compare_paths(ranking, table_row(ranking->table, a)[ranking->path].text,
				      table_row(ranking->table, b)[ranking->path].text);
	for (size_t i = 0; !order && i < ranking->column_count; i++) {
		double x = size_at(ranking, a, i), y = size_at(ranking, b, i);

		order = (x < y) - (x > y);
	}
	return order ?: (a > b) - (a < b);
}

static bool is_difference(const struct column *column)
{
	return streq(strrchr(column->name, '_'), DIFFERENCE_SUFFIX);
}

void blend_order(struct table *table, const char *leading, bool is_tree)
{
	struct ranking ranking = { table, .path = is_tree ? table_column(table, PATH_COLUMN) : -1 };
	AUTO_FREE size_t *rows = xcalloc(table->row_count, sizeof(*rows));
	int first = table_column(table, leading);

	if (first >= 0)
		*APPEND(ranking.columns, ranking.column_count) = first;
	for (int i = 0; i < (int)table->column_count; i++)
		if (is_difference(&table->columns[i]))
			*APPEND(ranking.columns, ranking.column_count) = i;
	for (size_t row = 0; row < table->row_count; row++) {
		rows[row] = row;
		if (is_tree && ranking.column_count)
			weigh_nodes(&ranking, row);
	}
	qsort_r(rows, table->row_count, sizeof(*rows), compare_rows, &ranking);
	table_keep_rows(table, rows, table->row_count);
	hash_release(ranking.nodes, free);
	free(ranking.columns);
}
