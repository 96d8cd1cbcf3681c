// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/symbols.h"

#include "record/reader.h"
#include "record/result.h"
#include "record/writer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>

struct names_sink {
	struct record_sink sink;
	struct code *code;
	bool whole, damaged;
};

static const struct symbol_reader *load_reader(void)
{
	void *module = dlopen(MODULE_DIR "/symbols.so", RTLD_NOW | RTLD_LOCAL);

	return module ? dlsym(module, "powerprof_symbol_reader") : NULL;
}

static void take_name(struct record_sink *sink, const struct pp_record *record)
{
	code_add(container_of(sink, struct names_sink, sink)->code, record);
}

static void take_end(struct record_sink *sink, __attribute__((unused)) uint64_t time)
{
	container_of(sink, struct names_sink, sink)->whole = true;
}

static void take_damage(struct record_sink *sink, __attribute__((unused)) uint64_t bytes)
{
	container_of(sink, struct names_sink, sink)->damaged = true;
}

static void read_kept(struct code *code, const char *result)
{
	struct names_sink names = { { take_name, take_end, take_damage, NULL }, .code = code };
	AUTO_FREE char *error = NULL;
	struct reader *reader = code->named_sites || !result
					? NULL
					: reader_open_file(result, SYMBOLS_NAME, &error);

	while (reader && reader_step(reader, &names.sink))
		continue;
	reader_close(reader);
	if (names.whole && !names.damaged)
		code->named_sites = HASH_COUNT(code->sites);
}

static char *resolve(struct code *code, const struct search *search)
{
	const struct symbol_reader *reader = load_reader();

	if (!reader)
		return xasprintf("cannot read symbols: %s", dlerror());
	reader->resolve(code, search);
	code->named_sites = HASH_COUNT(code->sites);
	return NULL;
}

char *symbols_load(struct catalog *catalog, const struct search *search)
{
	struct code *code = &catalog->code;

	if (!code->modules)
		return NULL;
	read_kept(code, search->result);
	if (!search->folder_count && (code->named_sites == HASH_COUNT(code->sites) ||
				      streq(catalog_info(catalog, "finalization"), "none")))
		return NULL;
	return resolve(code, search);
}

static int write_names(const struct code *code, int fd)
{
	struct writer *writer = writer_new(fd);

	hash_for_each(module, code->modules)
		writer_add(writer,
			   &(struct pp_record){ PP_RECORD_MODULE_FOUND,
						.module_found = { module->key, module->detail } });
	hash_for_each(site, code->sites)
		for (size_t i = 0; i < site->place_count; i++)
			writer_add(writer, &(struct pp_record){
						   PP_RECORD_PLACE,
						   .place = { site->key, site->places[i].line },
						   .name = site->places[i].function,
						   .subject = site->places[i].file });
	writer_flush(writer, 1);
	return writer_close(writer);
}

/* Under another name first, so that a failure leaves the names that were there. */
static int keep_names(const struct code *code, const char *result)
{
	AUTO_CLOSE int folder = open(result, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_FREE char *draft = xasprintf(SYMBOLS_NAME ".%d", getpid());
	int fd, error;

	/* The app may have swapped the result for a link to any folder. */
	if (faccessat(folder, RECORDING_NAME, F_OK, 0))
		return errno;
	/* A killed run may have left it, and in a container each run has the same pid. */
	unlinkat(folder, draft, 0);
	fd = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return errno;
	result_hand_over(folder, fd);
	error = write_names(code, fd) ?: renameat(folder, draft, folder, SYMBOLS_NAME) ? errno : 0;
	if (error)
		unlinkat(folder, draft, 0);
	return error;
}

char *symbols_finalize(struct catalog *catalog, const struct search *search)
{
	char *message;
	int error;

	if (!catalog->code.modules)
		return NULL;
	read_kept(&catalog->code, search->result);
	message = resolve(&catalog->code, search);
	error = message ? 0 : keep_names(&catalog->code, search->result);
	return error ? xasprintf("cannot store the names in %s: %s", search->result,
				 strerror(error))
		     : message;
}

size_t symbols_disassemble(const struct site *site, const struct search *search,
			   struct instruction **instructions)
{
	const struct symbol_reader *reader = load_reader();

	*instructions = NULL;
	return reader && site->module ? reader->disassemble(site, search, instructions) : 0;
}

void instructions_free(struct instruction *instructions, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(instructions[i].text);
		places_free(instructions[i].places, instructions[i].place_count);
	}
	free(instructions);
}
