// SPDX-License-Identifier: GPL-2.0-only
#include "binaries.h"

#include "sdk/build_id.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define VDSO "[vdso]"
/* Files' times come from a coarse clock, and the calendar is slewed. */
#define CLOCK_SLACK (20 * NS_PER_MS)

static bool is_unchanged(const struct binary *binary, const struct stat *now)
{
	return now->st_ino == binary->status.st_ino && now->st_dev == binary->status.st_dev &&
	       now->st_size == binary->status.st_size &&
	       !memcmp(&now->st_mtim, &binary->status.st_mtim, sizeof(now->st_mtim));
}

static bool is_intact(const struct binary *binary)
{
	struct stat now;

	return binary->elf && !fstat(binary->fd, &now) && is_unchanged(binary, &now);
}

struct binary *binary_find(struct binary **all, enum pp_module_kind kind, const char *path,
			   uint64_t inode)
{
	struct binary *newest, *binary;

	HASH_FIND_STR(*all, path, newest);
	/* A file that could not be had before, or was overwritten since, may now be another. */
	for (binary = newest; binary; binary = binary->older)
		if (binary->inode == inode && (!binary->tried || is_intact(binary)))
			return binary;
	binary = xcalloc(1, sizeof(*binary));
	*binary = (struct binary){
		.path = xstrdup(path), .inode = inode, .kind = kind, .fd = -1, .older = newest
	};
	if (newest)
		HASH_DEL(*all, newest);
	HASH_ADD_KEYPTR(hh, *all, binary->path, strlen(binary->path), binary);
	return binary;
}

/* Ours is the same as that of every process of our word size. */
static int copy_vdso(const struct mapping *mapping)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = image && (mapping->start > UINT32_MAX) == (sizeof(long) > 4)
			 ? memfd_create("vdso", MFD_CLOEXEC)
			 : -1;

	if (fd >= 0)
		(void)!write(fd, image,
			     image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
	return fd;
}

static int open_if_mapped(const char *path, const struct mapping *mapping)
{
	struct stat status;
	uint64_t modified;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;
	/* A rebuilt file often gets the old one's inode. Overlays change an inode's high bits. */
	modified = (uint64_t)status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec;
	if ((uint32_t)status.st_ino != (uint32_t)mapping->binary->inode ||
	    (mapping->since && modified > mapping->since + CLOCK_SLACK &&
	     modified <= clock_ns(CLOCK_REALTIME)))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static int open_mapped(const struct mapping *mapping, int tid)
{
	AUTO_FREE char *in_root = xasprintf("/proc/%d/root%s", tid, mapping->binary->path);
	AUTO_FREE char *mapped = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
					   mapping->start, mapping->end);
	const char *paths[] = { mapped, in_root, mapping->binary->path };
	int fd = -1;

	for (size_t i = 0; i < ARRAY_SIZE(paths) && fd < 0; i++)
		fd = open_if_mapped(paths[i], mapping);
	return fd;
}

static void open_binary(struct binary *binary, const struct mapping *mapping, int tid)
{
	binary->tried = true;
	binary->fd = strcmp(binary->path, VDSO) ? open_mapped(mapping, tid) : copy_vdso(mapping);
	if (binary->fd < 0 || fstat(binary->fd, &binary->status))
		return;
	elf_version(EV_CURRENT);
	/* Not mapped: a file that is then cut short would end us with SIGBUS. */
	binary->elf = elf_begin(binary->fd, ELF_C_READ, NULL);
	binary->build_id = build_id_of(binary->elf);
}

void binary_resolve(struct mapping *mapping, int tid)
{
	struct binary *binary = mapping->binary;
	GElf_Phdr segment;

	if (mapping->resolved || binary->kind != PP_MODULE_FILE)
		return;
	if (!binary->tried)
		open_binary(binary, mapping, tid);
	mapping->resolved = true;
	mapping->bias = mapping->start - mapping->offset;
	for (int i = 0; binary->elf && gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    mapping->offset < segment.p_offset + segment.p_filesz &&
		    segment.p_offset < mapping->offset + (mapping->end - mapping->start))
			mapping->bias = mapping->start - mapping->offset + segment.p_offset -
					segment.p_vaddr;
}

Dwarf_Frame *binary_frame_at(struct binary *binary, uint64_t address)
{
	Dwarf_Frame *frame;

	if (!binary->elf)
		return NULL;
	if (!binary->frames[0] && !binary->tried_debug)
		binary->frames[0] = dwarf_getcfi_elf(binary->elf);
	if (binary->frames[0] && !dwarf_cfi_addrframe(binary->frames[0], address, &frame))
		return frame;
	if (!binary->tried_debug) {
		binary->tried_debug = true;
		binary->debug = dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL);
		binary->frames[1] = binary->debug ? dwarf_getcfi(binary->debug) : NULL;
	}
	return binary->frames[1] && !dwarf_cfi_addrframe(binary->frames[1], address, &frame) ? frame
											     : NULL;
}

void binaries_keep(struct binary *all, struct pp_host *host)
{
	struct stat here;

	hash_for_each(newest, all)
		for (const struct binary *binary = newest; binary; binary = binary->older)
			if (binary->id && binary->build_id && is_intact(binary) &&
			    (stat(binary->path, &here) || !is_unchanged(binary, &here)))
				host->keep_binary(host, binary->build_id, binary->fd);
}

static void free_binary(struct binary *binary)
{
	for (struct binary *older; binary; binary = older) {
		older = binary->older;
		if (binary->frames[0])
			dwarf_cfi_end(binary->frames[0]);
		dwarf_end(binary->debug);
		elf_end(binary->elf);
		close_descriptor(&binary->fd);
		free(binary->build_id);
		free(binary->path);
		free(binary);
	}
}

void binaries_release(struct binary **all)
{
	hash_release(*all, free_binary);
}
