/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the kernel's addresses by made-up ones, where kptr_restrict hides them. */
#ifndef STKCTL_MODULE_MASK_H
#define STKCTL_MODULE_MASK_H

#include "record/record.h"
#include "record/symtab.h"

/* Empty when zeroed. Its owner frees @places. */
struct mask {
	struct map places; /* u64, by the real start and size */
	u64 used;
	bool has_told;
};

/* These change a record in place. @known has its real symbols. */
void mask_symbol(struct mask *mask, struct stk_symbol *symbol);
void mask_event(struct mask *mask, struct symtab *known,
		const struct event *event);
/* The kernel's pointers among the @fields of the event's tracepoint. */
void mask_fields(struct mask *mask, struct symtab *known,
		 const struct event *event, const struct buf *fields);
/* The same for one that views may print as a number. */
void mask_address(struct mask *mask, struct symtab *known, u32 epoch,
		  const u64 *address);

#endif /* STKCTL_MODULE_MASK_H */
