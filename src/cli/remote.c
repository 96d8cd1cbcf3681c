// SPDX-License-Identifier: GPL-2.0-only
/* The options for working on a target. */
#include "cli/cli.h"
#include "cli/values.h"

#define ON_TARGET (COLLECTING | ACTION_CHECK | ACTION_LIVE | ACTION_COMMAND | ACTION_FETCH)
#define SMALLEST_BUFFER (BYTES_PER_MB / 100)
#define LARGEST_BUFFER (1000ULL * BYTES_PER_MB)

HANDLER(set_system)
{
	arguments->remote.system = value;
	address_release(&arguments->remote.address);
	return address_parse(&arguments->remote.address, value);
}

HANDLER(set_install_dir)
{
	arguments->remote.install_dir = value;
	return *value ? NULL : "a folder's name";
}

HANDLER(set_tmp_dir)
{
	arguments->remote.tmp_dir = value;
	return *value ? NULL : "a folder's name";
}

HANDLER(set_sudo)
{
	arguments->remote.uses_sudo = true;
	return NULL;
}

HANDLER(set_detach)
{
	arguments->remote.detach = true;
	return NULL;
}

HANDLER(set_delay)
{
	return parse_amount(value, 0, NS_PER_S, &arguments->remote.delay_ns);
}

HANDLER(set_buffer)
{
	uint64_t *bytes = &arguments->remote.buffer_bytes;
	const char *error = parse_amount(value, 0, BYTES_PER_MB, bytes);

	return error
		       ?: *bytes < SMALLEST_BUFFER || *bytes > LARGEST_BUFFER ? "from 0.01 to 1000"
									      : NULL;
}

static const struct option_spec specs[] = {
	{ "target-system", NULL, set_system, .actions = ON_TARGET },
	{ "target-install-dir", NULL, set_install_dir, .actions = ON_TARGET },
	{ "target-tmp-dir", NULL, set_tmp_dir, .actions = ON_TARGET },
	{ "target-sudo", NULL, set_sudo, ON_TARGET, .is_flag = true },
	{ "detach", NULL, set_detach, ACTION_COLLECT, .is_flag = true },
	{ "delay", NULL, set_delay, .actions = ACTION_COLLECT },
	{ "buffer-size", NULL, set_buffer, .actions = ACTION_COLLECT },
	{ "fetch", .is = ACTION_FETCH, run_fetch, .is_flag = true },
	{ "agent", .is = ACTION_AGENT, run_agent },
};

static char *check(const struct arguments *arguments)
{
	const struct remote_arguments *remote = &arguments->remote;

	for (size_t i = 0; i < arguments->given_count; i++) {
		const struct option_spec *spec = arguments->given[i].spec;

		if (!remote->system && option_is_in(spec, &remote_options) &&
		    spec->is != ACTION_AGENT)
			return xasprintf("-%s needs -target-system ssh:[USER@]HOST[:PORT] or "
					 "android:[SERIAL]",
					 spec->name);
		if (!remote->detach && (spec->take == set_delay || spec->take == set_buffer))
			return xasprintf("-%s needs -detach", spec->name);
	}
	if (remote->uses_sudo && remote->address.is_android)
		return xstrdup("Android has no sudo; run 'adb root' first");
	if (remote->detach && arguments->live)
		return xstrdup("-detach leaves no connection for -live");
	return NULL;
}

static void release(struct arguments *arguments)
{
	address_release(&arguments->remote.address);
}

const struct option_group remote_options = { specs, ARRAY_SIZE(specs), check, release };
