// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "report/reports.h"
#include "report/text.h"

/* All of it fits 80 columns by 24 lines. */
int run_help(void)
{
	AUTO_FREE char *names = NULL;

	fputs("powerprof: where the joules went, and what woke the CPUs. More: man powerprof\n"
	      "\n"
	      "powerprof -collect sleep|frequency|energy|all [options] [-- APP ARGS]\n"
	      "  -r DIR     the result (default r000, r001, ...)     -d SEC  stop then\n"
	      "  -target-pid N, -target-process NAME, -target-cgroup PATH   attach, not launch\n"
	      "  -interval MS   -plugin NAME   -require energy|wakeups   -knob NAME=VALUE\n"
	      "  -start-paused  -resume-after SEC  -data-limit MB  -run-as USER  -q\n"
	      "\n"
	      "powerprof -report NAME [-r DIR] [options]     without -r, the newest result\n",
	      stdout);
	for (size_t i = 0; i < report_count; i++)
		append_text(&names, " ", reports[i].name);
	text_print_wrapped(stdout, "  NAME: ", names);
	fputs("  -group-by COL[,COL]  -filter COL=V|COL!=V  -time-filter A:B  -limit N\n"
	      "  -sort-asc COL  -sort-desc COL  -format text|csv|json  -report-output FILE\n"
	      "  -csv-delimiter comma|semicolon|tab|CHAR  -decimal-comma\n"
	      "\n"
	      "powerprof -live       the screen, live; add it to -collect to keep a result\n"
	      "powerprof -view DIR   the screen, on a result\n"
	      "powerprof -command pause|resume|stop|status|mark[=LABEL] [-r DIR]\n"
	      "powerprof -check      what can be measured here, and how to get the rest\n"
	      "\n"
	      "Start with: sudo powerprof -collect sleep -- myapp\n",
	      stdout);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
