// SPDX-License-Identifier: GPL-2.0-only
/* Says what an imported run holds, and what its file lacks. */
#include "import/replay.h"

#include <inttypes.h>

#define MOST_LISTED 16
/* The timeline's step is the longest that gives at least this many rows. */
#define TIMELINE_ROWS 20

static void info(struct replay *replay, const char *key, const char *value)
{
	if (value)
		replay_emit(replay,
			    (struct pp_record){ PP_RECORD_INFO, .name = key, .subject = value });
}

static bool has_wakings(const struct draft *draft)
{
	return draft_has(draft, EVENT_WAKING) || draft_has(draft, EVENT_WAKEUP);
}

static bool has_interrupts(const struct draft *draft)
{
	return draft->kinds &
	       (KIND_BIT(EVENT_IRQ) | KIND_BIT(EVENT_VECTOR) | KIND_BIT(EVENT_CAUSE));
}

static void describe_lacks(struct replay *replay)
{
	const struct draft *draft = replay->draft;
	bool has_causes = draft_has(draft, EVENT_CAUSE);
	const struct {
		const char *word;
		bool has;
	} things[] = {
		{ "sleeps", draft_has(draft, EVENT_IDLE) },
		{ "task-time", draft_has(draft, EVENT_SWITCH) },
		{ "thread-wakeups", has_wakings(draft) },
		{ "interrupts", has_interrupts(draft) },
		{ "timers", has_causes || draft_has(draft, EVENT_HRTIMER) },
		{ "contexts",
		  has_causes || draft->has_contexts || draft_has(draft, EVENT_IRQ_EXIT) },
		{ "sample-cpus", !draft->has_samples_without_cpu },
	};
	AUTO_FREE char *lacks = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(things); i++)
		if (!things[i].has)
			append_text(&lacks, ",", things[i].word);
	info(replay, "lacks", draft->lacks ?: lacks);
}

static bool has_meter(const struct draft *draft)
{
	for (size_t i = 0; i < draft->meter_count; i++)
		if (draft->meters[i].about.role == PP_ROLE_ENERGY)
			return true;
	return false;
}

