// SPDX-License-Identifier: GPL-2.0
/* Keeps the message of the last error, and prints lines on stderr. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"
#include "util/escape.h"
#include "util/progress.h"

#define MESSAGE_SIZE 2048

static char message[MESSAGE_SIZE];
static struct buf lines;
static bool is_held;

void error_set(const char *format, ...)
{
	char text[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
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
	vsnprintf(text, sizeof(text), format, args);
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
