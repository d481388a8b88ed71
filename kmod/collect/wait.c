// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the mutex or rwsem that a task has been waiting for, and who holds it.
 *
 * A waiter keeps its entry in the lock's list on its own stack. An entry that the neighbours
 * link back to is live, and leads to the lock, which names its owner. The waiter needs that lock
 * again when it wakes, so its stack must hold the address too. None of that needs debug info. It
 * is read without the lock, which may be stuck or gone, and so without a fault; the result counts
 * only if the task has slept throughout.
 */

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/threads.h>
#include <linux/timekeeping.h>

#include "base/task_state.h"
#include "collect/wait_search.h"
#include "core/glob.h"

#define STK_WAITER_WORDS (sizeof(struct stk_lock_waiter) / sizeof(long))
/* Others may join or leave the list while it is walked. */
#define STK_WAIT_TRIES 4
#define STK_MAX_WAITERS 65536
/* The two clocks of a task's birth and of its sleep differ by less than this. */
#define STK_CLOCK_SLACK (10 * NSEC_PER_MSEC)
#define STK_CLOCK_DRIFT_SHIFT 10

/* The function that called the scheduler. The first row that fits counts. */
static const struct {
	const char *pattern;
	enum stk_lock_kind kind;
} stk_wait_functions[] = {
	{ "*rt_mutex*", STK_LOCK_RT_MUTEX },
	{ "*percpu_down_read*", STK_LOCK_PERCPU_READ },
	{ "percpu_down_write*", STK_LOCK_PERCPU_WRITE },
	{ "__mutex_lock*", STK_LOCK_MUTEX },
	{ "mutex_lock*", STK_LOCK_MUTEX },
	{ "*ww_mutex_lock*", STK_LOCK_MUTEX },
	{ "*rwsem_down_read*", STK_LOCK_RWSEM_READ },
	{ "__down_read*", STK_LOCK_RWSEM_READ },
	{ "down_read*", STK_LOCK_RWSEM_READ },
	{ "*rwsem_down_write*", STK_LOCK_RWSEM_WRITE },
	{ "__down_write*", STK_LOCK_RWSEM_WRITE },
	{ "down_write*", STK_LOCK_RWSEM_WRITE },
	{ "__down*", STK_LOCK_SEMAPHORE },
	{ "___down*", STK_LOCK_SEMAPHORE },
};

struct stk_wait_search *stk_wait_search_create(void)
{
	return kvmalloc(sizeof(struct stk_wait_search), GFP_KERNEL);
}

enum stk_lock_kind stk_wait_kind(struct stk_wait_search *search,
				 const struct stk_kstack *kstack,
				 const u64 **waiting)
{
	const u64 *frame, *end = (const void *)kstack + kstack->header.size;
	struct stk_name *name = &search->name;
	unsigned int i;

	for (frame = kstack->frames; frame < end; frame++) {
		if (*frame >= STK_MARK_MIN)
			continue;
		if (!stk_symbol_lookup(name, *frame - 1) || *name->module)
			return 0;
		if (!strstr(name->function, "schedule") &&
		    !strstr(name->function, "switch") &&
		    !strstarts(name->function, "percpu_rwsem_wait"))
			break;
	}
	*waiting = frame;
	for (i = 0; frame < end && i < ARRAY_SIZE(stk_wait_functions); i++) {
		if (stk_glob(stk_wait_functions[i].pattern, name->function))
			return stk_wait_functions[i].kind;
	}
	return 0;
}

static bool stk_wait_has_list(enum stk_lock_kind kind)
{
	return kind == STK_LOCK_MUTEX || kind == STK_LOCK_RWSEM_READ ||
	       kind == STK_LOCK_RWSEM_WRITE;
}

bool stk_wait_copy_stack(struct stk_wait_search *search,
			 struct task_struct *task)
{
	size_t piece = min_t(size_t, THREAD_SIZE, PAGE_SIZE), done;

	search->base = (unsigned long)task_stack_page(task);
	for (done = 0; done < THREAD_SIZE; done += piece) {
		if (!stk_read_kernel((void *)search->words + done,
				     search->base + done, piece))
			return false;
	}
	return true;
}

/* A waiter's entry lies in the stack of the task that it names. The lock's head does not. */
static bool stk_wait_is_waiter(unsigned long address,
			       const struct stk_lock_waiter *entry)
{
	unsigned long stack;

	return stk_wait_read(&stack, entry->task + offsetof(struct task_struct,
							    stack)) &&
	       address - stack < THREAD_SIZE;
}

/*
 * Walks the list from the entry at @own. Returns the first node that is @wanted or that is no
 * waiter's; or 0 if there is none, or the list is not whole.
 */
