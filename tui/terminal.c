// SPDX-License-Identifier: GPL-2.0-only
#include "tui/terminal.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <dlfcn.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <term.h>

#define TEXT_OF(number) #number
#define LIBRARY_OF(major) "libncursesw.so." TEXT_OF(major)
#define LIBRARY LIBRARY_OF(NCURSES_VERSION_MAJOR)
#define ESCAPE_DELAY_MS 50

/* clang-format off */
#define FUNCTIONS(X) \
	X(cbreak) X(clearok) X(curs_set) X(del_curterm) X(endwin) X(getmaxx) X(getmaxy) \
	X(getmouse) X(init_pair) X(initscr) X(keypad) X(mouseinterval) X(mousemask) \
	X(mvwaddnwstr) X(nodelay) X(noecho) X(set_curterm) X(set_escdelay) X(setupterm) \
	X(start_color) X(tigetnum) X(tigetstr) X(typeahead) X(use_default_colors) X(wattr_set) \
	X(werase) X(wgetch) X(wrefresh)
/* clang-format on */

/* Loaded on demand: linked in, it would add some 180 kB to every collector. */
static struct {
#define DECLARE(name) __typeof__(name) *(name);
	FUNCTIONS(DECLARE)
} curses;

static WINDOW *window;
static bool unicode;
static int color_count; /* 0, 8 or 256 */

static const struct look {
	short text, ground;		/* of 256 colours; -1 is the terminal's own */
	short basic_text, basic_ground; /* of 8 */
	attr_t colored, colorless;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { -1, -1, -1, -1, A_NORMAL, A_NORMAL },
	[STYLE_STRONG] = { -1, -1, -1, -1, A_BOLD, A_BOLD },
	[STYLE_FAINT] = { 244, -1, -1, -1, A_NORMAL, A_NORMAL },
	[STYLE_RULE] = { 240, -1, COLOR_BLUE, -1, A_NORMAL, A_NORMAL },
	[STYLE_TITLE] = { 38, -1, COLOR_CYAN, -1, A_BOLD, A_BOLD },
	[STYLE_BAR] = { 250, 236, COLOR_WHITE, COLOR_BLUE, A_NORMAL, A_REVERSE },
	[STYLE_BAR_STRONG] = { 81, 236, COLOR_WHITE, COLOR_BLUE, A_BOLD, A_REVERSE | A_BOLD },
	[STYLE_CHOSEN] = { 16, 38, COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_BOLD | A_UNDERLINE },
	[STYLE_CURSOR] = { 231, 24, COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_REVERSE },
	[STYLE_WARNING] = { 172, -1, COLOR_YELLOW, -1, A_NORMAL, A_BOLD },
	[STYLE_POWER] = { 179, -1, COLOR_YELLOW, -1, A_NORMAL, A_NORMAL },
	[STYLE_WAKEUPS] = { 140, -1, COLOR_MAGENTA, -1, A_NORMAL, A_NORMAL },
	[STYLE_FREQUENCY] = { 71, -1, COLOR_GREEN, -1, A_NORMAL, A_NORMAL },
	[STYLE_DEPTH] = { 167, -1, COLOR_RED, -1, A_NORMAL, A_NORMAL },
	{ 209, -1, COLOR_MAGENTA, -1, A_NORMAL, A_NORMAL },
	{ 215, -1, COLOR_YELLOW, -1, A_NORMAL, A_NORMAL },
	{ 186, -1, COLOR_YELLOW, -1, A_BOLD, A_NORMAL },
	{ 114, -1, COLOR_GREEN, -1, A_NORMAL, A_NORMAL },
	{ 73, -1, COLOR_CYAN, -1, A_BOLD, A_NORMAL },
	{ 32, -1, COLOR_CYAN, -1, A_NORMAL, A_NORMAL },
	{ 25, -1, COLOR_BLUE, -1, A_NORMAL, A_NORMAL },
};

static char *load_library(void)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);
	bool found = library;

#define LOAD(name) found = found && (curses.name = dlsym(library, #name));
	FUNCTIONS(LOAD)
	return found ? NULL : xasprintf("the screen needs ncursesw: %s", dlerror());
}

