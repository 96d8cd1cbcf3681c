// SPDX-License-Identifier: GPL-2.0-only
#include "reader.h"
#include "record/result.h"
#include "sdk/build_id.h"
#include "sdk/stamp.h"
#include "sdk/sysfs.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>

#define DEBUG_DIR "/usr/lib/debug"

struct indexed_file {
	char *build_id, *path;
	struct indexed_file *same; /* another file of this build */
	UT_hash_handle hh;
};

struct contents {
	bool has_code;
	enum pp_module_detail detail;
};

static struct contents contents_of(Elf *elf)
{
	struct contents contents = { .detail = PP_DETAIL_EXPORTS };
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		contents.has_code |=
			header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_EXECINSTR);
		if (header.sh_type == SHT_SYMTAB || streq(name, ".gnu_debugdata"))
			contents.detail = MAX(contents.detail, PP_DETAIL_SYMBOLS);
		if (streq(name, ".debug_line") || streq(name, ".zdebug_line"))
			contents.detail = PP_DETAIL_LINES;
	}
	return contents;
}

/* NULL unless it is an ELF file. */
static char *inspect(const char *path, struct contents *contents)
{
	struct stat status;
	AUTO_CLOSE int fd = !stat(path, &status) && S_ISREG(status.st_mode)
				    ? open(path, O_RDONLY | O_CLOEXEC)
				    : -1;
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	char *build_id = build_id_of(elf);

	if (build_id && contents)
		*contents = contents_of(elf);
	elf_end(elf);
	return build_id;
}

static void consider(struct found *found, const struct module *module, const char *path)
{
	struct contents contents = { 0 };
	AUTO_FREE char *build_id = inspect(path, &contents), *stamp = NULL;
	struct stat status;

	if (build_id && starts_with(module->build_id, STAMP_PREFIX) && !stat(path, &status))
		stamp = stamp_of(&status);
	if (!streq(stamp ?: build_id, module->build_id))
		return;
	if (contents.has_code && !found->code)
		found->code = xstrdup(path);
	if (contents.detail > found->detail) {
		found->detail = contents.detail;
		set_text(&found->debug, path);
	}
}

static void index_file(struct finder *finder, const char *path)
{
	char *build_id = inspect(path, NULL);
	struct indexed_file *file, *first;

	if (!build_id)
		return;
	file = xcalloc(1, sizeof(*file));
	*file = (struct indexed_file){ .build_id = build_id, .path = xstrdup(path) };
	HASH_FIND_STR(finder->files, build_id, first);
	if (first) {
		file->same = first->same;
		first->same = file;
	} else {
		HASH_ADD_KEYPTR(hh, finder->files, build_id, strlen(build_id), file);
	}
}

static void index_folders(struct finder *finder)
{
	const struct search *search = finder->search;

	for (size_t i = 0; !finder->indexed && i < search->folder_count; i++) {
		FTS *walk = fts_open((char *const[]){ search->folders[i], NULL },
				     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, NULL);
		size_t seen = 0;

		for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
			if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
				index_file(finder, entry->fts_path);
			if (search->shows_progress && ++seen % 4096 == 0)
				fprintf(stderr, "\rpowerprof: searching, %zu files\033[K", seen);
		}
		if (walk)
			fts_close(walk);
	}
	finder->indexed = true;
}

static bool is_complete(const struct found *found)
{
	return found->code && found->detail == PP_DETAIL_LINES;
}

static void consider_usual_places(struct found *found, const struct module *module,
				  const char *result)
{
	const char *path = module->path, *id = module->build_id;
	char *places[] = {
		xasprintf("%s/" BINARIES_NAME "/%s", result ?: "/nonexistent", basename(id)),
		xstrdup(path),
		xasprintf(DEBUG_DIR "/.build-id/%.2s/%s.debug", id, id + strnlen(id, 2)),
		xasprintf("%s.debug", path),
		/* Where perf record keeps what it sampled. */
		xasprintf("%s/.debug/.build-id/%.2s/%s/elf",
			  secure_getenv("HOME") ?: "/nonexistent", id, id + strnlen(id, 2)),
		xasprintf("%.*s.debug/%s.debug", (int)(basename(path) - path), path,
			  basename(path)),
		xasprintf(DEBUG_DIR "%s.debug", path),
	};
	glob_t kernels;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (!is_complete(found))
			consider(found, module, places[i]);
		free(places[i]);
	}
	if (!streq(path, "[kernel]"))
		return;
	pp_glob(&kernels, "{" DEBUG_DIR "/boot/vmlinux-*," DEBUG_DIR
			  "/lib/modules/*/vmlinux,/lib/modules/*/build/vmlinux}");
	for (size_t i = 0; i < kernels.gl_pathc; i++)
		consider(found, module, kernels.gl_pathv[i]);
	globfree(&kernels);
}

struct found finder_find(struct finder *finder, const struct module *module)
{
	struct found found = { 0 };
	struct indexed_file *file;

	if (!module->build_id)
		return found;
	elf_version(EV_CURRENT);
	consider_usual_places(&found, module, finder->search->result);
	if (!is_complete(&found))
		index_folders(finder);
	HASH_FIND_STR(finder->files, module->build_id, file);
	for (; file && !is_complete(&found); file = file->same)
		consider(&found, module, file->path);
	return found;
}

static void free_files(struct indexed_file *file)
{
	for (struct indexed_file *same; file; file = same) {
		same = file->same;
		free(file->build_id);
		free(file->path);
		free(file);
	}
}

void finder_release(struct finder *finder)
{
	hash_release(finder->files, free_files);
}
