// SPDX-License-Identifier: GPL-2.0
/* Draws pages and reads keys. */
#include <curses.h>
#include <signal.h>
#include <stdlib.h>

#include "view/screen/terminal.h"
#include "util/error.h"

#define ESCAPE 27
#define ESCAPE_DELAY_MS 50

static SCREEN *screen;

void terminal_close(void)
{
	if (!screen)
		return;
	if (!isendwin())
		endwin();
	delscreen(screen);
	screen = NULL;
	notices_hold(false);
}

static void end_gently(int signal)
{
	raise(SIGINT);
}

int terminal_open(void)
{
	const char *type = getenv("TERM") ?: "";

	screen = *type && strcmp(type, "dumb") ? newterm(NULL, stdout, stdin) :
						 NULL;
	if (!screen)
		return fail(
			"the terminal '%s' is not known here; set TERM to one that is, such as vt100",
			type);
	/* Running out of memory exits. */
	atexit(terminal_close);
	signal(SIGQUIT, end_gently);
	notices_hold(true);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	return 0;
}

int terminal_key(void)
{
	int key = getch();

	switch (key) {
	case ERR:
		return KEY_OF_NONE;
	case KEY_UP:
		return KEY_OF_UP;
	case KEY_DOWN:
		return KEY_OF_DOWN;
	case KEY_PPAGE:
		return KEY_OF_PAGE_UP;
	case KEY_NPAGE:
		return KEY_OF_PAGE_DOWN;
	case KEY_LEFT:
	case ESCAPE:
		return KEY_OF_BACK;
	default:
		return key < KEY_OF_UP ? key : KEY_OF_OTHER;
	}
}

size_t terminal_room(size_t nr_titles)
{
	return sub_u64(LINES, nr_titles + 1) ?: 1;
}

/* This library takes a byte for a column, so other characters than ASCII's are spelt out. */
static void draw_line(int row, const char *line, bool stands_out)
{
	struct buf __free(buf) shown = {};

	for (; *line && *line != '\n' && shown.size < (size_t)COLS; line++) {
		if (*line & 0x80)
			buf_printf(&shown, "\\x%02x", (u8)*line);
		else
			buf_add_char(&shown, *line);
	}
	buf_pad(&shown, 0, -COLS);
	attrset(stands_out ? A_REVERSE : A_NORMAL);
	mvaddnstr(row, 0, buf_str(&shown), COLS);
}

void terminal_draw(const struct page *page)
{
	const char *line = page->text;
	size_t number;
	int row = 0;

	erase();
	for (number = 0; *line && row < LINES - 1; number++) {
		if (number < page->nr_titles ||
		    number - page->nr_titles >= page->first)
			draw_line(row++, line,
				  number >= page->nr_titles &&
					  number - page->nr_titles ==
						  page->marked);
		line = strchrnul(line, '\n');
		line += !!*line;
	}
	draw_line(LINES - 1, page->help, true);
	refresh();
}
