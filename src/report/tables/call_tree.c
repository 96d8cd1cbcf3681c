// SPDX-License-Identifier: GPL-2.0-only
/* The tree of calls: all of it from the top down, or only the nodes that have samples of their own.
 */
#include "report/samples.h"

struct node {
	char *label; /* unique among its siblings */
	struct frame frame;
	const struct node *parent;
	size_t depth;
	double samples; /* its own and those below it, of all threads */
	struct node *children;
	struct thread_weights {
		const struct thread *key;
		struct weight own, total;
		UT_hash_handle hh;
	} * threads;
	UT_hash_handle hh;
};

struct tree {
	struct table *table;
	struct samples samples;
	bool is_listing, by_line, with_text;
	size_t serial;
};

static struct node *child_for(const struct tree *tree, struct node *parent,
			      const struct frame *frame)
{
	char *label = xasprintf("%s\n%s\n%u", frame->function, frame->module ?: "",
				tree->by_line ? frame->line : 0);
	struct node *child;

	HASH_FIND_STR(parent->children, label, child);
	if (child) {
		free(label);
		return child;
	}
	child = xcalloc(1, sizeof(*child));
	*child = (struct node){
		.label = label, .frame = *frame, .parent = parent, .depth = parent->depth + 1
	};
	HASH_ADD_KEYPTR(hh, parent->children, label, strlen(label), child);
	return child;
}

static void add_group(const struct tree *tree, struct node *node, const struct sample_group *group)
{
	AUTO_FREE struct frame *frames = NULL;

	for (size_t i = samples_stack(&tree->samples, group, &frames); i--;) {
		struct thread_weights *weights;

		node = child_for(tree, node, &frames[i]);
		node->samples += group->weight.samples;
		hash_find(node->threads, &group->thread, weights);
		if (!weights) {
			weights = xcalloc(1, sizeof(*weights));
			weights->key = group->thread;
			hash_add(node->threads, weights);
		}
		weight_add(&weights->total, group->weight);
		if (!i)
			weight_add(&weights->own, group->weight);
	}
}

static int heaviest_first(const struct node *a, const struct node *b)
{
	return (a->samples < b->samples) - (a->samples > b->samples);
}

static char *stack_text(const struct tree *tree, const struct node *node)
{
	AUTO_FREE struct frame *frames = xcalloc(node->depth, sizeof(*frames));
	size_t count = 0;

	for (; node->parent; node = node->parent)
		frames[count++] = node->frame;
	return frames_text(frames, count, tree->by_line);
}

static void add_rows(struct tree *tree, const struct node *node)
{
	AUTO_FREE char *line = NULL, *text = NULL;

	tree->serial++;
	hash_for_each(weights, node->threads) {
		if (tree->is_listing && weights->own.samples == 0)
			continue;
		line = line ?: frame_source_line(&node->frame);
		if (tree->with_text && !text)
			text = stack_text(tree, node);
		TABLE_ROW(tree->table, THREAD_CELLS(weights->key), TEXT(node->frame.function),
			  TEXT(node->frame.module), NUMBER(tree->serial), NUMBER(node->depth - 1),
			  TEXT(line), WEIGHT_CELLS(weights->own, tree->samples.total),
			  WEIGHT_CELLS(weights->total, tree->samples.total), TEXT(text));
	}
}

/* Frees each node once its rows are in. */
static void walk(struct tree *tree, struct node *node)
{
	struct node *child, *next;

	HASH_SORT(node->children, heaviest_first);
	child = node->children;
	HASH_CLEAR(hh, node->children);
	for (; child; child = next) {
		next = child->hh.next;
		add_rows(tree, child);
		walk(tree, child);
		hash_release(child->threads, free);
		free(child->label);
		free(child);
	}
}

static void build_tree(struct table *table, const struct report_input *input, bool is_listing)
{
	static const struct column thread_columns[] = { THREAD_COLUMNS };
	struct tree tree = { table, .is_listing = is_listing,
			     .by_line = query_uses(input->query, "source-line"),
			     .with_text = is_listing || query_uses(input->query, "callstack") };
	/* Totals of nested nodes would count twice, so a tree's nodes stay apart whatever the
	 * grouping. */
	unsigned int kept = is_listing ? 0 : COLUMN_ALWAYS;
	const struct column columns[] = {
		{ .name = "function",
		  COLUMN_TEXT,
		  .flags = is_listing ? 0 : COLUMN_ALWAYS | COLUMN_INDENTED },
		{ .name = "module", COLUMN_TEXT },
		{ .name = "node", COLUMN_INTEGER, .flags = COLUMN_INTERNAL | kept },
		{ .name = "depth", COLUMN_INTEGER, .flags = is_listing ? COLUMN_OPTIONAL : kept },
		{ .name = "source-line", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
		WEIGHT_COLUMNS(""),
		WEIGHT_COLUMNS("total_"),
		{ .name = "callstack",
		  COLUMN_TEXT,
		  .flags = is_listing ? COLUMN_ALWAYS | COLUMN_LAST : COLUMN_OPTIONAL },
	};
	struct node root = { 0 };

	table_add_columns(table, thread_columns, ARRAY_SIZE(thread_columns));
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->order = is_listing ? "samples" : NULL;
	samples_gather(&tree.samples, input->stretches,
		       (struct sample_keys){ sample_keys_of(input->query).thread, .stack = true });
	for (size_t i = 0; i < tree.samples.count; i++)
		add_group(&tree, &root, &tree.samples.groups[i]);
	walk(&tree, &root);
	samples_release(&tree.samples);
}

void build_top_down(struct table *table, const struct report_input *input)
{
	build_tree(table, input, false);
}

void build_callstacks(struct table *table, const struct report_input *input)
{
	build_tree(table, input, true);
}
