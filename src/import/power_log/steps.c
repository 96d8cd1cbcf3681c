// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/steps.h"

#include <inttypes.h>

#define SAMPLED_STEPS 501
/* Power is not guessed across a silence of so many usual steps, if that is also this long. */
#define GAP_STEPS 10
#define SHORTEST_GAP (2 * (int64_t)NS_PER_S)

/* The readings that share a time: the value to arrive at, and the one to leave from. */
struct instant {
	int64_t time;
	double arrival, departure;
};

static struct instant take_instant(struct log_steps *steps)
{
	struct log_readings *readings = &steps->log->readings;
	struct log_reading first = log_readings_at(readings, steps->next++);
	struct instant instant = { first.time, first.value, first.value };
	double sum = first.value, count = 1;

	for (; steps->next < readings->count; steps->next++) {
		struct log_reading next = log_readings_at(readings, steps->next);

		if (next.time != first.time)
			break;
		instant.departure = next.value;
		sum += next.value;
		count++;
		steps->shared_times++;
	}
	/* Two powers at one time are a jump. More are from a clock coarser than the meter. */
	if (steps->log->quantity == LOG_POWER && count > 2)
		instant.arrival = instant.departure = sum / count;
	return instant;
}

void log_steps_begin(struct log_steps *steps, struct power_log *log)
{
	struct instant first;

	*steps = (struct log_steps){ .log = log };
	first = take_instant(steps);
	steps->last =
		(struct log_reading){ first.time, log->quantity == LOG_POWER ? first.departure
									     : first.arrival };
}

static void add_gap(struct log_steps *steps, struct log_reading from, int64_t to)
{
	steps->gaps++;
	steps->gap_ns += to - from.time;
}

static bool step_power(struct log_steps *steps, struct log_step *step)
{
	struct instant next = take_instant(steps);

	*step = (struct log_step){ steps->last, { next.time, next.arrival } };
	steps->last = (struct log_reading){ next.time, next.departure };
	if (next.time - step->from.time <= steps->log->max_gap_ns)
		return true;
	add_gap(steps, step->from, next.time);
	return false;
}

/* A count that falls and comes straight back, mostly to 0, was not read. It was not reset. */
static bool skip_dropout(struct log_steps *steps, struct log_step *step)
{
	struct log_steps ahead = *steps;
	struct instant next = { .departure = step->to.value };

	while (next.departure == step->to.value && ahead.next < steps->log->readings.count)
		next = take_instant(&ahead);
	if (next.departure < step->from.value)
		return false;
	*steps = ahead;
	steps->last = step->to = (struct log_reading){ next.time, next.departure };
	return true;
}

static bool step_energy(struct log_steps *steps, struct log_step *step)
{
	struct instant next = take_instant(steps);

	*step = (struct log_step){ steps->last, { next.time, next.departure } };
	steps->last = step->to;
	if (step->to.value >= step->from.value || (!step->to.value && skip_dropout(steps, step)))
		return true;
	add_gap(steps, step->from, next.time);
	return false;
}

bool log_steps_next(struct log_steps *steps, struct log_step *step)
{
	while (steps->next < steps->log->readings.count && !steps->log->readings.error)
		if (steps->log->quantity == LOG_POWER ? step_power(steps, step)
						      : step_energy(steps, step))
			return true;
	return false;
}

/* The median of steps from all over the log. */
static int64_t usual_step(struct power_log *log)
{
	uint64_t stride = log->readings.count / SAMPLED_STEPS + 1, lengths[SAMPLED_STEPS];
	struct log_steps steps = { .log = log };
	size_t count = 0;

	for (uint64_t at = 0; at < log->readings.count; at = MAX(at + stride, steps.next)) {
		int64_t from;

		steps.next = at;
		from = take_instant(&steps).time;
		if (steps.next < log->readings.count && count < SAMPLED_STEPS)
			lengths[count++] = log_readings_at(&log->readings, steps.next).time - from;
	}
	sort_by_first(lengths, count, sizeof(*lengths));
	return count ? (int64_t)lengths[(count - 1) / 2] : 1;
}

static void note_gaps(struct power_log *log, const struct log_steps *steps)
{
	double seconds = to_seconds(steps->gap_ns);

	if (steps->gaps && log->quantity == LOG_POWER)
		power_log_note(log,
			       xasprintf("Silences of over %g s are gaps, whose joules are left "
					 "out: %" PRIu64 ", of %.3f s in all. For a meter that "
					 "logs only changes, raise -max-gap.",
					 to_seconds(log->max_gap_ns), steps->gaps, seconds));
	else if (steps->gaps)
		power_log_note(log,
			       xasprintf("Steps in which the count fell, at a reset or a wrap, "
					 "are gaps, whose joules are left out: %" PRIu64
					 ", of %.3f s in all.",
					 steps->gaps, seconds));
	if (steps->shared_times > log->readings.count / 4)
		power_log_note(log,
			       xasprintf("%" PRIu64 " rows have the time of the row before, so "
					 "times are known only to %g s.",
					 steps->shared_times, to_seconds(log->usual_step_ns)));
}

/* nvidia-smi writes a row for each GPU in a burst, and need not say which is which. */
static bool is_of_several_gpus(struct power_log *log)
{
	uint64_t count = log->readings.count, brief = 0;
	int64_t mean = (log->last - log->first) / (int64_t)(count - 1);

	if (!strstr(log->layout.value_name, "power.draw"))
		return false;
	for (uint64_t i = 1; i < count; i++)
		brief += log_readings_at(&log->readings, i).time -
				 log_readings_at(&log->readings, i - 1).time <
			 mean / 3;
	return 5 * brief >= 2 * count;
}

char *log_steps_survey(struct power_log *log, uint64_t max_gap_ns)
{
	struct log_steps steps;
	struct log_step step;
	uint64_t count = 0;

	log->first = log_readings_at(&log->readings, 0).time;
	log->last = log_readings_at(&log->readings, log->readings.count - 1).time;
	if ((double)log->last - (double)log->first > 3650.0 * NS_PER_DAY)
		return xasprintf("%s spans over ten years; is -time-unit needed?",
				 log->layout.time_name);
	if (is_of_several_gpus(log))
		return xstrdup("its rows come in bursts, as of several GPUs; log one at a time, "
			       "with nvidia-smi --id");
	log->usual_step_ns = usual_step(log);
	log->max_gap_ns = (int64_t)max_gap_ns ?: MAX(GAP_STEPS * log->usual_step_ns, SHORTEST_GAP);
	for (log_steps_begin(&steps, log); log_steps_next(&steps, &step);)
		count++;
	if (log->quantity == LOG_ENERGY && (!count || (steps.gaps > 1 && steps.gaps > count / 8)))
		return xasprintf("%s falls in %" PRIu64 " of %" PRIu64
				 " steps, so it is no running "
				 "total of energy; choose a column of power with -power-column",
				 log->layout.value_name, steps.gaps, steps.gaps + count);
	if (!count)
		return xstrdup("every step between its readings is longer than -max-gap");
	note_gaps(log, &steps);
	return NULL;
}
