// SPDX-License-Identifier: GPL-2.0-only
/* From trace events to a named cause, in the orders that real idle drivers and CPUs produce. */
#include "analysis/cause.h"
#include "sdk/reducer.h"
#include "unit.h"

enum {
	APP = 10,
	PEER,
	WORKER,
	CALLBACK_SLEEP = 1,
	CALLBACK_WATCHDOG,
	CALLBACK_DELAYED,
	WORK,
	TICK
};
enum {
	IRQ_DISK = 30,
	IRQ_IPI,
	IRQ_TIMER,
	SOFTIRQ_TIMER = 1,
	SOFTIRQ_NET_RX = 3
};

static struct pp_reducer cpus[2], *const here = &cpus[0], *const there = &cpus[1];
static struct pp_waker slots[PP_WAKE_SLOTS];
static struct pp_event events[64];
static size_t event_count, room;
static uint64_t now;
static struct catalog catalog;
static struct cause *causes;

REDUCER_INLINE __u64 reducer_now(__attribute__((unused)) struct pp_reducer *cpu)
{
	return ++now;
}

REDUCER_INLINE struct pp_event *reducer_reserve(__attribute__((unused)) struct pp_reducer *cpu)
{
	return event_count < room ? &events[event_count] : NULL;
}

REDUCER_INLINE void reducer_commit(struct pp_reducer *cpu)
{
	event_count += cpu == here;
}

REDUCER_INLINE struct pp_waker *reducer_slot(__attribute__((unused)) struct pp_reducer *cpu,
					     __u32 tid)
{
	return &slots[tid % PP_WAKE_SLOTS];
}

static void describe(enum pp_record_kind kind, uint64_t id, uint64_t flags, const char *name)
{
	catalog_add(&catalog,
		    &(struct pp_record){ kind, .task = { id, flags, .pid = id }, .name = name });
}

/* This CPU is asleep, and PEER runs on the other. */
static int set_up(__attribute__((unused)) void **state)
{
	memset(cpus, 0, sizeof(cpus));
	memset(slots, 0, sizeof(slots));
	event_count = 0;
	room = ARRAY_SIZE(events);
	reducer_prime(here, 0, ++now);
	reducer_prime(there, PEER, now);
	reducer_idle_enter(here, 1);
	return 0;
}

static void expire(struct pp_reducer *cpu, uint64_t callback, uint32_t woken)
{
	reducer_timer(cpu, callback, callback == TICK);
	if (woken)
		reducer_waking(cpu, woken);
	reducer_leave(cpu);
}

static void handle_irq(struct pp_reducer *cpu, uint32_t irq, uint32_t woken)
{
	reducer_irq(cpu, irq);
	if (woken)
		reducer_waking(cpu, woken);
	reducer_leave(cpu);
}

/* Leaves idle if that is still to come, runs "tid" if it is not 0, and sleeps again. */
static void expect(uint32_t tid, const char *kind, const char *cause, const char *thread)
{
	const struct pp_event *sleep = &events[0];
	struct verdict verdict;

	reducer_idle_exit(here);
	if (tid) {
		reducer_switch(here, 0, false, tid);
		if (tid == WORKER)
			reducer_work(here, WORK);
		reducer_switch(here, tid, false, 0);
	}
	reducer_idle_enter(here, 1);
	assert_int_equal(event_count, 1 + !!tid);
	assert_int_equal(sleep->kind, PP_EVENT_SLEEP);
	cause_judge(cause_intern(&causes, &catalog.tasks,
				 &(struct pp_record){ .sleep = { sleep->flags, sleep->state,
								 sleep->entry, sleep->tid,
								 sleep->origin, sleep->origin_id,
								 sleep->irq, sleep->work } },
				 (struct wake_code){ 0 }),
		    &catalog, &verdict);
	assert_string_equal(verdict.kind, kind);
	assert_string_equal(verdict.cause, cause);
	assert_string_equal(thread_name(verdict.thread) ?: "-", thread);
}

TEST(a_timer_inside_the_sleep_outranks_the_tick)
{
	reducer_interrupt(here, PP_ENTRY_TIMER, 0);
	expire(here, TICK, WORKER);
	expire(here, CALLBACK_SLEEP, APP);
	expect(APP, "user-timer", "sleep or timeout", "app");
	assert_int_equal(events[1].flags, PP_SPAN_WOKEN);
}

TEST(an_interrupt_after_the_exit_counts_as_with_mwait)
{
	reducer_idle_exit(here);
	handle_irq(here, IRQ_DISK, APP);
	expect(APP, "irq", "disk (irq 30)", "app");
}

TEST(the_first_timer_is_the_cause_and_a_passenger_is_not)
{
	reducer_interrupt(here, PP_ENTRY_TIMER, 0);
	expire(here, CALLBACK_WATCHDOG, 0);
	expire(here, CALLBACK_SLEEP, APP);
	expect(APP, "kernel-timer", "watchdog", "-");
}

TEST(a_second_interrupt_changes_nothing)
{
	handle_irq(here, IRQ_DISK, 0);
	reducer_interrupt(here, PP_ENTRY_TIMER, 0);
	expire(here, CALLBACK_SLEEP, 0);
	expect(0, "irq", "disk (irq 30)", "-");
}

TEST(timers_that_ride_on_a_device_interrupt_are_not_its_cause)
{
	handle_irq(here, IRQ_DISK, 0);
	reducer_softirq(here, SOFTIRQ_TIMER);
	expire(here, CALLBACK_WATCHDOG, 0);
	reducer_leave(here);
	expect(0, "irq", "disk (irq 30)", "-");
}