static unsigned long stk_wait_walk(unsigned long own, unsigned long wanted)
{
	struct stk_lock_waiter entry;
	unsigned long at = own, from;
	unsigned int steps;

	if (!stk_wait_read(&entry, at))
		return 0;
	for (steps = 0; steps < STK_MAX_WAITERS; steps++) {
		from = at;
		at = entry.prev;
		entry.task = 0;
		/* A head can be the last thing in its page. */
		if ((!stk_wait_read(&entry, at) &&
		     !stk_read_kernel(&entry, at, sizeof(struct list_head))) ||
		    entry.next != from)
			return 0;
		if (at == wanted || !stk_wait_is_waiter(at, &entry))
			return at;
		if (at == own || fatal_signal_pending(current))
			return 0;
		cond_resched();
	}
	return 0;
}

/*
 * Where the list has no head in the lock, the lock points into it. The waiter has kept that
 * lock's address, so it is the one word of its stack that does.
 */
static unsigned long stk_wait_find_ring(const struct stk_wait_search *search,
					unsigned long own)
{
	unsigned long lock = 0, first;
	struct stk_lock_waiter entry;
	unsigned int i;

	for (i = 0; i < STK_STACK_WORDS; i++) {
		unsigned long word = search->words[i];

		if (word == lock || word % sizeof(long) ||
		    word - search->base < THREAD_SIZE ||
		    !stk_wait_read(&first, word + search->layout.waiters) ||
		    !stk_wait_read(&entry, first) ||
		    !stk_wait_is_waiter(first, &entry) ||
		    stk_wait_walk(own, first) != first)
			continue;
		if (lock)
			return 0;
		lock = word;
	}
	return lock;
}

/*
 * A walk can end elsewhere than in a lock: a task that wakes an rwsem's readers moves them to a
 * list on its own stack, and then takes their names off their entries.
 */
static unsigned long stk_wait_find_head(const struct stk_wait_search *search,
					unsigned long own)
{
	unsigned long head = stk_wait_walk(own, 0);
	unsigned int i;

	for (i = 0; head && i < STK_STACK_WORDS; i++) {
		if (search->words[i] == head - search->layout.waiters)
			return search->words[i];
	}
	return 0;
}

/* From the innermost frame out, since the callers may be on lists of their own. */
static unsigned long stk_wait_find_lock(const struct stk_wait_search *search,
					struct task_struct *task)
{
	unsigned int i;

	for (i = 0; i + STK_WAITER_WORDS <= STK_STACK_WORDS; i++) {
		const struct stk_lock_waiter *entry =
			(const void *)&search->words[i];
		unsigned long own = search->base + i * sizeof(long), back, head;

		if (entry->task != (unsigned long)task ||
		    !stk_wait_read(&back,
				   entry->next +
					   offsetof(struct stk_lock_waiter,
						    prev)) ||
		    back != own)
			continue;
		if (search->layout.is_ring) {
			/* An entry that was alone in its ring looks live ever after. */
			head = stk_wait_find_ring(search, own);
			if (head)
				return head;
		} else if (entry->next != own) {
			return stk_wait_find_head(search, own);
		}
	}
	return 0;
}

unsigned long stk_wait_lock(struct stk_wait_search *search,
			    struct task_struct *task, enum stk_lock_kind kind)
{
	int tries = STK_WAIT_TRIES;

	if (!STK_CAN_FIND_LOCKS || !stk_wait_has_list(kind))
		return 0;
	search->layout = stk_lock_layout(kind);
	while (tries-- && stk_wait_copy_stack(search, task)) {
		unsigned long lock = stk_wait_find_lock(search, task);
		unsigned long count = STK_RWSEM_WAITERS;

		if (lock && kind != STK_LOCK_MUTEX &&
		    STK_RWSEM_COUNTS_READERS && !stk_wait_read(&count, lock))
			continue;
		if (lock && count & STK_RWSEM_WAITERS)
			return lock;
	}
	return 0;
}

struct task_struct *stk_wait_task(unsigned long address)
{
	struct task_struct *task;
	pid_t id;

	if (!stk_wait_read(&id, address + offsetof(struct task_struct, pid)) ||
	    id <= 0 || id >= PID_MAX_LIMIT)
		return NULL;
	task = pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID);
	return (unsigned long)task == address ? task : NULL;
}

/*
 * Under RCU. An owner that has exited leaves its address in the lock, and another task may have
 * that now. Every unlock wakes the first waiter, so the real owner was there when that last ran.
 */
static bool stk_wait_may_hold(const struct task_struct *holder,
			      unsigned long waiters)
{
	struct stk_lock_waiter entry;
	struct task_struct *first;
	unsigned long address;
	u64 blocked;

	if (!stk_wait_read(&address, waiters) ||
	    !stk_wait_read(&entry, address))
		return false;
	first = stk_wait_task(entry.task);
	if (!first)
		return false;
	blocked = stk_task_blocked(first).least;
	return stk_task_start_time(holder) + blocked <=
	       ktime_get_ns() + STK_CLOCK_SLACK +
		       (blocked >> STK_CLOCK_DRIFT_SHIFT);
}

