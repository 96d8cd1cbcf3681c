// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/refuse.h"

#include "sdk/base.h"

#include <errno.h>

static const char *remedy_for(int error)
{
	if (error == EMFILE)
		return "raise the hard limit on open files (ulimit -Hn)";
	if (error != EPERM && error != EACCES)
		return NULL;
	if (geteuid())
		return "run it with sudo; the app still runs as you, and the result is yours";
	return "run it outside the container or kernel lockdown that restricts root";
}

int pp_refuse_errno(struct pp_host *host, const char *what, int error)
{
	AUTO_FREE char *reason = xasprintf("%s: %s", what, strerror(error));

	return host->refuse(host, reason, remedy_for(error));
}

int pp_refuse_msr(struct pp_host *host, int error)
{
	if (error == ENOENT)
		return host->refuse(host, "there is no /dev/cpu/N/msr",
				    "on Intel or AMD hardware, modprobe msr");
	return pp_refuse_errno(host, "cannot read the processor's registers", error);
}
