// SPDX-License-Identifier: GPL-2.0-only
/* One HTML file: the page as the build put it together from page/, and then its data. */
#include "export/html.h"

#include "export/flame.h"

#define TABLE_BYTES (120 * KB)
/* The most that a table takes for its columns and note, whatever its limit. */
#define TABLE_HEAD_BYTES (12 * KB)

static const unsigned char markup[] = {
#include "src/export/page.inc"
};

_Static_assert(sizeof(markup) <= MARKUP_BYTES, "the page must leave room for its data");

static void put_member(FILE *out, const char *name, const char *text)
{
	fprintf(out, ",\"%s\":", name);
	json_text(out, text);
}

static void put_why(FILE *out, const char *name, char *why)
{
	put_member(out, name, why);
	free(why);
}

static void put_about(const struct export_job *job, const struct catalog *catalog, FILE *out)
{
	static const char *const keys[] = {
		"host", "kernel", "machine", "types", "app", "imported"
	};
	AUTO_FREE char *path = realpath(job->search.result, NULL);

	fprintf(out, "\"about\":{\"cpus\":%u,\"from_s\":%.9f,\"to_s\":%.9f,\"whole_s\":%.9f",
		catalog->cpu_count, to_seconds(job->range_from), to_seconds(job->range_to),
		to_seconds(job->survey.catalog.schedule.horizon - catalog->schedule.origin));
	put_member(out, "result", path ? basename(path) : NULL);
	put_member(out, "program", PACKAGE_STRING);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		put_member(out, keys[i], catalog_info(catalog, keys[i]));
	put_why(out, "no_energy", why_no_energy(catalog));
	put_why(out, "no_wakeups", why_missing(catalog, "wakeups"));
	put_why(out, "no_idle", why_missing(catalog, "idle"));
	put_why(out, "no_frequency", why_missing(catalog, "frequency"));
	fputc('}', out);
}

static void put_caveats(const char *name, const struct caveats *caveats, FILE *out)
{
	long limit = ftell(out) + CAVEATS_BYTES;
	size_t kept = 0;

	fprintf(out, ",\n\"%s\":{\"texts\":[", name);
	for (; kept < caveats->count; kept++) {
		long start = ftell(out);

		fputs(kept ? "," : "", out);
		json_text(out, caveats->texts[kept]);
		if (!json_keep(out, start, limit))
			break;
	}
	fprintf(out, "],\"omitted\":%zu}", caveats->count - kept);
}

/* The phases that reach into the range. */
static void put_marks(const struct export_job *job, FILE *out)
{
	const struct schedule *schedule = &job->survey.catalog.schedule;
	struct table table = { 0 };

	table_add_columns(&table,
			  (struct column[]){ { .name = "label", COLUMN_TEXT },
					     { .name = "from_s", COLUMN_SECONDS },
					     { .name = "to_s", COLUMN_SECONDS } },
			  3);
	for (size_t i = 0; schedule->phase_count > 1 && i < schedule->phase_count; i++) {
		uint64_t from = MAX(schedule->phases[i].from, job->begin);
		uint64_t to =
			i + 1 < schedule->phase_count ? schedule->phases[i + 1].from : FOREVER;

		if (from < MIN(to, job->end))
			TABLE_ROW(&table, TEXT(schedule->phases[i].label),
				  NUMBER(to_seconds(from - schedule->origin)),
				  NUMBER(to_seconds(MIN(to, job->end) - schedule->origin)));
	}
	fputs(",\n\"marks\":", out);
	json_table(out, "marks", &table, ftell(out) + MARKS_BYTES);
	table_release(&table);
}

struct page_tables {
	const struct export_job *job;
	FILE *out;
	long left; /* of TABLES_BYTES */
	size_t count;
};

static void put_table(struct page_tables *tables, const struct fold *fold, const char *report,
		      const char *name, struct query query, long own_bytes)
{
	FILE *out = tables->out;
	long start = ftell(out);
	struct table table;

	export_report(tables->job, fold, report_named(report), &query, &table);
	fputs(tables->count++ ? ",\n" : "\n", out);
	json_table(out, name, &table, start + (own_bytes ?: MIN(tables->left, TABLE_BYTES)));
	tables->left -= own_bytes ? 0 : ftell(out) - start;
	table_release(&table);
}

