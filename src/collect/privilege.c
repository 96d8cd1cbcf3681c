// SPDX-License-Identifier: GPL-2.0-only
#include "collect/privilege.h"

#include "sdk/base.h"

#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#define PAST_PERMISSIONS (CAP_TO_MASK(CAP_DAC_OVERRIDE) | CAP_TO_MASK(CAP_DAC_READ_SEARCH))

/* Root's own are never touched, also where a security module marks its programs as secure. */
static bool has_file_capabilities(void)
{
	return getauxval(AT_SECURE) && getuid();
}

static bool call(long number, struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3])
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };

	return !syscall(number, &header, sets);
}

static bool pass_permissions(bool allowed)
{
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (!has_file_capabilities())
		return true;
	if (!call(SYS_capget, sets))
		return false;
	sets->effective &= ~PAST_PERMISSIONS;
	sets->effective |= allowed ? sets->permitted & PAST_PERMISSIONS : 0;
	return call(SYS_capset, sets);
}

char *privilege_begin(void)
{
	if (getuid() != geteuid() || getgid() != getegid())
		return xstrdup("it must not be setuid or setgid, as the app would get that too; "
			       "see PRIVILEGE in powerprof(1)");
	return pass_permissions(false) ? NULL : xstrdup("cannot limit its capabilities");
}

void privilege_open_any_file(bool allowed)
{
	pass_permissions(allowed);
}

bool drop_file_capabilities(void)
{
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !has_file_capabilities() || call(SYS_capset, none);
}
