// SPDX-License-Identifier: GPL-2.0
/* What a capture knows of address spaces: where their code is, and from which files. */

#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "compat/memory.h"
#include "user/peek.h"
#include "user/release.h"
#include "user/space.h"

#define STK_SPACE_RETRY (HZ / 50)
#define STK_EXEC_BITMAP_TURN (5 * HZ)
/* How a handler gets room for a mapping. Only the hook may allocate, and not on every kernel. */
#define STK_HANDLER_GFP \
	(STK_HAS_MMAP_HOOK && !STK_IS_RT ? GFP_ATOMIC : (__force gfp_t)0)

static u32 stk_space_hash(u64 id, unsigned int buckets)
{
	return (u32)(id * GOLDEN_RATIO_64 >> 32) % buckets;
}

/* Never 0, which is a free place. */
static unsigned long stk_space_tag(const struct stk_space *space)
{
	return (space->id ^ space->id >> 32) | 1;
}

void stk_space_of(struct stk_spaces *spaces, struct stk_space *space,
		  struct task_struct *task)
{
	u64 id = stk_task_start_time(task->group_leader) * GOLDEN_RATIO_64 +
		 task->tgid;

	id = id * GOLDEN_RATIO_64 + stk_task_exec_id(task);
	space->clock = &spaces->clocks[stk_space_hash(id, STK_SPACE_CLOCKS)];
	space->salt = atomic_read(&space->clock->salt);
	space->id = (id * GOLDEN_RATIO_64 + space->salt) * GOLDEN_RATIO_64;
	space->layout = 0;
}

/* Under the mmap lock: a sum of where the code is, and from which files. Never 0. */
static u64 stk_mm_layout(struct mm_struct *mm)
{
	struct vm_area_struct *vma = NULL;
	bool data_executes = false;
	u64 sum = 0;

	while ((vma = stk_vma_next(mm, vma))) {
		const struct inode *inode;

		if (!(vma->vm_flags & VM_EXEC))
			continue;
		/* With READ_IMPLIES_EXEC, every malloc() could make a new layout. */
		if (vma->vm_flags & VM_WRITE && vma->vm_file)
			data_executes = true;
		else if (vma->vm_flags & VM_WRITE && data_executes)
			continue;
		sum = rol64(sum ^ vma->vm_start, 23) * GOLDEN_RATIO_64 +
		      vma->vm_end;
		if (!vma->vm_file)
			continue;
		inode = file_inode(vma->vm_file);
		sum = rol64(sum, 23) * GOLDEN_RATIO_64 + (unsigned long)inode;
		sum = rol64(sum, 23) * GOLDEN_RATIO_64 + inode->i_ino;
		sum = rol64(sum, 23) * GOLDEN_RATIO_64 + vma->vm_pgoff;
	}
	return sum | 1;
}

static void stk_space_narrow(struct stk_space *space, struct mm_struct *mm)
{
	space->layout = stk_mm_layout(mm);
	space->id = rol64(space->id ^ space->layout, 23) * GOLDEN_RATIO_64;
}

static struct stk_exec_bitmap *stk_space_exec_bitmap(
	struct stk_spaces *spaces, const struct stk_space *space)
{
	return &spaces->exec_bitmaps[stk_space_hash(space->id,
						    STK_SPACE_EXEC_BITMAPS)];
}

bool stk_exec_bitmap_is_for(const struct stk_exec_bitmap *exec_bitmap,
			    const struct stk_space *space)
{
	/* Pairs with stk_space_look_locked(). */
	return smp_load_acquire(&exec_bitmap->owner) == stk_space_tag(space);
}

const struct stk_exec_bitmap *stk_spaces_exec_bitmap(
	struct stk_spaces *spaces, const struct stk_space *space)
{
	const struct stk_exec_bitmap *exec_bitmap =
		stk_space_exec_bitmap(spaces, space);

	return stk_exec_bitmap_is_for(exec_bitmap, space) ? exec_bitmap : NULL;
}

