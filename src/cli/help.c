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
	      "-collect sleep|frequency|energy|hotspots|devices|all [-- APP ARGS]\n"
	      "  -r DIR (default r000, r001, ...)  -d SEC  -interval MS  -live  -repeat N  -q\n"
	      "  -target-pid N  -target-process NAME  -target-cgroup PATH  -run-as USER\n"
	      "  -knob enable-stack-collection=true      the source line of each wake-up\n"
	      "  -target-system ssh:HOST|android: [-detach]      and later -fetch\n"
	      "  -budget 'METRIC<=VALUE' [-baseline DIR]         exit 3 on a miss\n"
	      "-report NAME [-r DIR [-r DIR]]     the newest result, one, or what changed\n",
	      stdout);
	for (size_t i = 0; i < report_count; i++)
		append_text(&names, " ", reports[i].name);
	text_print_wrapped(stdout, "  NAME: ", names);
	fputs("  -group-by COL[,COL]  -filter COL=V|COL!=V  -time-filter A:B  -limit N\n"
	      "  -sort-asc COL  -sort-desc COL  -format text|csv|json  -o FILE\n"
	      "-compare 'CMD A' 'CMD B'           which takes less time, energy and wake-ups\n"
	      "-live | -view DIR                  the screen: live, or on a result\n"
	      "-export csv|perfetto|folded|html -o FILE  |  -metrics-file FILE\n"
	      "-import FILE                       ftrace, Perfetto, perf.data, a meter's CSV\n"
	      "-command pause|resume|stop|status|mark[=LABEL]  |  -finalize [-search-dir DIR]\n"
	      "-boot enable|disable|status        collect the next boot\n"
	      "-check                             what can be measured, and how to get the rest\n",
	      stdout);
	return output_close(stdout, arguments);
}

int run_version(const struct arguments *arguments)
{
	puts(PACKAGE_STRING);
	return output_close(stdout, arguments);
}
