// SPDX-License-Identifier: GPL-2.0-only
#include "stacks.h"

#include "sdk/build_id.h"

#include <linux/perf_event.h>

#define MAX_FRAMES 1024

/* An address in a binary. The kernel's and a JIT's are not stored, only what they are in. */
struct site {
	struct site_key {
		uint64_t owner, address;
	} key;
	uint32_t id;
	bool has_read_rules;
	struct rules *rules;
	UT_hash_handle hh;
};

struct stack_node {
	uint64_t key; /* the caller's id, and the site's */
	uint32_t id;
	UT_hash_handle hh;
};

static uint64_t module_id(struct stacks *stacks, struct binary *binary)
{
	if (!binary || binary->id)
		return binary ? binary->id : 0;
	binary->id = ++stacks->module_count;
	stacks->host->emit(
		stacks->host,
		&(struct pp_record){ .kind = PP_RECORD_MODULE,
				     .module = { binary->id, binary->kind },
				     .name = binary->path,
				     .subject = binary->build_id,
				     .reason = binary->kind == PP_MODULE_FILE && !binary->build_id
						       ? "it was gone, changed or unreadable "
							 "before it could be opened"
						       : NULL });
	return binary->id;
}

static struct site *find_site(struct stacks *stacks, const void *owner, uint64_t address)
{
	struct site_key key = { (uintptr_t)owner, address };
	struct site *site;

	hash_find(stacks->sites, &key, site);
	if (!site) {
		site = xcalloc(1, sizeof(*site));
		site->key = key;
		hash_add(stacks->sites, site);
	}
	return site;
}

static struct site *describe(struct stacks *stacks, struct site *site, struct binary *binary,
			     uint64_t address, const char *name)
{
	if (site->id)
		return site;
	site->id = ++stacks->site_count;
	stacks->host->emit(
		stacks->host,
		&(struct pp_record){ .kind = PP_RECORD_SITE,
				     .site = { site->id, module_id(stacks, binary), address },
				     .name = name });
	return site;
}

/* A frame that stands for what is missing. "text" is a literal. */
static struct site *remark(struct stacks *stacks, const char *text)
{
	return describe(stacks, find_site(stacks, text, 0), NULL, 0, text);
}

void stacks_need_kernel(struct stacks *stacks)
{
	if (!stacks->kernel.count)
		kallsyms_load(&stacks->kernel);
}

static struct site *kernel_site(struct stacks *stacks, uint64_t address)
{
	struct site *site = find_site(stacks, &stacks->kernel, address);
	AUTO_FREE char *name = NULL, *notes = NULL;
	struct binary *binary;
	uint64_t offset;
	char *module;

	if (site->id)
		return site;
	name = xstrdup(kallsyms_name(&stacks->kernel, address, &offset));
	module = name ? strstr(name, " [") : NULL;
	if (module)
		*module++ = '\0';
	binary = binary_find(&stacks->spaces.binaries, PP_MODULE_KERNEL, module ?: "[kernel]", 0);
	if (!binary->id) {
		notes = module ? xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
					   (int)strlen(module) - 2, module + 1)
			       : xstrdup("/sys/kernel/notes");
		binary->build_id = build_id_in_notes(notes);
	}
	return describe(stacks, site, binary, name ? offset : 0, name);
}

static struct site *user_site(struct stacks *stacks, struct space *space, struct mapping *mapping,
			      uint64_t address)
{
	const struct jit_symbol *symbol;

	if (mapping->binary->kind == PP_MODULE_FILE)
		return describe(stacks, find_site(stacks, mapping->binary, address - mapping->bias),
				mapping->binary, address - mapping->bias, NULL);
	symbol = space_jit_symbol_at(space, address);
	return describe(stacks,
			find_site(stacks, mapping->binary,
				  symbol ? symbol->start << 32 ^
						   hash_bytes(symbol->name, strlen(symbol->name))
					 : 0),
			mapping->binary, 0, symbol ? symbol->name : NULL);
}

static enum step step_from(struct cursor *cursor, struct site *site, struct binary *binary)
{
	if (!site->has_read_rules && binary->kind == PP_MODULE_FILE)
		site->rules = rules_read(cursor, binary, site->key.address);
	site->has_read_rules = true;
	return cursor_step(cursor, site->rules);
}

