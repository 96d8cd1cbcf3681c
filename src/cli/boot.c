// SPDX-License-Identifier: GPL-2.0-only
#include "boot/arming.h"
#include "boot/run.h"
#include "cli/collect.h"
#include "cli/values.h"
#include "collect/bundle.h"
#include "collect/user.h"
#include "report/text.h"
#include "sdk/shell.h"

#define DEFAULT_TYPES "sleep"

struct boot_verb {
	const char *name;
	/* Returns NULL, or a message. */
	char *(*run)(const struct arguments *arguments);
	bool needs_root, tells_status;
};

static char *enable(const struct arguments *arguments)
{
	struct collect_options options = arguments->collect;
	AUTO_FREE char *words = NULL;

	if (!options.type_names) {
		options.type_names = DEFAULT_TYPES;
		parse_types(DEFAULT_TYPES, &options.types);
		words = xstrdup("-collect " DEFAULT_TYPES);
	}
	for (size_t i = 0; i < arguments->given_count; i++) {
		const struct given_option *given = &arguments->given[i];
		AUTO_FREE char *value = shell_quote(given->value ?: "");
		AUTO_FREE char *word = xasprintf("-%s %s", given->spec->name, value);

		if (option_is_in(given->spec, &collect_options))
			append_text(&words, " ", word);
	}
	return boot_enable(&options, words);
}

static char *disable(__attribute__((unused)) const struct arguments *arguments)
{
	return boot_disable();
}

static char *start(const struct arguments *arguments)
{
	struct user owner = user_invoking();
	AUTO_FREE char *result = NULL;
	char *error = boot_run(&arguments->collect, &result);

	/* A target's names are found on the host. By now the folder is its owner's to meddle in. */
	if (result && !bundle_root() && !user_become(&owner))
		finalize_if_asked(arguments, result);
	return error;
}

static char *complete(__attribute__((unused)) const struct arguments *arguments)
{
	return boot_complete();
}

HANDLER(set_verb)
{
	static const struct boot_verb verbs[] = {
		{ "enable", enable, .needs_root = true, .tells_status = true },
		{ "disable", disable, .needs_root = true, .tells_status = true },
		{ "status", .tells_status = true },
		/* These two are the hook's. */
		{ "start", start, .needs_root = true },
		{ "complete", complete, .needs_root = true },
	};

	if (arguments->boot.verb)
		return "given once";
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (streq(value, verbs[i].name))
			arguments->boot.verb = &verbs[i];
	return arguments->boot.verb ? NULL : "enable, disable or status";
}

static int run_boot(const struct arguments *arguments)
{
	const struct boot_verb *verb = arguments->boot.verb;
	AUTO_FREE char *status = NULL;
	char *error;

	if (arguments->remote.system)
		return remote_run(arguments);
	if (verb->needs_root && geteuid())
		return fail(EXIT_FAILURE, xasprintf("-boot %s needs root; run it with sudo or, for "
						    "a target, -target-sudo",
						    verb->name));
	error = verb->run ? verb->run(arguments) : NULL;
	if (error)
		return fail(EXIT_FAILURE, error);
	if (!verb->tells_status || (verb->run && arguments->quiet))
		return EXIT_SUCCESS;
	status = boot_status();
	text_print(stdout, "%s\n", status);
	return output_close(stdout, arguments);
}

static const struct option_spec specs[] = {
	{ "boot", NULL, set_verb, .is = ACTION_BOOT, run_boot },
};

/* What works on a finished result has nobody to answer to during a boot. */
static char *check(const struct arguments *arguments)
{
	for (size_t i = 0; arguments->action == ACTION_BOOT && i < arguments->given_count; i++) {
		const struct option_spec *spec = arguments->given[i].spec;

		if (!option_is_in(spec, &collect_options) && !option_is_in(spec, &remote_options) &&
		    !list_has("boot,result-dir,quiet", spec->name))
			return xasprintf("-%s does not go with -boot; use it on the result",
					 spec->name);
	}
	return NULL;
}

const struct option_group boot_options = { specs, ARRAY_SIZE(specs), check, NULL };
