// SPDX-License-Identifier: GPL-2.0
/*
 * The span of a wait for a lock that is held.
 *
 * The stack is taken when the wait begins, where it holds up no other task. At its end the
 * task has the lock, and only a measure is counted. A task that spins stays on its CPU, so
 * those waits are kept there, and add no lock of ours to the contention.
 *
 * A task that sleeps in a wait at the start is found by its stack. Its lock may be unknown, so
 * that wait has a key of its own, and ends with the first that the task reports.
 */

#include <linux/pid_namespace.h>

#include "base/task_state.h"
#include "collect/wait.h"
#include "compat/locks.h"
#include "span/seed_sleepers.h"

/* An rwlock and the spinlock in it, at each of four levels of interrupts. */
#define STK_MAX_SPINS 8
#define STK_ALL_KINDS GENMASK(STK_LOCK_KINDS - 1, STK_LOCK_MUTEX)
#define STK_EARLY_KEY 0

struct stk_waiter {
	struct stk_open
		open; /* by task and lock; a spinner's owner is its kind */
	u64 stack_id;
	u64 since;
	/* The rest is for a wait that began before the start. */
	unsigned long switches;
	pid_t id;
	bool is_traced; /* the tracepoint will tell of its end */
};

struct stk_spinners {
	unsigned int depth;
	struct stk_waiter waiters[STK_MAX_SPINS];
};

struct stk_locks {
	struct stk_span_source spans;
	u32 flags;
	struct stk_opens sleepers;
	struct stk_spinners __percpu *spinners;
	int next_id; /* of the seeding */
	struct stk_wait_search *search;
};

static struct stk_locks *stk_to_locks(struct stk_span_source *spans)
{
	return container_of(spans, struct stk_locks, spans);
}

static bool stk_lock_spins(unsigned int kind)
{
	return kind == STK_LOCK_SPIN || kind == STK_LOCK_RWLOCK_READ ||
	       kind == STK_LOCK_RWLOCK_WRITE;
}

static void stk_locks_measure(struct stk_locks *locks,
			      const struct stk_waiter *waiter, u64 now,
			      u16 flags)
{
	const struct stk_span span = {
		.header.flags = STK_SPAN_LAST | flags,
		.kind = STK_SPAN_BLOCKED,
		.site = waiter->stack_id,
		/* The clocks of two CPUs can disagree a little. */
		.total = now > waiter->since ? now - waiter->since : 0,
	};

	if (span.site)
		stk_sink_measure(locks->spans.capture, &span, NULL);
}

/* All waits of a task are in one bucket. */
static struct stk_open_bucket *stk_locks_hold(struct stk_locks *locks,
					      const struct task_struct *task)
{
	return stk_opens_lock(&locks->sleepers, (unsigned long)task, 0);
}

static struct stk_waiter *stk_locks_find(struct stk_locks *locks,
					 unsigned long key,
					 struct stk_open_bucket **bucket)
{
	struct stk_waiter *waiter;

	*bucket = stk_locks_hold(locks, current);
	waiter = stk_opens_find(*bucket, (unsigned long)current, key);
	if (waiter)
		return waiter;
	waiter = stk_opens_find(*bucket, (unsigned long)current, STK_EARLY_KEY);
	return waiter && waiter->is_traced ? waiter : NULL;
}

/* A mutex tells of each change between spinning and sleeping. */
static bool stk_locks_is_waiting(struct stk_locks *locks, unsigned long key)
{
	struct stk_open_bucket *bucket;
	bool found = stk_locks_find(locks, key, &bucket);

	stk_opens_unlock(bucket);
	return found;
}

/* The waiters of an rwlock queue on a spinlock in it, which is part of that wait. */
static bool stk_locks_is_in_rwlock(struct stk_locks *locks,
				   unsigned long address)
{
	const struct stk_spinners *spinners = raw_cpu_ptr(locks->spinners);
	const struct stk_open *outer;

	if (!spinners->depth)
		return false;
	outer = &spinners->waiters[spinners->depth - 1].open;
	return outer->owner > STK_LOCK_SPIN &&
	       address - outer->key < sizeof(arch_rwlock_t);
}

