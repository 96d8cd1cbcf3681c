// SPDX-License-Identifier: GPL-2.0-only
#include "remote/address.h"

#include "sdk/sysfs.h"

#include <ctype.h>

#define FORMS "ssh:[USER@]HOST[:PORT] or android:[SERIAL]"

static bool has_scheme(const char *text, const char *scheme)
{
	return !strncasecmp(text, scheme, strlen(scheme));
}

/* A leading dash would make it an option of ssh. */
static bool is_name(const char *text)
{
	for (const char *at = text; *at; at++)
		if (isspace((unsigned char)*at) || iscntrl((unsigned char)*at) || *at == '/')
			return false;
	return *text && *text != '-';
}

static const char *parse_ssh(struct address *address, const char *text)
{
	AUTO_FREE char *user = xstrdup(text + (starts_with(text, "//") ? 2 : 0));
	char *host = strrchr(user, '@') ? strrchr(user, '@') + 1 : user, *port = strchr(host, ':');
	int user_length = (int)(host - user);
	int64_t number;

	if (*host == '[') {
		port = strchr(++host, ']');
		if (!port || (port[1] && port[1] != ':'))
			return "ssh:[USER@][ADDRESS]:PORT, for an IPv6 address";
		*port++ = '\0';
		port = *port ? port : NULL;
	} else if (port != strrchr(host, ':')) {
		port = NULL;
	}
	if (port) {
		*port++ = '\0';
		if (pp_parse_number(port, &number) || number < 1 || number > UINT16_MAX)
			return "ssh:[USER@]HOST[:PORT], with a PORT from 1 to 65535";
		address->port = xasprintf("%d", (int)number);
	}
	address->login = xasprintf("%.*s%s", user_length, user, host);
	return is_name(host) && is_name(address->login) && user_length != 1
		       ? NULL
		       : "ssh:[USER@]HOST[:PORT]";
}

const char *address_parse(struct address *address, const char *text)
{
	*address = (struct address){ .is_android = has_scheme(text, "android:") ||
						   !strcasecmp(text, "android") };
	if (address->is_android) {
		const char *serial = strchr(text, ':');

		address->login = serial && serial[1] ? xstrdup(serial + 1) : NULL;
		return !address->login || is_name(address->login) ? NULL : "android:[SERIAL]";
	}
	if (has_scheme(text, "ssh:"))
		return parse_ssh(address, text + strlen("ssh:"));
	if (has_scheme(text, "mic"))
		return FORMS ". mic-native and mic-host-launch are not supported; a Xeon Phi that "
			     "runs Linux is an ssh target, such as ssh:root@mic0";
	if (has_scheme(text, "qnx"))
		return FORMS ". QNX is not supported: a target must run Linux or Android";
	return FORMS;
}

const char *address_name(const struct address *address)
{
	const char *at = address->login ? strrchr(address->login, '@') : NULL;

	return at ? at + 1 : address->login ?: "android";
}

void address_release(struct address *address)
{
	set_text(&address->login, NULL);
	set_text(&address->port, NULL);
}
