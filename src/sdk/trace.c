// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/trace.h"

#include "sdk/sysfs.h"

struct pp_symbol {
	uint64_t key, id;
	UT_hash_handle hh;
};

struct pp_trace_cpu {
	uint64_t settled_sleep; /* the start of the last sleep that went out with its cause */
	uint32_t lost;
};

static bool clock_is_shifted(void)
{
	AUTO_FREE char *offsets = pp_read_text("/proc/self/timens_offsets");
	char *next;

	if (!starts_with(offsets, "monotonic"))
		return false;
	return strtoll(offsets + strlen("monotonic"), &next, 10) || strtoll(next, NULL, 10);
}

int pp_trace_init(struct pp_trace *trace, struct pp_host *host, pp_name_function *name_function)
{
	trace->host = host;
	trace->name_function = name_function;
	pp_cpus_present(&trace->cpus);
	if (!trace->cpus.end)
		return host->refuse(host, "no CPUs under " PP_CPU_DIR, "mount sysfs on /sys");
	if (clock_is_shifted())
		return host->refuse(host, "this time namespace's clock is not the kernel's",
				    "run it outside the container");
	trace->per_cpu = xcalloc(trace->cpus.end, sizeof(*trace->per_cpu));
	return 0;
}

void pp_trace_init_imported(struct pp_trace *trace, struct pp_host *host,
			    pp_name_function *name_function, unsigned int cpu_end)
{
	*trace = (struct pp_trace){ .host = host,
				    .per_cpu = xcalloc(cpu_end, sizeof(*trace->per_cpu)),
				    .name_function = name_function,
				    .is_imported = true };
}

void pp_trace_release(struct pp_trace *trace)
{
	hash_release(trace->symbols, free);
	hash_release(trace->irqs, free);
	free(trace->per_cpu);
}

/* Finds "key", or adds it and says so. */
static bool intern(struct pp_symbol **table, uint64_t key, uint64_t *id)
{
	struct pp_symbol *symbol;
	bool is_new;

	hash_find(*table, &key, symbol);
	is_new = !symbol;
	if (is_new) {
		symbol = xcalloc(1, sizeof(*symbol));
		symbol->key = key;
		symbol->id = HASH_COUNT(*table) + 1;
		hash_add(*table, symbol);
	}
	*id = symbol->id;
	return is_new;
}

static uint64_t symbol_id(struct pp_trace *trace, uint64_t address)
{
	uint64_t id = 0;

	if (address && intern(&trace->symbols, address, &id))
		trace->host->emit(trace->host, &(struct pp_record){ .kind = PP_RECORD_SYMBOL,
								    .symbol.id = id,
								    .name = trace->name_function(
									    trace, address) });
	return id;
}

static void name_irq(struct pp_trace *trace, uint32_t irq)
{
	struct pp_record record = { .kind = PP_RECORD_IRQ, .irq.id = irq };
	AUTO_FREE char *name = NULL;
	uint64_t unused;

	if (trace->is_imported || !intern(&trace->irqs, irq, &unused))
		return;
	record.name = name = pp_read_text("/sys/kernel/irq/%u/actions", irq);
	trace->host->emit(trace->host, &record);
}

static void describe_sleep(struct pp_trace *trace, const struct pp_event *event,
			   struct pp_record *record)
{
	record->kind = PP_RECORD_SLEEP;
	record->sleep.flags = event->flags;
	record->sleep.state = event->state;
	record->sleep.entry = event->entry;
	record->sleep.tid = event->tid;
	record->sleep.irq = event->irq;
	record->sleep.origin = event->origin;
	record->sleep.origin_id = event->origin == PP_ORIGIN_TIMER
					  ? symbol_id(trace, event->origin_id)
					  : event->origin_id;
	record->sleep.work = symbol_id(trace, event->work);
	if (event->entry == PP_ENTRY_IRQ)
		name_irq(trace, event->irq);
	if (event->origin == PP_ORIGIN_IRQ)
		name_irq(trace, (uint32_t)event->origin_id);
}

static struct pp_record gap_record(int cpu, uint64_t start, uint64_t end, uint32_t tid)
{
	bool offline = tid == PP_TID_OFFLINE;

