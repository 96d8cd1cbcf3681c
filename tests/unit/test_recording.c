// SPDX-License-Identifier: GPL-2.0-only
/* Any stream of records survives writing and reading, and any damage costs only its chunks. */
#include "record/reader.h"
#include "record/writer.h"
#include "unit.h"

#include <fcntl.h>

#define RECORDS 30000

static struct pp_record written[RECORDS];
static char folder[] = "/tmp/powerprof-test-XXXXXX", *path;

struct checker {
	struct record_sink sink;
	size_t seen, damaged;
	size_t next[STREAM_COUNT];
	bool may_skip;
};

static bool same(const struct pp_record *a, const struct pp_record *b)
{
	for (int i = 0; i < PP_RECORD_TEXTS; i++)
		if (a->text[i] != b->text[i] && !streq(a->text[i], b->text[i]))
			return false;
	return a->kind == b->kind && a->cpu == b->cpu && a->start == b->start &&
	       a->time == b->time && !memcmp(a->number, b->number, sizeof(a->number));
}

/* Each stream keeps its own order. */
static void check_record(struct record_sink *sink, const struct pp_record *record)
{
	struct checker *checker = container_of(sink, struct checker, sink);
	size_t *next = &checker->next[stream_of(record->kind)];

	while (*next < RECORDS && (stream_of(written[*next].kind) != stream_of(record->kind) ||
				   (checker->may_skip && !same(&written[*next], record))))
		++*next;
	assert_true(*next < RECORDS && same(&written[*next], record));
	++*next;
	checker->seen++;
}

static void ignore_watermark(__attribute__((unused)) struct record_sink *sink,
			     __attribute__((unused)) uint64_t time)
{
}

static void count_damage(struct record_sink *sink, __attribute__((unused)) uint64_t bytes)
{
	container_of(sink, struct checker, sink)->damaged++;
}

static void read_into(struct checker *checker)
{
	AUTO_FREE char *error = NULL;
	struct reader *reader = reader_open(folder, &error);

	while (reader && reader_step(reader, &checker->sink))
		continue;
	reader_close(reader);
}

static struct checker read_back(bool may_skip)
{
	struct checker checker = { { check_record, ignore_watermark, count_damage, NULL },
				   .may_skip = may_skip };

	read_into(&checker);
	return checker;
}

static uint64_t any_size(void)
{
	return below(3) ? below(1ULL << below(62)) : -below(2);
}

static off_t write_random(long seed)
{
	static const char *const texts[] = { NULL, NULL, "", "name", "\x1b[2J\xff,\"=" };
	struct writer *writer = writer_new(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600));
	off_t size;

	srand48(seed);
	for (size_t i = 0; i < RECORDS; i++) {
		struct pp_record *record = &written[i], *last = &written[i ? i - 1 : 0];
		uint64_t start = below(2) ? last->time : any_size();

		*record = (struct pp_record){ below(256), below(2) ? last->cpu : below(PP_MAX_CPUS),
					      start ?: 1, .time = start ?: 1 };
		record->time += below(2) ? any_size() : 0;
		record->time = record->time ?: 1;
		for (uint64_t k = below(PP_RECORD_NUMBERS + 1); k--;)
			record->number[k] = any_size();
		for (uint64_t k = below(PP_RECORD_TEXTS + 1); k--;)
			record->text[k] = texts[below(ARRAY_SIZE(texts))];
		writer_add(writer, record);
		if (!below(8000) || i == RECORDS - 1)
			writer_flush(writer, i + 1);
	}
	size = (off_t)writer_bytes(writer);
	assert_int_equal(writer_close(writer), 0);
	return size;
}

TEST(every_record_survives)
{
	for (long seed = 0; seed < 10; seed++) {
		struct checker checker;

		write_random(seed);
		checker = read_back(false);
		assert_int_equal(checker.seen, RECORDS);
		assert_int_equal(checker.damaged, 0);
	}
}

TEST(any_cut_gives_a_beginning)
{
	size_t before = RECORDS;

	for (off_t size = write_random(1) - 1; size >= 0; size -= 1 + (off_t)below(20000)) {
		struct checker checker;

		assert_int_equal(truncate(path, size), 0);
		checker = read_back(false);
		assert_true(checker.seen <= before && checker.seen < RECORDS);
		before = checker.seen;
	}
}

TEST(a_flipped_bit_is_noticed_and_costs_one_chunk)
{
	off_t size = write_random(2);
	AUTO_CLOSE int fd = open(path, O_RDWR);

	for (int trial = 0; trial < 100; trial++) {
		/* The first trials go through a header, which chance would rarely hit. */
		off_t at = trial < CHUNK_HEADER_SIZE ? trial : (off_t)below(size);
		struct checker checker;
		uint8_t byte, flipped;

		assert_int_equal(pread(fd, &byte, 1, at), 1);
		flipped = byte ^ 1 << below(8);
		assert_int_equal(pwrite(fd, &flipped, 1, at), 1);
		checker = read_back(true);
		assert_int_equal(checker.damaged, checker.seen < RECORDS);
		assert_true(checker.seen > RECORDS * 3 / 4);
		assert_int_equal(pwrite(fd, &byte, 1, at), 1);
	}
}

static void count_record(struct record_sink *sink,
			 __attribute__((unused)) const struct pp_record *record)
{
	container_of(sink, struct checker, sink)->seen++;
}

TEST(records_that_pack_to_nothing_are_not_taken_for_a_bomb)
{
	const size_t count = 4UL * FREE_EXPANSION_BYTES / RECORD_WEIGHT;
	struct writer *writer = writer_new(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600));
	struct checker checker = { .sink = { count_record, ignore_watermark, count_damage } };

	for (size_t i = 0; i < count; i++)
		writer_add(writer, &(struct pp_record){ PP_RECORD_SAMPLE, .time = 1 });
	writer_flush(writer, 1);
	assert_int_equal(writer_close(writer), 0);
	read_into(&checker);
	assert_int_equal(checker.seen, count);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_record_survives),
		cmocka_unit_test(any_cut_gives_a_beginning),
		cmocka_unit_test(a_flipped_bit_is_noticed_and_costs_one_chunk),
		cmocka_unit_test(records_that_pack_to_nothing_are_not_taken_for_a_bomb),
	};
	int failed;

	path = xasprintf("%s/" RECORDING_NAME, mkdtemp(folder));
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(path);
	rmdir(folder);
	return failed;
}
