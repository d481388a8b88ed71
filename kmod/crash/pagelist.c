// SPDX-License-Identifier: GPL-2.0
/* Writes page lists, in an order that lets the machine stop at any instruction. */

#include <linux/io.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "crash/pagelist.h"

#define STK_PAGELIST_ROOM (PAGE_SIZE - sizeof(struct stk_vmcore_page))

/* With SMP, this lies in memory that each boot takes early, at the same place, and clears. */
static DEFINE_PER_CPU(u64, stk_pagelist_witness);

static u64 stk_pagelist_physical(const void *address)
{
	/* On some MIPS kernels, the second takes any address. */
	if (!is_vmalloc_addr(address) && virt_addr_valid(address))
		return virt_to_phys((void *)address);
	return ((u64)vmalloc_to_pfn(address) << PAGE_SHIFT) +
	       offset_in_page(address);
}

static bool stk_pagelist_grow(struct stk_pagelist *pagelist)
{
	struct stk_vmcore_page *page = NULL;

	if (pagelist->memory < STK_VMCORE_MAX_PAGELIST)
		page = (void *)get_zeroed_page(GFP_KERNEL | __GFP_NOWARN |
					       __GFP_NORETRY);
	if (!page) {
		pagelist->err = -ENOMEM;
		return false;
	}
	page->self = virt_to_phys(page);
	/* A reader must find the page before the link to it. */
	smp_wmb();
	if (pagelist->last)
		pagelist->last->next = page->self;
	else
		pagelist->first = page;
	pagelist->last = page;
	pagelist->memory += PAGE_SIZE;
	cond_resched();
	return true;
}

void *stk_pagelist_begin(struct stk_pagelist *pagelist,
			 enum stk_vmcore_kind kind, size_t size)
{
	const u64 *witness = per_cpu_ptr(&stk_pagelist_witness, 0);
	struct stk_vmcore_head *head;

	if (!stk_pagelist_grow(pagelist))
		return NULL;
	head = (void *)(pagelist->first + 1);
	*head = (struct stk_vmcore_head){ STK_VMCORE_VERSION, kind, PAGE_SIZE,
					  *witness,
					  stk_pagelist_physical(witness) };
	pagelist->first->used = sizeof(*head) + size;
	return head + 1;
}

void stk_pagelist_add(struct stk_pagelist *pagelist, const void *bytes,
		      size_t size)
{
	while (size && !pagelist->err) {
		struct stk_vmcore_page *page = pagelist->last;
		size_t used = page->used;
		size_t piece = min(size, (size_t)STK_PAGELIST_ROOM - used);

		memcpy((void *)(page + 1) + used, bytes, piece);
		/* And the bytes before their count. */
		smp_wmb();
		page->used += piece;
		bytes += piece;
		size -= piece;
		if (size)
			stk_pagelist_grow(pagelist);
	}
}

void stk_pagelist_add_memory(struct stk_pagelist *pagelist,
			     enum stk_vmcore_item_kind kind, unsigned int cpu,
			     const void *start, size_t size)
{
	const struct stk_vmcore_item item = { kind, cpu, (unsigned long)start,
					      size };
	const void *page = start - offset_in_page(start);

	stk_pagelist_add(pagelist, &item, sizeof(item));
	for (; page < start + size && !pagelist->err; page += PAGE_SIZE) {
		u64 physical = stk_pagelist_physical(page);

		stk_pagelist_add(pagelist, &physical, sizeof(physical));
	}
}

int stk_pagelist_publish(struct stk_pagelist *pagelist)
{
	/* And all of that before the magic. */
	smp_wmb();
	if (!pagelist->err)
		pagelist->first->magic = STK_VMCORE_MAGIC;
	return pagelist->err;
}

void stk_pagelist_free(struct stk_pagelist *pagelist)
{
	struct stk_vmcore_page *page = pagelist->first, *next;

	for (; page; page = next) {
		next = page->next ? phys_to_virt(page->next) : NULL;
		memzero_explicit(page, sizeof(*page));
		free_page((unsigned long)page);
	}
	*pagelist = (struct stk_pagelist){};
}

void __init stk_pagelist_init(void)
{
	per_cpu(stk_pagelist_witness,
		0) = (ktime_to_ns(ktime_get_real()) ^ get_cycles()) | 1;
}