static bool stk_locks_begin(struct stk_locks *locks,
			    const struct stk_guard *guard,
			    const struct stk_origin *origin,
			    const struct stk_lock_id *lock, unsigned long key)
{
	struct stk_capture *capture = locks->spans.capture;
	struct stk_spinners *spinners = raw_cpu_ptr(locks->spinners);
	struct stk_span span = { .kind = STK_SPAN_SITE };
	struct stk_open_bucket *bucket = NULL;
	struct stk_waiter *waiter = NULL;
	struct stk_event *event;

	/* Not under our lock: the unwinder may take one. */
	event = stk_span_collect(&locks->spans, guard, origin, &span);
	if (!event)
		return false;
	*(struct stk_lock_id *)((void *)event + event->header.size) = *lock;
	event->header.size += sizeof(*lock);

	if (!stk_lock_spins(lock->kind)) {
		bucket = stk_locks_hold(locks, current);
		waiter = stk_opens_add(&locks->sleepers, bucket,
				       (unsigned long)current, key);
	} else if (spinners->depth < STK_MAX_SPINS) {
		waiter = &spinners->waiters[spinners->depth++];
		waiter->open.key = key;
		waiter->open.owner = lock->kind;
	}
	if (waiter) {
		waiter->stack_id = stk_sink_sum(capture, event, &span);
		/* Last, or no wait could be shorter than our own work. */
		waiter->since = stk_span_now(&locks->spans);
	} else {
		stk_capture_lose(capture, STK_LOSS_OPEN_SPANS, 1);
	}
	if (bucket)
		stk_opens_unlock(bucket);
	return waiter;
}

static struct stk_lock_id stk_locks_id(const struct stk_locks *locks,
				       unsigned int kind, unsigned long address)
{
	return (struct stk_lock_id){
		.header = { STK_PART_LOCK_ID, 0, sizeof(struct stk_lock_id) },
		.kind = kind,
		.address = locks->flags & STK_LOCKS_ADDRESS ? address : 0,
	};
}

/* Spins end in the opposite order. A semaphore has the address of the spinlock in it. */
static void stk_locks_end(struct stk_locks *locks, unsigned long key)
{
	struct stk_spinners *spinners = raw_cpu_ptr(locks->spinners);
	struct stk_open_bucket *bucket;
	struct stk_waiter *waiter;

	if (spinners->depth &&
	    spinners->waiters[spinners->depth - 1].open.key == key) {
		stk_locks_measure(locks, &spinners->waiters[--spinners->depth],
				  stk_span_now(&locks->spans), 0);
		return;
	}
	if (!READ_ONCE(stk_opens_bucket(&locks->sleepers,
					(unsigned long)current, 0)
			       ->first))
		return;
	waiter = stk_locks_find(locks, key, &bucket);
	if (waiter) {
		stk_locks_measure(locks, waiter, stk_span_now(&locks->spans),
				  0);
		stk_opens_remove(&locks->sleepers, bucket, &waiter->open);
	}
	stk_opens_unlock(bucket);
}

static void stk_locks_trace_begin(void *data, void *lock, unsigned int flags)
{
	const struct stk_origin origin = { STK_AT_CALL, .caller = _RET_IP_ };
	struct stk_locks *locks = data;
	const struct stk_lock_id id = stk_locks_id(locks,
						   stk_contention_kind(flags),
						   (unsigned long)lock);
	struct stk_spinners *spinners;
	struct stk_guard guard;

	if (!stk_span_enter(&locks->spans, &guard))
		return;
	spinners = raw_cpu_ptr(locks->spinners);
	if (locks->flags & STK_LOCKS_KIND(id.kind) &&
	    stk_contention_is_real(lock, flags) &&
	    (id.kind != STK_LOCK_SPIN ||
	     !stk_locks_is_in_rwlock(locks, (unsigned long)lock)) &&
	    (id.kind != STK_LOCK_MUTEX ||
	     !stk_locks_is_waiting(locks, (unsigned long)lock)) &&
	    stk_locks_begin(locks, &guard, &origin, &id, (unsigned long)lock)) {
		stk_guard_exit(&guard);
		return;
	}
	/* Its end must not be taken for that of the semaphore around it. */
	if (id.kind == STK_LOCK_SPIN && spinners->depth < STK_MAX_SPINS)
		spinners->waiters[spinners->depth++] =
			(struct stk_waiter){ .open.key = (unsigned long)lock };
	stk_guard_exit(&guard);
}

static void stk_locks_trace_end(void *data, void *lock, int result)
{
	struct stk_locks *locks = data;
	struct stk_guard guard;

	if (stk_span_enter(&locks->spans, &guard)) {
		stk_locks_end(locks, (unsigned long)lock);
		stk_guard_exit(&guard);
	}
}

static enum stk_hook_method stk_locks_method(unsigned int hook)
{
	unsigned int kind = hook - STK_HOOK_WAIT;

