// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the enable bits of each address space up to date.
 *
 * Bits belong to an mm, of which only the struct is held. Exec and exit take its last
 * user, and every write needs one. So nothing is ever written to memory that has
 * passed on, with no hook and no race; a sweep frees what is left.
 *
 * Each process has a work item of its own, because it can stall a fault for ever.
 */

#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "app/process.h"
#include "compat/fork.h"
#include "compat/memory.h"

#define STK_APP_SWEEP_PERIOD HZ
#define STK_APP_UPDATE_PATIENCE HZ
#define STK_APP_SPARES 64

/* What the hook on forks touches. */
static DEFINE_RAW_SPINLOCK(stk_app_fork_lock);
static DEFINE_HASHTABLE(stk_app_by_mm, 8);
static LIST_HEAD(stk_app_newborn);
static LIST_HEAD(stk_app_spares);
static unsigned int stk_app_spare_count, stk_app_process_count;
static unsigned int stk_app_forks, stk_app_forks_missed;

static LIST_HEAD(stk_app_processes);
static struct stk_fork_hook stk_app_hook;
static bool stk_app_hooked;
static unsigned long stk_app_changes;
static unsigned int stk_app_awaited;
static DECLARE_WAIT_QUEUE_HEAD(stk_app_updated);
static struct workqueue_struct *stk_app_queue;

static void stk_app_process_update(struct work_struct *work);
static void stk_app_tidy(struct work_struct *work);
static DECLARE_DELAYED_WORK(stk_app_tidying, stk_app_tidy);

/* These two need stk_app_fork_lock. */
static struct stk_app_process *stk_app_process_find(const struct mm_struct *mm)
{
	struct stk_app_process *process;

	hash_for_each_possible(stk_app_by_mm, process, by_mm,
			       (unsigned long)mm) {
		if (process->mm == mm)
			return process;
	}
	return NULL;
}

static void stk_app_process_link(struct stk_app_process *process,
				 struct mm_struct *mm)
{
	mmgrab(mm);
	process->mm = mm;
	hash_add(stk_app_by_mm, &process->by_mm, (unsigned long)mm);
	list_add(&process->node, &stk_app_newborn);
	if (!stk_app_process_count++)
		__module_get(THIS_MODULE);
}

static struct stk_app_process *stk_app_process_alloc(gfp_t flags)
{
	struct stk_app_process *process = kzalloc(sizeof(*process), flags);

	if (process) {
		atomic_set(&process->references, 1);
		mutex_init(&process->lock);
		INIT_WORK(&process->update, stk_app_process_update);
	}
	return process;
}

void stk_app_process_put(struct stk_app_process *process)
{
	bool last;

	lockdep_assert_held(&stk_app_lock);
	if (!atomic_dec_and_test(&process->references))
		return;
	raw_spin_lock(&stk_app_fork_lock);
	hash_del(&process->by_mm);
	list_del(&process->node);
	last = !--stk_app_process_count;
	raw_spin_unlock(&stk_app_fork_lock);
	mmdrop(process->mm);
	mutex_destroy(&process->lock);
	kfree(process);
	if (last) {
		/* Unhooking is slow. Unloading waits for the queue. */
		mod_delayed_work(stk_app_queue, &stk_app_tidying, 0);
		module_put(THIS_MODULE);
	}
}

void stk_app_process_set(struct stk_app_process *process,
			 struct stk_app_bits *bits)
{
	struct stk_app_bits *old = process->bits;

	raw_spin_lock(&stk_app_fork_lock);
	process->bits = bits;
	raw_spin_unlock(&stk_app_fork_lock);
	if (bits)
		atomic_inc(&process->references);
	if (old) {
		stk_app_bits_put(old);
		stk_app_process_put(process);
	}
}

/* The process has bits, so the reference that is dropped here is not the last. */
static void stk_app_process_queue(struct stk_app_process *process)
{
	atomic_inc(&process->references);
	if (!queue_work(stk_app_queue, &process->update))
		atomic_dec(&process->references);
}

static bool stk_app_bit_stale(const struct stk_app_bit *bit,
			      unsigned long updated)
{
	return READ_ONCE(bit->event->changed) > updated;
}

static bool stk_app_process_stale(const struct stk_app_process *process)
{
	unsigned long updated = READ_ONCE(process->updated);
	unsigned int i;

	for (i = 0; process->bits && i < process->bits->count; i++) {
		if (stk_app_bit_stale(&process->bits->at[i], updated))
			return true;
	}
	return false;
}