	return (struct pp_record){ .kind = PP_RECORD_CPU_GAP,
				   .cpu = cpu,
				   .start = start,
				   .time = end,
				   .cpu_gap = { offline, offline ? 0 : tid } };
}

void pp_trace_event(struct pp_trace *trace, int cpu, const struct pp_event *event)
{
	struct pp_record record = { .cpu = cpu, .start = event->start, .time = event->end };

	switch (event->kind) {
	case PP_EVENT_SLEEP:
		/* A checkpoint may have sent it ahead. */
		if (event->start <= trace->per_cpu[cpu].settled_sleep)
			return;
		trace->per_cpu[cpu].settled_sleep = event->start;
		describe_sleep(trace, event, &record);
		break;
	case PP_EVENT_RUN:
		record.kind = PP_RECORD_RUN;
		record.run.tid = event->tid;
		record.run.flags = event->flags;
		break;
	case PP_EVENT_WAKE:
		record.kind = PP_RECORD_WAKE;
		record.wake.tid = event->tid;
		break;
	default:
		record = gap_record(cpu, event->start, event->end, event->tid);
	}
	trace->host->emit(trace->host, &record);
}

void pp_trace_lost(struct pp_trace *trace, uint64_t count)
{
	struct pp_record record = { .kind = PP_RECORD_LOST, .lost.count = count };

	if (count)
		trace->host->emit(trace->host, &record);
}

static void emit_span(struct pp_trace *trace, int cpu, struct pp_record record)
{
	record.cpu = cpu;
	if (record.start < record.time)
		trace->host->emit(trace->host, &record);
}

static void checkpoint_sleep(struct pp_trace *trace, int cpu, const struct pp_reducer *state,
			     const struct pp_moment *moment)
{
	bool asleep = state->phase == PP_PHASE_ASLEEP;

	/* At an edge nothing may follow, so the cause goes out as far as it is known. */
	if (state->phase == PP_PHASE_RAN || (!asleep && moment->edge)) {
		pp_trace_event(trace, cpu, &state->sleep);
		return;
	}
	emit_span(trace, cpu,
		  (struct pp_record){
			  .kind = PP_RECORD_SLEEP,
			  .start = state->sleep.start,
			  .time = asleep ? moment->time : state->sleep.end,
			  .sleep = { .flags = PP_SPAN_OPEN, .state = state->sleep.state } });
}

void pp_trace_checkpoint(struct pp_trace *trace, int cpu, const struct pp_reducer *state,
			 bool online, const struct pp_moment *moment)
{
	bool sleep_pending = state->phase != PP_PHASE_AWAKE;
	uint64_t known_from = sleep_pending ? state->sleep.start : state->run_start;
	struct pp_record rest = { .start = state->run_start, .time = moment->time };

	pp_trace_lost(trace, state->lost - trace->per_cpu[cpu].lost);
	trace->per_cpu[cpu].lost = state->lost;

	if (state->gap_start && known_from)
		emit_span(trace, cpu,
			  gap_record(cpu, state->gap_start, known_from, state->gap_tid));
	if (sleep_pending)
		checkpoint_sleep(trace, cpu, state, moment);

	if (!online || !known_from) {
		rest.kind = PP_RECORD_CPU_GAP;
		rest.start = known_from ?: state->gap_start ?: 1;
		rest.cpu_gap.offline = !online;
	} else if (state->phase != PP_PHASE_ASLEEP) {
		rest.kind = PP_RECORD_RUN;
		rest.run.tid = state->tid;
		rest.run.flags = PP_SPAN_OPEN | (state->tid ? state->run_flags : 0);
	} else {
		return;
	}
	emit_span(trace, cpu, rest);
}

char *pp_cgroup_of(uint64_t pid)
{
	AUTO_FREE char *lines = NULL;
	char *line;

	if (!pid || (pid & PP_PID_HIDDEN))
		return NULL;
	lines = pp_read_text("/proc/%u/cgroup", (unsigned int)pid);
	for (char *rest = lines; (line = strsep(&rest, "\n"));) {
		char *suffix = strrchr(line, ' ');

		/* A zombie's cgroup may have been removed. */
		if (streq(suffix, " (deleted)"))
			*suffix = '\0';
		if (starts_with(line, "0::"))
			return xstrdup(line + strlen("0::"));
	}
	return NULL;
}
