// SPDX-License-Identifier: GPL-2.0-only
/* One function's source or assembly, with the time spent on each line or instruction. */
#include "report/samples.h"

#include <inttypes.h>
#include <sys/stat.h>

#define TAB_WIDTH 8
/* Shown around the lines that have code, for the function's name and its closing brace. */
#define LINES_BEFORE 2
#define LINES_AFTER 1
#define MAX_LINES 100000

static const struct column assembly_columns[] = {
	{ .name = "address", COLUMN_TEXT, .flags = COLUMN_ALWAYS },
	{ .name = "source-line", COLUMN_TEXT, .merge = MERGE_SAME },
	WEIGHT_COLUMNS(""),
	{ .name = "instruction", COLUMN_TEXT, .merge = MERGE_SAME },
};

static const struct column source_columns[] = {
	{ .name = "source-line", COLUMN_TEXT, .flags = COLUMN_ALWAYS },
	WEIGHT_COLUMNS(""),
	{ .name = "source", COLUMN_TEXT, .merge = MERGE_SAME },
};

struct annotation {
	struct table *table;
	const struct report_input *input;
	const char *function;
	struct samples samples;
	const struct frame *hottest; /* it decides which, if several functions have the name */
	struct instruction *instructions;
	size_t instruction_count;
};

/* A C++ function may be named without its parameters. */
static bool is_named(const char *function, const char *wanted)
{
	return starts_with(function, wanted) &&
	       (!function[strlen(wanted)] || function[strlen(wanted)] == '(');
}

/* The function's frame where a sample fell in it, or in what was inlined into it; or NULL. */
static const struct frame *frame_in(const struct annotation *annotation,
				    const struct sample_group *group)
{
	for (size_t i = 0; i < MAX(group->frames->site->place_count, 1) && i < group->frame_count;
	     i++)
		if (is_named(group->frames[i].function, annotation->function))
			return &group->frames[i];
	return NULL;
}

static const char *hottest_function(const struct samples *samples)
{
	struct table table = { .order = "samples" }, ranked;
	const char *function = NULL;

	table_add_columns(
		&table,
		(const struct column[]){ { .name = "function" },
					 { .name = "samples", COLUMN_INTEGER, MERGE_SUM } },
		2);
	for (size_t i = 0; i < samples->count; i++)
		TABLE_ROW(&table, TEXT(samples->groups[i].frames->function),
			  NUMBER(samples->groups[i].weight.samples));
	free(query_run(&(struct query){ 0 }, &table, &ranked));
	for (size_t i = 0; i < samples->count && !function; i++)
		if (samples->groups[i].weight.samples &&
		    streq(samples->groups[i].frames->function, ranked.cells->text))
			function = samples->groups[i].frames->function;
	table_release(&table);
	table_release(&ranked);
	return function;
}

static void find_hottest(struct annotation *annotation)
{
	double most = 0;

	for (size_t i = 0; i < annotation->samples.count; i++) {
		const struct sample_group *group = &annotation->samples.groups[i];

		if (group->weight.samples > most && frame_in(annotation, group)) {
			most = group->weight.samples;
			annotation->hottest = frame_in(annotation, group);
		}
	}
}

static char *add_assembly(struct annotation *annotation)
{
	size_t count = annotation->instruction_count;
	AUTO_FREE struct weight *weights = xcalloc(count, sizeof(*weights));

#ifndef WITH_ASSEMBLY
	return xstrdup("this powerprof was built with --disable-assembly");
#endif
	for (size_t i = 0; i < annotation->samples.count; i++) {
		const struct sample_group *group = &annotation->samples.groups[i];
		const struct frame *frame = group->frames;
		const struct instruction *instruction =
			last_at_most(annotation->instructions, count, sizeof(*instruction),
				     frame->site->address);

		if (instruction && frame->site->module == annotation->hottest->site->module &&
		    streq(frame->symbol, annotation->hottest->symbol) &&
		    frame->site->address - instruction->address < 16)
			weight_add(&weights[instruction - annotation->instructions], group->weight);
	}
	for (size_t i = 0; i < count; i++) {
		const struct instruction *instruction = &annotation->instructions[i];
		const struct place *place = instruction->place_count ? instruction->places : NULL;
		AUTO_FREE char *address = xasprintf("%#" PRIx64, instruction->address);
		AUTO_FREE char *line =
			place && place->file
				? xasprintf("%s:%u", basename(place->file), place->line)
				: NULL;

		TABLE_ROW(annotation->table, TEXT(address), TEXT(line),
			  WEIGHT_CELLS(weights[i], annotation->samples.total),
			  TEXT(instruction->text));
	}
	if (count)
		return NULL;
	return xasprintf("the code of %s was not found: give -search-dir a folder with this very "
			 "build of it%s",
			 annotation->hottest->module ?: annotation->function,
			 streq(annotation->hottest->module, "[kernel]") ? " (vmlinux)" : "");
}