static void stk_app_process_write(struct stk_app_process *process,
				  unsigned long changes)
{
	unsigned int i;

	mutex_lock(&process->lock);
	for (i = 0; process->bits && i < process->bits->count; i++) {
		const struct stk_app_bit *bit = &process->bits->at[i];

		/* If this fails, the next change of the event tries again. */
		if (stk_app_bit_stale(bit, process->updated))
			stk_app_bit_write(process->mm, bit,
					  READ_ONCE(bit->event->wanted), true);
		cond_resched();
	}
	WRITE_ONCE(process->updated, changes);
	mutex_unlock(&process->lock);
}

static void stk_app_process_update(struct work_struct *work)
{
	struct stk_app_process *process =
		container_of(work, struct stk_app_process, update);
	unsigned long changes;
	bool is_stale;

	mutex_lock(&stk_app_lock);
	changes = stk_app_changes;
	is_stale = stk_app_process_stale(process);
	mutex_unlock(&stk_app_lock);

	/* While this is a user of the mm, a process that has exited still holds its events. */
	if (is_stale && mmget_not_zero(process->mm)) {
		stk_app_process_write(process, changes);
		mmput(process->mm);
	}

	mutex_lock(&stk_app_lock);
	if (process->awaited && !work_pending(work)) {
		process->awaited = false;
		WRITE_ONCE(stk_app_awaited, stk_app_awaited - 1);
		wake_up(&stk_app_updated);
	}
	if (!atomic_read(&process->mm->mm_users))
		stk_app_process_set(process, NULL);
	stk_app_process_put(process);
	mutex_unlock(&stk_app_lock);
}

/*
 * The parent holds no lock here, so this can allocate; but not on a real-time kernel,
 * which lives on the spares.
 */
static void stk_app_fork(void *data, struct task_struct *parent,
			 struct task_struct *child)
{
	struct stk_app_process *old, *new = NULL;
	bool tidy = false;

	if (!child->mm || child->mm == parent->mm)
		return;
	raw_spin_lock(&stk_app_fork_lock);
	old = stk_app_process_find(parent->mm);
	raw_spin_unlock(&stk_app_fork_lock);
	if (!old)
		return;
	if (!STK_IS_RT && READ_ONCE(stk_app_spare_count) <= STK_APP_SPARES)
		new = stk_app_process_alloc(GFP_ATOMIC | __GFP_NOWARN);

	raw_spin_lock(&stk_app_fork_lock);
	if (new) {
		list_add(&new->node, &stk_app_spares);
		stk_app_spare_count++;
	}
	old = stk_app_process_find(parent->mm);
	new = list_first_entry_or_null(&stk_app_spares, struct stk_app_process,
				       node);
	if (old && old->bits && new) {
		list_del(&new->node);
		stk_app_spare_count--;
		new->bits = old->bits;
		atomic_inc(&new->bits->references);
		stk_app_process_link(new, child->mm);
		tidy = !(++stk_app_forks % (STK_APP_SPARES / 4));
	} else {
		if (old && old->bits)
			stk_app_forks_missed++;
		new = NULL;
	}
	raw_spin_unlock(&stk_app_fork_lock);

	/*
	 * A bit may have changed since the memory was copied. A change that is not seen
	 * here takes the lock later, and finds the child.
	 */
	if (new && READ_ONCE(stk_app_changes))
		stk_app_process_queue(new);
	if (tidy)
		mod_delayed_work(stk_app_queue, &stk_app_tidying, 0);
}

static void stk_app_spares_fill(unsigned int count)
{
	struct stk_app_process *spare;

	while (READ_ONCE(stk_app_spare_count) < count) {
		spare = stk_app_process_alloc(GFP_KERNEL);
		if (!spare)
			return;
		raw_spin_lock(&stk_app_fork_lock);
		list_add(&spare->node, &stk_app_spares);
		stk_app_spare_count++;
		raw_spin_unlock(&stk_app_fork_lock);
	}
}

static int stk_app_hook_forks(void)
{
	int err;

	if (stk_app_hooked)
		return 0;
	if (STK_HAS_FORK_HOOK) {
		memset(&stk_app_hook, 0, sizeof(stk_app_hook));
		err = stk_fork_attach(&stk_app_hook, stk_app_fork, NULL);
		if (err)
			return err;
		stk_app_spares_fill(STK_APP_SPARES);
	}
	stk_app_hooked = true;
	queue_delayed_work(stk_app_queue, &stk_app_tidying,
			   STK_APP_SWEEP_PERIOD);
	return 0;
}

