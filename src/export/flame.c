// SPDX-License-Identifier: GPL-2.0-only
#include "export/flame.h"

#include "report/samples.h"

static const struct sample_keys keys = { .thread = true, .stack = true };

static struct flame_node *child_of(struct flame *flame, struct flame_node *parent, const char *name)
{
	size_t length = strlen(name), key_size = sizeof(parent) + length;
	struct flame_node *known, *node = xcalloc(1, sizeof(*node) + length + 1);

	node->parent = parent;
	memcpy(node->name, name, length + 1);
	HASH_FIND(hh, flame->nodes, &node->parent, key_size, known);
	if (known) {
		free(node);
		return known;
	}
	HASH_ADD(hh, flame->nodes, parent, key_size, node);
	if (parent) {
		node->sibling = parent->children;
		parent->children = node;
	}
	return node;
}

static struct flame_node *node_of_thread(struct flame *flame, const struct thread *thread)
{
	struct flame_node *node =
		child_of(flame, flame->root, thread_process_name(thread) ?: "(no thread)");

	if (thread && !streq(thread_name(thread), node->name))
		node = child_of(flame, node, thread_name(thread));
	return node;
}

static struct flame_node *node_of_frames(struct flame *flame, const struct thread *thread,
					 const struct frame *frames, size_t count)
{
	struct flame_node *node = node_of_thread(flame, thread);

	flame->has_stacks |= count > 0;
	while (count--)
		node = child_of(flame, node, frames[count].function);
	return node;
}

static void add_weight(struct flame_node *node, double weight)
{
	if (!(weight > 0))
		return;
	node->own += weight;
	for (; node; node = node->parent)
		node->total += weight;
}

static void add_group(struct flame *flame, const struct samples *samples,
		      const struct sample_group *group, double weight)
{
	AUTO_FREE struct frame *frames = NULL;
	size_t count = samples->total.samples ? samples_stack(samples, group, &frames) : 0;

	add_weight(node_of_frames(flame, group->thread, frames, count), weight);
}

static void add_time(struct flame *flame, const struct stretch *stretch)
{
	struct samples samples;
	bool by_count;

	samples_gather(&samples, stretch, keys);
	by_count = isnan(samples.total.cpu_s);
	if (by_count)
		flame->unit = "samples";
	for (size_t i = 0; i < samples.count; i++)
		add_group(flame, &samples, &samples.groups[i],
			  by_count ? samples.groups[i].weight.share
				   : samples.groups[i].weight.cpu_s);
	hash_for_each(entry, stretch->tally->entries)
		if (!samples.total.samples && entry->key.kind == TALLY_RUN)
			add_weight(node_of_thread(flame, entry->key.subject),
				   to_seconds(entry->sums.ns));
	samples_release(&samples);
}

/* All of the machine's joules, so that the parts add up. */
static void add_joules(struct flame *flame, const struct stretch *stretch)
{
	struct samples samples;

	samples_gather_all_joules(&samples, stretch, keys);
	for (size_t i = 0; i < samples.count; i++)
		add_group(flame, &samples, &samples.groups[i], samples.groups[i].weight.joules);
	add_weight(child_of(flame, flame->root, "(baseline)"), samples.baseline_j);
	add_weight(child_of(flame, flame->root, "(unattributed)"), samples.unattributed_j);
	samples_release(&samples);
}

static void add_cause(struct flame *flame, const struct catalog *catalog, const struct cause *cause,
		      double count)
{
	AUTO_FREE struct frame *frames = NULL;
	size_t depth = code_frames(&catalog->code, cause->key.code.stack, &frames);
	AUTO_FREE char *name = NULL;
	struct verdict verdict;

	cause_judge(cause, catalog, &verdict);
	name = xasprintf("[%s: %s]", verdict.kind, verdict.cause);
	add_weight(child_of(flame, node_of_frames(flame, verdict.thread, frames, depth), name),
		   count);
}

static void add_wakeups(struct flame *flame, const struct stretch *stretch)
{
	struct tally causes = { 0 };

	hash_for_each(entry, stretch->tally->entries)
		if (entry->key.kind == TALLY_WAKEUP)
			tally_at(&causes, tally_key(TALLY_WAKEUP, 0, 0, entry->key.subject))
				->count += entry->sums.count;
	hash_for_each(entry, causes.entries)
		add_cause(flame, stretch->catalog, entry->key.subject, (double)entry->sums.count);
	tally_release(&causes);
}

char *flame_build(struct flame *flame, const struct stretch *stretch, enum weighting weighting)
{
	static const struct {
		void (*add)(struct flame *flame, const struct stretch *stretch);
		const char *unit, *what;
	} ways[WEIGHTINGS] = {
		[WEIGHT_TIME] = { add_time, "seconds", "CPU time of threads" },
		[WEIGHT_JOULES] = { add_joules, "joules", "joules of threads" },
		[WEIGHT_WAKEUPS] = { add_wakeups, "wakeups", "causes of wake-ups" },
	};
	AUTO_FREE char *why = NULL;

	*flame = (struct flame){ .unit = ways[weighting].unit };
	flame->root = child_of(flame, NULL, "");
	ways[weighting].add(flame, stretch);
	if (flame->root->total > 0)
		return NULL;
	why = weighting == WEIGHT_JOULES && isnan(stretch_energy(stretch).total)
		      ? why_no_energy(stretch->catalog)
		      : why_missing(stretch->catalog, "wakeups");
	return xasprintf("this result has no %s: %s", ways[weighting].what, why);
}

void flame_release(struct flame *flame)
{
	hash_release(flame->nodes, free);
}
