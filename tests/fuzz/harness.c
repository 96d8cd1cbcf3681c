// SPDX-License-Identifier: GPL-2.0-only
#include "harness.h"

#include "sdk/sysfs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>

int powerprof_main(int argc, char **argv);
#define main powerprof_main
#include "cli/main.c" // NOLINT(bugprone-suspicious-include): libFuzzer has the real main()

static FILE *real_stdout, *real_stderr;
static char *captured;
static size_t captured_size;

/* libFuzzer goes on reading the coverage counters of every library that it has seen. */
__attribute__((visibility("default"))) int dlclose(__attribute__((unused)) void *handle)
{
	return 0;
}

/* A collection raises its priority, and a fuzzer that runs thousands must not. */
int setpriority(__attribute__((unused)) __priority_which_t which, __attribute__((unused)) id_t who,
		__attribute__((unused)) int prio)
{
	return 0;
}

void broken(const char *condition, const char *file, int line)
{
	dprintf(STDERR_FILENO, "%s:%d: this does not hold: %s\n", file, line, condition);
	abort();
}

int LLVMFuzzerInitialize(__attribute__((unused)) int *argc, __attribute__((unused)) char ***argv)
{
	const char *scratch = getenv("FUZZ_SCRATCH");

	REQUIRE(scratch && !chdir(scratch));
	real_stdout = stdout;
	real_stderr = stderr;
	keep_large_blocks();
	return 0;
}

void put_file(const char *path, const void *data, size_t size)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	REQUIRE(write(fd, data, size) == (ssize_t)size);
}

static void require_text(const char *text, size_t size)
{
	REQUIRE(strcspn(text, "\a\b\033") == size);
}

static void require_text_in(const char *path)
{
	AUTO_FREE char *text = pp_read_text("%s", path);

	if (text)
		require_text(text, strlen(text));
	unlink(path);
}

void capture_begin(void)
{
	stdout = stderr = open_memstream(&captured, &captured_size);
}

void capture_end(void)
{
	fclose(stdout);
	stdout = real_stdout;
	stderr = real_stderr;
	require_text(captured, captured_size);
	free(captured);
}

int run_powerprof(const char *format, ...)
{
	char line[1024], *argv[64] = { "powerprof" }, *rest = line;
	int argc = 1, status;
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	while ((argv[argc] = strtok_r(rest, " ", &rest)))
		argc++;
	capture_begin();
	status = powerprof_main(argc, argv);
	capture_end();
	return status;
}

static uint32_t pick(uint32_t *choice, size_t count)
{
	uint32_t picked = *choice % count;

	*choice /= count;
	return picked;
}

void read_result(uint32_t choice)
{
	static const char *const formats[] = { "text", "csv", "json" };
	static const char *const ranges[] = { "", "", "-time-filter 0.1:0.35", "-time-filter 1:9" };
	/* Beyond each report as it comes. */
	static const char *const variants[] = {
		"wakeups -group-by source-line,callstack,timeout_ms,waker_code",
		"wakeups -group-by function,module,waker_callstack -skip-frames sleep",
		"wakeups -group-by cgroup,cpu,callback,waker -sort-asc waker",
		"processes -group-by thread,cgroup,inner_pid -filter app=1",
		"hotspots -group-by source-line,address,caller,symbol,thread",
		"hotspots -source-object function=sixty",
		"hotspots -source-object function=sixty -group-by address",
		"cstates -group-by state",
		"pstates -group-by package,mhz",
		"suspend -group-by wake_irq,signalled",
	};
	static const char *const others[] = {
		"-export csv -o output -interval 100 -time-filter :20",
		"-export perfetto -o trace -time-filter :20",
		"-export csv -table sleeps -o output",
		"-export folded -weight wakeups -o output",
		"-export html -o output",
		"-export folded -o output",
		"-report wakeups -r " RESULT,
		"-report cstates -r " RESULT,
		"-report summary -r " RESULT,
		"-budget wakeups<=+5% -baseline " RESULT,
	};
	size_t index = pick(&choice, report_count + ARRAY_SIZE(variants) + ARRAY_SIZE(others));
	const char *format = formats[pick(&choice, ARRAY_SIZE(formats))];
	const char *range = ranges[pick(&choice, ARRAY_SIZE(ranges))];
	const char *report;

	if (index < ARRAY_SIZE(others)) {
		REQUIRE(run_powerprof("-r " RESULT " %s", others[index]) != EXIT_USAGE);
		require_text_in("output");
		return;
	}
	index -= ARRAY_SIZE(others);
	report = index < report_count ? reports[index].name : variants[index - report_count];
	/* A million rows are within the limits, and too slow to fuzz. */
	if (streq(report, "timeline"))
		range = "-interval 100 -time-filter :20";
	REQUIRE(run_powerprof("-r " RESULT " -format %s %s -report %s", format, range, report) <=
		EXIT_USAGE);
}
