/* SPDX-License-Identifier: GPL-2.0 */
/* What stk.ko has left in an image of memory; stk/vmcore.h describes it. */
#ifndef STKCTL_VMCORE_VMCORE_H
#define STKCTL_VMCORE_VMCORE_H

#include <stk/vmcore.h>

#include "util/map.h"
#include "vmcore/memory.h"

struct pagelist {
	struct memory *memory;
	struct stk_vmcore_head head; /* in our byte order */
	bool is_swapped;
	u64 shift; /* from a physical address to one of @memory */
	struct buf bytes; /* all that follows the head, as it is */
	bool is_cut;
};

/* Memory of the kernel's that an item of a page list points to. */
struct region {
	const struct pagelist *pagelist;
	struct stk_vmcore_item item;
	const char *pages;
};

struct vmcore {
	struct memory memory;
	struct buf pagelists;
	struct buf
		token_tables; /* addresses that may be in those of kallsyms, as u64 */
	/* Captures that were found, and are not among @pagelists. */
	unsigned int of_earlier_boots;
	unsigned int of_other_versions;
};

/* Reads the whole image once. @vmcore needs vmcore_close() even if this fails. */
int vmcore_open(struct vmcore *vmcore, const char *path);
void vmcore_close(struct vmcore *vmcore);

/* A number of the traced machine that has @size bytes: 2, 4 or 8. It need not be aligned. */
u64 number_at(const void *bytes, size_t size, bool is_swapped);

/* Copies a struct of u64 from @offset in the page list's bytes. False if they end before it does. */
bool pagelist_get(const struct pagelist *pagelist, size_t offset, void *to,
		  size_t size);

/* The item at *@offset, which moves on. False after the last that is whole. */
bool pagelist_next_item(const struct pagelist *pagelist, size_t *offset,
			struct region *region);

/* These are false if any of it is outside the region, or missing from the image. */
bool region_read(const struct region *region, u64 offset, void *to, u64 size);
bool region_number(const struct region *region, u64 offset, size_t size,
		   u64 *number);

#endif /* STKCTL_VMCORE_VMCORE_H */
