/* SPDX-License-Identifier: GPL-2.0 */
/* A whole terminal that shows lines of text, by ncurses. There is one. */
#ifndef STKCTL_VIEW_SCREEN_TERMINAL_H
#define STKCTL_VIEW_SCREEN_TERMINAL_H

#include "util/buf.h"

enum terminal_key {
	KEY_OF_NONE = -1,
	/* The others are the characters themselves. */
	KEY_OF_UP = 256,
	KEY_OF_DOWN,
	KEY_OF_PAGE_UP,
	KEY_OF_PAGE_DOWN,
	KEY_OF_BACK,
	KEY_OF_OTHER, /* also a change of size */
};

struct page {
	const char *text; /* escaped already */
	size_t nr_titles; /* lines at its start that do not scroll */
	size_t first; /* of the other lines, the first to show */
	size_t marked; /* and the one to stand out; or SIZE_MAX */
	const char *help;
};

/* Takes it over, and holds notices back. */
int terminal_open(void);
/* Gives it back as it was. It may be called again. */
void terminal_close(void);

/* Never waits. */
int terminal_key(void);

/* How many lines fit below @nr_titles and above the help; at least 1. */
size_t terminal_room(size_t nr_titles);
void terminal_draw(const struct page *page);

#endif /* STKCTL_VIEW_SCREEN_TERMINAL_H */
