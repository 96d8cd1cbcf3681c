// SPDX-License-Identifier: GPL-2.0-only
#include "import/import.h"

#include "cli/cli.h"
#include "collect/user.h"
#include "record/result.h"
#include "record/writer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

struct recording {
	struct record_sink sink;
	struct writer *writer;
	bool has_code;
};

static const int fatal_signals[] = { SIGHUP,  SIGINT, SIGTERM, SIGXFSZ,
				     SIGSEGV, SIGBUS, SIGFPE,  SIGABRT };

/* For the handler of those signals. */
static struct result unfinished;

static void write_record(struct record_sink *sink, const struct pp_record *record)
{
	struct recording *recording = container_of(sink, struct recording, sink);

	recording->has_code |= record->kind == PP_RECORD_MODULE;
	writer_add(recording->writer, record);
}

static void write_watermark(struct record_sink *sink, uint64_t time)
{
	writer_flush(container_of(sink, struct recording, sink)->writer, time);
}

/* libtracecmd trusts the sizes in a file, so damage can end in a fault. */
static void give_up(int number)
{
	static const char last_words[] =
		"powerprof: cannot import the trace: it is so damaged that reading it failed\n";

	result_remove(&unfinished);
	if (number == SIGHUP || number == SIGINT || number == SIGTERM || number == SIGXFSZ)
		raise(number);
	else
		(void)!write(STDERR_FILENO, last_words, strlen(last_words));
	_exit(EXIT_FAILURE);
}

/* A signal that is ignored, or that something else watches, is left so. */
static void handle(int number, void (*from)(int), void (*to)(int))
{
	struct sigaction action = { .sa_handler = to,
				    .sa_flags = SA_RESETHAND | SA_NODEFER | SA_RESTART };
	struct sigaction before;

	if (!sigaction(number, NULL, &before) && before.sa_handler == from)
		sigaction(number, &action, NULL);
}

static void handle_fatal(void (*from)(int), void (*to)(int))
{
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		handle(fatal_signals[i], from, to);
}

static void bear(__attribute__((unused)) int number)
{
}

/* Ctrl-C on "perf record -o - | powerprof -import -" is meant for perf. A second one ends us. */
static char *unpack(const struct importer *importer, int *fd)
{
	struct stat status;
	char *error;

	if (!fstat(*fd, &status) && S_ISFIFO(status.st_mode))
		handle(SIGINT, SIG_DFL, bear);
	error = importer->unpack(fd);
	handle(SIGINT, bear, SIG_DFL);
	return error;
}

static char *write_result(const struct importer *importer, int fd,
			  const struct import_options *options, struct recording *recording)
{
	char *error;
	int failure;

	handle_fatal(SIG_DFL, give_up);
	error = importer->import(fd, options, &recording->sink);
	failure = writer_close(recording->writer);
	if (failure && !error)
		error = xasprintf("cannot write to %s: %s", unfinished.path, strerror(failure));
	if (error)
		result_remove(&unfinished);
	handle_fatal(give_up, SIG_DFL);
	return error;
}

static char *import_trace(const struct arguments *arguments, const struct importer *importer,
			  int fd, const char *name)
{
	struct import_options options = { basename(name), arguments->import.sample_event };
	struct recording recording = { .sink = { .record = write_record,
						 .watermark = write_watermark } };
	struct user user = user_invoking();
	char *error = NULL;
	int out =
		result_create(&unfinished, arguments->result, "import", user.uid, user.gid, &error);

	if (out >= 0) {
		recording.writer = writer_new(out);
		error = write_result(importer, fd, &options, &recording);
	}
	if (!error && recording.has_code) {
		AUTO_FREE char *trouble = finalize_result(arguments, unfinished.path, false);

		if (trouble)
			complain("%s", trouble);
	}
	if (!error && !arguments->quiet)
		print_digest(stdout, arguments, unfinished.path);
	result_release(&unfinished);
	return error;
}

static int import_without_module(const struct arguments *arguments)
{
	AUTO_FREE char *reason = xstrdup(dlerror());
	int status = run_power_log(arguments);

	if (status)
		complain("if it is a trace, the module that reads those is needed: %s", reason);
	return status;
}

static int run_import(const struct arguments *arguments)
{
	bool is_stdin = streq(arguments->operand, "-");
	const char *name = is_stdin ? "standard input" : arguments->operand;
	const struct importer *importer;
	AUTO_FREE char *error = NULL;
	AUTO_CLOSE int fd = -1;
	struct stat status;
	void *module;

	if (arguments->power_log.given)
		return run_power_log(arguments);
	module = dlopen(MODULE_DIR "/import.so", RTLD_LAZY | RTLD_LOCAL);
	importer = module ? dlsym(module, "powerprof_importer") : NULL;
	if (!importer)
		return import_without_module(arguments);

	fd = is_stdin ? dup(STDIN_FILENO) : open(name, O_RDONLY | O_CLOEXEC);
	error = fd < 0 ? xstrdup(strerror(errno)) : unpack(importer, &fd);
	if (!error && importer->recognises(fd))
		error = import_trace(arguments, importer, fd, name);
	else if (!error && !is_stdin && !stat(name, &status) && S_ISREG(status.st_mode))
		return run_power_log(arguments);
	else if (!error)
		error = xstrdup(!fstat(fd, &status) && !status.st_size
					? "it is empty"
					: "it is no trace, and a power log must be a file");
	if (error)
		complain("cannot import %s: %s", name, error);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

HANDLER(set_sample_event)
{
	arguments->import.sample_event = value;
	return NULL;
}

static const struct option_spec specs[] = {
	{ "import", .is = ACTION_IMPORT, run_import },
	{ "sample-event", NULL, set_sample_event, .actions = ACTION_IMPORT },
};

const struct option_group import_options = { specs, ARRAY_SIZE(specs), .check = NULL };