static void stk_exec_bitmap_add(struct stk_exec_bitmap *exec_bitmap,
				const struct vm_area_struct *vma)
{
	unsigned long first = vma->vm_start >> STK_EXEC_BITMAP_SHIFT, i;
	/* A call that is the last instruction returns to the end. */
	unsigned long count = (vma->vm_end >> STK_EXEC_BITMAP_SHIFT) - first +
			      1;

	for (i = 0; i < count && i < STK_EXEC_BITMAP_BITS; i++)
		set_bit((first + i) % STK_EXEC_BITMAP_BITS, exec_bitmap->bits);
}

static unsigned long *stk_space_ways(struct stk_spaces *spaces,
				     const struct stk_space *space)
{
	return spaces->seen +
	       stk_space_hash(space->id, STK_SPACE_SEEN / STK_SPACE_WAYS) *
		       STK_SPACE_WAYS;
}

static bool stk_space_seen(struct stk_spaces *spaces,
			   const struct stk_space *space)
{
	const unsigned long *ways = stk_space_ways(spaces, space);
	int way;

	for (way = 0; way < STK_SPACE_WAYS; way++) {
		if (READ_ONCE(ways[way]) == stk_space_tag(space))
			return true;
	}
	return false;
}

/* The oldest drops out. A space that is forgotten is merely looked at again. */
static void stk_space_remember(struct stk_spaces *spaces,
			       const struct stk_space *space)
{
	unsigned long *ways = stk_space_ways(spaces, space);
	int way;

	for (way = STK_SPACE_WAYS - 1; way; way--)
		WRITE_ONCE(ways[way], READ_ONCE(ways[way - 1]));
	WRITE_ONCE(ways[0], stk_space_tag(space));
}

/* Spares a call, which would count as missed if a kprobe were on it. */
static u32 stk_spaces_own_pid(const struct stk_spaces *spaces)
{
	return spaces->ns->level ? task_tgid_nr_ns(current, spaces->ns) :
				   current->tgid;
}

void stk_spaces_request(struct stk_spaces *spaces,
			const struct stk_space *space)
{
	struct stk_exec_bitmap *exec_bitmap = stk_space_exec_bitmap(spaces,
								    space);
	struct stk_space_request *request;
	bool seen = stk_space_seen(spaces, space);
	unsigned int index = 0;

	/* Two spaces that want one bitmap take turns. */
	if (likely(seen) && (likely(stk_spaces_exec_bitmap(spaces, space)) ||
			     jiffies - READ_ONCE(exec_bitmap->claimed_at) <
				     STK_EXEC_BITMAP_TURN))
		return;
	WRITE_ONCE(exec_bitmap->claimed_at, jiffies);
	do {
		index = find_next_zero_bit(spaces->requested,
					   STK_SPACE_REQUESTS, index);
		/* The next event asks again. */
		if (index >= STK_SPACE_REQUESTS)
			return;
	} while (test_and_set_bit_lock(index, spaces->requested));

	if (!seen)
		stk_space_remember(spaces, space);
	request = &spaces->requests[index];
	request->only_exec_bitmap = seen;
	request->space = *space;
	request->space.pid = stk_spaces_own_pid(spaces);
	mmget(current->mm);
	/* Pairs with stk_spaces_serve(). */
	smp_store_release(&request->mm, current->mm);
	irq_work_queue(&spaces->kick);
}

/* Drops the mmap lock, which the caller has taken. */
static void stk_space_look_locked(struct stk_spaces *spaces,
				  const struct stk_space *space,
				  struct mm_struct *mm, bool only_exec_bitmap)
{
	struct stk_exec_bitmap *exec_bitmap = stk_space_exec_bitmap(spaces,
								    space);
	const struct stk_mapping head = {
		.header.flags = STK_MAPPING_FOUND |
				(STK_HAS_MMAP_HOOK || space->layout ?
					 0 :
					 STK_MAPPING_ONCE),
		.space = space->id,
		.stamp = atomic_read(&space->clock->stamp),
		.pid = space->pid,
	};
	/* Otherwise its mappings may have changed without a report under this id. */
	bool whole = atomic_read(&space->clock->salt) == space->salt;
	struct vm_area_struct *vma;

