# SPDX-License-Identifier: GPL-2.0-only

# The screen's headers are included as "tui/NAME.h". ncursesw itself is loaded at run time.
AM_CPPFLAGS += -I$(srcdir) $(filter -I%,$(NCURSES_CFLAGS))
powerprof_SOURCES += tui/tui.h

if WITH_SCREEN
powerprof_SOURCES += \
	tui/browser.c \
	tui/browser.h \
	tui/draw.c \
	tui/draw.h \
	tui/export.c \
	tui/feed.c \
	tui/feed.h \
	tui/frame.c \
	tui/graph.c \
	tui/graph.h \
	tui/grid.c \
	tui/grid.h \
	tui/help.c \
	tui/residency.c \
	tui/residency.h \
	tui/screen.c \
	tui/screen.h \
	tui/terminal.c \
	tui/terminal.h \
	tui/tui.c \
	tui/viewport.c \
	tui/viewport.h \
	tui/views/advice.c \
	tui/views/code.c \
	tui/views/cpus.c \
	tui/views/overview.c \
	tui/views/processes.c \
	tui/views/reports.c \
	tui/views/timeline.c \
	tui/views/wakeups.c
else
powerprof_SOURCES += tui/absent.c
endif
