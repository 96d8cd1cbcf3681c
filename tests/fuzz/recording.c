// SPDX-License-Identifier: GPL-2.0-only
/*
 * An input is a recording, and then four bytes that choose what to make of it; the reader takes
 * them for a header that was cut off. Checksums would stop nearly every changed byte at the door,
 * so most mutations change the records and write them again.
 */
#include "analysis/history.h"
#include "cli/cli.h"
#include "harness.h"
#include "record/reader.h"
#include "record/writer.h"
#include "report/reports.h"
#include "tui/feed.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define RECORDING RESULT "/" RECORDING_NAME
#define CHOICE_BYTES sizeof(uint32_t)
/* Kinds that no file can hold stand for what is not a record. */
#define WATERMARK 256
#define DAMAGE 257
#define FEW_OF_A_KIND 100

struct script {
	struct record_sink sink;
	struct pp_record *records;
	size_t count;
	char **texts;
	size_t text_count;
};

static uint64_t below(uint64_t bound)
{
	return ((uint64_t)lrand48() << 31 | lrand48()) % MAX(bound, 1);
}

static void put_recording(const uint8_t *data, size_t size)
{
	mkdir(RESULT, 0700);
	put_file(RECORDING, data, size);
}

static void take_record(struct record_sink *sink, const struct pp_record *record)
{
	struct script *script = container_of(sink, struct script, sink);
	struct pp_record *copy = APPEND(script->records, script->count);

	*copy = *record;
	for (int i = 0; i < PP_RECORD_TEXTS; i++)
		if (record->text[i])
			copy->text[i] = *APPEND(script->texts, script->text_count) =
				xstrdup(record->text[i]);
}

static void take_watermark(struct record_sink *sink, uint64_t time)
{
	take_record(sink, &(struct pp_record){ WATERMARK, .time = time });
}

static void take_damage(struct record_sink *sink, __attribute__((unused)) uint64_t bytes)
{
	take_record(sink, &(struct pp_record){ .kind = DAMAGE });
}

static void read_script(struct script *script, const uint8_t *data, size_t size)
{
	AUTO_FREE char *error = NULL;
	struct reader *reader;

	*script = (struct script){ .sink = { take_record, take_watermark, take_damage, NULL } };
	put_recording(data, size);
	reader = reader_open(RESULT, &error);
	while (reader && reader_step(reader, &script->sink))
		continue;
	reader_close(reader);
	if (!script->count)
		take_watermark(&script->sink, 1);
}

static size_t write_script(const struct script *script, uint8_t *data, size_t room)
{
	AUTO_CLOSE int fd = memfd_create("script", MFD_CLOEXEC);
	struct writer *writer = writer_new(dup(fd));

	for (size_t i = 0; i < script->count; i++) {
		const struct pp_record *record = &script->records[i];

		if (record->kind < WATERMARK)
			writer_add(writer, record);
		else
			writer_flush(writer, record->kind == WATERMARK ? record->time : 0);
		if (record->kind == DAMAGE)
			REQUIRE(write(fd, "?", 1) == 1);
	}
	writer_flush(writer, 0);
	writer_close(writer);
	return pread(fd, data, room, 0);
}

/* Each kind is as likely as any other, or nearly all changes would be to sleeps and runs. */
static struct pp_record *any_record(const struct script *script)
{
	struct pp_record *of_kind[DAMAGE + 1] = { 0 }, *chosen = script->records;
	size_t seen[DAMAGE + 1] = { 0 }, kinds = 0;

	for (struct pp_record *record = chosen; record < script->records + script->count; record++)
		if (!(lrand48() % ++seen[record->kind]))
			of_kind[record->kind] = record;
	for (size_t kind = 0; kind <= DAMAGE; kind++)
		if (of_kind[kind] && !below(++kinds))
			chosen = of_kind[kind];
	return chosen;
}

static uint64_t changed_number(uint64_t old, uint64_t other)
{
	static const double scales[] = { -1, 1e-300, 1e300, INFINITY };
	const uint64_t choices[] = { 0,
				     below(20),
				     other,
				     old + below(5) - 2,
				     old + below(2 * NS_PER_S) - NS_PER_S,
				     old ^ 1ULL << below(64),
				     (1ULL << below(64)) - below(2),
				     -below(3),
				     double_to_bits(scales[below(ARRAY_SIZE(scales))]) };

	return choices[below(ARRAY_SIZE(choices))];
}

