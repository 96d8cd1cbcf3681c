// SPDX-License-Identifier: GPL-2.0-only
#include "import/perf_code.h"

#include "sdk/hex.h"
#include "sdk/stamp.h"

#include <fcntl.h>
#include <linux/perf_event.h>

#define KERNEL_NAME "[kernel.kallsyms]"
#define MAX_FRAMES 1024
#define NOTES_BYTES 4096
/* No address follows it, but the number of a later record that has the user's frames. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

struct perf_code *perf_code_new(struct draft *draft)
{
	struct perf_code *code = xcalloc(1, sizeof(*code));

	code->draft = code->layouts.draft = draft;
	code->kernel = (struct mapped_file){ "[kernel]", .kind = PP_MODULE_KERNEL };
	return code;
}

void perf_code_free(struct perf_code *code)
{
	if (!code)
		return;
	perf_stacks_release(code);
	layouts_release(&code->layouts);
	pairs_release(&code->file_ids);
	pairs_release(&code->build_ids);
	free(code->mappings);
	free(code->files);
	free(code);
}

static uint32_t build_id_text(struct perf_code *code, struct bytes raw)
{
	AUTO_FREE char *text = in_hex(raw.at, bytes_size(raw));

	return *text ? texts_intern(&code->draft->texts, bytes_of(text)) : 0;
}

static uint32_t file_of(struct perf_code *code, enum pp_module_kind kind, struct bytes path,
			uint64_t inode, struct bytes build_id)
{
	struct texts *texts = &code->draft->texts;
	uint32_t path_id = texts_intern(texts, path), identity = build_id_text(code, build_id);
	uint32_t id = pairs_intern(&code->file_ids, identity ?: inode, path_id);

	if (id > code->file_count)
		*APPEND(code->files, code->file_count) =
			(struct mapped_file){ texts_get(texts, path_id), texts_get(texts, identity),
					      inode, .kind = kind };
	return id - 1;
}

static void add_mapping(struct perf_code *code, uint64_t time, uint32_t pid, struct mapped mapped)
{
	if (mapped.start >= mapped.end)
		return;
	draft_add(code->draft,
		  (struct event){ time, pid, .kind = EVENT_MAP, .a = code->mapping_count });
	*APPEND(code->mappings, code->mapping_count) = mapped;
}

void perf_code_map(struct perf_code *code, uint64_t time, uint32_t pid, struct mapped mapped,
		   struct bytes path, uint64_t inode, struct bytes build_id)
{
	bool is_file = bytes_are(path, "[vdso]") ||
		       (bytes_start_with(path, "/") && !bytes_start_with(path, "//anon") &&
			!bytes_start_with(path, "/dev/zero") && !bytes_start_with(path, "/memfd:"));

	mapped.file =
		is_file ? file_of(code, PP_MODULE_FILE, path, inode, build_id)
			: file_of(code, PP_MODULE_JIT, bytes_of("[jit]"), 0, (struct bytes){ 0 });
	add_mapping(code, time, pid, mapped);
}

void perf_code_map_kernel(struct perf_code *code, uint64_t time, struct mapped mapped,
			  struct bytes path, struct bytes build_id)
{
	if (!bytes_skip(&path, KERNEL_NAME)) {
		mapped.file = file_of(code, PP_MODULE_KERNEL, path, 0, build_id);
		add_mapping(code, time, TID_UNKNOWN, mapped);
		return;
	}
	/* The name goes on with a symbol, and the offset is that symbol's address. */
	code->kernel_start = mapped.offset;
	code->kernel_base = bytes_are(path, "_stext") ? PP_BASE_STEXT : PP_BASE_TEXT;
	if (bytes_size(build_id))
		perf_code_add_build_id(code, bytes_of(KERNEL_NAME), build_id);
	perf_code_match_kernel(code);
}

void perf_code_add_build_id(struct perf_code *code, struct bytes path, struct bytes build_id)
{
	uint32_t path_id =
		texts_intern(&code->draft->texts,
			     bytes_are(path, KERNEL_NAME) ? bytes_of(code->kernel.path) : path);

	*pairs_value(&code->build_ids, path_id, 0) = build_id_text(code, build_id);
}

static const char *listed_build_id(struct perf_code *code, const char *path)
{
	struct texts *texts = &code->draft->texts;
	uint32_t id = pairs_lookup(&code->build_ids, texts_intern(texts, bytes_of(path)), 0);

	return texts_get(texts, id);
}

static bool is_running_kernel(const char *build_id)
{
	AUTO_CLOSE int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	char notes[NOTES_BYTES];
	ssize_t size = read(fd, notes, sizeof(notes));
	AUTO_FREE char *text = in_hex(notes, MAX(size, 0));

	return strstr(text, build_id);
}

void perf_code_match_kernel(struct perf_code *code)
{
	const char *build_id = listed_build_id(code, code->kernel.path);
	struct layouts *layouts = &code->layouts;

	layouts->anchor = code->kernel_base == PP_BASE_STEXT ? "_stext" : "_text";
	layouts->anchor_address = code->kernel_start;
	layouts->is_this_kernel =
		code->kernel_start && (build_id ? is_running_kernel(build_id)
						: code->is_this_host && code->is_this_release);
}

/* Without a build-id, only the very file that was mapped will do, and only if it is unchanged. */
const char *perf_code_identity(struct perf_code *code, const struct mapped_file *file)
{
	const char *build_id = file->build_id ?: listed_build_id(code, file->path);
	AUTO_FREE char *stamp = NULL;
	struct stat status, trace;

	if (build_id || file->kind != PP_MODULE_FILE || !code->is_this_host ||
	    stat(file->path, &status) || fstat(code->draft->input.fd, &trace) ||
	    (uint32_t)status.st_ino != (uint32_t)file->inode ||
	    changed_ns(&status) > changed_ns(&trace))
		return build_id;
	stamp = stamp_of(&status);
	return draft_keep(code->draft, bytes_of(stamp));
}

static enum code_mode mode_after(uint64_t marker)
{
	if (marker == PERF_CONTEXT_KERNEL)
		return CODE_KERNEL;
	return marker == PERF_CONTEXT_USER ? CODE_USER : CODE_ELSEWHERE;
}

void perf_code_add_chain(struct perf_code *code, struct event event, struct bytes entries,
			 uint64_t ip, enum code_mode mode)
{
	uint64_t addresses[MAX_FRAMES];
	uint8_t modes[MAX_FRAMES];
	bool was_interrupted = true;
	size_t count = 0, left;

	addresses[0] = ip;
	modes[0] = mode;
	while (bytes_size(entries) && count < MAX_FRAMES) {
		uint64_t entry = bytes_u64(&entries);

		if (entry == CONTEXT_USER_DEFERRED)
			break;
		if (entry >= PERF_CONTEXT_MAX) {
			mode = mode_after(entry);
			was_interrupted = true;
		} else if (entry) {
			/* A return address may already be in the next line, or the next function.
			 */
			addresses[count] = entry - !was_interrupted;
			modes[count++] = mode;
			was_interrupted = false;
		}
	}
	count = MAX(count, 1);
	for (left = count; left && (event.kind == EVENT_SAMPLE || modes[left - 1] == CODE_USER);
	     left--)
		draft_add(code->draft, (struct event){ event.time, event.tid, .kind = EVENT_FRAME,
						       .context = modes[left - 1],
						       .value = addresses[left - 1] });
	if (left < count)
		draft_add(code->draft, event);
}