static void stk_app_unhook_forks(void)
{
	struct stk_app_process *spare, *next;

	if (!stk_app_hooked)
		return;
	stk_fork_detach(&stk_app_hook);
	stk_app_hooked = false;
	list_for_each_entry_safe(spare, next, &stk_app_spares, node)
		kfree(spare);
	INIT_LIST_HEAD(&stk_app_spares);
	stk_app_spare_count = 0;
}

/* Leaves the hook's list empty, so that the other can be walked without its lock. */
static struct list_head *stk_app_processes_all(void)
{
	lockdep_assert_held(&stk_app_lock);
	raw_spin_lock(&stk_app_fork_lock);
	list_splice_init(&stk_app_newborn, &stk_app_processes);
	raw_spin_unlock(&stk_app_fork_lock);
	return &stk_app_processes;
}

void stk_app_processes_sweep(void)
{
	struct list_head *all = stk_app_processes_all();
	struct stk_app_process *process, *next;

	list_for_each_entry_safe(process, next, all, node) {
		if (!atomic_read(&process->mm->mm_users))
			stk_app_process_set(process, NULL);
		cond_resched();
	}
}

static void stk_app_tidy(struct work_struct *work)
{
	mutex_lock(&stk_app_lock);
	if (xchg(&stk_app_forks_missed, 0))
		pr_warn_ratelimited(
			"stk: no memory to follow a fork; the child's enable bits will not change\n");
	stk_app_processes_sweep();
	if (READ_ONCE(stk_app_process_count)) {
		stk_app_spares_fill(STK_HAS_FORK_HOOK ? STK_APP_SPARES : 0);
		queue_delayed_work(stk_app_queue, &stk_app_tidying,
				   round_jiffies_relative(
					   STK_APP_SWEEP_PERIOD));
	} else {
		stk_app_unhook_forks();
	}
	mutex_unlock(&stk_app_lock);
}

void stk_app_bits_change(struct stk_app_event *event, bool more)
{
	bool was_on = event->wanted;

	WRITE_ONCE(event->wanted, event->wanted + (more ? 1 : -1));
	if (was_on == !!event->wanted)
		return;
	WRITE_ONCE(stk_app_changes, stk_app_changes + 1);
	WRITE_ONCE(event->changed, stk_app_changes);
}

bool stk_app_bits_update(void)
{
	struct list_head *all = stk_app_processes_all();
	struct stk_app_process *process;
	bool any = false;

	list_for_each_entry(process, all, node) {
		/* Any user can make this list long, with a full set in each. */
		cond_resched();
		if (!stk_app_process_stale(process))
			continue;
		WRITE_ONCE(stk_app_awaited,
			   stk_app_awaited + !process->awaited);
		process->awaited = true;
		stk_app_process_queue(process);
		any = true;
	}
	return any;
}

void stk_app_bits_wait(void)
{
	wait_event_timeout(stk_app_updated, !READ_ONCE(stk_app_awaited),
			   STK_APP_UPDATE_PATIENCE);
}

struct stk_app_process *stk_app_process_own(void)
{
	struct stk_app_process *process;

	lockdep_assert_held(&stk_app_lock);
	raw_spin_lock(&stk_app_fork_lock);
	process = stk_app_process_find(current->mm);
	raw_spin_unlock(&stk_app_fork_lock);
	if (process)
		atomic_inc(&process->references);
	return process;
}

struct stk_app_process *stk_app_process_make(void)
{
	struct stk_app_process *process;
	int err = stk_app_hook_forks();

	if (err)
		return ERR_PTR(err);
	process = stk_app_process_alloc(GFP_KERNEL_ACCOUNT);
	if (!process)
		return ERR_PTR(-ENOMEM);
	process->updated = stk_app_changes;
	raw_spin_lock(&stk_app_fork_lock);
	stk_app_process_link(process, current->mm);
	raw_spin_unlock(&stk_app_fork_lock);
	return process;
}

int __init stk_app_processes_init(void)
{
	stk_app_queue = alloc_workqueue("stk_events", WQ_UNBOUND, 0);
	return stk_app_queue ? 0 : -ENOMEM;
}

void stk_app_processes_exit(void)
{
	cancel_delayed_work_sync(&stk_app_tidying);
	destroy_workqueue(stk_app_queue);
	stk_app_unhook_forks();
}