static FILE *open_regular(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

/* In a search folder, by as much of its path as matches; else where it was compiled. */
static FILE *open_source(const char *file, const struct search *search)
{
	FILE *source = NULL;

	for (const char *tail = file; tail && !source; tail = strchr(tail + 1, '/')) {
		for (size_t i = 0; i < search->folder_count && !source; i++) {
			AUTO_FREE char *path = xasprintf("%s/%s", search->folders[i], tail);

			source = open_regular(path);
		}
	}
	return source ?: open_regular(file);
}

/* The next line without tabs, or NULL. */
static char *read_line(FILE *source)
{
	AUTO_FREE char *line = NULL;
	size_t capacity = 0, at = 0;
	char *text;

	if (!source || getline(&line, &capacity, source) < 0)
		return NULL;
	text = xcalloc(strlen(line) + 1, TAB_WIDTH);
	for (const char *next = line; *next && *next != '\n' && *next != '\r'; next++) {
		do
			text[at++] = *next == '\t' ? ' ' : *next;
		while (*next == '\t' && at % TAB_WIDTH);
	}
	return text;
}

static void widen(const struct annotation *annotation, const char *function, const char *file,
		  unsigned int line, unsigned int bounds[2])
{
	if (!line || !streq(function, annotation->hottest->function) ||
	    !streq(file, annotation->hottest->file))
		return;
	bounds[0] = MIN(bounds[0], line);
	bounds[1] = MAX(bounds[1], line);
}

static void find_bounds(const struct annotation *annotation, unsigned int bounds[2])
{
	bounds[0] = bounds[1] = MAX(annotation->hottest->line, 1);
	for (size_t i = 0; i < annotation->instruction_count; i++) {
		const struct instruction *instruction = &annotation->instructions[i];

		for (const struct place *place = instruction->places;
		     place < instruction->places + instruction->place_count; place++)
			widen(annotation, place->function, place->file, place->line, bounds);
	}
	for (size_t i = 0; i < annotation->samples.count; i++) {
		const struct frame *frame = frame_in(annotation, &annotation->samples.groups[i]);

		if (frame)
			widen(annotation, frame->function, frame->file, frame->line, bounds);
	}
	bounds[0] -= MIN(bounds[0] - 1, LINES_BEFORE);
	bounds[1] = bounds[0] + MIN(bounds[1] - bounds[0], MAX_LINES) + LINES_AFTER;
}

static char *check_source(const struct annotation *annotation, FILE *source)
{
	const struct catalog *catalog = annotation->input->catalog;
	struct stat status;

	if (!source)
		return xasprintf("%s was not found: give -search-dir the folder of the sources",
				 annotation->hottest->file);
	if (!fstat(fileno(source), &status) && catalog->realtime_offset &&
	    (uint64_t)status.st_mtime >
		    (catalog->schedule.origin + catalog->realtime_offset) / NS_PER_S)
		return xasprintf("%s is newer than this result, so its lines may have moved",
				 annotation->hottest->file);
	return NULL;
}

static char *add_source(struct annotation *annotation)
{
	struct frame shown = *annotation->hottest;
	AUTO_FREE struct weight *weights = NULL;
	AUTO_FCLOSE FILE *source = NULL;
	unsigned int bounds[2];

	if (!shown.file)
		return xasprintf("%s has no source lines: build it with -g, or give -search-dir "
				 "its debug file; "
				 "its assembly needs neither",
				 shown.module ?: shown.function);
	find_bounds(annotation, bounds);
	weights = xcalloc(bounds[1] - bounds[0] + 1, sizeof(*weights));
	for (size_t i = 0; i < annotation->samples.count; i++) {
		const struct frame *frame = frame_in(annotation, &annotation->samples.groups[i]);

		if (frame && streq(frame->file, shown.file) && frame->line >= bounds[0] &&
		    frame->line <= bounds[1])
			weight_add(&weights[frame->line - bounds[0]],
				   annotation->samples.groups[i].weight);
	}
	source = open_source(shown.file, annotation->input->search);
	for (shown.line = source ? 1 : bounds[0]; shown.line <= bounds[1]; shown.line++) {
		AUTO_FREE char *text = read_line(source), *line = frame_source_line(&shown);

		if (shown.line >= bounds[0])
			TABLE_ROW(annotation->table, TEXT(line),
				  WEIGHT_CELLS(weights[shown.line - bounds[0]],
					       annotation->samples.total),
				  TEXT(text));
		else if (!text)
			shown.line = bounds[0] - 1;
	}
	return check_source(annotation, source);
}

static void annotate(struct table *table, const struct report_input *input,
		     char *(*add_rows)(struct annotation *annotation))
{
	struct annotation annotation = { .table = table,
					 .input = input,
					 .function = input->query->subject };

	samples_gather(&annotation.samples, input->stretches, (struct sample_keys){ 0 });
	annotation.function = annotation.function ?: hottest_function(&annotation.samples);
	if (annotation.function)
		find_hottest(&annotation);
	if (annotation.hottest) {
		annotation.instruction_count = symbols_disassemble(
			annotation.hottest->site, input->search, &annotation.instructions);
		table->warning = add_rows(&annotation);
	} else if (annotation.samples.total.samples) {
		table->warning = xasprintf("no sample fell in a function named '%s'; -report "
					   "hotspots lists those that have some",
					   annotation.function);
	}
	instructions_free(annotation.instructions, annotation.instruction_count);
	samples_release(&annotation.samples);
}

void build_source(struct table *table, const struct report_input *input)
{
	table_add_columns(table, source_columns, ARRAY_SIZE(source_columns));
	annotate(table, input, add_source);
}

void build_assembly(struct table *table, const struct report_input *input)
{
	table_add_columns(table, assembly_columns, ARRAY_SIZE(assembly_columns));
	annotate(table, input, add_assembly);
}
