// SPDX-License-Identifier: GPL-2.0-only
#include "report/sleep_site.h"

static bool in_c_library(const struct frame *frame)
{
	static const char *const modules[] = { "libc.so",  "libc-",   "libpthread", "librt",
					       "ld-linux", "ld-musl", "libuClibc",  "libstdc++",
					       "libc++",   "[vdso]" };
	/* For a program that is linked statically, which has the library's functions but not their
	 * lines. */
	static const char calls[] =
		"nanosleep,clock_nanosleep,usleep,sleep,poll,ppoll,select,pselect,epoll_wait,epoll_"
		"pwait,"
		"read,write,recv,recvfrom,recvmsg,send,sendto,sendmsg,accept,accept4,pause,wait4,"
		"waitpid,"
		"syscall,sigsuspend,sigtimedwait,timerfd_settime,timer_settime,setitimer,alarm";
	const char *name = frame->function;

	/* A sample's stack may begin in the system call. */
	if (frame->site->module && frame->site->module->kind == PP_MODULE_KERNEL)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		if (starts_with(frame->module, modules[i]))
			return true;
	/* Its headers have inline wrappers too. */
	if (frame->file)
		return (strstr(frame->file, "/usr/include/") &&
			(strstr(frame->file, "/bits/") || strstr(frame->file, "/c++/"))) ||
		       strstr(frame->file, "/sysdeps/");
	return starts_with(name, "__") || starts_with(name, "pthread_") ||
	       starts_with(name, "sem_") || list_has(calls, name);
}

static bool matches(const regex_t *pattern, const char *text)
{
	return pattern && text && !regexec(pattern, text, 0, NULL, 0);
}

struct sleep_site sleep_site_of(const struct code *code, uint32_t stack, const regex_t *skip,
				bool with_callstack)
{
	AUTO_FREE struct frame *frames = NULL;
	size_t count = code_frames(code, stack, &frames), chosen = 0;

	while (chosen < count &&
	       (in_c_library(&frames[chosen]) || matches(skip, frames[chosen].function) ||
		matches(skip, frames[chosen].module) || matches(skip, frames[chosen].file)))
		chosen++;
	if (!count)
		return (struct sleep_site){ 0 };
	/* If nothing but a remark is left, a library's frame is better than none. */
	if (chosen == count || !frames[chosen].module)
		chosen = 0;
	return (struct sleep_site){
		xstrdup(frames[chosen].function), xstrdup(frames[chosen].module),
		frame_source_line(&frames[chosen]),
		with_callstack ? frames_text(frames + chosen, count - chosen, true) : NULL,
		frames_text(frames + chosen, 1, true)
	};
}

void sleep_site_release(struct sleep_site *site)
{
	free(site->function);
	free(site->module);
	free(site->source_line);
	free(site->callstack);
	free(site->code);
}