static void describe_sources(struct replay *replay, const char *format)
{
	const struct draft *draft = replay->draft;
	const struct {
		const char *name, *provides;
		bool has;
		const char *reason;
	} sources[] = {
		{ "cpu_idle", "wakeups,idle", draft_has(draft, EVENT_IDLE),
		  "the imported file has no power:cpu_idle events" },
		{ "sched_switch", "wakeups", draft_has(draft, EVENT_SWITCH),
		  "the imported file has no sched:sched_switch events" },
		{ "cpu_frequency", "frequency", draft_has(draft, EVENT_FREQUENCY),
		  "the imported file has no power:cpu_frequency events" },
		{ "samples", "hotspots", draft_has(draft, EVENT_SAMPLE),
		  "the imported file has no samples of code" },
		{ format, "energy", has_meter(draft), "the imported file has no power readings" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		replay_emit(replay, (struct pp_record){
					    PP_RECORD_SOURCE,
					    .source.state = sources[i].has ? PP_SOURCE_ACTIVE
									   : PP_SOURCE_UNAVAILABLE,
					    .name = sources[i].name, .subject = sources[i].provides,
					    .reason = sources[i].has ? NULL : sources[i].reason });
	for (size_t i = 0; i < draft->meter_count; i++) {
		const struct pp_counter *about = &draft->meters[i].about;
		bool is_level = draft->meters[i].reading == READING_LEVEL;

		replay_emit(replay,
			    (struct pp_record){
				    PP_RECORD_COUNTER,
				    .counter = { i, about->role,
						 about->flags | (is_level ? PP_COUNTER_LEVEL : 0),
						 double_to_bits(about->scale),
						 .coverage = about->coverage },
				    .text = { about->name, format, about->unit, about->parent } });
	}
}

/* Traces number the idle states and do not name them. On x86, the first is always the polling loop.
 */
static void describe_cpus(struct replay *replay)
{
	const struct draft *draft = replay->draft;

	for (unsigned int cpu = 0; cpu < draft->cpu_end; cpu++) {
		replay_emit(replay, (struct pp_record){ PP_RECORD_CPU, .cpu = cpu });
		for (unsigned int i = 0; !draft->names_states && i < PP_MAX_IDLE_STATES; i++) {
			bool polls = draft->is_x86 && i == 0;
			char name[16];

			snprintf(name, sizeof(name), "state%u", i);
			if (draft->cpus[cpu].states >> i & 1)
				replay_emit(replay,
					    (struct pp_record){
						    PP_RECORD_IDLE_STATE, .cpu = cpu,
						    .idle_state = { i, polls ? PP_IDLE_POLLS : 0 },
						    .name = polls ? "POLL" : name });
		}
	}
}

static void describe_kind_of_run(struct replay *replay)
{
	const struct draft *draft = replay->draft;
	AUTO_FREE char *types = NULL, *interval = NULL;
	uint64_t step = NS_PER_S;

	if (draft_has(draft, EVENT_IDLE) || draft_has(draft, EVENT_SWITCH))
		append_text(&types, ",", "sleep");
	if (draft_has(draft, EVENT_FREQUENCY))
		append_text(&types, ",", "frequency");
	if (has_meter(draft))
		append_text(&types, ",", "energy");
	if (draft_has(draft, EVENT_SAMPLE))
		append_text(&types, ",", "hotspots");
	info(replay, "types", types);
	while (step > NS_PER_MS && replay->end - replay->begin < TIMELINE_ROWS * step)
		step /= 10;
	interval = xasprintf("%" PRIu64, step);
	info(replay, "interval_ns", interval);
}

static void note_silent_cpus(struct draft *draft)
{
	const uint32_t telling = KIND_BIT(EVENT_IDLE) | KIND_BIT(EVENT_SWITCH);
	AUTO_FREE char *list = NULL;
	unsigned int count = 0;

	for (unsigned int cpu = 0; (draft->kinds & telling) && cpu < draft->cpu_end; cpu++) {
		AUTO_FREE char *number = xasprintf("%u", cpu);

		if (!(draft->cpus[cpu].kinds & telling) && count++ <= MOST_LISTED)
			append_text(&list, ", ", count > MOST_LISTED ? "and others" : number);
	}
	if (count)
		draft_note(draft,
			   "The file has no idle or switch events of CPU%s %s, whose time is "
			   "unknown. The figures are of the rest.",
			   count > 1 ? "s" : "", list);
}

static void note_lacks(struct draft *draft)
{
	bool has_idle = draft_has(draft, EVENT_IDLE);

	note_silent_cpus(draft);
	if (!has_idle && draft_has(draft, EVENT_SWITCH))
		draft_note(draft, "The file has no power:cpu_idle events, so idle states and "
				  "wake-ups are unavailable. Idle is the idle task's time.");
	if (has_idle && !draft_has(draft, EVENT_SWITCH))
		draft_note(draft, "The file has no sched:sched_switch events, so task time is "
				  "unavailable.");
	if (has_idle && !has_interrupts(draft))
		draft_note(draft, "The file has no interrupt events, so most causes are unknown: "
				  "powerprof-import(1) lists the events to record.");
	if (draft->has_unnamed_functions)
		draft_note(draft, "The file does not name some of the kernel's timers and work "
				  "items, so the scheduler tick may be among the unnamed.");
}

static void emit_records(struct replay *replay)
{
	struct draft *draft = replay->draft;

	for (size_t i = 0; i < draft->record_count; i++)
		replay_emit(replay, draft->records[i]);
	draft->record_count = 0;
}

void describe_run(struct replay *replay, const char *format)
{
	struct draft *draft = replay->draft;

	info(replay, "version", PACKAGE_VERSION);
	info(replay, "imported", format);
	info(replay, "app", draft->options->name);
	describe_kind_of_run(replay);
	describe_lacks(replay);
	if (draft->realtime_offset)
		replay_emit(replay,
			    (struct pp_record){
				    PP_RECORD_CLOCK,
				    .clock = { replay->begin, replay->begin - replay->shift +
								      draft->realtime_offset } });
	describe_cpus(replay);
	describe_sources(replay, format);
	note_lacks(draft);
	emit_records(replay);
}

void describe_oddities(struct replay *replay)
{
	struct draft *draft = replay->draft;

	/* Where a file states the run's bounds, it tells each CPU's state there by an exit. */
	if (replay->began_asleep && !draft->end)
		draft_note(draft,
			   "%" PRIu64 " unpaired idle exit%s left out, of sleeps that began before "
			   "the trace.",
			   replay->began_asleep, replay->began_asleep > 1 ? "s are" : " is");
	if (replay->unpaired && !draft->end)
		draft_note(draft,
			   "%" PRIu64 " idle or switch event%s unpaired: what came before is "
			   "missing from the file.",
			   replay->unpaired, replay->unpaired > 1 ? "s are" : " is");
	emit_records(replay);
}
