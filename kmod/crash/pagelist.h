/* SPDX-License-Identifier: GPL-2.0 */
/* Bytes that a scan of physical memory can find; see stk/vmcore.h. */
#ifndef STK_CRASH_PAGELIST_H
#define STK_CRASH_PAGELIST_H

#include <stk/vmcore.h>

/* Empty when zeroed. Its user keeps others away from it. */
struct stk_pagelist {
	struct stk_vmcore_page *first, *last;
	size_t memory;
	int err; /* of the first step that failed; later ones do nothing */
};

/* These may sleep. The first returns zeroed room for the @size bytes after the head, or NULL. */
void *stk_pagelist_begin(struct stk_pagelist *pagelist,
			 enum stk_vmcore_kind kind, size_t size);
void stk_pagelist_add(struct stk_pagelist *pagelist, const void *bytes,
		      size_t size);
/* An item for memory of the kernel's, which must outlast the page list. */
void stk_pagelist_add_memory(struct stk_pagelist *pagelist,
			     enum stk_vmcore_item_kind kind, unsigned int cpu,
			     const void *start, size_t size);
/* Lets it be found, unless a step has failed. More may still be added. */
int stk_pagelist_publish(struct stk_pagelist *pagelist);
void stk_pagelist_free(struct stk_pagelist *pagelist);

void stk_pagelist_init(void);

#endif /* STK_CRASH_PAGELIST_H */
