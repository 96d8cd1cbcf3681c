// SPDX-License-Identifier: GPL-2.0-only
/* Follows which code each process has where, and describes each distinct stack once. */
#include "import/perf_code.h"
#include "import/replay.h"

/* So many take 48 MB. After that, those that come again are described again. */
#define REMEMBERED_STACKS 2000000
#define USUAL_WEIGHT 1024
#define NOT_MAPPED "(code that is not mapped)"

/* Shared after a fork, until either process changes it. */
struct space {
	uint32_t users;
	struct mapped *mappings; /* by address, without overlaps */
	size_t count;
};

static void leave(struct space *space)
{
	if (space && !--space->users) {
		free(space->mappings);
		free(space);
	}
}

void perf_stacks_release(struct perf_code *code)
{
	for (size_t i = 0; i < code->space_count; i++)
		leave(code->spaces[i]);
	free(code->spaces);
	pairs_release(&code->processes);
	pairs_release(&code->sites);
	pairs_release(&code->stacks);
	pairs_release(&code->slept);
}

/* The kernel's modules are those of the process TID_UNKNOWN. */
static struct space **space_of(struct perf_code *code, uint32_t pid)
{
	uint32_t id = pairs_intern(&code->processes, pid, 0);

	if (id > code->space_count) {
		code->spaces = array_grown(code->spaces, code->space_count, sizeof(struct space *));
		code->space_count++;
	}
	return &code->spaces[id - 1];
}

static const struct mapped *mapping_at(const struct space *space, uint64_t address)
{
	const struct mapped *mapped =
		space ? last_at_most(space->mappings, space->count, sizeof(*mapped), address)
		      : NULL;

	return mapped && address < mapped->end ? mapped : NULL;
}

static struct space *own_copy(struct space *shared)
{
	struct space *space = xcalloc(1, sizeof(*space));

	space->users = 1;
	if (shared) {
		space->count = shared->count;
		space->mappings = xreallocarray(NULL, space->count, sizeof(*space->mappings));
		memcpy(space->mappings, shared->mappings, space->count * sizeof(*space->mappings));
	}
	leave(shared);
	return space;
}

/* It replaces what it covers, and the ends of those that it only touches stay. */
static void put_mapping(struct space *space, struct mapped new)
{
	const struct mapped *before =
		last_at_most(space->mappings, space->count, sizeof(new), new.start);
	size_t first = before ? (size_t)(before - space->mappings) + (before->end <= new.start) : 0;
	size_t last = first, count = 0;
	struct mapped pieces[3];

	while (last < space->count && space->mappings[last].start < new.end)
		last++;
	if (first < last && space->mappings[first].start < new.start) {
		pieces[count] = space->mappings[first];
		pieces[count++].end = new.start;
	}
	pieces[count++] = new;
	if (first < last && space->mappings[last - 1].end > new.end) {
		pieces[count] = space->mappings[last - 1];
		pieces[count].offset += new.end - pieces[count].start;
		pieces[count++].start = new.end;
	}
	space->mappings = xreallocarray(space->mappings, space->count + count, sizeof(new));
	memmove(space->mappings + first + count, space->mappings + last,
		(space->count - last) * sizeof(new));
	memcpy(space->mappings + first, pieces, count * sizeof(new));
	space->count += count - (last - first);
}

static void take_map(struct perf_code *code, uint32_t pid, struct mapped mapped)
{
	struct space **space = space_of(code, pid);

	if (!*space || (*space)->users > 1)
		*space = own_copy(*space);
	put_mapping(*space, mapped);
}

static void take_space(struct perf_code *code, uint32_t pid, uint32_t parent)
{
	struct space *inherited = parent ? *space_of(code, parent) : NULL;
	struct space **space = space_of(code, pid);

	if (inherited)
		inherited->users++;
	leave(*space);
	*space = inherited;
}

static uint32_t module_of(struct replay *replay, struct mapped_file *file, enum pp_module_base base)
{
	struct perf_code *code = replay->draft->code;
	const char *identity;

	if (file->module)
		return file->module;
	file->module = ++code->module_count;
	identity = perf_code_identity(code, file);
	replay_emit(replay, (struct pp_record){ PP_RECORD_MODULE,
						.module = { file->module, file->kind, base },
						.name = file->path, .subject = identity });
	return file->module;
}

