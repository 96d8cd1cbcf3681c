// SPDX-License-Identifier: GPL-2.0-only
#include "report/digest.h"

#include "advice/advice.h"
#include "report/caveats.h"
#include "report/narrow.h"
#include "report/render.h"
#include "report/reports.h"
#include "report/text.h"
#include "sdk/shell.h"

#include <stdarg.h>

#define LINE_WIDTH 80
#define INDENT "  "
#define TOP_ROWS 8
#define TOP_FINDINGS 3
/* States below this share are left to the full report. */
#define SMALLEST_PERCENT 0.05

struct digest {
	FILE *out;
	const char *result;
	const struct stretch *stretch;
	const struct catalog *catalog;
	struct figures figures;
};

static void PRINTF_LIKE(3) add(char **text, const char *separator, const char *format, ...)
{
	char part[512];
	va_list args;

	va_start(args, format);
	vsnprintf(part, sizeof(part), format, args);
	va_end(args);
	append_text(text, separator, part);
}

/* Frees the text. */
static void print_line(const struct digest *digest, const char *label, char *text)
{
	AUTO_FREE char *padded = xasprintf("  %-11s", label);

	if (text)
		text_print_wrapped(digest->out, padded, text);
	free(text);
}

static void print_unavailable(const struct digest *digest, const char *label, char *why)
{
	print_line(digest, label, xasprintf("unavailable: %s", why));
	free(why);
}

static void run_report(const struct digest *digest, const char *name, struct query query,
		       struct table *table)
{
	free(report_run(
		report_named(name),
		&(struct report_input){ digest->catalog, digest->stretch, 1, &query,
					.search = &(struct search){ .result = digest->result } },
		table));
}

static void print_duration(const struct digest *digest)
{
	const struct figures *figures = &digest->figures;
	char *text = xasprintf("%.3f s", figures->duration_s);

	if (figures->elapsed_s - figures->duration_s >= 0.001)
		add(&text, " ", "measured, of %.3f s", figures->elapsed_s);
	print_line(digest, "Duration", text);
}

static void print_energy(const struct digest *digest)
{
	const struct figures *figures = &digest->figures;
	char *meters = NULL;

	if (isnan(figures->energy_j))
		print_unavailable(digest, "Energy", why_no_energy(digest->catalog));
	else
		print_line(digest, "Energy",
			   xasprintf("%.3f J, %.3f W on average", figures->energy_j,
				     figures->average_w));
	hash_for_each(counter, digest->catalog->counters) {
		double watts = stretch_counter(digest->stretch, counter).average;

		if (counter->about.role == PP_ROLE_ENERGY && !isnan(watts))
			add(&meters, ", ",
			    counter->about.flags & PP_COUNTER_IN_TOTAL ? "%s %.2f W"
								       : "(%s %.2f W)",
			    counter->about.name, watts);
	}
	print_line(digest, "", meters);
}

static char *list_states(const struct digest *digest, char *basis, char *scope)
{
	char *filters[] = { basis, scope }, *text = NULL;
	struct table table;
	int percent;

	run_report(digest, "cstates",
		   (struct query){ .group_by = "state", .filters = filters, .filter_count = 2 },
		   &table);
	percent = table_column(&table, "percent");
	for (size_t i = 0; i < table.row_count; i++) {
		const union cell *row = table_row(&table, i);
		const char *name = row[0].text;
		int length = (int)strlen(name), bracket = *name == '(' && length > 2;

		if (row[percent].number >= SMALLEST_PERCENT)
			add(&text, ", ", "%.*s %.1f%%", length - 2 * bracket, name + bracket,
			    row[percent].number);
	}
	table_release(&table);
	return text;
}

