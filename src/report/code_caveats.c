// SPDX-License-Identifier: GPL-2.0-only
/* Why a stack, a name or a line is missing, and how to get it. */
#include "report/caveats.h"

#define MOST_NAMED 4
#define REFINALIZE "then run powerprof -finalize -search-dir DIR"

static void add_for_detail(struct caveats *caveats, const struct code *code,
			   enum pp_module_detail detail, const char *problem, const char *remedy)
{
	AUTO_FREE char *names = NULL;
	size_t count = 0;

	hash_for_each(module, code->modules)
		if (module->kind == PP_MODULE_FILE && module->build_id &&
		    module->detail == detail && !streq(module->path, "[vdso]") &&
		    count++ < MOST_NAMED)
			append_text(&names, ", ", basename(module->path));
	if (count > MOST_NAMED)
		append_text(&names, " ", "and others");
	if (count)
		caveats_add(caveats,
			    xasprintf("%s %s: %s, " REFINALIZE ".", problem, names, remedy));
}

static void add_for_unidentified(struct caveats *caveats, const struct code *code)
{
	size_t count = 0;

	hash_for_each(module, code->modules)
		count += module->kind == PP_MODULE_FILE && !module->build_id && !module->trouble &&
			 !streq(module->path, "[vdso]");
	if (count)
		caveats_add(caveats, xasprintf("%zu binaries have no names, as the imported file "
					       "lacks their build-ids: record with --buildid-mmap.",
					       count));
}

void caveats_find_in_modules(struct caveats *caveats, const struct code *code)
{
	add_for_unidentified(caveats, code);
	hash_for_each(module, code->modules)
		if (module->trouble)
			caveats_add(
				caveats,
				xasprintf("%s has no names: %s. Keep it in place while collecting.",
					  module->path, module->trouble));
	if (!code->named_sites && code->modules) {
		caveats_add(caveats, xstrdup("This result is not finalized, so its code has no "
					     "names: run powerprof -finalize."));
		return;
	}
	add_for_detail(caveats, code, PP_DETAIL_NOTHING,
		       "No file has the build-id that was recorded for", "find that very build");
	add_for_detail(caveats, code, PP_DETAIL_EXPORTS,
		       "Only exported names, and no lines, are known in the stripped",
		       "install the debug package or find the unstripped file");
	add_for_detail(caveats, code, PP_DETAIL_SYMBOLS, "No source lines are known in",
		       "build with -g or find the debug file");
}

static void find_in_sites(struct caveats *caveats, const struct code *code, bool is_imported)
{
	bool too_deep = false, broken = false, hidden = false, jit = false;

	hash_for_each(site, code->sites) {
		too_deep |= streq(site->name, PP_STACK_TOO_DEEP);
		broken |= streq(site->name, PP_STACK_BROKEN);
		hidden |= site->module && site->module->kind == PP_MODULE_KERNEL && !site->name &&
			  !site->place_count;
		jit |= site->module && site->module->kind == PP_MODULE_JIT && !site->name;
	}
	if (too_deep)
		caveats_add(caveats, xstrdup("Some stacks lack their outer calls: collect with a "
					     "larger -knob stack-size, up to 65000."));
	if (broken)
		caveats_add(caveats, xstrdup("Some stacks end early, in code with neither unwind "
					     "tables nor frame pointers, or in a "
					     "program that was starting: build with "
					     "-fasynchronous-unwind-tables."));
	if (hidden && is_imported)
		caveats_add(caveats, xstrdup("Some kernel code has no name, as that kernel is not "
					     "running here: find its vmlinux, " REFINALIZE "."));
	if (hidden && !is_imported)
		caveats_add(caveats, xstrdup("Some kernel code has no name: it was loaded during "
					     "the run, or kernel.kptr_restrict hides it."));
	if (jit && !is_imported)
		caveats_add(caveats, xstrdup("Some generated code has no name: have the runtime "
					     "write /tmp/perf-PID.map as it goes, "
					     "as node --perf-basic-prof does."));
}

void caveats_find_in_code(struct caveats *caveats, const struct catalog *catalog, bool of_wakeups)
{
	const char *sampling = catalog_info(catalog, "sampling");
	bool is_imported = catalog_info(catalog, "imported");

	if (of_wakeups && !catalog_info(catalog, "wake_stacks"))
		caveats_add(caveats,
			    xstrdup("To see the code behind wake-ups, collect as root with "
				    "-collect sleep -knob enable-stack-collection=true."));
	if (!of_wakeups && starts_with(sampling, "cpu-clock,"))
		caveats_add(caveats, xasprintf("Sampled by %s.", sampling));
	if (!of_wakeups && catalog_info(catalog, "sampled_user_only"))
		caveats_add(caveats,
			    xstrdup("Time in the kernel was not sampled: run it with sudo."));
	if (!of_wakeups && catalog_info(catalog, "no_stacks"))
		caveats_add(caveats,
			    xasprintf("There are no callers, as %s.",
				      is_imported ? "perf record ran without -g"
						  : "-knob enable-stack-collection was false"));
	caveats_find_in_modules(caveats, &catalog->code);
	find_in_sites(caveats, &catalog->code, is_imported);
}
