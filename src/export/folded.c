// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks: the frames with semicolons between them, a space and a whole number. */
#include "export/flame.h"
#include "report/text.h"

/* Flame graph tools have no escapes. To them, a number after a space is a second weight. */
static char *frame_text(const char *name)
{
	char *text = text_printable(*name ? name : "(unnamed)", 0), *space;

	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	space = strrchr(text, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return text;
}

static void write_stack(FILE *out, const struct flame_node *node, double unit)
{
	AUTO_FREE const struct flame_node **path = NULL;
	double weight = round(node->own / unit);
	size_t depth = 0;

	if (weight == 0)
		return;
	for (; node->parent; node = node->parent)
		*APPEND(path, depth) = node;
	while (depth--) {
		AUTO_FREE char *text = frame_text(path[depth]->name);

		fprintf(out, "%s%c", text, depth ? ';' : ' ');
	}
	fprintf(out, "%.0f\n", weight);
}

/* Depth first, so that the stacks of one caller are neighbours. */
static const struct flame_node *next_node(const struct flame_node *node)
{
	if (node->children)
		return node->children;
	while (node && !node->sibling)
		node = node->parent;
	return node ? node->sibling : NULL;
}

static double unit_of(const struct flame *flame)
{
	if (streq(flame->unit, "wakeups"))
		return 1;
	/* A sample counts by its period, and may be a fraction of the usual one. */
	return streq(flame->unit, "samples") ? 1e-3 : 1e-6;
}

char *export_folded(struct export_job *job, FILE *out)
{
	struct flame flame = { 0 };
	struct fold fold;
	struct fold_options options = { .tasks_anywhere = true,
					.attribute = job->weighting == WEIGHT_JOULES };
	char *error = export_fold_for_reports(job, &fold, options, true);

	if (!error) {
		struct stretch whole = stretch_of_slice(&fold, 0);

		error = flame_build(&flame, &whole, job->weighting);
	}
	for (const struct flame_node *node = flame.root; node; node = next_node(node))
		write_stack(out, node, unit_of(&flame));
	if (!error && streq(flame.unit, "samples"))
		caveats_add(&job->caveats,
			    xstrdup("The weights are thousandths of a usual sample, as this result "
				    "does not say how much time that is."));
	flame_release(&flame);
	fold_release(&fold);
	return error;
}
