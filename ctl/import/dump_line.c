// SPDX-License-Identifier: GPL-2.0
/* Knows the forms that kernels, and tools that decode logs, give a task and a frame. */
#include <ctype.h>

#include "import/dump_line.h"
#include "import/scan.h"

#define COMM_WIDTH 15
#define STATES "RSDTtXZPIxKWNn?"
#define FREE_WIDTH 5 /* of the free stack, which has no space before it */
#define MIN_ADDRESS_DIGITS 8

/* After the comm, until 5.8: "S ffff8800 0 1 0", "D23984 1 0", "R running task 0 1 0". */
static bool is_old_state(char *at)
{
	int numbers = 0;

	if (!skip_all(&at, BLANKS) || !*at || !strchr(STATES, *at++) ||
	    (!skip_all(&at, BLANKS) && strspn(at, DIGITS) < FREE_WIDTH))
		return false;
	if (skip(&at, "running") && skip_all(&at, BLANKS) && skip(&at, "task"))
		skip_all(&at, BLANKS);
	while (skip_all(&at, HEX_DIGITS "ABCDEF") &&
	       (skip_all(&at, BLANKS) || !*at))
		numbers++;
	return numbers >= 3; /* free stack, pid and parent */
}

char *dump_parse_task(char *text, char **start)
{
	char *state = strstr(text, "state:"), *task = strstr(text, "task:");
	size_t i;

	text = after_blanks(text);
	/* The start is missing if a newline in the comm has split the line. */
	if (state && state > text && is_blank(state[-1]) &&
	    (task == text || strstr(state, "ppid:"))) {
		*start = task && task < state ? task + strlen("task:") : text;
		return trim_end(*start, state);
	}
	/* Not at one column only, since mail and syslog may squeeze spaces. */
	*start = text;
	for (i = strnlen(text, COMM_WIDTH); i; i--) {
		if (is_old_state(text + i))
			return trim_end(text, text + i);
	}
	return NULL;
}

/* "[<ffffffff81000000>] ", "[<(ptrval)>] ", or on PowerPC and SPARC "[c0000010] ". */
static bool skip_address(char **text)
{
	char *at = *text;

	if (skip(&at, "[<")) {
		at = after_blanks(at);
		if ((!skip_all(&at, HEX_DIGITS) && !skip(&at, "(ptrval)") &&
		     !skip(&at, "(____ptrval____)")) ||
		    !skip(&at, ">"))
			return false;
	} else if (!skip(&at, "[") ||
		   skip_all(&at, HEX_DIGITS) < MIN_ADDRESS_DIGITS) {
		return false;
	}
	if (!skip(&at, "]"))
		return false;
	*text = after_blanks(at);
	return true;
}

/* Old x86 kernels put "<IRQ>" and "<<EOE>>" on the line of the next frame. */
static char *after_markers(char *text)
{
	for (;;) {
		char *at = after_blanks(text);

		if (!skip_all(&at, "<"))
			return at;
		at += strcspn(at, "> ");
		/* A name in Rust may begin with "<Type>::". */
		if (!skip_all(&at, ">") || *at == ':')
			return after_blanks(text);
		text = at;
	}
}

/* Of a C name, or of one in Rust once it is demangled. */
static char *name_end(char *at)
{
	size_t depth = 0;

	for (; *at; at++) {
		if (begins(at, "::"))
			at++;
		else if (strchr("<{", *at))
			depth++;
		else if (depth)
			depth -= !!strchr(">}", *at);
		else if (!isalnum((u8)*at) && !strchr("_.$", *at))
			break;
	}
	return at;
}

/* "file.c:12" from syzbot, and "(file.c:12" or "(??:?)" from decode_stacktrace.sh. */
static bool is_source(const char *word)
{
	const char *colon = word + strcspn(word, ": ");

	if (*colon != ':')
		return false;
	return colon[1] == '?' ||
	       (isdigit((u8)colon[1]) &&
		(ends(word, colon, ".c") || ends(word, colon, ".h") ||
		 ends(word, colon, ".S") || ends(word, colon, ".rs") ||
		 ends(word, colon, "??")));
}

