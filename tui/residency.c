// SPDX-License-Identifier: GPL-2.0-only
#include "tui/residency.h"

#define LABEL_SIZE 64

const char *const basis_names[BASIS_COUNT] = { "requested", "achieved", "package" };

static enum basis basis_of(const struct table *table, const union cell *row)
{
	if (streq(row[table_column(table, "scope")].text, "package"))
		return BASIS_PACKAGE;
	return streq(row[table_column(table, "basis")].text, "achieved") ? BASIS_ACHIEVED
									 : BASIS_REQUESTED;
}

static bool is_state(const char *name)
{
	return *name != '(' || streq(name, "(idle)");
}

static int compare_levels(const void *left, const void *right)
{
	const struct state_share *a = left, *b = right;

	return (a->level < 0 ? DEPTH_LEVELS : a->level) - (b->level < 0 ? DEPTH_LEVELS : b->level);
}

/* The report lists states from the shallowest, and the deepest always has the last colour. */
static void assign_levels(struct residency *residency)
{
	int states = 0, rank = 0;

	for (int i = 0; i < residency->count; i++)
		states += is_state(residency->shares[i].name);
	for (int i = 0; i < residency->count; i++) {
		struct state_share *share = &residency->shares[i];

		if (is_state(share->name))
			share->level =
				DEPTH_LEVELS - 1 - (states - ++rank) * 5 / MAX(states - 1, 2);
		else if (streq(share->name, "(shallow)") || streq(share->name, "(other)"))
			share->level = 1;
		else
			share->level = streq(share->name, "(busy)") ? 0 : -1;
	}
	qsort(residency->shares, residency->count, sizeof(*residency->shares), compare_levels);
}

static bool same_place(const struct table *table, const union cell *a, const union cell *b)
{
	int cpu = table_column(table, "cpu"), package = table_column(table, "package");

	return basis_of(table, a) == basis_of(table, b) &&
	       (cpu < 0 ||
		(!memcmp(&a[cpu], &b[cpu], sizeof(*a)) && a[package].number == b[package].number));
}

enum basis residency_read(struct residency *residency, const struct table *table, size_t *row)
{
	int state = table_column(table, "state"), percent = table_column(table, "percent");
	const union cell *first = table_row(table, *row);

	residency->count = 0;
	for (; *row < table->row_count && same_place(table, first, table_row(table, *row)); ++*row)
		if (residency->count < MOST_SHARES)
			residency->shares[residency->count++] =
				(struct state_share){ table_row(table, *row)[state].text,
						      table_row(table, *row)[percent].number, 0 };
	assign_levels(residency);
	return basis_of(table, first);
}

void residency_match_levels(struct residency *achieved, const struct residency *requested)
{
	for (int i = 0; i < achieved->count; i++)
		for (int k = 0; k < requested->count; k++)
			if (streq(achieved->shares[i].name, requested->shares[k].name))
				achieved->shares[i].level = requested->shares[k].level;
}

void residency_of_machine(struct residency wholes[BASIS_COUNT], struct screen *screen,
			  struct table *table)
{
	struct sort_key sorts[] = { { "scope", false }, { "basis", false } };
	struct residency whole;

	screen_report(screen, "cstates",
		      &(struct query){ .group_by = "state,basis,scope",
				       .sorts = sorts,
				       .sort_count = ARRAY_SIZE(sorts) },
		      table);
	for (int i = 0; i < BASIS_COUNT; i++)
		wholes[i].count = 0;
	for (size_t row = 0; row < table->row_count;) {
		enum basis basis = residency_read(&whole, table, &row);

		wholes[basis] = whole;
	}
	residency_match_levels(&wholes[BASIS_ACHIEVED], &wholes[BASIS_REQUESTED]);
}

void pen_residency(struct pen *pen, const struct residency *residency, int width)
{
	struct pen bar = pen_take(pen, width);
	double percent = 0;
	int start = bar.x;

	for (int i = 0; i < residency->count && residency->shares[i].level >= 0; i++) {
		percent += fmax(residency->shares[i].percent, 0);
		pen_depth(&bar, residency->shares[i].level,
			  start + (int)lround(percent / 100 * width) - bar.x);
	}
	pen_repeat(&bar, STYLE_RULE, GLYPH(L'·', L'?'), width);
}

/* Without its brackets. Returns its width. */
static int label_share(char text[static LABEL_SIZE], const struct state_share *share, int decimals)
{
	int length = (int)strlen(share->name), bracket = *share->name == '(' && length > 2;

	snprintf(text, LABEL_SIZE, "%.*s %.*f%%", length - 2 * bracket, share->name + bracket,
		 decimals, share->percent);
	return draw_width(text);
}

/* "least" is the smallest share that is named, in percent. */
static int legend_width(const struct residency *residency, double least, int decimals)
{
	char text[LABEL_SIZE];
	int width = -1;

	for (int i = 0; i < residency->count; i++)
		if (residency->shares[i].percent >= least)
			width += label_share(text, &residency->shares[i], decimals) + 2 +
				 2 * decimals;
	return width;
}

/* Short of room, it gives up the decimals, and then the smallest shares. */
void pen_legend(struct pen *pen, const struct residency *residency)
{
	int room = pen->end - pen->x, decimals = legend_width(residency, 0.05, 1) <= room + 1;
	double least = decimals ? 0.05 : 0.5;
	char text[LABEL_SIZE];

	while (!decimals && least < 25 && legend_width(residency, least, 0) > room)
		least *= 1.5;
	for (int i = 0; i < residency->count; i++) {
		const struct state_share *share = &residency->shares[i];

		if (!(share->percent >= least))
			continue;
		label_share(text, share, decimals);
		if (share->level >= 0)
			pen_depth(pen, share->level, 1);
		pen_take(pen, decimals);
		pen_text(pen, STYLE_PLAIN, text);
		pen_take(pen, 1 + decimals);
	}
}
