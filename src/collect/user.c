// SPDX-License-Identifier: GPL-2.0-only
#include "collect/user.h"

#include "sdk/sysfs.h"

#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>

static bool parse_id(const char *text, int64_t *id)
{
	return text && !pp_parse_number(text, id) && *id >= 0 && *id < UINT32_MAX;
}

struct user user_invoking(void)
{
	int64_t uid, gid;

	if (!getuid() && parse_id(getenv("SUDO_UID"), &uid) && parse_id(getenv("SUDO_GID"), &gid))
		return (struct user){ (uid_t)uid, (gid_t)gid };
	return (struct user){ getuid(), getgid() };
}

char *user_find(struct user *user, const char *name)
{
	const struct passwd *account;
	int64_t uid;

	*user = user_invoking();
	if (!name)
		return NULL;
	account = getpwnam(name);
	if (!account && parse_id(name, &uid))
		account = getpwuid((uid_t)uid);
	if (!account)
		return xasprintf("-run-as: there is no user '%s'", name);
	if (getuid() && account->pw_uid != getuid())
		return xasprintf("-run-as %s needs root; run it with sudo", name);
	*user = (struct user){ account->pw_uid, account->pw_gid };
	return NULL;
}

void user_act_as(const struct user *user)
{
	setfsgid(user->gid);
	setfsuid(user->uid);
}

int user_become(const struct user *user)
{
	const struct passwd *account;

	if (user->uid == getuid())
		return 0;
	account = getpwuid(user->uid);
	if (account ? initgroups(account->pw_name, user->gid) : setgroups(0, NULL))
		return -1;
	if (account && (setenv("HOME", account->pw_dir, 1) || setenv("USER", account->pw_name, 1) ||
			setenv("LOGNAME", account->pw_name, 1)))
		return -1;
	return setresgid(user->gid, user->gid, user->gid)
		       ?: setresuid(user->uid, user->uid, user->uid);
}
