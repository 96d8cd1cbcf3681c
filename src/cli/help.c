// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "report/text.h"

/* All of it fits 80 columns by 24 lines. */
int run_help(const struct arguments *arguments)
{
	AUTO_FREE char *names = NULL;

	fputs("powerprof: where the joules went, and what woke the CPUs. More: man powerprof\n"
	      "Start with: sudo powerprof -collect sleep -- myapp\n"
	      "\n"
	      "powerprof -collect sleep|frequency|energy|hotspots|devices|all [-- APP ARGS]\n"
	      "  -r DIR (default r000, r001, ...)  -d SEC  -interval MS  -live  -q\n"
	      "  -target-pid N  -target-process NAME  -target-cgroup PATH  -run-as USER\n"
	      "  -knob enable-stack-collection=true      the source line of each wake-up\n"
	      "  -plugin NAME  -require energy|wakeups  -start-paused  -resume-after SEC\n"
	      "\n"
	      "powerprof -report NAME [-r DIR] [options]     without -r, the newest result\n",
	      stdout);
	for (size_t i = 0; i < report_count; i++)
		append_text(&names, " ", reports[i].name);
	text_print_wrapped(stdout, "  NAME: ", names);
	fputs("  -group-by COL[,COL]  -filter COL=V|COL!=V  -time-filter A:B  -limit N\n"
	      "  -sort-asc COL  -sort-desc COL  -format text|csv|json  -report-output FILE\n"
	      "  -source-object function=NAME  -skip-frames REGEX\n"
	      "\n"
	      "powerprof -live | -view DIR     the screen: live, or on a result\n"
	      "powerprof -command pause|resume|stop|status|mark[=LABEL] [-r DIR]\n"
	      "powerprof -finalize [-r DIR] [-search-dir DIR]...     name the code again\n"
	      "powerprof -check                what can be measured, and how to get the rest\n",
	      stdout);
	return output_close(stdout, arguments);
}

int run_version(const struct arguments *arguments)
{
	puts(PACKAGE_STRING);
	return output_close(stdout, arguments);
}
