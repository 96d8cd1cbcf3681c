// SPDX-License-Identifier: GPL-2.0-only
/* CPU time, wake-ups and joules by process, and under each by thread. */
#include "tui/browser.h"

REPORT_VIEW(processes_view, "Processes", "processes", STYLE_POWER);