/* Adds frames, the innermost first. Returns how many there are then. */
static size_t unwind_user(struct stacks *stacks, const struct sample *sample, struct site **frames,
			  size_t count, struct inputs *inputs)
{
	struct space *space = spaces_get(&stacks->spaces, sample->pid, sample->tid);
	struct cursor cursor = { .pc = sample->ip, .interrupted = true, .inputs = inputs };
	enum step step = STEP_DONE;
	size_t before = count;
	bool too_deep;

	if (sample->registers)
		cursor_init(&cursor, sample->abi == PERF_SAMPLE_REGS_ABI_32, sample->registers,
			    sample->stack, sample->stack_size);
	while (step == STEP_DONE && count < MAX_FRAMES - 1) {
		/* A return address may already be in the next line, or the next function. */
		uint64_t address = cursor.pc - !cursor.interrupted;
		struct mapping *mapping = space_mapping_at(space, address);

		/* Code may yet be mapped there, and generated code is replaced without a word. */
		if (inputs && (!mapping || mapping->binary->kind != PP_MODULE_FILE))
			inputs->are_all = false;
		if (!mapping)
			break;
		binary_resolve(mapping, sample->tid);
		frames[count] = user_site(stacks, space, mapping, address);
		step = stacks->unwinds && sample->registers
			       ? step_from(&cursor, frames[count], mapping->binary)
			       : STEP_OUTERMOST;
		count++;
	}
	too_deep = cursor.ran_out || count == MAX_FRAMES - 1;
	if (!count)
		frames[count++] = remark(stacks, "(code that is not mapped)");
	else if (step != STEP_OUTERMOST && count > before)
		frames[count++] = remark(stacks, too_deep ? PP_STACK_TOO_DEEP : PP_STACK_BROKEN);
	return count;
}

static uint32_t intern_node(struct stacks *stacks, uint32_t caller, uint32_t site)
{
	uint64_t key = (uint64_t)caller << 32 | site;
	struct stack_node *node;

	hash_find(stacks->nodes, &key, node);
	if (!node) {
		node = xcalloc(1, sizeof(*node));
		node->key = key;
		node->id = HASH_COUNT(stacks->nodes) + 1;
		hash_add(stacks->nodes, node);
		stacks->host->emit(stacks->host,
				   &(struct pp_record){ .kind = PP_RECORD_STACK,
							.stack = { node->id, caller, site } });
	}
	return node->id;
}

/* "frames" holds the "count" that the kernel ran on top of the user's. */
static uint32_t intern(struct stacks *stacks, const struct sample *sample, struct site **frames,
		       size_t count, struct inputs *inputs)
{
	uint32_t id = 0;

	if (sample->pid > 0 && (sample->in_kernel ? sample->registers && stacks->unwinds : true))
		count = unwind_user(stacks, sample, frames, count, inputs);
	while (count)
		id = intern_node(stacks, id, frames[--count]->id);
	return id;
}

uint32_t stacks_intern(struct stacks *stacks, const struct sample *sample)
{
	struct site *frames[MAX_FRAMES];
	bool past_first = false;
	size_t count = 0;

	if (!sample->in_kernel)
		return intern(stacks, sample, frames, 0, NULL);
	frames[count++] = kernel_site(stacks, sample->ip);
	for (uint64_t i = 0; i < sample->kernel_depth && count < MAX_FRAMES / 2; i++) {
		if (sample->kernel_chain[i] >= PERF_CONTEXT_MAX)
			continue;
		if (past_first)
			frames[count++] = kernel_site(stacks, sample->kernel_chain[i] - 1);
		past_first = true;
	}
	return intern(stacks, sample, frames, count, NULL);
}

uint32_t stacks_intern_user(struct stacks *stacks, const struct sample *sample,
			    struct inputs *inputs)
{
	struct site *frames[MAX_FRAMES];

	if (inputs) {
		inputs->are_all = false;
		inputs->count = 0;
	}
	return intern(stacks, sample, frames, 0, inputs);
}

static void free_site(struct site *site)
{
	free(site->rules);
	free(site);
}

void stacks_release(struct stacks *stacks)
{
	hash_release(stacks->sites, free_site);
	hash_release(stacks->nodes, free);
	kallsyms_release(&stacks->kernel);
	spaces_release(&stacks->spaces);
}
