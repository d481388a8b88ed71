/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a capture knows of address spaces: where their code is, and from which files.
 *
 * A space is looked at once, soon after its first event, and is kept from going away
 * until then. A hook reports what it maps later, and another has it looked at again when
 * it moves code. Unmapping needs no report, since no later stack holds such an address.
 *
 * Without those hooks, each sample checks where its process has code. Each layout is then a
 * space of its own, so a library that takes another's place is never mistaken for it.
 */
#ifndef STK_USER_SPACE_H
#define STK_USER_SPACE_H

#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "core/filter.h"
#include "user/mapping.h"

#define STK_EXEC_BITMAP_SHIFT 16
#define STK_EXEC_BITMAP_BITS 4096
#define STK_SPACE_EXEC_BITMAPS 256
#define STK_SPACE_CLOCKS 1024
#define STK_SPACE_SEEN 8192
#define STK_SPACE_WAYS 4
#define STK_SPACE_REQUESTS 256

/* A bit is clear if no code lies in any 64 KiB with that number. */
struct stk_exec_bitmap {
	unsigned long owner;
	unsigned int fills; /* goes up before the bits are cleared */
	unsigned long claimed_at; /* in jiffies */
	DECLARE_BITMAP(bits, STK_EXEC_BITMAP_BITS);
};

/* Shared by the spaces that hash alike. */
struct stk_space_clock {
	atomic_t stamp; /* goes up with each new mapping */
	atomic_t salt; /* goes up if one is lost, which makes them all new spaces */
};

struct stk_space {
	u64 id;
	struct stk_space_clock *clock;
	u64 layout; /* that @id stands for; or 0 */
	u32 salt;
	u32 pid; /* only where it says so */
};

struct stk_space_request {
	struct mm_struct *mm; /* holds the address space; set last */
	struct stk_space space;
	bool only_exec_bitmap; /* its mappings have been reported */
};

struct stk_spaces {
	struct stk_space_clock clocks[STK_SPACE_CLOCKS];
	unsigned long seen[STK_SPACE_SEEN];
	struct stk_exec_bitmap exec_bitmaps[STK_SPACE_EXEC_BITMAPS];

	DECLARE_BITMAP(requested, STK_SPACE_REQUESTS);
	struct stk_space_request requests[STK_SPACE_REQUESTS];
	atomic_t unchecked; /* samples that found the mmap lock held */
	struct irq_work kick;
	struct delayed_work work;
	struct mutex lock; /* looking at a space */

	const struct stk_filter *filter; /* NULL if any process can have events */
	struct pid_namespace *ns;
	struct kprobe mmap_hook, mremap_hook;
	unsigned int hooked; /* how many of the two */
	struct stk_mappings mappings;
};

/* These may sleep. @filter and @ns must outlive the result. */
struct stk_spaces *stk_spaces_create(const struct stk_filter *filter,
				     struct pid_namespace *ns);
/* Takes NULL. */
void stk_spaces_destroy(struct stk_spaces *spaces);
/* Looks at the spaces that have asked. Returns how many are locked. */
unsigned int stk_spaces_serve(struct stk_spaces *spaces);
/* Looks at one that has its @pid, unless that is done. May change its id. False if it is locked. */
bool stk_spaces_look(struct stk_spaces *spaces, struct stk_space *space,
		     struct mm_struct *mm);

/* Any context. @task is current, or alive and under RCU. */
void stk_space_of(struct stk_spaces *spaces, struct stk_space *space,
		  struct task_struct *task);
/* In the clock's handler, without the hooks: gives the current task's @space its layout. */
void stk_spaces_check(struct stk_spaces *spaces, struct stk_space *space);
/* In the hooks, inside the guard: the current task has mapped @vma, or is about to move it. */
void stk_space_note(struct stk_spaces *spaces, struct vm_area_struct *vma);
void stk_space_forget(struct stk_spaces *spaces, struct vm_area_struct *vma);
/* Inside the guard: sees to it that the current task's space is looked at. */
void stk_spaces_request(struct stk_spaces *spaces,
			const struct stk_space *space);
/* Any context. NULL if nothing is known of the space yet, or any more. */
const struct stk_exec_bitmap *stk_spaces_exec_bitmap(
	struct stk_spaces *spaces, const struct stk_space *space);

bool stk_exec_bitmap_is_for(const struct stk_exec_bitmap *exec_bitmap,
			    const struct stk_space *space);

static __always_inline bool stk_exec_bitmap_passes(
	const struct stk_exec_bitmap *exec_bitmap, unsigned long address)
{
	unsigned int bit = (address >> STK_EXEC_BITMAP_SHIFT) %
			   STK_EXEC_BITMAP_BITS;

	return READ_ONCE(exec_bitmap->bits[BIT_WORD(bit)]) & BIT_MASK(bit);
}

#endif /* STK_USER_SPACE_H */