	lockdep_assert_held(&spaces->lock);
	if (!STK_HAS_MMAP_HOOK && space->layout &&
	    space->layout != stk_mm_layout(mm)) {
		whole = false;
		/* That layout counts as seen, and may come back. */
		if (!only_exec_bitmap)
			atomic_inc(&space->clock->salt);
	}
	WRITE_ONCE(exec_bitmap->owner, 0);
	/* Pairs with the acquire in stk_ustack_put(). */
	smp_store_release(&exec_bitmap->fills, exec_bitmap->fills + 1);
	/* Pairs with the barrier there. */
	smp_wmb();
	bitmap_zero(exec_bitmap->bits, STK_EXEC_BITMAP_BITS);
	for (vma = find_vma(mm, 0); vma && whole;
	     vma = find_vma(mm, vma->vm_end)) {
		if (!(vma->vm_flags & VM_EXEC))
			continue;
		stk_exec_bitmap_add(exec_bitmap, vma);
		whole = only_exec_bitmap ||
			stk_mappings_add(&spaces->mappings, vma, &head,
					 GFP_KERNEL);
		if (!whole)
			atomic_inc(&space->clock->salt);
		cond_resched();
	}
	if (whole)
		/* Pairs with stk_exec_bitmap_is_for(). */
		smp_store_release(&exec_bitmap->owner, stk_space_tag(space));
	mmap_read_unlock(mm);
}

bool stk_spaces_look(struct stk_spaces *spaces, struct stk_space *space,
		     struct mm_struct *mm)
{
	bool done = true;

	mutex_lock(&spaces->lock);
	if (STK_HAS_MMAP_HOOK && stk_space_seen(spaces, space))
		goto out;
	done = stk_peek_lock(mm);
	if (!done)
		goto out;
	if (!STK_HAS_MMAP_HOOK)
		stk_space_narrow(space, mm);
	if (stk_space_seen(spaces, space)) {
		mmap_read_unlock(mm);
	} else {
		stk_space_remember(spaces, space);
		stk_space_look_locked(spaces, space, mm, false);
	}
out:
	mutex_unlock(&spaces->lock);
	return done;
}

/* Under the mmap lock, inside the guard. False if the reserve runs out. */
static bool stk_space_report(struct stk_spaces *spaces,
			     const struct stk_space *space)
{
	const struct stk_mapping head = {
		.header.flags = STK_MAPPING_FOUND,
		.space = space->id,
		.pid = stk_spaces_own_pid(spaces),
	};
	struct vm_area_struct *vma = NULL;

	irq_work_queue(&spaces->kick);
	while ((vma = stk_vma_next(current->mm, vma))) {
		if (vma->vm_flags & VM_EXEC &&
		    !stk_mappings_add(&spaces->mappings, vma, &head,
				      STK_HANDLER_GFP))
			return false;
	}
	return true;
}

/*
 * The timer came while interrupts were on, so no lock is held that waking a writer would take.
 * If a writer has the lock, the sample gets a space of its own, which is looked at right after.
 */
void stk_spaces_check(struct stk_spaces *spaces, struct stk_space *space)
{
	struct mm_struct *mm = current->mm;

	if (!mmap_read_trylock(mm)) {
		space->id =
			(space->id + atomic_inc_return(&spaces->unchecked)) *
			GOLDEN_RATIO_64;
		return;
	}
	stk_space_narrow(space, mm);
	if (!stk_space_seen(spaces, space) && stk_space_report(spaces, space))
		stk_space_remember(spaces, space);
	mmap_read_unlock(mm);
}

