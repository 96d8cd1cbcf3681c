// SPDX-License-Identifier: GPL-2.0-only
#include "reader.h"

#include <capstone/capstone.h>

static bool open_disassembler(struct image *image, const struct symbol *symbol, csh *handle)
{
	GElf_Ehdr header;
	GElf_Addr bias;

	if (!gelf_getehdr(dwfl_module_getelf(image->module, &bias), &header))
		return false;
	if (header.e_machine == EM_AARCH64)
		return !cs_open(CS_ARCH_ARM64, CS_MODE_ARM, handle);
	if (header.e_machine == EM_ARM)
		return !cs_open(CS_ARCH_ARM, symbol->is_thumb ? CS_MODE_THUMB : CS_MODE_ARM,
				handle);
	return (header.e_machine == EM_X86_64 || header.e_machine == EM_386) &&
	       !cs_open(CS_ARCH_X86, header.e_machine == EM_386 ? CS_MODE_32 : CS_MODE_64, handle);
}

/* NULL if only a debug file was found, which has no code in it. */
static const uint8_t *bytes_of(struct image *image, const struct symbol *symbol)
{
	Dwarf_Addr offset = symbol->address, bias;
	Elf_Scn *section = dwfl_module_address_section(image->module, &offset, &bias);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	if (!data || !data->d_buf || offset > data->d_size || symbol->size > data->d_size - offset)
		return NULL;
	return (const uint8_t *)data->d_buf + offset;
}

/* A call or a jump out of the function gets its target's name. */
static char *text_of(const struct image *image, const struct symbol *function,
		     const cs_insn *instruction)
{
	const char *operands = instruction->op_str, *number = operands + (*operands == '#');
	char *end;
	uint64_t target = strtoull(number, &end, 16);
	const struct symbol *callee =
		starts_with(number, "0x") && !*end ? image_symbol_at(image, target) : NULL;
	AUTO_FREE char *name = callee && callee != function && callee->address == target
				       ? demangled(callee->name)
				       : NULL;

	return xasprintf(name	     ? "%s %s <%s>"
			 : *operands ? "%s %s"
				     : "%s",
			 instruction->mnemonic, operands, name);
}

/* "shift" turns the image's addresses into sites'. */
static size_t decode(struct image *image, const struct symbol *symbol, uint64_t shift,
		     struct instruction **instructions)
{
	const uint8_t *bytes = bytes_of(image, symbol);
	cs_insn *decoded = NULL;
	size_t count;
	csh handle;

	if (!bytes || !open_disassembler(image, symbol, &handle))
		return 0;
	/* Constants in the code, and instructions newer than the library, show as bytes. */
	cs_option(handle, CS_OPT_SKIPDATA, CS_OPT_ON);
	count = cs_disasm(handle, bytes, symbol->size, symbol->address, 0, &decoded);
	*instructions = xcalloc(count, sizeof(**instructions));
	for (size_t i = 0; i < count; i++) {
		struct instruction *instruction = &(*instructions)[i];

		instruction->address = decoded[i].address - shift;
		instruction->text = text_of(image, symbol, &decoded[i]);
		instruction->place_count =
			image_places_at(image, decoded[i].address, &instruction->places);
	}
	cs_free(decoded, count);
	cs_close(&handle);
	return count;
}

size_t disassemble(const struct site *site, const struct search *search,
		   struct instruction **instructions)
{
	struct finder finder = { .search = search };
	struct image *image = image_open(&finder, site->module);
	const struct symbol *symbol = NULL;
	uint64_t address = 0;
	size_t count;

	if (image && image_address_of(image, site, &address))
		symbol = image_symbol_at(image, address);
	count = symbol ? decode(image, symbol, address - site->address, instructions) : 0;
	image_close(image);
	finder_release(&finder);
	return count;
}
