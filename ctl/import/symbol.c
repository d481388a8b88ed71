// SPDX-License-Identifier: GPL-2.0
/* Takes the function's name out of a frame, so that its calls merge. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "import/symbol.h"
#include "record/symtab.h"
#include "util/parse.h"

enum frame_kind kind_of_address(const char *hex)
{
	u64 address = strtoull(hex, NULL, 16);

	if (address >> 56 == 0xff)
		return KIND_KERNEL;
	/* A 32-bit kernel may begin anywhere from 2 GiB up. */
	return address >> 31 == 1 ? KIND_UNKNOWN : KIND_USER;
}

bool is_kernel_entry(const char *name)
{
	static const char *const prefixes[] = {
		"entry_SYS",
		"entry_INT80",
		"system_call",
		"ret_from_",
		"ret_fast_sys",
		"asm_exc_",
		"asm_sysvec_",
		"asm_common_int",
		"secondary_startup",
		"common_startup_64",
		"el0_",
		"el0t_",
		"syscall_common",
		"kernel_thread_",
		"start_kernel_thread",
		"__primary_switch",
		"__secondary_switch",
		NULL,
	};

	return begins_any(name, prefixes);
}

static enum frame_kind kind_of_object(const char *object, enum frame_kind kind)
{
	const char *file = strrchr(object, '/') ?: object;
	const char *end = file + strlen(file);

	if (begins(object, "[kernel.") || !strcmp(object, "kernel") ||
	    begins(file, "/vmlinux") || ends(file, end, ".ko") ||
	    strstr(file, ".ko."))
		return KIND_KERNEL;
	if ((begins(file, "/perf-") && ends(file, end, ".map")) ||
	    begins(file, "/jitted-") || begins(object, "[JIT]"))
		return KIND_JIT;
	return *file == '/' ? kind ?: KIND_USER : kind;
}

/* Finds " (...)" or " [...]" at the end, and returns the opening bracket. */
static char *find_brackets(char *text, const char *pair)
{
	char *end = text + strlen(text), *at = end;
	size_t depth = 0;

	if (at == text || at[-1] != pair[1])
		return NULL;
	do {
		at--;
		depth += (*at == pair[1]) - (*at == pair[0]);
	} while (depth && at > text);
	return at == text || !is_blank(at[-1]) || at + 2 == end ? NULL : at;
}

/* Cuts them off, and returns what was inside. */
static char *cut_brackets(char *text, char *at)
{
	if (!at)
		return NULL;
	at[strlen(at) - 1] = '\0';
	*trim_end(text, at) = '\0';
	return at + 1;
}

static void cut_suffix(char *text, const char *suffix)
{
	char *end = text + strlen(text);

	if (!ends(text, end, suffix))
		return;
	end -= strlen(suffix);
	if (end > text && is_blank(end[-1]))
		*trim_end(text, end) = '\0';
}

/* Only bpftrace writes an offset in decimal. */
static void cut_offset(char *text)
{
	char *plus = strrchr(text, '+');

	if (plus && plus > text &&
	    (is_all(plus + 1, DIGITS) ||
	     (begins(plus, "+0x") && is_all(plus + 3, HEX_DIGITS "/x"))))
		*plus = '\0';
}

static void cut_source(char *text)
{
	char *at = strstr(text, " at "), *colon = at ? strrchr(at, ':') : NULL;

	if (colon && is_all(colon + 1, DIGITS))
		*trim_end(text, at) = '\0';
}

static void push(struct input *in, char *name, char *object,
		 enum frame_kind kind)
{
	char stand_in[NAME_MAX + sizeof("[]")];
	const char *file, *end;

	cut_offset(name);
	if (object) {
		cut_offset(object);
		cut_suffix(object, "(deleted)");
		kind = kind_of_object(object, kind);
	}
	if (!*name ||
	    (object && (begins(name, "0x") || !strcmp(name, UNKNOWN_NAME)))) {
		file = object ?: UNKNOWN_NAME;
		file = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
		snprintf(stand_in, sizeof(stand_in),
			 *file == '[' ? "%s" : "[%s]", file);
		if (!*name || strcmp(stand_in, UNKNOWN_NAME))
			name = stand_in;
	}
	end = name + strlen(name);
	if (!kind && begins(name, "0x"))
		kind = kind_of_address(name);
	input_push(in, name, end, kind_of_suffix(name, end) ?: kind);
}

void push_symbol(struct input *in, char *text, enum frame_kind kind)
{
	char *object;

	cut_suffix(text, "(inlined)");
	cut_suffix(text, "(inexact)");
	cut_source(text);
	object = cut_brackets(text, find_brackets(text, "[]"));
	cut_source(text); /* SystemTap has it before the object */
	push(in, text, object, kind);
}

/* Without -F dso, a name that a JIT has given may end in parentheses too. */
static bool is_object(char *text, const char *bracket)
{
	static const char *const objects[] = { "(bpf_*",    "(*.so)",
					       "(*.so.*",   "(*.ko*",
					       "(vmlinux*", "(unknown)",
					       NULL };
	char *end = trim_end(text, bracket);
	char *plus = strstr(text, "+0x");

	return strchr("/[", bracket[1]) || ends(text, end, UNKNOWN_NAME) ||
	       (plus && plus + 3 + strspn(plus + 3, HEX_DIGITS) == end) ||
	       fits_any(bracket, objects);
}

void push_perf_symbol(struct input *in, char *text)
{
	enum frame_kind kind = kind_of_address(text);
	char *object, *rest = NULL;

	cut_suffix(text, "(inlined)");
	object = find_brackets(text, "()");
	if (object && is_object(text, object)) {
		object = cut_brackets(text, object);
	} else {
		/* The line was cut short, or other text has joined it. */
		object = NULL;
		rest = strstr(text, " (/") ?: strstr(text, " ([");
	}
	if (rest)
		*trim_end(text, rest++) = '\0';
	skip_all(&text, HEX_DIGITS);
	push(in, after_blanks(text), object, kind);
	if (rest && !strchr(rest, ')'))
		input_push_gap(in, GAP_NOTE, in->lines.number);
}
