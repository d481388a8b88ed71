// SPDX-License-Identifier: GPL-2.0
/* Takes the function's name out of a frame, so that its calls merge. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "import/symbol.h"
#include "symbol/symtab.h"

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
		"__primary_switch",
		"__secondary_switch",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (begins(name, prefixes[i]))
			return true;
	}
	return false;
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

/* Cuts off " (...)" or " [...]" at the end, and returns what was inside. */
static char *cut_brackets(char *text, const char *pair, const char *initials)
{
	char *end = text + strlen(text), *at = end;
	size_t depth = 0;

	if (at == text || at[-1] != pair[1])
		return NULL;
	do {
		at--;
		depth += (*at == pair[1]) - (*at == pair[0]);
	} while (depth && at > text);
	if (at == text || at[-1] != ' ' || at + 2 == end ||
	    (initials && !strchr(initials, at[1])))
		return NULL;
	end[-1] = '\0';
	*trim_end(text, at) = '\0';
	return at + 1;
}

static void cut_suffix(char *text, const char *suffix)
{
	char *end = text + strlen(text);

	if (ends(text, end, suffix))
		*(end - strlen(suffix)) = '\0';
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
		*at = '\0';
}

static void push(struct input *in, char *name, char *object,
		 enum frame_kind kind)
{
	char stand_in[NAME_MAX + sizeof("[]")];
	const char *file, *end;

	cut_offset(name);
	if (object) {
		cut_offset(object);
		cut_suffix(object, " (deleted)");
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

	cut_suffix(text, " (inlined)");
	cut_suffix(text, " (inexact)");
	cut_source(text);
	object = cut_brackets(text, "[]", NULL);
	cut_source(text); /* SystemTap has it before the object */
	push(in, text, object, kind);
}

void push_perf_symbol(struct input *in, char *text)
{
	enum frame_kind kind = kind_of_address(text);
	char *object;

	cut_suffix(text, " (inlined)");
	/* The parameters of a C++ function begin with neither. */
	object = cut_brackets(text, "()", "/[");
	skip_all(&text, HEX_DIGITS);
	push(in, after_blanks(text), object, kind);
}