/* "key" tells it from the module's other sites. */
static uint32_t site_of(struct replay *replay, uint32_t module, uint64_t key, uint64_t address,
			const char *name)
{
	struct pairs *sites = &replay->draft->code->sites;
	uint32_t known = sites->count, id = pairs_intern(sites, key, module);

	if (id > known)
		replay_emit(replay,
			    (struct pp_record){ PP_RECORD_SITE, .site = { id, module, address },
						.name = name });
	return id;
}

static uint32_t kernel_site(struct replay *replay, uint64_t address)
{
	struct perf_code *code = replay->draft->code;
	const struct mapped *mapped = mapping_at(*space_of(code, TID_UNKNOWN), address);
	uint32_t module = mapped ? module_of(replay, &code->files[mapped->file], PP_BASE_OWN)
				 : module_of(replay, &code->kernel, code->kernel_base);
	uint32_t id = pairs_find(&code->sites, address, module);
	AUTO_FREE char *name = NULL;
	uint64_t offset = 0;

	if (id)
		return id;
	name = xstrdup(layouts_function(&code->layouts, address, &offset));
	/* The interrupt can come a little late, when the CPU has already entered the kernel. */
	if (!name && !mapped && address < code->kernel_start)
		return site_of(replay, 0, CODE_USER, 0, NOT_MAPPED);
	if (name)
		name[strcspn(name, " ")] = '\0';
	else if (mapped || code->kernel_start)
		offset = address - (mapped ? mapped->start : code->kernel_start);
	return site_of(replay, module, address, offset, name);
}

static uint32_t user_site(struct replay *replay, const struct space *space, uint64_t address)
{
	const struct mapped *mapped = mapping_at(space, address);
	struct mapped_file *file = mapped ? &replay->draft->code->files[mapped->file] : NULL;

	if (!file)
		return site_of(replay, 0, CODE_USER, 0, NOT_MAPPED);
	address = file->kind == PP_MODULE_FILE ? address - mapped->start + mapped->offset : 0;
	return site_of(replay, module_of(replay, file, PP_BASE_FILE_OFFSET), address, address,
		       NULL);
}

static uint32_t site_of_frame(struct replay *replay, const struct event *frame)
{
	struct draft *draft = replay->draft;

	if (frame->context == CODE_USER)
		return user_site(replay,
				 *space_of(draft->code, draft_thread(draft, frame->tid)->pid),
				 frame->value);
	if (frame->context == CODE_KERNEL)
		return kernel_site(replay, frame->value);
	return site_of(replay, 0, CODE_ELSEWHERE, 0, "(a guest, or the hypervisor)");
}

static void take_frame(struct replay *replay, const struct event *frame)
{
	struct perf_code *code = replay->draft->code;
	uint32_t caller = code->stack, site = site_of_frame(replay, frame), known;

	if (code->stacks.count == REMEMBERED_STACKS) {
		code->forgotten_stacks += code->stacks.count;
		pairs_release(&code->stacks);
		code->stacks = (struct pairs){ 0 };
	}
	known = code->stacks.count;
	code->stack = code->forgotten_stacks + pairs_intern(&code->stacks, caller, site);
	if (code->stacks.count > known)
		replay_emit(replay, (struct pp_record){ PP_RECORD_STACK,
							.stack = { code->stack, caller, site } });
}

static void take_stack(struct replay *replay, const struct event *event, uint64_t time)
{
	struct perf_code *code = replay->draft->code;
	uint64_t weight = llround(USUAL_WEIGHT * (double)event->b / code->usual_period);
	uint32_t stack = code->stack, *slept;

	code->stack = 0;
	threads_see(replay, event->tid, time);
	if (event->kind == EVENT_SAMPLE) {
		weight = event->b && weight != USUAL_WEIGHT ? MAX(weight, 1) : 0;
		replay_emit(replay,
			    (struct pp_record){ PP_RECORD_CODE_SAMPLE, event->cpu, .time = time,
						.code_sample = { event->tid, stack, weight } });
		return;
	}
	slept = pairs_value(&code->slept, event->tid, 0);
	if (*slept != stack)
		replay_emit(replay, (struct pp_record){
					    PP_RECORD_STACK_USE, .time = time,
					    .stack_use = { event->tid, PP_STACK_SLEPT, stack } });
	*slept = stack;
}

void perf_code_take(struct replay *replay, const struct event *event, uint64_t time)
{
	struct perf_code *code = replay->draft->code;

	if (event->kind == EVENT_FRAME)
		take_frame(replay, event);
	else if (event->kind == EVENT_MAP)
		take_map(code, event->tid, code->mappings[event->a]);
	else if (event->kind == EVENT_SPACE)
		take_space(code, event->tid, event->a);
	else
		take_stack(replay, event, time);
}