void stk_wait_name_holder(struct stk_wait *wait, struct task_struct *holder,
			  struct pid_namespace *ns)
{
	unsigned long nvcsw = READ_ONCE(holder->nvcsw),
		      nivcsw = READ_ONCE(holder->nivcsw);

	wait->holder = task_pid_nr_ns(holder, ns);
	wait->holder_switches = (u64)nvcsw + nivcsw;
	if (!task_is_running(holder) &&
	    stk_task_stayed_out(holder, nvcsw + nivcsw))
		wait->header.flags |= STK_WAIT_HOLDER_ASLEEP;
}

static void stk_wait_find_holder(struct stk_wait *wait,
				 const struct stk_lock_layout *layout,
				 struct pid_namespace *ns)
{
	int offset = layout->owner;
	unsigned long owner, again, count = STK_RWSEM_WRITER;
	bool is_rwsem = wait->kind != STK_LOCK_MUTEX;
	struct task_struct *holder;

	if (offset < 0 || !stk_wait_read(&owner, wait->address + offset) ||
	    (is_rwsem && STK_RWSEM_COUNTS_READERS &&
	     !stk_wait_read(&count, wait->address)))
		return;
	/* With readers, the owner is only one that has had it at some time. */
	if (is_rwsem &&
	    (owner & STK_RWSEM_READERS || !(count & STK_RWSEM_WRITER))) {
		wait->readers = count >> STK_RWSEM_READER_SHIFT;
		if (wait->readers || !STK_RWSEM_COUNTS_READERS)
			wait->header.flags |= STK_WAIT_READERS;
		return;
	}
	rcu_read_lock();
	holder = stk_wait_task(owner & ~STK_OWNER_FLAGS);
	if (holder &&
	    stk_wait_may_hold(holder, wait->address + layout->waiters))
		stk_wait_name_holder(wait, holder, ns);
	rcu_read_unlock();
	/* It held the lock while it was looked at. */
	smp_rmb();
	if (!stk_wait_read(&again, wait->address + offset) ||
	    (again ^ owner) & ~STK_OWNER_FLAGS ||
	    (!is_rwsem && (again | owner) & STK_MUTEX_HANDED_OVER)) {
		wait->holder = 0;
		wait->header.flags = 0;
	}
}

/* Whether a frame is of a function that waits for a completion. */
static bool stk_wait_completes(struct stk_wait_search *search,
			       const struct stk_kstack *kstack)
{
	const u64 *frame = NULL;

	stk_wait_kind(search, kstack, &frame);
	return frame &&
	       (const void *)frame <
		       (const void *)kstack + kstack->header.size &&
	       strstr(search->name.function, "wait_for_com");
}

/* False if @task waits for nothing that can have a holder. */
static bool stk_wait_find(struct stk_wait_search *search, struct stk_wait *wait,
			  struct stk_task_desc *desc, struct task_struct *task)
{
	if (stk_wait_has_list(wait->kind)) {
		wait->address = stk_wait_lock(search, task, wait->kind);
		if (STK_CAN_FIND_RT_LOCKS)
			stk_rt_wait_find(search, wait, task, desc->ns);
		else if (wait->address)
			stk_wait_find_holder(wait, &search->layout, desc->ns);
		return true;
	}
	if (STK_CAN_FIND_PI_OWNER && wait->kind == STK_LOCK_RT_MUTEX) {
		if (stk_wait_copy_stack(search, task))
			stk_wait_find_pi_owner(search, wait, task, desc->ns);
		return true;
	}
	wait->kind = STK_WAIT_WORK;
	return desc->state->state == 'D' &&
	       stk_wait_completes(search, desc->kstack) &&
	       stk_wait_find_work(search, wait, task, desc->ns);
}

void stk_wait_describe(struct stk_wait_search *search,
		       struct stk_task_desc *desc, struct task_struct *task)
{
	struct stk_event *event = desc->event;
	struct stk_wait *wait = (void *)event + event->header.size;
	const struct stk_header header = { STK_PART_WAIT, 0, sizeof(*wait) };
	const u64 *frame;

	if (desc->state->state == 'R')
		return;
	*wait = (struct stk_wait){ header };
	wait->kind = STK_CAN_FIND_RT_LOCKS ?
			     stk_rt_wait_kind(search, desc->kstack) :
			     stk_wait_kind(search, desc->kstack, &frame);
	if (!stk_wait_find(search, wait, desc, task))
		return;
	event->header.size += sizeof(*wait);
	if (task_is_running(task) ||
	    !stk_task_stayed_out(task, desc->state->switches))
		*wait = (struct stk_wait){ header, wait->kind };
}
