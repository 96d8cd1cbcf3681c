// SPDX-License-Identifier: GPL-2.0-only
/* The collector is frozen throughout a suspend, so each is worked out from before and after. */
#include "devices.h"

#include <sys/timerfd.h>

#define SHORTEST_SUSPEND (10 * NS_PER_MS)
#define BASELINE_PERIOD NS_PER_S
/* Far more than a battery holds, and well within 64 bits. */
#define MAX_MICROWATT_HOURS 1e15

/* The platform's deepest state: S0ix on Intel and AMD. */
static int64_t read_hardware_us(void)
{
	static const char *const files[] = {
		"/sys/power/suspend_stats/total_hw_sleep",
		"/sys/devices/system/cpu/cpuidle/low_power_idle_system_residency_us",
		"/sys/kernel/debug/pmc_core/slp_s0_residency_usec",
	};
	int64_t us = -1;

	for (size_t i = 0; i < ARRAY_SIZE(files) && us < 0; i++)
		us = pp_number_or(-1, "%s", files[i]);
	return us;
}

static struct baseline read_baseline(struct devices *self)
{
	uint64_t suspended = suspended_ns();

	return (struct baseline){ .time = now_ns(),
				  .suspended_ns = MAX(suspended, self->baseline.suspended_ns),
				  .hardware_us = read_hardware_us(),
				  .charge = charge_read(&self->supplies) };
}

static uint64_t slept_since(const struct baseline *baseline)
{
	uint64_t suspended = suspended_ns();

	return suspended < baseline->suspended_ns + SHORTEST_SUSPEND
		       ? 0
		       : suspended - baseline->suspended_ns;
}

/* A timer that never expires. A resume cancels it, as it does set the clock, and that wakes us. */
static void arm_resume_alarm(const struct devices *self)
{
	const struct itimerspec never = { .it_value.tv_sec = sizeof(time_t) > 4 ? UINT32_MAX * 2LL
										: INT32_MAX };

	timerfd_settime(self->resume_alarm, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never,
			NULL);
}

void suspend_start(struct devices *self)
{
	pp_supplies_open(&self->supplies);
	self->baseline = read_baseline(self);
	self->resume_alarm = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	arm_resume_alarm(self);
	self->host->watch(self->host, self->resume_alarm);
}

static void add_steps(struct pp_record *record, struct steps *steps)
{
	/*
	 * The last steps are missing if they ran on a CPU that had been offline. We run again, but
	 * the record's time may be from before we were frozen.
	 */
	steps_turn(steps, PHASE_ENTERING, now_ns());
	record->start = steps->began ?: record->time;
	record->time = MAX(record->time, record->start);
	record->name = steps->state;
	record->suspend_cycle.count = MAX(steps->count, 1);
	record->suspend_cycle.length_ns += steps->ns[PHASE_ASLEEP];
	if (steps->entered)
		record->suspend_cycle.enter_ns = steps->ns[PHASE_ENTERING] + 1;
	if (steps->slept)
		record->suspend_cycle.resume_ns = steps->ns[PHASE_RESUMING] + 1;
}

static void add_costs(struct pp_record *record, const struct baseline *before,
		      const struct baseline *after)
{
	uint64_t length = record->suspend_cycle.length_ns;
	double drain = before->charge.stored - after->charge.stored;
	bool only_idled = !record->name || streq(record->name, "s2idle");

	/* A counter that stands still says nothing of a suspend that the firmware carried out. */
	if (before->hardware_us >= 0 && after->hardware_us >= before->hardware_us && only_idled)
		record->suspend_cycle.hardware_ns =
			MIN((uint64_t)(after->hardware_us - before->hardware_us),
			    length / NS_PER_US) *
				NS_PER_US +
			1;
	/* If it gained, it was charged in between. */
	if (drain >= 0 && drain < MAX_MICROWATT_HOURS)
		record->suspend_cycle.battery_uwh = (uint64_t)drain + 1;
	if (after->charge.full > 0 && after->charge.full < MAX_MICROWATT_HOURS)
		record->suspend_cycle.battery_full_uwh = (uint64_t)after->charge.full;
}

/* What the kernel says ended the suspend, or NULL. The caller frees it. */
static char *name_waker(int64_t irq, const struct signals *signals)
{
	char *name = pp_read_text("/sys/kernel/wakeup_reasons/last_resume_reason"); /* Android */

	if (!name && signals->woke)
		name = xstrdup(signals->woke);
	if (!name && irq >= 0)
		name = pp_read_text("/sys/kernel/irq/%d/actions", (int)irq);
	if (irq >= 0 && (!name || !*name)) {
		free(name);
		name = xasprintf("irq %d", (int)irq);
	}
	return name;
}

static void record_cycle(struct devices *self, uint64_t time, uint64_t slept)
{
	struct pp_record record = { .kind = PP_RECORD_SUSPEND_CYCLE,
				    .time = MAX(time, self->steps.phase_from),
				    .suspend_cycle.length_ns = slept };
	struct baseline after = read_baseline(self);
	bool aborted = !slept && !self->steps.slept;
	int64_t irq = aborted ? -1 : pp_number_or(-1, "/sys/power/pm_wakeup_irq");
	struct signals signals = { 0 };
	AUTO_FREE char *waker = NULL;

	add_steps(&record, &self->steps);
	wakelocks_read(self, time, &signals);
	if (aborted)
		record.name = "aborted";
	else
		add_costs(&record, &self->baseline, &after);
	record.suspend_cycle.irq = MAX(irq, -1) + 1;
	record.subject = waker = name_waker(irq, &signals);
	record.reason = signals.signalled;
	self->host->emit(self->host, &record);

	free(signals.woke);
	free(signals.signalled);
	self->baseline = after;
	self->steps = (struct steps){ 0 };
}

static void renew_baseline(struct devices *self)
{
	struct baseline fresh = read_baseline(self);

	/* Frozen meanwhile, we would take the state after a suspend for that before it. */
	if (!slept_since(&self->baseline))
		self->baseline = fresh;
}

void suspend_notice(struct devices *self, const struct pp_moment *moment)
{
	uint64_t slept = slept_since(&self->baseline), expiries;

	/* Reading takes the cancellation, and the timer goes on. */
	(void)!read(self->resume_alarm, &expiries, sizeof(expiries));
	steps_drain(self, NULL);
	/* Frozen just now: the steps and the length would not be of the same suspends. */
	if (slept_since(&self->baseline) > slept + SHORTEST_SUSPEND)
		return;
	if (slept || self->steps.slept || self->steps.finished) {
		record_cycle(self, moment->time, slept);
		steps_drain(self, &(struct pp_moment){ .time = now_ns() });
	} else if (moment->time >= self->baseline.time + BASELINE_PERIOD - BASELINE_PERIOD / 20) {
		renew_baseline(self);
	}
}

void suspend_release(struct devices *self)
{
	close_descriptor(&self->resume_alarm);
	pp_supplies_close(&self->supplies);
}
