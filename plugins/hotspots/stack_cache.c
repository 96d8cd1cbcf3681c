// SPDX-License-Identifier: GPL-2.0-only
#include "stack_cache.h"

#include "sdk/light_skeleton.h"

#include "stack_cache.skel.h"

/* PROC_PID_INIT_INO in the kernel. In any other namespace, BPF's pids are not ours. */
#define FIRST_PID_NAMESPACE 0xeffffffcU
#define KNOWN_BYTES (sizeof(struct known_stack) * CACHE_SETS * CACHE_WAYS)
#define FOLLOWED_BYTES (sizeof(uint32_t) * FOLLOWED_WORDS)

struct stack_cache {
	struct stack_cache_program *program;
	struct known_stack *known;
	unsigned int next_victim;
};

static int follow_app(const struct stack_cache *cache, const struct pp_host *host)
{
	uint32_t *words = bpf_array_map(cache->program->maps.followed.map_fd, FOLLOWED_BYTES);

	if (!words)
		return -errno;
	for (size_t i = 0; i < host->app_pid_count; i++)
		words[host->app_pids[i] / 32 % FOLLOWED_WORDS] |= 1U << host->app_pids[i] % 32;
	return munmap(words, FOLLOWED_BYTES);
}

static int load(struct stack_cache *cache, const struct events *events,
		const struct timer_callbacks *callbacks)
{
	struct stack_cache_program *program = cache->program = stack_cache_program__open();

	if (!program)
		return -ENOMEM;
	program->rodata->follows_all = !events->host->app_pid_count;
	program->rodata->sleep_callback = callbacks->sleep;
	memcpy(program->rodata->lasting_callbacks, callbacks->lasting, sizeof(callbacks->lasting));
	program->maps.known.max_entries = CACHE_SETS * CACHE_WAYS;
	program->maps.with_stack.max_entries = events->cpus.end;
	program->maps.without_stack.max_entries = events->cpus.end;
	if (stack_cache_program__load(program))
		return -EINVAL;
	cache->known = bpf_array_map(program->maps.known.map_fd, KNOWN_BYTES);
	return cache->known ? follow_app(cache, events->host) : -errno;
}

static int add_outputs(struct events *events, int map, uint32_t stack_bytes)
{
	pp_for_each_cpu(cpu, &events->cpus) {
		int fd = events_add_bpf_output(events, cpu, stack_bytes);

		if (fd < 0 || skel_map_update_elem(map, &cpu, &fd, BPF_ANY))
			return -EINVAL;
	}
	return 0;
}

struct stack_cache *stack_cache_new(struct events *events, uint32_t stack_bytes,
				    const struct timer_callbacks *callbacks)
{
	struct stack_cache *cache = xcalloc(1, sizeof(*cache));
	size_t before = events->fd_count;
	struct stat pid_namespace;

	if (!stat("/proc/self/ns/pid", &pid_namespace) &&
	    (pid_namespace.st_ino == FIRST_PID_NAMESPACE || !events->host->app_pid_count) &&
	    !load(cache, events, callbacks) &&
	    !add_outputs(events, cache->program->maps.with_stack.map_fd, stack_bytes) &&
	    !add_outputs(events, cache->program->maps.without_stack.map_fd, 0) &&
	    !stack_cache_program__attach(cache->program))
		return cache;
	events_truncate(events, before);
	stack_cache_free(cache);
	return NULL;
}

static void remember(struct stack_cache *cache, const struct stack_event *event,
		     const struct inputs *inputs)
{
	struct known_stack *set = cache->known + first_way_of(event->key);
	struct known_stack entry = { .key = event->key,
				     .digest = hash_mix(event->key, event->stack),
				     .stack = event->stack,
				     .count = inputs->count };
	unsigned int way = 0;

	for (size_t i = 0; i < inputs->count; i++) {
		entry.inputs[i] = inputs->where[i];
		entry.digest = digest_input(entry.digest, inputs->values[i], event->sp);
	}
	while (way < CACHE_WAYS && set[way].key && set[way].digest != entry.digest)
		way++;
	set[way < CACHE_WAYS ? way : cache->next_victim++ % CACHE_WAYS] = entry;
}

bool stack_cache_take(struct stack_cache *cache, struct stacks *stacks, const struct sample *sample,
		      struct stack_event *event)
{
	struct inputs inputs;

	if (sample->raw_size < sizeof(*event))
		return false;
	memcpy(event, sample->raw, sizeof(*event));
	event->use %= PP_STACK_USES;
	if (!event->key)
		return true;
	event->stack = stacks_intern_user(stacks, sample, &inputs);
	if (inputs.are_all && inputs.pc == event->pc && inputs.sp == event->sp)
		remember(cache, event, &inputs);
	return true;
}

void stack_cache_forget(struct stack_cache *cache)
{
	if (cache)
		cache->program->bss->generation++;
}

void stack_cache_tell_again(struct stack_cache *cache)
{
	if (cache)
		cache->program->bss->telling++;
}

void stack_cache_free(struct stack_cache *cache)
{
	if (!cache)
		return;
	if (cache->known)
		munmap(cache->known, KNOWN_BYTES);
	stack_cache_program__destroy(cache->program);
	free(cache);
}