static char *check_type(void)
{
	const char *type = getenv("TERM") ?: "";
	int status, colors;
	bool addressable;

	if (curses.setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return xasprintf("the terminal type TERM='%s' is unknown; try TERM=vt100", type);
	addressable = curses.tigetstr("cup");
	colors = *(getenv("NO_COLOR") ?: "") ? 0 : curses.tigetnum("colors");
	/* Direct-colour terminals count in millions, and take numbers for RGB values. */
	color_count = colors == 256 ? 256 : colors >= 8 ? 8 : 0;
	curses.del_curterm(curses.set_curterm(NULL));

	/* A serial terminal has no graph characters, whatever the locale says. */
	unicode = setlocale(LC_CTYPE, "") && streq(nl_langinfo(CODESET), "UTF-8") &&
		  !starts_with(type, "vt1") && !starts_with(type, "vt2") && !streq(type, "linux");
	return addressable ? NULL
			   : xasprintf("the terminal TERM='%s' cannot move its cursor", type);
}

char *terminal_check(void)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return xstrdup("the screen needs a terminal");
	return load_library() ?: check_type();
}

static void on_crash(int number)
{
	terminal_end();
	raise(number);
}

static void choose_colors(void)
{
	if (!color_count || curses.start_color() != OK || curses.use_default_colors() != OK)
		color_count = 0;
	for (int style = 0; color_count && style < STYLE_COUNT; style++) {
		const struct look *look = &looks[style];

		curses.init_pair((short)(style + 1),
				 color_count > 8 ? look->text : look->basic_text,
				 color_count > 8 ? look->ground : look->basic_ground);
	}
}

void terminal_begin(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGQUIT };
	struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		sigaction(fatal[i], &action, NULL);
	atexit(terminal_end);
	window = curses.initscr();
	curses.cbreak();
	curses.noecho();
	curses.nodelay(window, true);
	curses.keypad(window, true);
	curses.set_escdelay(ESCAPE_DELAY_MS);
	curses.typeahead(-1);
	curses.curs_set(0);
	curses.mouseinterval(0);
	curses.mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED,
			 NULL);
	choose_colors();
}

void terminal_end(void)
{
	if (!window)
		return;
	window = NULL;
	curses.endwin();
	/* Or ncurses would take the screen again after a Ctrl-Z. */
	signal(SIGTSTP, SIG_DFL);
}

bool terminal_has_unicode(void)
{
	return unicode;
}

bool terminal_has_color(void)
{
	return color_count;
}

bool terminal_hung_up(void)
{
	return !isatty(STDIN_FILENO);
}

static struct input read_mouse(void)
{
	MEVENT event;

	if (curses.getmouse(&event) != OK)
		return (struct input){ .key = INPUT_OTHER };
	return (struct input){ event.bstate & BUTTON1_PRESSED	 ? INPUT_PRESS
			       : event.bstate & BUTTON1_RELEASED ? INPUT_RELEASE
			       : event.bstate & BUTTON4_PRESSED	 ? INPUT_WHEEL_UP
			       : event.bstate & BUTTON5_PRESSED	 ? INPUT_WHEEL_DOWN
								 : INPUT_OTHER,
			       event.x, event.y };
}

bool terminal_read(struct input *input)
{
	/* clang-format off */
	static const int keys[][2] = {
		{ KEY_UP, INPUT_UP }, { KEY_DOWN, INPUT_DOWN }, { KEY_LEFT, INPUT_LEFT },
		{ KEY_RIGHT, INPUT_RIGHT }, { KEY_PPAGE, INPUT_PAGE_UP }, { KEY_HOME, INPUT_HOME },
		{ KEY_NPAGE, INPUT_PAGE_DOWN }, { KEY_END, INPUT_END }, { KEY_BTAB, INPUT_BACK_TAB },
		{ KEY_BACKSPACE, INPUT_BACKSPACE }, { '\b', INPUT_BACKSPACE },
		{ 127, INPUT_BACKSPACE }, { KEY_ENTER, INPUT_ENTER }, { '\r', INPUT_ENTER },
		{ KEY_F(1), '?' }, { KEY_F(3), '/' }, { KEY_F(4), '/' }, { KEY_F(6), '>' },
		{ KEY_F(10), 'q' },
	};
	/* clang-format on */
	int key = curses.wgetch(window);

	*input = key == KEY_MOUSE ? read_mouse()
				  : (struct input){ .key = key < INPUT_UP ? key : INPUT_OTHER };
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (key == keys[i][0])
			input->key = keys[i][1];
	return key != ERR;
}

struct area terminal_frame(void)
{
	curses.werase(window);
	return (struct area){ 0, 0, curses.getmaxx(window), curses.getmaxy(window) };
}

void terminal_put(int x, int y, enum style style, const wchar_t *text, size_t length)
{
	curses.wattr_set(window, color_count ? looks[style].colored : looks[style].colorless,
			 (short)(color_count && style ? style + 1 : 0), NULL);
	curses.mvwaddnwstr(window, y, x, text, (int)length);
}

void terminal_flush(void)
{
	curses.wrefresh(window);
}

void terminal_repaint(void)
{
	curses.clearok(window, true);
}