static void put_whole_tables(struct page_tables *tables, const struct fold *fold)
{
	static const char first[] = "summary,advice,cstates,pstates";
	/* The flame graph shows these. */
	static const char trees[] = "top-down,callstacks";
	const struct query by_state = { .group_by = "state,basis,scope" };
	const struct query by_frequency = { .group_by = "mhz,other,basis" };
	const struct query plain = { 0 };

	put_table(tables, fold, "summary", "summary", plain, 0);
	put_table(tables, fold, "advice", "advice", plain, 0);
	put_table(tables, fold, "cstates", "cstates_of_all", by_state, 0);
	put_table(tables, fold, "pstates", "pstates_of_all", by_frequency, 0);
	put_table(tables, fold, "cstates", "cstates", plain, RESIDENCY_BYTES);
	put_table(tables, fold, "pstates", "pstates", plain, RESIDENCY_BYTES);
	for (size_t i = 0; i < report_count; i++)
		if (reports[i].slicing == SLICE_WHOLE && export_includes(&reports[i]) &&
		    !list_has(first, reports[i].name) && !list_has(trees, reports[i].name))
			put_table(tables, fold, reports[i].name, reports[i].name, plain, 0);
	put_table(tables, fold, "processes", "threads",
		  (struct query){ .group_by = "process,thread,tid" }, 0);
	if (catalog_info(&fold->catalog, "wake_stacks"))
		put_table(tables, fold, "wakeups", "wakeup_code",
			  (struct query){ .group_by = "source-line" }, 0);
}

static char *put_phases(struct page_tables *tables)
{
	struct fold fold;
	char *error;

	if (tables->job->survey.catalog.schedule.phase_count <= 1)
		return NULL;
	error = export_fold(tables->job, &fold, report_fold_options(report_named("phases")));
	if (!error)
		put_table(tables, &fold, "phases", "phases", (struct query){ 0 }, 0);
	fold_release(&fold);
	return error;
}

static int heaviest_first(const struct flame_node *a, const struct flame_node *b)
{
	return (a->total < b->total) - (a->total > b->total);
}

/* The heaviest nodes, each after its parent. One that is left out still counts in its parent. */
static void put_flame(const struct stretch *stretch, enum weighting weighting, FILE *out)
{
	long limit = ftell(out) + FLAME_BYTES;
	struct flame flame;
	AUTO_FREE char *why = flame_build(&flame, stretch, weighting);
	size_t kept = 0, omitted = 0;

	fputs(weighting ? ",\n{\"why\":" : "\n{\"why\":", out);
	json_text(out, why);
	fprintf(out, ",\"unit\":\"%s\",\"has_stacks\":%d,\"nodes\":[", flame.unit,
		flame.has_stacks);
	HASH_SORT(flame.nodes, heaviest_first);
	hash_for_each(node, flame.nodes) {
		long start = ftell(out);

		if (node->total == 0)
			break;
		if (!omitted) {
			node->place = kept;
			fprintf(out, "%s[%zu,%.10g,", kept ? "," : "",
				node->parent ? node->parent->place : 0, node->total);
			json_text(out, node->name);
			fputc(']', out);
		}
		if (!omitted && json_keep(out, start, limit))
			kept++;
		else
			omitted++;
	}
	fprintf(out, "],\"omitted\":%zu}", omitted);
	flame_release(&flame);
}

static void put_whole(struct page_tables *tables, const struct fold *fold)
{
	struct stretch whole = stretch_of_slice(fold, 0);
	FILE *out = tables->out;

	put_about(tables->job, &fold->catalog, out);
	put_caveats("caveats", &tables->job->caveats, out);
	put_caveats("code_caveats", &tables->job->code_caveats, out);
	put_marks(tables->job, out);
	fputs(",\n\"flames\":[", out);
	for (int weighting = 0; weighting < WEIGHTINGS; weighting++)
		put_flame(&whole, weighting, out);
	fputs("],\n\"tables\":[", out);
	put_whole_tables(tables, fold);
}

static char *put_data(struct export_job *job, FILE *out)
{
	struct page_tables tables = {
		job, out, .left = TABLES_BYTES - (long)report_count * TABLE_HEAD_BYTES
	};
	struct fold fold;
	char *error = export_fold_for_reports(job, &fold,
					      (struct fold_options){ .attribute = true }, true);

	if (!error)
		put_whole(&tables, &fold);
	fold_release(&fold);
	error = error ?: put_phases(&tables);
	fputc(']', out);
	return error ?: html_timeline(job, out);
}

char *export_html(struct export_job *job, FILE *out)
{
	AUTO_FREE char *data = NULL;
	size_t size;
	FILE *memory = open_memstream(&data, &size);
	char *error = put_data(job, memory);

	fclose(memory);
	if (error)
		return error;
	fwrite(markup, sizeof(markup), 1, out);
	fprintf(out, "<script type=\"application/json\" id=\"data\">{%.*s}</script>\n", (int)size,
		data);
	return NULL;
}
