// SPDX-License-Identifier: GPL-2.0
/* Knows the forms that kernels have given to a task and to a frame. */
#include "import/dump_line.h"
#include "import/scan.h"

#define COMM_WIDTH 15
#define STATES "RSDTtXZPIxKWNn?"

/* After the comm, until 5.8: "S ffff8800 0 1 0 0x0", "R running task 0 1 0". */
static bool is_old_state(char *at)
{
	int numbers = 0;

	if (*at++ != ' ' || !*at || !strchr(STATES, *at++) ||
	    !skip_all(&at, " "))
		return false;
	if (!skip(&at, "running task"))
		skip(&at, "running");
	skip_all(&at, " ");
	while (skip_all(&at, HEX_DIGITS "ABCDEF") &&
	       (skip_all(&at, " ") || !*at))
		numbers++;
	return numbers >= 3; /* free stack, pid and parent */
}

char *dump_parse_task(char *text, char **start)
{
	size_t length = strlen(text), i;
	char *state = strstr(text, " state:");

	*start = text;
	if (begins(text, "task:") && state) {
		*start += strlen("task:");
		return trim_end(*start, state);
	}
	/* Not at one column only, since mail and syslog may squeeze spaces. */
	for (i = min_u64(length, COMM_WIDTH); i && !is_blank(*text); i--) {
		if (is_old_state(text + i))
			return trim_end(text, text + i);
	}
	return NULL;
}

/* "[<ffffffff81000000>] " */
static bool skip_address(char **text)
{
	char *at = *text;

	if (!skip(&at, "[<") || !skip_all(&at, HEX_DIGITS) || !skip(&at, ">]"))
		return false;
	*text = after_blanks(at);
	return true;
}

/* Old x86 kernels put "<IRQ>" and "<EOI>" on the line of the next frame. */
static char *after_markers(char *text)
{
	text = after_blanks(text);
	while (*text == '<' && strchr(text, '>'))
		text = after_blanks(strchr(text, '>') + 1);
	return text;
}

/* Ends @text after "name+0x1/0x9" or "0x1f", if only a module follows. */
static bool cut_symbol(char *text)
{
	char *end = text + strcspn(text, " +");
	bool is_address = begins(text, "0x");

	if (is_address ? end != text + 2 + strspn(text + 2, HEX_DIGITS) :
			 end == text || !skip(&end, "+0x") ||
				 !skip_all(&end, HEX_DIGITS "/x"))
		return false;
	/* arm64 adds "(P)" and the like, and 2.6 "<EOI>". */
	if (*end && (*end != ' ' || !strchr("[(< ", end[1])) && *end != ')')
		return false;
	*end = '\0';
	return true;
}

/* "[<a>] (callee) from [<b>] (caller+0x1/0x9)"; from 5.18 on, without brackets. */
static bool parse_arm(char *text, struct dump_frame *frame)
{
	char *from = strstr(text, " from "), *gap = strchr(text, ' ');

	if (!from || (gap != from && gap[1] != '['))
		return false;
	frame->symbol = from + strlen(" from ");
	skip_address(&frame->symbol);
	skip(&frame->symbol, "(");
	/* The outermost call is from "(  (null))", "(0x0)" or nowhere. */
	if (!cut_symbol(frame->symbol)) {
		if (*text != '(')
			return false;
		*frame->symbol = '\0';
	}
	skip(&text, "(");
	text[strcspn(text, " )")] = '\0';
	frame->callee = text;
	return true;
}

bool dump_parse_frame(char *text, struct dump_frame *frame)
{
	*frame = (struct dump_frame){};
	text = after_markers(text);
	/* Where an interrupt came, x86 has the registers in place of a frame. */
	if (!skip(&text, "RIP: 0010:"))
		skip(&text, "EIP: ");
	skip_address(&text);
	if (parse_arm(text, frame))
		return true;

	frame->is_guess = skip(&text, "? ");
	/* 2.6.18 writes a module as ":ext3:name". */
	if (*text == ':' && strchr(text + 1, ':'))
		text = strchr(text + 1, ':') + 1;
	frame->symbol = text;
	return cut_symbol(text);
}

bool dump_is_detail(char *text)
{
	static const char *const details[] = {
		"",
		"Workqueue: *",
		"Stopper: *",
		"Blocked for *",
		"Backtrace:*",
		"Exception stack*",
		"Code: *",
		"ORIG_RAX: *",
		"[RE][A-Z0-9][A-Z0-9]: *",
		"[DF]S: *",
		"r[0-9]*:[0-9a-f][0-9a-f][0-9a-f][0-9a-f]*",
		"task  *PC*pid father*",
		NULL
	};

	text = after_markers(text);
	return fits_any(text, details) ||
	       (is_all(text, HEX_DIGITS " :") && strlen(text) >= 8);
}