static void change_field(struct pp_record *record, const struct pp_record *other)
{
	static const char *const texts[] = {
		NULL, "", "0", "-1", "/", "\033[2J\xff\n\"<&;=", "%n"
	};
	size_t number = below(1 + below(PP_RECORD_NUMBERS + 2)) % PP_RECORD_NUMBERS;
	size_t text = below(PP_RECORD_TEXTS);

	switch (below(8)) {
	case 0:
		record->kind = below(4) ? other->kind : below(DAMAGE + 1);
		break;
	case 1:
		record->cpu = below(below(8) ? 4 : PP_MAX_CPUS);
		break;
	case 2:
		record->start = changed_number(record->start, other->start);
		break;
	case 3:
		record->time = changed_number(record->time, other->time);
		record->start = below(2) ? record->start : 0;
		break;
	case 4:
		record->text[text] = below(4) ? texts[below(ARRAY_SIZE(texts))] : other->name;
		break;
	default:
		record->number[number] = changed_number(record->number[number], other->number[0]);
	}
}

static void drop_records(struct script *script, size_t from, size_t count, uint32_t only_kind)
{
	size_t kept = from;

	for (size_t i = from; i < script->count; i++)
		if (i >= from + count || (only_kind && script->records[i].kind != only_kind))
			script->records[kept++] = script->records[i];
	script->count = MAX(kept, 1);
}

/* A real result has thousands of sleeps and runs, which take nearly all the time. */
static void thin_out(struct script *script)
{
	size_t seen[DAMAGE + 1] = { 0 }, kept = 0;

	for (size_t i = 0; i < script->count; i++)
		if (seen[script->records[i].kind]++ < FEW_OF_A_KIND)
			script->records[kept++] = script->records[i];
	script->count = kept;
}

static void change_script(struct script *script)
{
	struct pp_record *record = any_record(script), other = *any_record(script);
	size_t at = record - script->records;

	switch (below(10)) {
	case 0:
		drop_records(script, at, 1 + below(below(script->count)), 0);
		break;
	case 1:
		drop_records(script, below(2) ? at : 0, script->count, record->kind);
		break;
	case 2:
		(void)APPEND(script->records, script->count);
		memmove(&script->records[at + 1], &script->records[at],
			(script->count - 1 - at) * sizeof(other));
		script->records[at] = other;
		break;
	default:
		change_field(record, &other);
	}
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	uint32_t choice = 0;
	struct script script;

	srand48(seed);
	if (size < CHOICE_BYTES || !below(20))
		return LLVMFuzzerMutate(data, size, room);
	memcpy(&choice, data + size - CHOICE_BYTES, CHOICE_BYTES);
	choice = below(3) ? choice : (uint32_t)mrand48();
	read_script(&script, data, size);
	if (below(8))
		thin_out(&script);
	for (uint64_t changes = 1 + below(8); changes--;)
		change_script(&script);
	size = write_script(&script, data, room - CHOICE_BYTES);
	memcpy(data + size, &choice, CHOICE_BYTES);
	while (script.text_count)
		free(script.texts[--script.text_count]);
	free(script.texts);
	free(script.records);
	return size + CHOICE_BYTES;
}

static void build_from(const struct fold *fold, struct period period, const struct report *report)
{
	struct excerpt excerpt;
	struct table table;

	excerpt_make(&excerpt, fold, period, report->slicing);
	REQUIRE(!report_run(report,
			    &(struct report_input){ &fold->catalog, excerpt.stretches,
						    excerpt.count, &(struct query){ 0 },
						    &(struct search){ 0 }, NULL },
			    &table));
	table_release(&table);
	excerpt_release(&excerpt);
}

/* The screen has a fold of its own kind: all of a result, zoomed in on, and then a selection. */
static void view_result(const struct report *report)
{
	struct feed feed = { 0 };
	AUTO_FREE char *error = feed_open(&feed, RESULT);
	struct period period;

	if (error)
		return;
	while (!isnan(feed_progress(&feed)))
		feed_work(&feed, NS_PER_S);
	period = history_period(&feed.whole.fold);
	if (period_ns(period) >= NS_PER_MS) {
		build_from(&feed.whole.fold, period, report);
		period.to -= period_ns(period) / 3;
		feed_trend(&feed, period, period_ns(period) / 1000);
		while (!feed_fold(&feed, period))
			feed_work(&feed, NS_PER_S);
		build_from(feed_fold(&feed, period), period, report);
	}
	feed_release(&feed);
}

/* What follows a collection, also of a recording that a target sent. */
static void digest_result(void)
{
	capture_begin();
	print_digest(stdout, &(struct arguments){ 0 }, RESULT);
	capture_end();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint32_t choice = 0;

	if (size >= CHOICE_BYTES)
		memcpy(&choice, data + size - CHOICE_BYTES, CHOICE_BYTES);
	put_recording(data, size);
	if (choice >> 29 == 1)
		view_result(&reports[choice % report_count]);
	else if (choice >> 28 == 4)
		digest_result();
	else
		read_result(choice);
	return 0;
}
