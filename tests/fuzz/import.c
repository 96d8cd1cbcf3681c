// SPDX-License-Identifier: GPL-2.0-only
/* An input is a file to import. It must give a sound result, or a message and nothing else. */
#include "import/import.h"
#include "analysis/fold.h"
#include "boot/files.h"
#include "harness.h"
#include "import/power_log/log.h"
#include "sdk/hash.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sanitizer/lsan_interface.h>
#include <sys/stat.h>

#define DAT_MAGIC "\x17\x08\x44tracing"
#define DAT_PAGE 4096
#define DAT_PAGE_HEADER 16
#define WINDOW 32

/* Both leak what they had read of a damaged file. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) // NOLINT
{
	return "leak:libtraceevent.so\nleak:libtracecmd.so";
}

static void require_sound_result(void)
{
	struct fold fold;

	REQUIRE(!fold_result(&fold, &(struct fold_options){ .range_to = FOREVER }, RESULT));
	REQUIRE(!fold.catalog.damaged_places);
	fold_release(&fold);
}

/* The result that the scratch folder came with, as it was. */
static void restore_result(void)
{
	static uint8_t recording[65536];
	static ssize_t size;

	if (!size) {
		AUTO_CLOSE int fd = open(RESULT "/" RECORDING_NAME, O_RDONLY | O_CLOEXEC);

		size = read(fd, recording, sizeof(recording));
	}
	folder_remove(RESULT);
	mkdir(RESULT, 0700);
	put_file(RESULT "/" RECORDING_NAME, recording, size);
}

static void import_by_command(uint32_t choice)
{
	int status;

	restore_result();
	if (!(choice % 4) && !run_powerprof("-import input -r " RESULT " -time-offset 0.1")) {
		require_sound_result();
		return;
	}
	folder_remove(RESULT);
	status = run_powerprof("-import input -r " RESULT);
	REQUIRE(!status || (status == EXIT_FAILURE && access(RESULT, F_OK)));
	if (status)
		return;
	require_sound_result();
	read_result(choice / 4);
}

static void check_record(__attribute__((unused)) struct record_sink *sink,
			 const struct pp_record *record)
{
	REQUIRE(record->cpu < PP_MAX_CPUS && record->kind <= UINT8_MAX);
	REQUIRE(record->start <= record->time);
	for (int i = 0; i < PP_RECORD_TEXTS; i++)
		free(xstrdup(record->text[i]));
}

static void ignore_watermark(__attribute__((unused)) struct record_sink *sink,
			     __attribute__((unused)) uint64_t time)
{
}

static void parse_trace(const struct importer *importer, int fd)
{
	struct record_sink sink = { .record = check_record, .watermark = ignore_watermark };

	free(importer->import(fd, &(struct import_options){ .name = "input" }, &sink));
}

static void parse_power_log(void)
{
	const struct log_options options = { .domain = "input" };
	AUTO_FCLOSE FILE *file = fopen("input", "re");
	struct power_log log;

	free(power_log_read(&log, file, &options));
	power_log_release(&log);
}

/* The header of a page or a section has zeros, and the formats of events have none. */
static bool is_ours_to_parse(const uint8_t *data, size_t size, size_t at)
{
	const uint8_t *formats = memmem(data, size, "name: ", strlen("name: "));

	if (at >= size - DAT_PAGE)
		return at % DAT_PAGE >= DAT_PAGE_HEADER;
	return formats && data + at >= formats + WINDOW &&
	       !memchr(data + at - WINDOW, '\0', 3UL * WINDOW);
}

/* libtracecmd trusts a trace.dat's sizes, so those stay. The formats and the last page change. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	size_t at;

	if (size < 2UL * DAT_PAGE || memcmp(data, DAT_MAGIC, strlen(DAT_MAGIC)) != 0)
		return LLVMFuzzerMutate(data, size, room);
	do
		at = rand_r(&seed) % (size - WINDOW);
	while (!is_ours_to_parse(data, size, at));
	LLVMFuzzerMutate(data + at, WINDOW, WINDOW);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct importer *importer =
		dlsym(dlopen(MODULE_DIR "/import.so", RTLD_LAZY), "powerprof_importer");
	uint32_t choice = hash_bytes(data, size);
	AUTO_CLOSE int fd = -1;

	/* A trace.dat that is not whole pages has had its sizes changed. */
	if (size % DAT_PAGE &&
	    memmem(data, MIN(size, strlen(DAT_MAGIC)), DAT_MAGIC, strlen(DAT_MAGIC)))
		return 0;
	put_file("input", data, size);
	fd = open("input", O_RDONLY | O_CLOEXEC);
	/* The whole way takes many times as long as the parser alone. */
	if (!(choice % 16))
		import_by_command(choice / 16);
	else if (importer->recognises(fd))
		parse_trace(importer, fd);
	else
		parse_power_log();
	return 0;
}
