// SPDX-License-Identifier: GPL-2.0
/* Writes chains, in an order that lets the machine stop at any instruction. */

#include <linux/io.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "crash/chain.h"

#define STK_CHAIN_ROOM (PAGE_SIZE - sizeof(struct stk_vmcore_page))

/* With SMP, this lies in memory that each boot takes early, at the same place, and clears. */
static DEFINE_PER_CPU(u64, stk_chain_witness);

static u64 stk_chain_physical(const void *address)
{
	if (virt_addr_valid((unsigned long)address))
		return virt_to_phys((void *)address);
	return ((u64)vmalloc_to_pfn(address) << PAGE_SHIFT) +
	       offset_in_page(address);
}

static bool stk_chain_grow(struct stk_chain *chain)
{
	struct stk_vmcore_page *page = NULL;

	if (chain->memory < STK_VMCORE_MAX_CHAIN)
		page = (void *)get_zeroed_page(GFP_KERNEL | __GFP_NOWARN |
					       __GFP_NORETRY);
	if (!page) {
		chain->err = -ENOMEM;
		return false;
	}
	page->self = virt_to_phys(page);
	/* A reader must find the page before the link to it. */
	smp_wmb();
	if (chain->last)
		chain->last->next = page->self;
	else
		chain->first = page;
	chain->last = page;
	chain->memory += PAGE_SIZE;
	cond_resched();
	return true;
}

void *stk_chain_begin(struct stk_chain *chain, enum stk_vmcore_kind kind,
		      size_t size)
{
	const u64 *witness = per_cpu_ptr(&stk_chain_witness, 0);
	struct stk_vmcore_head *head;

	if (!stk_chain_grow(chain))
		return NULL;
	head = (void *)(chain->first + 1);
	*head = (struct stk_vmcore_head){ STK_VMCORE_VERSION, kind, PAGE_SIZE,
					  *witness,
					  stk_chain_physical(witness) };
	chain->first->used = sizeof(*head) + size;
	return head + 1;
}

void stk_chain_add(struct stk_chain *chain, const void *bytes, size_t size)
{
	while (size && !chain->err) {
		struct stk_vmcore_page *page = chain->last;
		size_t used = page->used;
		size_t piece = min(size, (size_t)STK_CHAIN_ROOM - used);

		memcpy((void *)(page + 1) + used, bytes, piece);
		/* And the bytes before their count. */
		smp_wmb();
		page->used += piece;
		bytes += piece;
		size -= piece;
		if (size)
			stk_chain_grow(chain);
	}
}

void stk_chain_add_memory(struct stk_chain *chain,
			  enum stk_vmcore_item_kind kind, unsigned int cpu,
			  const void *start, size_t size)
{
	const struct stk_vmcore_item item = { kind, cpu, (unsigned long)start,
					      size };
	const void *page = start - offset_in_page(start);

	stk_chain_add(chain, &item, sizeof(item));
	for (; page < start + size && !chain->err; page += PAGE_SIZE) {
		u64 physical = stk_chain_physical(page);

		stk_chain_add(chain, &physical, sizeof(physical));
	}
}

int stk_chain_publish(struct stk_chain *chain)
{
	/* And all of that before the magic. */
	smp_wmb();
	if (!chain->err)
		chain->first->magic = STK_VMCORE_MAGIC;
	return chain->err;
}

void stk_chain_free(struct stk_chain *chain)
{
	struct stk_vmcore_page *page = chain->first, *next;

	for (; page; page = next) {
		next = page->next ? phys_to_virt(page->next) : NULL;
		memzero_explicit(page, sizeof(*page));
		free_page((unsigned long)page);
	}
	*chain = (struct stk_chain){};
}

void __init stk_chain_init(void)
{
	per_cpu(stk_chain_witness, 0) = (ktime_get_real_ns() ^ get_cycles()) |
					1;
}