static void print_states(const struct digest *digest)
{
	const struct figures *figures = &digest->figures;
	char *speed = NULL;

	if (!isnan(figures->busy_percent)) {
		AUTO_FREE char *states = list_states(digest, "basis=requested", "scope=cpu");

		print_line(digest, "Idle",
			   xasprintf("%.1f%% of %u CPU%s: %s", 100 - figures->busy_percent,
				     digest->catalog->cpu_count,
				     digest->catalog->cpu_count == 1 ? "" : "s", states ?: ""));
	}
	print_line(digest, "Achieved", list_states(digest, "basis=achieved", "scope=cpu"));
	print_line(digest, "Package", list_states(digest, "basis=achieved", "scope=package"));

	if (!isnan(figures->busy_mhz))
		add(&speed, ", ", "%.0f MHz while busy, %.0f MHz over all", figures->busy_mhz,
		    figures->average_mhz);
	if (!isnan(figures->requested_mhz))
		add(&speed, ", ", "%.0f MHz requested", figures->requested_mhz);
	if (!speed && list_has(catalog_info(digest->catalog, "types"), "frequency"))
		print_unavailable(digest, "Frequency", why_missing(digest->catalog, "frequency"));
	print_line(digest, "Frequency", speed);
}

static void print_heat(const struct digest *digest)
{
	const char *hottest = NULL;
	char *throttled = NULL;
	double peak = -INFINITY;

	for (const struct counter_info *series = digest->catalog->series; series;
	     series = series->series_hh.next) {
		struct measurement reading = stretch_series(digest->stretch, series);

		if (series->about.role == PP_ROLE_TEMPERATURE && reading.peak > peak) {
			peak = reading.peak;
			hottest = series->about.name;
		}
		if (series->about.role == PP_ROLE_THROTTLED && reading.total > 0)
			add(&throttled, ", ", "%s %.1f%%", series->about.name,
			    100 * fmin(reading.average, 1));
	}
	if (hottest)
		print_line(digest, "Hottest", xasprintf("%s, up to %.1f C", hottest, peak));
	print_line(digest, "Throttled", throttled);
}

static void print_app(const struct digest *digest)
{
	const struct figures *figures = &digest->figures;
	const struct range *joules = &figures->app_energy_j;
	char *text = NULL;

	if (!isnan(figures->app_wakeups))
		add(&text, ", ", "%.0f of the wake-ups (%.0f%%), %.1f a second",
		    figures->app_wakeups, 100 * figures->app_wakeups / fmax(figures->wakeups, 1),
		    figures->app_wakeups_per_s);
	if (!isnan(figures->app_cpu_s))
		add(&text, "; ", "%.3f s of CPU time; its threads woke %.0f times",
		    figures->app_cpu_s, figures->app_thread_wakeups);
	if (!isnan(joules->value))
		add(&text, "; ", "an estimated %.3f J (%.3f to %.3f)", joules->value, joules->low,
		    joules->high);
	if (streq(figures->app_energy_model, "unseparated"))
		add(&text, ", ", "as its load did not vary enough to be told from idle power");
	print_line(digest, "App", text);
}

static void print_wakeups(const struct digest *digest)
{
	const struct figures *figures = &digest->figures;
	bool wanted = !streq(catalog_info(digest->catalog, "types"), "frequency");

	if (!isnan(figures->wakeups))
		print_line(
			digest, "Wake-ups",
			xasprintf("%.0f, %.1f a second", figures->wakeups, figures->wakeups_per_s));
	if (!figures->usage.traced && wanted)
		print_unavailable(digest, isnan(figures->wakeups) ? "Wake-ups" : "Causes",
				  why_missing(digest->catalog, "wakeups"));
}

/* "spare" lists the columns to do without, one by one, while the table is too wide. */
static void print_top(const struct digest *digest, const char *report, struct query query,
		      const char *spare)
{
	struct table table;
	int count;

	query.limit = TOP_ROWS;
	run_report(digest, report, query, &table);
	count = table_column(&table, "count");
	if (table.row_count) {
		fputc('\n', digest->out);
		table_hide_empty_columns(&table);
		/* The rate and the percentage tell as much. */
		if (count >= 0)
			table.columns[count].flags |= COLUMN_INTERNAL;
		table_narrow(&table, LINE_WIDTH - strlen(INDENT), spare);
		render_text(digest->out, &table, INDENT);
	}
	table_release(&table);
}

