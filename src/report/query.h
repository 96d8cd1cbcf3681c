/* SPDX-License-Identifier: GPL-2.0-only */
/* Filtering, grouping, sorting and limiting, for any table. */
#ifndef REPORT_QUERY_H
#define REPORT_QUERY_H

#include "report/table.h"

struct sort_key {
	const char *column;
	bool descending;
};

struct query {
	char *group_by; /* comma-separated; NULL is the report's own rows */
	char **filters; /* COL=V or COL!=V. Values for one column are alternatives */
	size_t filter_count;
	struct sort_key *sorts;
	size_t sort_count;
	const char *subject; /* the function that a listing is of; NULL for the hottest */
	size_t limit;	     /* 0 is none */
};

/* Fills "result", which the caller releases. Returns NULL, or what is wrong with the query. */
char *query_run(const struct query *query, const struct table *table, struct table *result);
/* Whether it groups or filters by this column. */
bool query_uses(const struct query *query, const char *column);
/* The column that a filter names. The caller frees it. */
char *filter_column(const char *filter);

/* Merges the rows to "keep" by the columns in "keys". Percentages are of the rows "in_scope". */
void table_group(const struct table *table, const int *keys, size_t key_count, const bool *keep,
		 const bool *in_scope, struct table *result);

#endif