	if (!kind || kind >= STK_LOCK_KINDS ||
	    (stk_lock_spins(kind) && !STK_CAN_TIME_SPINS))
		return STK_METHOD_NONE;
	return STK_METHOD_KRETPROBE;
}

/* The note is the key, since no other call that is open has the same. */
static bool stk_locks_called(struct stk_span_source *spans,
			     const struct stk_guard *guard,
			     const struct stk_origin *origin, unsigned int hook,
			     struct stk_call_note *note)
{
	struct stk_locks *locks = stk_to_locks(spans);
	unsigned long address = stk_span_argument(origin, 0);
	const struct stk_lock_id id = stk_locks_id(locks, hook - STK_HOOK_WAIT,
						   address);

	return !stk_locks_is_in_rwlock(locks, address) &&
	       stk_locks_begin(locks, guard, origin, &id, (unsigned long)note);
}

static void stk_locks_returned(struct stk_span_source *spans,
			       const struct stk_guard *guard,
			       const struct stk_origin *origin,
			       const struct stk_call_note *note)
{
	stk_locks_end(stk_to_locks(spans), (unsigned long)note);
}

static int stk_locks_arm(struct stk_span_source *spans,
			 struct netlink_ext_ack *extack)
{
	int err;

	if (!(stk_to_locks(spans)->flags & STK_ALL_KINDS))
		return 0;
	err = stk_span_attach(spans, "contention_end", stk_locks_trace_end);
	if (!err)
		err = stk_span_attach(spans, "contention_begin",
				      stk_locks_trace_begin);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG(extack,
			       "this kernel has no contention tracepoints");
	return err;
}

/* Under the lock of its bucket: the entry for a sleeper that has none yet, or NULL. */
static struct stk_waiter *stk_locks_adopt(struct stk_locks *locks,
					  struct stk_open_bucket *bucket,
					  struct task_struct *task,
					  unsigned long switches)
{
	struct stk_waiter *waiter;
	struct stk_open *open;

	for (open = bucket->first; open; open = open->next) {
		if (open->owner == (unsigned long)task)
			return NULL;
	}
	waiter = stk_opens_add(&locks->sleepers, bucket, (unsigned long)task,
			       STK_EARLY_KEY);
	if (!waiter) {
		stk_capture_lose(locks->spans.capture, STK_LOSS_OPEN_SPANS, 1);
		return NULL;
	}
	/* stk_locks_end() looks without the lock, so list the task before asking if it has run. */
	smp_mb();
	if (!stk_task_stayed_out(task, switches)) {
		stk_opens_remove(&locks->sleepers, bucket, &waiter->open);
		return NULL;
	}
	waiter->switches = switches;
	waiter->id = task_pid_nr(task);
	return waiter;
}

/* Makes an event of a task's description whose stack goes on from @frame, as at the tracepoint. */
static void stk_locks_make_event(struct stk_locks *locks,
				 struct stk_task_desc *desc,
				 struct task_struct *task, const u64 *frame,
				 const struct stk_lock_id *lock)
{
	struct stk_kstack *kstack = (struct stk_kstack *)desc->kstack;
	u32 skipped = (frame - kstack->frames) * sizeof(*frame);
	struct stk_event *event = desc->event;

	kstack->header.size -= skipped;
	event->header.size -= skipped;
	memmove(kstack->frames, frame, kstack->header.size - sizeof(*kstack));
	stk_seed_trim(event, task, &locks->spans.capture->collector);
	*(struct stk_lock_id *)((void *)event + event->header.size) = *lock;
	event->header.size += sizeof(*lock);
}

static void stk_locks_seed_task(struct stk_span_source *spans,
				struct stk_task_desc *desc,
				struct task_struct *task)
{
	struct stk_locks *locks = stk_to_locks(spans);
	const struct stk_span span = { .kind = STK_SPAN_SITE };
	unsigned long switches = stk_task_switches(task);
	struct stk_open_bucket *bucket;
	struct stk_waiter *waiter;
	enum stk_lock_kind kind;
	struct stk_guard guard;
	struct stk_lock_id id;
	const u64 *frame;

	if (!stk_task_stayed_out(task, switches))
		return;
	stk_task_describe(desc, task, true);
	/* It may have been preempted just after its wait. */
	if (desc->state->state == 'R')
		return;
	kind = stk_wait_kind(locks->search, desc->kstack, &frame);
	if (!(locks->flags & STK_LOCKS_EARLY(STK_LOCKS_KIND(kind))))
		return;
	id = stk_locks_id(locks, kind, 0);
	if (locks->flags & STK_LOCKS_ADDRESS)
		id.address = stk_wait_lock(locks->search, task, kind);
	stk_locks_make_event(locks, desc, task, frame, &id);

