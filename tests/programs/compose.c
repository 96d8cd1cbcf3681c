// SPDX-License-Identifier: GPL-2.0-only
/*
 * compose RESULT: writes the records on standard input as a result. A line has fields between tabs:
 * the kind, CPU, start, time, the eight numbers, then up to four texts, of which "-" is none.
 * Kind 0 is a watermark at that time.
 */
#include "record/result.h"
#include "record/writer.h"

#include <err.h>

static uint64_t next_number(char **rest)
{
	return strtoull(strsep(rest, "\t") ?: "", NULL, 10);
}

int main(int argc, char **argv)
{
	AUTO_FREE char *line = NULL;
	struct writer *writer;
	struct result result;
	uint64_t latest = 0;
	char *error = "usage: compose RESULT";
	size_t size;
	int fd =
		argc == 2 ? result_create(&result, argv[1], "all", getuid(), getgid(), &error) : -1;

	if (fd < 0)
		errx(1, "%s", error);
	writer = writer_new(fd);
	while (getline(&line, &size, stdin) > 0) {
		struct pp_record record = { 0 };
		char *rest = line;

		line[strcspn(line, "\n")] = '\0';
		record.kind = next_number(&rest);
		record.cpu = next_number(&rest);
		record.start = next_number(&rest);
		record.time = next_number(&rest);
		for (int i = 0; i < PP_RECORD_NUMBERS; i++)
			record.number[i] = next_number(&rest);
		for (int i = 0; i < PP_RECORD_TEXTS; i++) {
			const char *text = strsep(&rest, "\t");

			record.text[i] = streq(text, "-") ? NULL : text;
		}
		latest = MAX(latest, record.time);
		if (record.kind)
			writer_add(writer, &record);
		else
			writer_flush(writer, record.time);
	}
	writer_flush(writer, latest);
	result_release(&result);
	return writer_close(writer) != 0;
}
