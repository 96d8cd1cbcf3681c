// SPDX-License-Identifier: GPL-2.0-only
#include "achieved.h"

#include "sdk/cycles.h"

static uint32_t choose_registers(struct pp_host *host, const struct pp_x86 *model,
				 const struct apwr_info *info)
{
	uint32_t wanted = APWR_CYCLE_REGISTERS;

	if (!info->tsc_khz || streq(host->knob(host, "apwr-registers"), "false"))
		return 0;
	/* Elsewhere, these addresses mean something else. */
	if (model->vendor == PP_VENDOR_INTEL && !(model->quirks & PP_X86_XEON_PHI) &&
	    (host->types & PP_COLLECT_SLEEP))
		wanted |= APWR_STATE_REGISTERS;
	return wanted & info->registers;
}

static struct pp_counter counter_for(const struct achieved *self, const struct pp_x86 *model,
				     int cpu, int index)
{
	static const char *const names[] = { PP_DEEP_STATE_NAMES };

	if (index == APWR_MPERF)
		return pp_unhalted_counter(model, cpu, self->tsc_hz);
	if (index == APWR_APERF)
		return pp_cycles_counter(model, cpu);
	return (struct pp_counter){ .name = names[index - APWR_FIRST_STATE],
				    .role = PP_ROLE_CORE_STATE,
				    .flags = PP_COUNTER_PER_CPU,
				    .cpu = cpu,
				    .scale = 1 / self->tsc_hz };
}

void achieved_init(struct achieved *self, const struct pp_trace *trace,
		   const struct apwr_info *info, const struct apwr_readings *readings)
{
	struct pp_x86 model = pp_x86_identify();
	struct pp_host *host = trace->host;

	*self = (struct achieved){ .trace = trace,
				   .readings = readings,
				   .registers = choose_registers(host, &model, info),
				   .tsc_hz = info->tsc_khz * 1e3,
				   .ids = xcalloc(trace->cpus.end, sizeof(*self->ids)) };
	pp_for_each_cpu(cpu, &trace->cpus) {
		for (int i = 0; i < APWR_REGISTERS; i++) {
			struct pp_counter counter = counter_for(self, &model, cpu, i);

			self->ids[cpu][i] =
				self->registers >> i & 1 ? host->add_counter(host, &counter) : -1;
		}
	}
}

void achieved_release(struct achieved *self)
{
	free(self->ids);
}

static void sample_cpu(struct achieved *self, int cpu, bool online, const struct pp_moment *moment)
{
	const struct apwr_readings *shared = &self->readings[cpu];
	struct pp_host *host = self->trace->host;
	struct apwr_readings readings;

	if (!pp_copy_steady(&readings, shared, sizeof(readings), &shared->sequence, moment))
		return;
	for (int i = 0; i < APWR_REGISTERS; i++) {
		/*
		 * A CPU that is still asleep has run no cycles, but its time in each state is not
		 * known until it wakes. The next update then covers all of that sleep.
		 */
		bool current = i < APWR_FIRST_STATE || readings.time >= self->last_moment;

		if (!online || !(readings.valid >> i & 1))
			host->fail(host, self->ids[cpu][i]);
		else if (current)
			host->update(host, self->ids[cpu][i], readings.values[i]);
	}
}

void achieved_sample(struct achieved *self, const struct pp_moment *moment)
{
	struct pp_cpus online;

	/* After a suspend the core asks again, for the same moment. */
	if (moment->time != self->moment)
		self->last_moment = self->moment;
	self->moment = moment->time;
	pp_cpus_online(&online);
	pp_for_each_cpu(cpu, &self->trace->cpus)
		sample_cpu(self, cpu, pp_cpus_has(&online, cpu), moment);
}

void achieved_emit(const struct achieved *self, int cpu, const struct apwr_achieved *event)
{
	struct pp_record record = { .kind = PP_RECORD_ACHIEVED,
				    .cpu = cpu,
				    .start = event->start,
				    .time = event->end,
				    .achieved.state = event->state };
	uint64_t left = event->end - event->start;

	/* The counters also run while the CPU is offline or suspended, which is no part of it. */
	for (int i = PP_DEEP_STATES; i--;) {
		double ns = (double)event->ticks[i] * NS_PER_S / self->tsc_hz;

		record.achieved.ns[i] = ns < (double)left ? (uint64_t)ns : left;
		left -= record.achieved.ns[i];
	}
	self->trace->host->emit(self->trace->host, &record);
}
