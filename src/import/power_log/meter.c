// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/meter.h"

#include <powerprof/plugin.h>

/* Digits kept of the largest value. A count's last digits are what differs between rows. */
#define POWER_DIGITS 9
#define ENERGY_DIGITS 14

void log_meter_note(struct log_meter *meter, uint64_t time, char *note)
{
	AUTO_FREE char *text = xasprintf("%s: %s", meter->domain, note);

	writer_add(meter->writer,
		   &(struct pp_record){ .kind = PP_RECORD_NOTE, .time = time, .name = text });
	free(note);
}

void log_meter_begin(struct log_meter *meter, struct power_log *log, uint64_t time)
{
	bool is_power = log->quantity == LOG_POWER;
	struct pp_record counter = {
		.kind = PP_RECORD_COUNTER,
		.time = time,
		.counter = { .id = meter->id,
			     .role = PP_ROLE_ENERGY,
			     .flags = (is_power ? PP_COUNTER_LEVEL : 0) |
				      (meter->is_in_total ? PP_COUNTER_IN_TOTAL : 0),
			     .coverage = log->layout.value_heading.scope == SCOPE_PROCESSOR
						 ? PP_COVERS_PROCESSOR
						 : PP_COVERS_SYSTEM },
		.name = meter->domain,
		.subject = POWER_LOG_SOURCE,
	};

	meter->scale = pow(10, ceil(log10(fmax(log->largest, 1e-15))) -
				       (is_power ? POWER_DIGITS : ENERGY_DIGITS));
	counter.counter.scale_bits = double_to_bits(meter->scale);
	if (meter->is_first_log)
		writer_add(meter->writer, &(struct pp_record){ .kind = PP_RECORD_SOURCE,
							       .time = time,
							       .source.state = PP_SOURCE_ACTIVE,
							       .name = POWER_LOG_SOURCE,
							       .subject = "energy" });
	writer_add(meter->writer, &counter);
	for (size_t i = 0; i < log->note_count; i++)
		log_meter_note(meter, time, xstrdup(log->notes[i]));
	log_steps_begin(&meter->steps, log);
	meter->has_step = log_steps_next(&meter->steps, &meter->step);
}

/* In the meter's own units, at a time of the recording. */
static int64_t value_at(const struct log_meter *meter, int64_t time)
{
	const struct log_step *step = &meter->step;
	double share = (double)(time + meter->window->offset - step->from.time) /
		       (double)(step->to.time - step->from.time);

	return llrint((share < 1 ? step->from.value + (step->to.value - step->from.value) * share
				 : step->to.value) /
		      meter->scale);
}

static void write_sample(struct log_meter *meter, int64_t from, int64_t to, uint64_t value)
{
	writer_add(meter->writer, &(struct pp_record){ .kind = PP_RECORD_SAMPLE,
						       .start = from,
						       .time = to,
						       .sample = { meter->id, value } });
}

static void write_piece(struct log_meter *meter, int64_t from, int64_t to)
{
	int64_t before = value_at(meter, from), after = value_at(meter, to);

	if (meter->steps.log->quantity == LOG_ENERGY) {
		write_sample(meter, from, to, MAX(after - before, 0));
	} else {
		if (from != meter->written || before != meter->level)
			write_sample(meter, from, from, zigzag(before));
		write_sample(meter, from, to, zigzag(after));
	}
	meter->level = after;
	meter->written = to;
	meter->covered_ns += to - from;
}

void log_meter_write(struct log_meter *meter, int64_t time, int64_t opened)
{
	while (meter->has_step && meter->window < meter->windows_end &&
	       meter->window->opened <= opened) {
		const struct log_window *window = meter->window;
		int64_t from = MAX(meter->step.from.time - window->offset, window->from);
		int64_t to = meter->step.to.time - window->offset;

		if (from >= time && from < window->to)
			return;
		if (from < MIN(to, window->to))
			write_piece(meter, from, MIN(to, window->to));
		if (to > window->to)
			meter->window++;
		else
			meter->has_step = log_steps_next(&meter->steps, &meter->step);
	}
}
