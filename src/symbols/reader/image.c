// SPDX-License-Identifier: GPL-2.0-only
/* Opens a module with libdw, and sorts its symbols: libdw's own look-up reads them all each time.
 */
#include "reader.h"

#include <fcntl.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* It is asked again for a file that debug files share, which libdw finds by itself. */
static int give_debug_file(__attribute__((unused)) Dwfl_Module *module, void **userdata,
			   __attribute__((unused)) const char *name,
			   __attribute__((unused)) Dwarf_Addr base,
			   __attribute__((unused)) const char *file,
			   __attribute__((unused)) const char *link,
			   __attribute__((unused)) GElf_Word checksum, char **path)
{
	struct image *image = *userdata;

	if (image->gave_debug || !image->found.code || streq(image->found.code, image->found.debug))
		return -1;
	image->gave_debug = true;
	*path = xstrdup(image->found.debug);
	return open(*path, O_RDONLY | O_CLOEXEC);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return a->address != b->address ? (a->address > b->address) - (a->address < b->address)
					: b->rank - a->rank;
}

static void read_symbols(struct image *image, enum pp_module_base base)
{
	const char *anchor = base == PP_BASE_TEXT    ? "_text"
			     : base == PP_BASE_STEXT ? "_stext"
						     : NULL;
	int count = dwfl_module_getsymtab(image->module);
	GElf_Ehdr header = { 0 };
	GElf_Addr bias;

	gelf_getehdr(dwfl_module_getelf(image->module, &bias), &header);
	for (int i = 0; i < count; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(image->module, i, &symbol, &address,
							   &section, NULL, NULL);
		int type = GELF_ST_TYPE(symbol.st_info);
		bool is_thumb = header.e_machine == EM_ARM && (symbol.st_value & 1);

		if (streq(name, anchor))
			image->base = address;
		if (name && *name && section != SHN_UNDEF &&
		    (type == STT_FUNC || type == STT_GNU_IFUNC))
			*APPEND(image->symbols, image->symbol_count) = (struct symbol){
				address & ~(GElf_Addr)is_thumb, symbol.st_size, name,
				(int)(!symbol.st_size * 4096 + strspn(name, "_") * 256 +
				      MIN(strcspn(name, "@"), 255)),
				is_thumb
			};
	}
	if (image->symbol_count)
		qsort(image->symbols, image->symbol_count, sizeof(*image->symbols),
		      compare_symbols);
}

/* libdw unpacks every section that it knows, also those on variables and macros. */
static void hide_unused_sections(struct image *image)
{
	GElf_Addr address;
	GElf_Shdr header;
	GElf_Sym symbol;
	size_t names = 0;
	Elf *elf = NULL;

	/* That gives the debug file, unless the symbols are in another. */
	dwfl_module_getsym_info(image->module, 0, &symbol, &address, NULL, &elf, NULL);
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		header.sh_type = SHT_NOBITS;
		if (starts_with(name, ".debug_loc") || starts_with(name, ".debug_mac"))
			gelf_update_shdr(section, &header);
	}
}

struct image *image_open(struct finder *finder, const struct module *module)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = give_debug_file,
						  .section_address = dwfl_offline_section_address };
	struct image *image = xcalloc(1, sizeof(*image));
	const char *path;
	void **userdata;

	image->found = finder_find(finder, module);
	path = image->found.code ?: image->found.debug;
	image->session = path ? dwfl_begin(&callbacks) : NULL;
	/* With no bias, its addresses are the file's own. A kernel module's sections are laid out.
	 */
	if (image->session)
		image->module = module->kind == PP_MODULE_KERNEL
					? dwfl_report_offline(image->session, "", path, -1)
					: dwfl_report_elf(image->session, "", path, -1, 0, true);
	if (!image->module) {
		image_close(image);
		return NULL;
	}
	dwfl_module_info(image->module, &userdata, NULL, NULL, NULL, NULL, NULL, NULL);
	*userdata = image;
	dwfl_report_end(image->session, NULL, NULL);
	read_symbols(image, module->base);
	hide_unused_sections(image);
	return image;
}

void image_close(struct image *image)
{
	if (!image)
		return;
	image_forget_units(image);
	dwfl_end(image->session);
	free(image->found.code);
	free(image->found.debug);
	free(image->symbols);
	free(image);
}

static bool address_of_offset(const struct image *image, uint64_t offset, uint64_t *address)
{
	GElf_Addr bias;
	Elf *elf = dwfl_module_getelf(image->module, &bias);
	GElf_Phdr segment;

	/* A file of debug information alone keeps the addresses of segments, but not their offsets.
	 */
	for (int i = 0; image->found.code && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

bool image_address_of(const struct image *image, const struct site *site, uint64_t *address)
{
	size_t matches = 0;

	*address = image->base + site->address;
	if (site->module->base == PP_BASE_FILE_OFFSET)
		return address_of_offset(image, site->address, address);
	if (site->module->base && !site->name)
		return image->base;
	if (site->module->kind != PP_MODULE_KERNEL)
		return true;
	for (size_t i = 0; site->name && i < image->symbol_count; i++) {
		if (strcmp(image->symbols[i].name, site->name) == 0) {
			*address = image->symbols[i].address + site->address;
			matches++;
		}
	}
	/* Two static functions of one name cannot be told apart. */
	return matches == 1;
}

const struct symbol *image_symbol_at(const struct image *image, uint64_t address)
{
	const struct symbol *symbol =
		last_at_most(image->symbols, image->symbol_count, sizeof(*symbol), address);

	return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

/* Without a version, or a suffix such as ".cold" for a part that the compiler split off. */
char *demangled(const char *name)
{
	AUTO_FREE char *plain = name ? xasprintf("%.*s", (int)strcspn(name, "@"), name) : NULL;
	static const char *const suffixes[] = { ".cold",      ".part.", ".isra.",     ".constprop.",
						".lto_priv.", ".llvm.", ".localalias" };
	int status;

	for (size_t i = 0; plain && i < ARRAY_SIZE(suffixes); i++) {
		char *suffix = strstr(plain, suffixes[i]);

		if (suffix)
			*suffix = '\0';
	}
	return (starts_with(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, &status) : NULL)
		       ?: xstrdup(plain);
}