unsigned int stk_spaces_serve(struct stk_spaces *spaces)
{
	unsigned int index, locked = 0;

	mutex_lock(&spaces->lock);
	for_each_set_bit(index, spaces->requested, STK_SPACE_REQUESTS) {
		struct stk_space_request *request = &spaces->requests[index];
		/* Pairs with stk_spaces_request(). */
		struct mm_struct *mm = smp_load_acquire(&request->mm);

		if (!mm || !mmap_read_trylock(mm)) {
			locked++;
			continue;
		}
		stk_space_look_locked(spaces, &request->space, mm,
				      request->only_exec_bitmap);
		request->mm = NULL;
		clear_bit_unlock(index, spaces->requested);
		stk_release_mm(mm);
	}
	if (!STK_HANDLER_GFP)
		stk_mappings_restock(&spaces->mappings);
	mutex_unlock(&spaces->lock);
	return locked;
}

static void stk_spaces_work(struct work_struct *work)
{
	struct stk_spaces *spaces = container_of(work, struct stk_spaces,
						 work.work);

	if (stk_spaces_serve(spaces))
		queue_delayed_work(system_dfl_wq, &spaces->work,
				   STK_SPACE_RETRY);
}

static void stk_spaces_kick(struct irq_work *kick)
{
	struct stk_spaces *spaces = container_of(kick, struct stk_spaces, kick);

	/* A worker that is bound to this CPU would starve behind a real-time thread. */
	queue_delayed_work(system_dfl_wq, &spaces->work, 0);
}

void stk_space_note(struct stk_spaces *spaces, struct vm_area_struct *vma)
{
	struct stk_mapping head = { .pid = stk_spaces_own_pid(spaces) };
	struct stk_space space;

	stk_space_of(spaces, &space, current);
	head.space = space.id;
	head.stamp = atomic_inc_return(&space.clock->stamp);
	if (stk_spaces_exec_bitmap(spaces, &space))
		stk_exec_bitmap_add(stk_space_exec_bitmap(spaces, &space), vma);
	if (!stk_mappings_add(&spaces->mappings, vma, &head, STK_HANDLER_GFP))
		atomic_inc(&space.clock->salt);
	if (!STK_HANDLER_GFP)
		irq_work_queue(&spaces->kick);
}

/* The move is still to come, but no look gets the mmap lock before it is over. */
void stk_space_forget(struct stk_spaces *spaces, struct vm_area_struct *vma)
{
	struct stk_space space;
	unsigned long *ways;
	int way;

	stk_space_of(spaces, &space, current);
	atomic_inc(&space.clock->stamp);
	cmpxchg(&stk_space_exec_bitmap(spaces, &space)->owner,
		stk_space_tag(&space), 0);
	ways = stk_space_ways(spaces, &space);
	for (way = 0; way < STK_SPACE_WAYS; way++)
		cmpxchg(&ways[way], stk_space_tag(&space), 0);
}

struct stk_spaces *stk_spaces_create(const struct stk_filter *filter,
				     struct pid_namespace *ns)
{
	struct stk_spaces *spaces = vzalloc(sizeof(*spaces));

	if (!spaces)
		return NULL;
	stk_init_hard_irq_work(&spaces->kick, stk_spaces_kick);
	INIT_DELAYED_WORK(&spaces->work, stk_spaces_work);
	mutex_init(&spaces->lock);
	spaces->filter = filter;
	spaces->ns = ns;
	stk_mappings_init(&spaces->mappings);
	if (!STK_HANDLER_GFP)
		stk_mappings_restock(&spaces->mappings);
	return spaces;
}

void stk_spaces_destroy(struct stk_spaces *spaces)
{
	unsigned int index;

	if (!spaces)
		return;
	irq_work_sync(&spaces->kick);
	cancel_delayed_work_sync(&spaces->work);
	for_each_set_bit(index, spaces->requested, STK_SPACE_REQUESTS)
		stk_release_mm(spaces->requests[index].mm);
	stk_mappings_destroy(&spaces->mappings);
	mutex_destroy(&spaces->lock);
	vfree(spaces);
}
