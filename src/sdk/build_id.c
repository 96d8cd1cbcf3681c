// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/build_id.h"

#include "sdk/hash.h"
#include "sdk/hex.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

#define MAX_ID_BYTES 64

/* Stripping leaves the code as it is, so this also matches the unstripped binary. */
static char *checksum_of_code(Elf *elf)
{
	unsigned int checksum = 0;
	size_t size = 0;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		bool is_code = gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR);
		Elf_Data *data = is_code ? elf_rawdata(section, NULL) : NULL;

		if (data && data->d_buf) {
			checksum = checksum * 31 +
				   (unsigned int)checksum_bytes(data->d_buf, data->d_size);
			size += data->d_size;
		}
	}
	return size ? xasprintf("code-%08x-%zu", checksum, size) : NULL;
}

char *build_id_of(Elf *elf)
{
	const void *id;
	ssize_t length;

	if (!elf || elf_kind(elf) != ELF_K_ELF)
		return NULL;
	length = dwelf_elf_gnu_build_id(elf, &id);
	return length > 0 ? in_hex(id, MIN(length, MAX_ID_BYTES)) : checksum_of_code(elf);
}

char *build_id_in_notes(const char *path)
{
	AUTO_FCLOSE FILE *file = fopen(path, "re");
	uint8_t id[MAX_ID_BYTES];
	Elf32_Nhdr note;
	char owner[4];

	while (file && fread(&note, sizeof(note), 1, file)) {
		long next = ftell(file) + roundup(note.n_namesz, 4) + roundup(note.n_descsz, 4);

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(owner) &&
		    note.n_descsz <= sizeof(id) && fread(owner, sizeof(owner), 1, file) &&
		    !memcmp(owner, "GNU", sizeof(owner)) && fread(id, note.n_descsz, 1, file))
			return in_hex(id, note.n_descsz);
		fseek(file, next, SEEK_SET);
	}
	return NULL;
}
