// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/store.h"

#include "import/power_log/meter.h"

#include <inttypes.h>

/* A time of 0 means none. */
#define ORIGIN ((int64_t)NS_PER_S)
#define MOST_TIMELINE_ROWS 100000
/* Watermarks let the screen show a long log while it is still loading. */
#define STEPS_PER_FLUSH 50000

static void write_info(struct writer *writer, const char *key, const char *value)
{
	writer_add(writer,
		   &(struct pp_record){
			   .kind = PP_RECORD_INFO, .time = ORIGIN, .name = key, .subject = value });
}

static void write_edge(struct writer *writer, enum pp_edge type, int64_t time)
{
	writer_add(writer,
		   &(struct pp_record){ .kind = PP_RECORD_EDGE, .time = time, .edge.type = type });
}

/* The log's own step, to two digits and at least a millisecond. */
static int64_t interval_of(const struct power_log *log)
{
	double ns = (double)MAX(log->usual_step_ns, (log->last - log->first) / MOST_TIMELINE_ROWS);
	double digit = fmax(pow(10, floor(log10(ns)) - 1), NS_PER_MS);

	return (int64_t)(fmax(round(ns / digit), 1) * digit);
}

char *power_log_store(struct power_log *log, const struct log_options *options, int fd)
{
	struct log_window all = { ORIGIN, ORIGIN + log->last - log->first, log->first - ORIGIN,
				  ORIGIN };
	struct writer *writer = writer_new(fd);
	struct log_meter meter = { .writer = writer,
				   .domain = options->domain,
				   .is_in_total = true,
				   .is_first_log = true,
				   .window = &all,
				   .windows_end = &all + 1 };
	int64_t interval = interval_of(log);
	AUTO_FREE char *interval_text = xasprintf("%" PRId64, interval);
	int64_t stride = (int64_t)fmin((double)interval * STEPS_PER_FLUSH, (double)all.to);
	int error;

	write_info(writer, "version", PACKAGE_VERSION);
	write_info(writer, "types", "energy");
	write_info(writer, "imported", "a power log");
	write_info(writer, "interval_ns", interval_text);
	if (log->clock == CLOCK_OF_CALENDAR && !log->other_date_ns)
		writer_add(writer, &(struct pp_record){
					   .kind = PP_RECORD_CLOCK,
					   .time = ORIGIN,
					   .clock = { ORIGIN, log->first + options->offset_ns } });
	log_meter_begin(&meter, log, ORIGIN);
	write_edge(writer, PP_EDGE_RESUME, ORIGIN);
	for (int64_t time = ORIGIN + stride; time < all.to; time += stride) {
		log_meter_write(&meter, time, ORIGIN);
		writer_flush(writer, time);
	}
	log_meter_write(&meter, all.to, ORIGIN);
	write_edge(writer, PP_EDGE_STOP, all.to);
	writer_add(writer, &(struct pp_record){ .kind = PP_RECORD_END, .time = all.to });
	writer_flush(writer, all.to);
	error = writer_close(writer) ?: log->readings.error;
	return error ? xasprintf("cannot write the result: %s", strerror(error)) : NULL;
}
