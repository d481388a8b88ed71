/* SPDX-License-Identifier: GPL-2.0 */
/* What the text of a frame tells: its function, and whose code it is. */
#ifndef STKCTL_IMPORT_SYMBOL_H
#define STKCTL_IMPORT_SYMBOL_H

#include "import/input.h"

/* By the suffixes "_[k]", "_[w]" and "_[j]", which are part of the name. */
static inline enum frame_kind kind_of_suffix(const char *start, const char *end)
{
	if (end - start < 4 || end[-1] != ']' || end[-3] != '[' ||
	    end[-4] != '_')
		return KIND_UNKNOWN;
	if (end[-2] == 'k' || end[-2] == 'w')
		return KIND_KERNEL;
	return end[-2] == 'j' ? KIND_JIT : KIND_UNKNOWN;
}

enum frame_kind kind_of_address(const char *hex);

/* Whether a kernel stack usually has this as its outermost frame. */
bool is_kernel_entry(const char *name);

/*
 * Adds the function of "name+0x1c/0x30 [object] at file:line (inlined)", where
 * all but the name may be missing, and changes @text. A function with no name
 * is called after its object. What the object tells overrules @kind.
 */
void push_symbol(struct input *in, char *text, enum frame_kind kind);

/* The same for perf's "address name+0x1c (object)". */
void push_perf_symbol(struct input *in, char *text);

#endif /* STKCTL_IMPORT_SYMBOL_H */