TEST(delayed_work_names_its_function)
{
	reducer_interrupt(here, PP_ENTRY_TIMER, 0);
	expire(here, TICK, 0);
	reducer_softirq(here, SOFTIRQ_TIMER);
	expire(here, CALLBACK_DELAYED, WORKER);
	reducer_leave(here);
	expect(WORKER, "workqueue", "flush_things", "worker");
}

TEST(a_wake_without_any_interrupt_names_the_waker)
{
	reducer_waking(there, APP);
	reducer_kick(here);
	expect(APP, "task", "woken by peer", "app");
}

TEST(a_kick_that_runs_no_task_is_an_ipi)
{
	reducer_kick(here);
	expect(0, "ipi", "call from another CPU", "-");
}

TEST(a_timer_on_another_cpu_is_not_blamed_on_the_thread_it_interrupted)
{
	expire(there, CALLBACK_SLEEP, APP);
	reducer_interrupt(here, PP_ENTRY_CALL, 0);
	expect(APP, "user-timer", "sleep or timeout", "app");
}

TEST(a_packet_on_another_cpu_is_its_devices)
{
	handle_irq(there, IRQ_DISK, 0);
	reducer_softirq(there, SOFTIRQ_NET_RX);
	reducer_waking(there, APP);
	reducer_interrupt(here, PP_ENTRY_RESCHEDULE, 0);
	expect(APP, "irq", "disk (irq 30)", "app");
}

TEST(a_local_packet_is_its_senders)
{
	reducer_softirq(there, SOFTIRQ_NET_RX);
	reducer_waking(there, APP);
	expect(APP, "task", "woken by peer", "app");
}

TEST(arms_timer_line_is_a_timer)
{
	reducer_idle_exit(here);
	reducer_irq(here, IRQ_TIMER);
	expire(here, CALLBACK_SLEEP, APP);
	reducer_leave(here);
	expect(APP, "user-timer", "sleep or timeout", "app");
}

TEST(arms_ipi_line_delivers_a_wake)
{
	reducer_waking(there, APP);
	reducer_idle_exit(here);
	handle_irq(here, IRQ_IPI, 0);
	expect(APP, "task", "woken by peer", "app");
}

TEST(no_evidence_is_unknown)
{
	expect(0, "unknown", "(unknown)", "-");
}

TEST(threads_that_share_a_slot_both_count)
{
	reducer_waking(here, APP);
	reducer_waking(here, APP + PP_WAKE_SLOTS);
	assert_int_equal(event_count, 1);
	assert_int_equal(events[0].kind, PP_EVENT_WAKE);
	assert_int_equal(events[0].tid, APP);
	assert_int_equal(slots[APP].tid, APP + PP_WAKE_SLOTS);
}

TEST(a_full_buffer_leaves_a_counted_gap)
{
	uint64_t dropped_from = here->sleep.start;

	for (room = 0; room < 3; room += 1 + !!here->lost) {
		reducer_idle_exit(here);
		reducer_idle_enter(here, 1);
	}
	assert_int_equal(here->lost, 1);
	assert_int_equal(event_count, 2);
	assert_int_equal(events[0].kind, PP_EVENT_GAP);
	assert_int_equal(events[0].start, dropped_from);
	assert_int_equal(events[0].end, events[1].start);
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup(name, set_up)
	const struct CMUnitTest tests[] = {
		CASE(a_timer_inside_the_sleep_outranks_the_tick),
		CASE(an_interrupt_after_the_exit_counts_as_with_mwait),
		CASE(the_first_timer_is_the_cause_and_a_passenger_is_not),
		CASE(a_second_interrupt_changes_nothing),
		CASE(timers_that_ride_on_a_device_interrupt_are_not_its_cause),
		CASE(delayed_work_names_its_function),
		CASE(a_wake_without_any_interrupt_names_the_waker),
		CASE(a_kick_that_runs_no_task_is_an_ipi),
		CASE(a_timer_on_another_cpu_is_not_blamed_on_the_thread_it_interrupted),
		CASE(a_packet_on_another_cpu_is_its_devices),
		CASE(a_local_packet_is_its_senders),
		CASE(arms_timer_line_is_a_timer),
		CASE(arms_ipi_line_delivers_a_wake),
		CASE(no_evidence_is_unknown),
		CASE(threads_that_share_a_slot_both_count),
		CASE(a_full_buffer_leaves_a_counted_gap),
	};

	describe(PP_RECORD_TASK, APP, PP_TASK_LEADER, "app");
	describe(PP_RECORD_TASK, PEER, PP_TASK_LEADER, "peer");
	describe(PP_RECORD_TASK, WORKER, PP_TASK_LEADER | PP_TASK_KERNEL, "worker");
	describe(PP_RECORD_SYMBOL, CALLBACK_SLEEP, 0, "hrtimer_wakeup");
	describe(PP_RECORD_SYMBOL, CALLBACK_WATCHDOG, 0, "watchdog");
	describe(PP_RECORD_SYMBOL, CALLBACK_DELAYED, 0, "delayed_work_timer_fn");
	describe(PP_RECORD_SYMBOL, WORK, 0, "flush_things");
	describe(PP_RECORD_IRQ, IRQ_DISK, 0, "disk");
	describe(PP_RECORD_IRQ, IRQ_IPI, 0, "IPI");
	describe(PP_RECORD_IRQ, IRQ_TIMER, 0, "arch_timer");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