static void print_advice(const struct digest *digest)
{
	struct table table;

	run_report(digest, "advice", (struct query){ .limit = TOP_FINDINGS }, &table);
	fputc('\n', digest->out);
	if (table.row_count) {
		fputs(INDENT "Advice\n", digest->out);
		advice_print(digest->out, &table, INDENT);
	} else {
		print_line(digest, "Advice",
			   xstrdup("no findings; -report advice says what was checked"));
	}
	table_release(&table);
}

static const char *likeliest_next(const struct digest *digest)
{
	if (catalog_info(digest->catalog, "wake_stacks"))
		return "wakeups -group-by callstack";
	if (catalog_info(digest->catalog, "sampling"))
		return "top-down";
	if (digest->figures.usage.traced)
		return "wakeups";
	return isnan(digest->figures.energy_j) ? "cstates" : "energy";
}

static void print_next_steps(const struct digest *digest)
{
	AUTO_FREE char *quoted = shell_word(digest->result), *others = NULL;

	for (size_t i = 0; i < report_count; i++)
		if (!reports[i].needs || catalog_provides(digest->catalog, reports[i].needs))
			if (!reports[i].is_of_samples || catalog_info(digest->catalog, "sampling"))
				append_text(&others, ", ", reports[i].name);
	text_print(digest->out, "\n  %-11spowerprof -report %s -r %s\n", "Next",
		   likeliest_next(digest), quoted);
	text_print(digest->out, "  %-11spowerprof -view %s\n", "", quoted);
	print_line(digest, "", xasprintf("reports: %s", others));
}

void digest_print(FILE *out, const struct stretch *stretch, const char *result)
{
	struct digest digest = { out, result, stretch, .catalog = stretch->catalog };
	const struct figures *figures = &digest.figures;
	AUTO_FREE char *subject =
		text_printable(catalog_info(digest.catalog, "app") ?: "the whole system", 0);
	struct caveats caveats;

	figures_compute(&digest.figures, stretch);
	text_print(out, "\npowerprof: %s, %s\n\n", result, subject);
	print_duration(&digest);
	print_energy(&digest);
	print_states(&digest);
	print_heat(&digest);
	print_wakeups(&digest);
	print_app(&digest);
	if (list_has(catalog_info(digest.catalog, "types"), "hotspots") &&
	    !catalog_info(digest.catalog, "sampling"))
		print_unavailable(&digest, "Hotspots", why_missing(digest.catalog, "hotspots"));
	if (!isnan(figures->self_cpu_s))
		print_line(&digest, "Profiler",
			   xasprintf("%.4f s of CPU time, %.0f wake-ups, %.0f records lost",
				     figures->self_cpu_s, figures->self_wakeups,
				     figures->lost_records));
	caveats_find(&caveats, digest.catalog, stretch, 1);
	if (catalog_provides(digest.catalog, "hotspots"))
		caveats_find_in_code(&caveats, digest.catalog,
				     !catalog_info(digest.catalog, "sampling"));
	for (size_t i = 0; i < caveats.count; i++)
		print_line(&digest, "Note", xstrdup(caveats.texts[i]));
	caveats_release(&caveats);
	if (!streq(catalog_info(digest.catalog, "types"), "hotspots"))
		print_top(&digest, "wakeups",
			  (struct query){ .group_by = "kind,cause,process,thread" },
			  "percent,kind");
	if (catalog_info(digest.catalog, "wake_stacks"))
		print_top(&digest, "wakeups",
			  (struct query){ .group_by = "source-line",
					  .filters = (char *[]){ "app=1" },
					  .filter_count = digest.catalog->tasks.has_app },
			  "percent,cause");
	print_top(&digest, "hotspots", (struct query){ 0 }, "samples");
	print_advice(&digest);
	print_next_steps(&digest);
}
