// SPDX-License-Identifier: GPL-2.0
/* Writes enable bits, and keeps sets of them. */

#include <linux/slab.h>

#include "app/bit.h"
#include "compat/memory.h"

/* Under the mmap lock, so that no fork shares the page between the look and the write. */
static bool stk_app_bit_try(struct mm_struct *mm, const struct stk_app_bit *bit,
			    bool on, unsigned int flags)
{
	bool upper = bit->number >= 32;
	u32 mask = 1U << bit->number % 32;
	bool done = true;
	struct page *page;
	atomic_t *word;
	void *mapped;

	if (!stk_get_user_page(mm, bit->address, flags, &page))
		return false;
	mapped = kmap_local_page(page);
	word = mapped + offset_in_page(bit->address);
	if (bit->size == sizeof(u64))
		word += upper != IS_ENABLED(CONFIG_CPU_BIG_ENDIAN);

	/* The word's other bits are the program's, or those of other events. */
	if (!(flags & FOLL_WRITE))
		done = !!(atomic_read(word) & mask) == on;
	else if (on)
		atomic_or(mask, word);
	else
		atomic_andnot(mask, word);
	kunmap_local(mapped);

	if (flags & FOLL_WRITE) {
		flush_dcache_page(page);
		set_page_dirty_lock(page);
	}
	put_page(page);
	return done;
}

bool stk_app_bit_write(struct mm_struct *mm, const struct stk_app_bit *bit,
		       bool on, bool lazy)
{
	struct vm_area_struct *vma;
	unsigned long address;
	bool done;

	mmap_read_lock(mm);
	/* Looking below a stack would make it grow, or make the kernel warn. */
	address = untagged_addr_remote(mm, bit->address);
	vma = find_vma(mm, address);
	done = vma && vma->vm_start <= address &&
	       ((lazy && stk_app_bit_try(mm, bit, on, 0)) ||
		stk_app_bit_try(mm, bit, on, FOLL_WRITE));
	mmap_read_unlock(mm);
	return done;
}

struct stk_app_bits *stk_app_bits_edit(const struct stk_app_bits *bits,
				       const struct stk_app_bit *add,
				       const struct stk_app_bit *remove)
{
	unsigned int old = bits ? bits->count : 0, i;
	unsigned int count = old + !!add - !!remove;
	struct stk_app_bits *new;

	if (!count)
		return NULL;
	new = kmalloc(sizeof(*new) + count * sizeof(new->at[0]),
		      GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!new)
		return ERR_PTR(-ENOMEM);
	atomic_set(&new->references, 1);
	new->count = 0;
	for (i = 0; i < old; i++) {
		if (&bits->at[i] != remove)
			new->at[new->count++] = bits->at[i];
	}
	if (add)
		new->at[new->count++] = *add;
	for (i = 0; i < count; i++)
		new->at[i].event->references++;
	return new;
}

void stk_app_bits_put(struct stk_app_bits *bits)
{
	unsigned int i;

	if (!bits || !atomic_dec_and_test(&bits->references))
		return;
	for (i = 0; i < bits->count; i++)
		stk_app_event_put(bits->at[i].event);
	kfree(bits);
}

const struct stk_app_bit *stk_app_bits_find(const struct stk_app_bits *bits,
					    const struct stk_app_bit *bit)
{
	unsigned int i;

	for (i = 0; bits && i < bits->count; i++) {
		if (bits->at[i].address == bit->address &&
		    bits->at[i].number == bit->number)
			return &bits->at[i];
	}
	return NULL;
}
