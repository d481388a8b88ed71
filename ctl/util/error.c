// SPDX-License-Identifier: GPL-2.0
/* Keeps the message of the last error, and prints lines on stderr. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/escape.h"
#include "util/progress.h"

#define MESSAGE_SIZE 2048
#define ELLIPSIS "..."

static __thread char message[MESSAGE_SIZE];
static struct buf lines;
static bool is_held;

/* What is too long loses its middle: a quoted input comes before the cause and the cure. */
__printf(2, 0) static void format_message(char *text, const char *format,
					  va_list args)
{
	const size_t half = MESSAGE_SIZE / 2;
	int code = errno, length;
	va_list again;
	char *whole;

	va_copy(again, args);
	length = vsnprintf(text, MESSAGE_SIZE, format, args);
	if (length >= MESSAGE_SIZE) {
		whole = xzalloc(length + 1UL);
		errno = code; /* for %m */
		vsnprintf(whole, length + 1UL, format, again);
		memcpy(text + half - strlen(ELLIPSIS), ELLIPSIS,
		       strlen(ELLIPSIS));
		memcpy(text + half, whole + length + 1 - half, half);
		free(whole);
	}
	va_end(again);
}

void error_set(const char *format, ...)
{
	char text[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	format_message(text, format, args);
	va_end(args);
	memcpy(message, text, strlen(text) + 1);
}

const char *error_message(void)
{
	return message;
}

void notice(const char *format, ...)
{
	char text[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	format_message(text, format, args);
	va_end(args);

	buf_add_str(&lines, "stkctl: ");
	escape(&lines, text, ESCAPE_TEXT);
	buf_add_char(&lines, '\n');
	notices_hold(is_held);
}

void notices_hold(bool hold)
{
	is_held = hold;
	if (hold || !lines.size)
		return;
	progress_clear();
	fwrite(lines.data, 1, lines.size, stderr);
	buf_free(&lines);
}