	if (!stk_span_enter(spans, &guard))
		return;
	bucket = stk_locks_hold(locks, task);
	waiter = stk_locks_adopt(locks, bucket, task, switches);
	if (waiter) {
		/*
		 * A futex waits for its rt_mutex without the tracepoints, and on newer
		 * kernels so does the writer of a percpu rwsem for its readers.
		 */
		waiter->is_traced = locks->flags & STK_LOCKS_KIND(kind) &&
				    kind != STK_LOCK_RT_MUTEX &&
				    kind != STK_LOCK_PERCPU_WRITE;
		waiter->stack_id = stk_sink_sum(spans->capture, desc->event,
						&span);
	}
	stk_opens_unlock(bucket);
	stk_guard_exit(&guard);
}

static int stk_locks_seed(struct stk_span_source *spans)
{
	struct stk_locks *locks = stk_to_locks(spans);

	if (!locks->search)
		return 0;
	return stk_seed_sleepers(spans, &locks->next_id, stk_locks_seed_task);
}

/* Where nothing tells of its end, a wait from before the start goes on if its task has not run. */
static bool stk_locks_goes_on(const struct stk_waiter *waiter)
{
	struct task_struct *task;
	bool goes_on;

	if (waiter->open.key != STK_EARLY_KEY || waiter->is_traced)
		return true;
	rcu_read_lock();
	task = pid_task(find_pid_ns(waiter->id, &init_pid_ns), PIDTYPE_PID);
	goes_on = (unsigned long)task == waiter->open.owner &&
		  stk_task_stayed_out(task, waiter->switches);
	rcu_read_unlock();
	return goes_on;
}

static bool stk_locks_close_one(struct stk_open *open, void *data)
{
	struct stk_waiter *waiter = container_of(open, struct stk_waiter, open);
	struct stk_locks *locks = data;
	struct stk_capture *capture = locks->spans.capture;

	if (stk_locks_goes_on(waiter))
		stk_locks_measure(locks, waiter, capture->length,
				  STK_SPAN_UNFINISHED);
	else
		stk_capture_lose(capture, STK_LOSS_EARLY_WAITS, 1);
	return true;
}

static int stk_locks_close(struct stk_span_source *spans)
{
	struct stk_locks *locks = stk_to_locks(spans);
	struct stk_guard guard;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct stk_spinners *spinners = per_cpu_ptr(locks->spinners,
							    cpu);

		if (!spinners->depth || !stk_guard_enter(&guard))
			continue;
		while (spinners->depth)
			stk_locks_close_one(
				&spinners->waiters[--spinners->depth].open,
				locks);
		stk_guard_exit(&guard);
	}
	return stk_span_sweep(spans, &locks->sleepers, stk_locks_close_one);
}

static void stk_locks_destroy(struct stk_span_source *spans)
{
	stk_opens_destroy(&stk_to_locks(spans)->sleepers);
	free_percpu(stk_to_locks(spans)->spinners);
	kvfree(stk_to_locks(spans)->search);
}

static int stk_locks_create(struct stk_span_source *spans,
			    const struct nlattr *attr,
			    struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = spans->capture;
	u32 flags = nla_get_u32(attr);
	int err = stk_span_check_collect(capture, extack);
	struct stk_locks *locks = stk_to_locks(spans);

	if (err)
		return err;
	if (flags & ~(STK_ALL_KINDS | STK_LOCKS_EARLY(STK_ALL_KINDS) |
		      STK_LOCKS_ADDRESS))
		return stk_refuse(extack, -EINVAL,
				  "unknown flag for the span of locks");
	locks->flags = flags;
	locks->spinners = alloc_percpu(struct stk_spinners);
	if (!locks->spinners)
		return -ENOMEM;
	if (flags & STK_LOCKS_EARLY(STK_ALL_KINDS)) {
		locks->next_id = 1;
		locks->search = stk_wait_search_create();
		if (!locks->search)
			return -ENOMEM;
	}
	return stk_opens_init(&locks->sleepers, sizeof(struct stk_waiter),
			      stk_sink_memory(&capture->sink) / 4);
}

const struct stk_span_ops stk_locks_ops = {
	.size = sizeof(struct stk_locks),
	.create = stk_locks_create,
	.arm = stk_locks_arm,
	.seed = stk_locks_seed,
	.close = stk_locks_close,
	.destroy = stk_locks_destroy,
	.method = stk_locks_method,
	.called = stk_locks_called,
	.returned = stk_locks_returned,
};
