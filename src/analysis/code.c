// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/code.h"

/* Above what a collector makes, also with inlined functions. */
#define MAX_FRAMES 4096
#define STACKS_PER_PAGE 32

/* A busy system has millions, numbered one after the other, so they share their hash entries. */
struct stack_page {
	uint64_t key;
	struct stack {
		const struct stack *caller;
		const struct site *site; /* NULL if there is no such stack */
	} stacks[STACKS_PER_PAGE];
	UT_hash_handle hh;
};

static void add_module(struct code *code, const struct pp_record *record)
{
	struct module *module;

	hash_find(code->modules, &record->module.id, module);
	if (module || !record->name)
		return;
	module = xcalloc(1, sizeof(*module));
	*module = (struct module){
		record->module.id,
		record->module.kind,
		xstrdup(record->name),
		xstrdup(record->subject),
		xstrdup(record->reason),
		.unnamed = xasprintf("(no symbol in %s)", basename(record->name)),
		.base = record->module.base,
	};
	hash_add(code->modules, module);
}

static void add_site(struct code *code, const struct pp_record *record)
{
	struct site *site;

	hash_find(code->sites, &record->site.id, site);
	if (site)
		return;
	site = xcalloc(1, sizeof(*site));
	*site = (struct site){ .key = record->site.id,
			       .address = record->site.address,
			       .name = xstrdup(record->name) };
	hash_find(code->modules, &record->site.module, site->module);
	hash_add(code->sites, site);
}

static struct stack_page *page_of(const struct code *code, uint64_t id)
{
	uint64_t key = id / STACKS_PER_PAGE;
	struct stack_page *page;

	hash_find(code->stacks, &key, page);
	return page;
}

static const struct stack *find_stack(const struct code *code, uint64_t id)
{
	const struct stack_page *page = page_of(code, id);
	const struct stack *stack = page ? &page->stacks[id % STACKS_PER_PAGE] : NULL;

	return stack && stack->site ? stack : NULL;
}

static void add_stack(struct code *code, const struct pp_record *record)
{
	const struct stack *caller = find_stack(code, record->stack.caller);
	struct stack_page *page = page_of(code, record->stack.id);
	struct stack *stack;
	struct site *site;

	if (!page) {
		page = xcalloc(1, sizeof(*page));
		page->key = record->stack.id / STACKS_PER_PAGE;
		hash_add(code->stacks, page);
	}
	stack = &page->stacks[record->stack.id % STACKS_PER_PAGE];
	hash_find(code->sites, &record->stack.site, site);
	if (stack->site)
		return;
	*stack = (struct stack){ caller, site };
	if (site && !site->first_stack && record->stack.id <= UINT32_MAX)
		site->first_stack = record->stack.id;
}

void code_add(struct code *code, const struct pp_record *record)
{
	struct module *module;
	struct site *site;

	if (record->kind == PP_RECORD_MODULE) {
		add_module(code, record);
	} else if (record->kind == PP_RECORD_SITE) {
		add_site(code, record);
	} else if (record->kind == PP_RECORD_STACK) {
		add_stack(code, record);
	} else if (record->kind == PP_RECORD_PLACE) {
		hash_find(code->sites, &record->place.site, site);
		if (site)
			*APPEND(site->places, site->place_count) =
				(struct place){ xstrdup(record->name), xstrdup(record->subject),
						record->place.line };
	} else if (record->kind == PP_RECORD_MODULE_FOUND) {
		hash_find(code->modules, &record->module_found.id, module);
		if (module)
			module->detail = MIN(record->module_found.detail, PP_DETAIL_LINES);
	}
}

static void free_module(struct module *module)
{
	free(module->path);
	free(module->build_id);
	free(module->trouble);
	free(module->unnamed);
	free(module);
}

static void free_site(struct site *site)
{
	places_free(site->places, site->place_count);
	free(site->name);
	free(site);
}

void code_release(struct code *code)
{
	hash_release(code->modules, free_module);
	hash_release(code->sites, free_site);
	hash_release(code->stacks, free);
}

static void add_frames(const struct site *site, struct frame **frames, size_t *count)
{
	static const struct place nowhere;
	const struct place *places = site->place_count ? site->places : &nowhere;
	size_t place_count = MAX(site->place_count, 1);
	const char *unnamed = site->name ?: site->module ? site->module->unnamed : "(unknown)";

	for (size_t i = 0; i < place_count; i++)
		*APPEND(*frames, *count) =
			(struct frame){ site,
					places[i].function ?: unnamed,
					site->module ? basename(site->module->path) : NULL,
					places[place_count - 1].function ?: unnamed,
					places[i].file,
					places[i].line };
}

size_t code_frames(const struct code *code, uint32_t stack, struct frame **frames)
{
	static const struct site lost = { .name = "(lost to damage)" };
	const struct stack *node = find_stack(code, stack);
	size_t count = 0;

	*frames = NULL;
	if (stack && !node)
		add_frames(&lost, frames, &count);
	for (; node && count < MAX_FRAMES; node = node->caller)
		add_frames(node->site, frames, &count);
	return count;
}

uint32_t code_stand_in(const struct code *code, uint32_t stack)
{
	const struct stack *node = find_stack(code, stack);

	return node ? node->site->first_stack : stack;
}

char *frame_source_line(const struct frame *frame)
{
	if (frame->file)
		return xasprintf("%s:%u", basename(frame->file), frame->line);
	return xasprintf(*frame->function == '(' ? "%s" : "(%s, no line)", frame->function);
}

char *frames_text(const struct frame *frames, size_t count, bool with_lines)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = count; out && i--;) {
		fputs(frames[i].function, out);
		if (with_lines && frames[i].file)
			fprintf(out, " at %s:%u", basename(frames[i].file), frames[i].line);
		fputs(i ? ";" : "", out);
	}
	close_stream(&out);
	return text;
}