/* Ends @text after the name or "0x1f", if what follows shows it to be a frame. */
static bool cut_symbol(char *text)
{
	char *end = name_end(text), *rest = after_blanks(end);
	bool is_frame;

	if (begins(text, "0x"))
		is_frame = end == text + 2 + strspn(text + 2, HEX_DIGITS) &&
			   strchr("[(<)", *rest);
	else
		is_frame = begins(end, "+0x") ||
			   (rest > end &&
			    (is_source(rest) ||
			     (begins(rest, "at ") && is_source(rest + 3)) ||
			     ends(rest, strchr(rest, '\0'), "(inlined)")));
	if (end == text || !is_frame)
		return false;
	*end = '\0';
	return true;
}

/* Turns "[<1f>]" into "0x1f". */
static char *to_number(char *address)
{
	*strchr(address, '>') = '\0';
	return memcpy(address, "0x", 2);
}

/* Without CONFIG_KALLSYMS: "Function entered at [<a>] from [<b>]". */
static bool parse_nameless_arm(char *text, struct dump_frame *frame)
{
	char *callee, *caller;

	if (!skip(&text, "Function entered at "))
		return false;
	callee = text;
	if (!begins(text, "[<") || !skip_address(&text) ||
	    !skip(&text, "from "))
		return false;
	caller = text;
	if (!begins(text, "[<") || !skip_address(&text))
		return false;
	frame->callee = to_number(callee);
	frame->symbol = to_number(caller);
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
		if (*text != '(' || !strstr(frame->symbol, "null)"))
			return false;
		*frame->symbol = '\0';
	}
	skip(&text, "(");
	*name_end(text) = '\0';
	frame->callee = text;
	frame->may_be_user = true;
	return true;
}

/* Where an interrupt came, x86 and PowerPC print its address in place of a frame. */
static char *after_interrupt(char *text, struct dump_frame *frame)
{
	frame->is_exact = true;
	/* The low bits of x86's code segment are 0 in the kernel. */
	if (!fnmatch("RIP: ???0:*", text, 0))
		return text + strlen("RIP: 0010:");
	frame->may_be_user = true;
	if (skip(&text, "EIP: "))
		return text;
	if (!fnmatch("---* [Ei]*: * at *", text, 0))
		return strstr(text, " at ") + strlen(" at ");
	frame->is_exact = false;
	frame->may_be_user = false;
	return text;
}

bool dump_parse_frame(char *text, struct dump_frame *frame)
{
	*frame = (struct dump_frame){};
	text = after_interrupt(after_markers(text), frame);
	if (parse_nameless_arm(text, frame))
		return true;
	/* s390 has some whole lines in parentheses. */
	if (begins(text, "([<"))
		text++;
	while (skip_address(&text))
		;
	if (parse_arm(text, frame))
		return true;

	frame->is_guess = skip(&text, "? ") || strstr(text, " (unreliable)");
	/* 2.6.18 writes a module as ":ext3:name". */
	if (*text == ':' && strchr(text + 1, ':'))
		text = strchr(text + 1, ':') + 1;
	frame->symbol = text;
	return cut_symbol(text);
}

bool dump_is_detail(char *text)
{
	static const char *const details[] = {
		"", "...", "Workqueue: *", "Stopper: *", "Blocked for *",
		"Backtrace:*", "Stack:*", "Stack :*",
		"Stack Trace:", "Exception stack*", "Code: *", "ORIG_RAX: *",
		"[RE][A-Z0-9][A-Z0-9]: *", "[DF]S: *",
		"r[0-9]*:[0-9a-f][0-9a-f][0-9a-f][0-9a-f]*",
		"task PC*pid father*",
		/* PowerPC's registers */
		"---* interrupt: *", "NIP[: ]*", "LR [[=]*", "REGS: *",
		"MSR: *", "CFAR: *", "IRQMASK: *", "GPR[0-9][0-9]: *", NULL
	};

	text = after_markers(text);
	return fits_any(text, details) ||
	       (is_all(text, HEX_DIGITS " :") && strlen(text) >= 8);
}

bool dump_is_damaged(char *text)
{
	char *source = strstr(text, " (");

	return !*name_end(text) || strstr(text, "+0x") || strstr(text, "/0x") ||
	       strstr(text, "[<") || strstr(text, " [inline]") ||
	       (source && is_source(source + 1));
}
