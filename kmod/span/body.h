/* SPDX-License-Identifier: GPL-2.0 */
/* A copy of a function's code. All of these may sleep, and need the lock of hooks. */
#ifndef STK_SPAN_BODY_H
#define STK_SPAN_BODY_H

#include "span/children.h"

/* Zero it, and set the first three. */
struct stk_body {
	struct stk_hooks *hooks;
	struct list_head *
		borrowed; /* for the caller to remove; see stk_kprobe_borrow() */
	struct stk_children
		*children; /* functions that need no lookup; or NULL */
	struct stk_code
		parts[2]; /* the second is the cold one, and may be empty */
};

enum stk_destination {
	STK_TO_FUNCTION,
	STK_TO_POINTER,
	STK_TO_COLD,
	STK_TO_FRAGMENT, /* other text of the kernel or a module */
	STK_TO_GENERATED, /* text that was made at run time */
};

/* It needs the second even if the first fails. A part that could not be read is empty. */
bool stk_body_read(struct stk_body *body, unsigned long address, u32 size);
void stk_body_free(struct stk_body *body);

/* These are for a direct call or jump. With STK_TO_COLD, the hooks' @name is that part. */
bool stk_body_leaves(const struct stk_body *body, const struct stk_insn *insn);
enum stk_destination stk_body_resolve(struct stk_body *body,
				      struct stk_insn *insn);

#endif /* STK_SPAN_BODY_H */
