// SPDX-License-Identifier: GPL-2.0
/* Keeps a line of progress on a terminal. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/escape.h"
#include "util/progress.h"
#include "util/wait.h"

#define DELAY (500 * NSEC_PER_MSEC)
#define PERIOD (100 * NSEC_PER_MSEC)
#define NEVER UINT64_MAX
#define MAX_COLUMNS 200
#define ERASE "\r\033[K"

static u64 due; /* 0 before the first call */
static bool is_shown;

static bool has_terminal(void)
{
	const char *type = getenv("TERM");

	return isatty(STDERR_FILENO) && !(type && !strcmp(type, "dumb"));
}

static bool is_due(void)
{
	pid_t foreground;
	u64 now;

	if (due == NEVER)
		return false;
	now = monotonic_now();
	if (!due)
		due = has_terminal() ? now + DELAY : NEVER;
	if (now < due)
		return false;
	due = now + PERIOD;
	foreground = tcgetpgrp(STDERR_FILENO);
	return foreground < 0 || foreground == getpgrp();
}

/* A line that wraps could not be erased. */
static void draw(const char *text)
{
	struct winsize window = {};
	struct buf __free(buf) line = {};

	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	buf_add_str(&line, "stkctl: ");
	escape(&line, text, ESCAPE_TEXT);
	fprintf(stderr, ERASE "%.*s", (window.ws_col ?: 80) - 1,
		buf_str(&line));
	is_shown = true;
}

void progress_show(const char *format, ...)
{
	char text[MAX_COLUMNS];
	va_list args;

	if (!is_due())
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	draw(text);
}

void progress_bytes(const char *name, int fd, u64 done)
{
	char text[MAX_COLUMNS];
	struct stat status;

	if (!is_due())
		return;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size)
		snprintf(text, sizeof(text), "reading %s: %llu MiB, %llu%%",
			 name, done >> 20, done * 100 / status.st_size);
	else if (done >> 20)
		snprintf(text, sizeof(text), "reading %s: %llu MiB", name,
			 done >> 20);
	else
		return; /* the writer is what is slow, and may have its own line */
	draw(text);
}

void progress_clear(void)
{
	if (is_shown)
		fputs(ERASE, stderr);
	is_shown = false;
}

void progress_make_way(int fd)
{
	if (is_shown && isatty(fd))
		progress_clear();
}
