// SPDX-License-Identifier: GPL-2.0-only
/* Causes, ranked. What Enter opens is in the table of levels in browser.c. */
#include "tui/browser.h"

REPORT_VIEW(wakeups_view, "Wake-ups", "wakeups", STYLE_WAKEUPS);
