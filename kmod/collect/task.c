// SPDX-License-Identifier: GPL-2.0
/* Describes any task, whether it sleeps, waits for a CPU or runs. */

#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>
#include <stk/netlink.h>

#include "arch/arch.h"
#include "base/guard.h"
#include "base/task_state.h"
#include "collect/task.h"
#include "collect/worker.h"
#include "compat/cpustat.h"
#include "compat/memory.h"
#include "source/smp_call.h"
#include "user/peek.h"
#include "user/release.h"

/* Each try fails only if the task is switched in or out at that moment. */
#define STK_TASK_TRIES 32

struct stk_stack_request {
	struct stk_task_desc *desc;
	struct task_struct *task;
	struct stk_ustack user; /* its @mm is NULL if none is wanted */
	bool done;
};

struct task_struct *stk_task_next(int *id, struct pid_namespace *ns,
				  const struct stk_filter *filter, bool *passes)
{
	struct task_struct *task;
	struct pid *pid;

	rcu_read_lock();
	pid = find_ge_pid(*id, ns);
	*id = pid ? pid_nr_ns(pid, ns) + 1 : 0;
	task = pid_task(pid, PIDTYPE_PID);
	if (task) {
		get_task_struct(task);
		*passes = stk_filter_pass(filter, task, task_cpu(task), false);
	}
	rcu_read_unlock();
	return task;
}

/* No less than what the scheduler has left out of @cpu's task clock since boot. */
static u64 stk_task_clock_lag(unsigned int cpu)
{
	const u64 *spent = kcpustat_cpu(cpu).cpustat;
	u64 lag = 0;

	if (IS_ENABLED(CONFIG_IRQ_TIME_ACCOUNTING))
		lag += spent[CPUTIME_IRQ] + spent[CPUTIME_SOFTIRQ];
	if (IS_ENABLED(CONFIG_PARAVIRT_TIME_ACCOUNTING))
		lag += spent[CPUTIME_STEAL];
	return lag * stk_cpustat_unit();
}

/*
 * Nothing records when a task last ran, but every scheduling class leaves the task clock of that
 * moment in exec_start. That clock is behind by the CPU's interrupt and steal time since boot,
 * where the kernel accounts for those; the task's last arrival on a CPU then narrows it down.
 * The length of its last slice would do better, but only the fair class keeps that, and nothing
 * tells in which class the task last ran.
 */
struct stk_blocked stk_task_blocked(struct task_struct *task)
{
	u64 exec_start = task->se.exec_start, earliest, latest, now;
	unsigned int cpu = task_cpu(task);
	struct stk_sched_info info;

	if (task_is_running(task) || stk_task_on_cpu(task))
		return (struct stk_blocked){};
	/* It goes on while a waiter lends its time to the owner of a mutex. */
	if (IS_ENABLED(CONFIG_SCHED_PROXY_EXEC))
		exec_start = 0;

	now = cpu_clock(cpu);
	earliest = exec_start;
	if (stk_task_sched_info(task, &info))
		earliest = max(earliest, info.last_arrival);
	/* A migration clears it, and since Linux 6.12 that can happen to a sleeper. */
	latest = exec_start ? exec_start + stk_task_clock_lag(cpu) : now;
	return (struct stk_blocked){
		.least = now - min(now, max(earliest, latest)),
		.most = now - min(now, earliest),
	};
}

#define STK_EIGHT_WORDS(w) \
	((w)[0] | (w)[1] | (w)[2] | (w)[3] | (w)[4] | (w)[5] | (w)[6] | (w)[7])

/*
 * Stacks start out as zeroes, so the part that still is was never used. That is
 * most of it, and KASAN may have poisoned any of it.
 */
static noinline __no_sanitize_address u32 stk_task_stack_free(
	const unsigned long *start, const unsigned long *end)
{
	const unsigned long *word = start;

	if (!(THREADINFO_GFP & __GFP_ZERO))
		return 0;
	while (!IS_ENABLED(CONFIG_CC_OPTIMIZE_FOR_SIZE) && word + 32 <= end &&
	       !(STK_EIGHT_WORDS(word) | STK_EIGHT_WORDS(word + 8) |
		 STK_EIGHT_WORDS(word + 16) | STK_EIGHT_WORDS(word + 24)))
		word += 32;
	while (word + 8 <= end && !STK_EIGHT_WORDS(word))
		word += 8;
	while (word < end && !*word)
		word++;
	return (word - start + 1) * sizeof(*word);
}

static void *stk_task_put_state(struct stk_state *state,
				struct task_struct *task,
				struct pid_namespace *ns, bool has_stack)
{
	struct stk_blocked blocked = stk_task_blocked(task);
	struct stk_sched_info info;

	*state = (struct stk_state){
		.header = { STK_PART_STATE, 0, sizeof(*state) },
		.switches = (u64)task->nvcsw + task->nivcsw,
		.run_time = task->se.sum_exec_runtime,
		.blocked_time = blocked.most,
		.prio = task->prio,
		.state = task_state_to_char(task),
	};
	if (has_stack) {
		/* On some architectures thread_info is in the stack. */
		state->thread_flags = READ_ONCE(task_thread_info(task)->flags);
		state->stack_free = stk_task_stack_free(end_of_stack(task) + 1,
							task_stack_page(task) +
								THREAD_SIZE);
	}
	if (blocked.least < blocked.most)
		state->header.flags |= STK_STATE_BLOCKED_AT_MOST;
	if (task->flags & PF_KTHREAD)
		state->header.flags |= STK_STATE_KTHREAD;
	if (stk_task_sched_info(task, &info)) {
		state->header.flags |= STK_STATE_HAS_WAIT;
		state->wait_time = info.run_delay;
		/* That leaves out the wait that is still going on. */
		if (task_is_running(task) && info.last_queued)
			state->wait_time += max_t(s64, 0,
						  cpu_clock(task_cpu(task)) -
							  info.last_queued);
	}

	rcu_read_lock();
	if (pid_alive(task))
		state->ppid =
			task_tgid_nr_ns(rcu_dereference(task->real_parent), ns);
	rcu_read_unlock();
	return state + 1;
}

/* A task that runs can drop a lock, and free it, while we look. */
static void *stk_task_put_lock(struct stk_lock *lock, struct task_struct *task,
			       unsigned int index)
{
	struct stk_held_lock held = stk_task_lock(task, index);
	const char *name;
	size_t len = 0;

	if (copy_from_kernel_nofault(&name, held.name, sizeof(name)))
		return lock;
	while (len < STK_LOCK_NAME_LEN - 1 &&
	       !copy_from_kernel_nofault(&lock->name[len], name + len, 1) &&
	       lock->name[len])
		len++;
	memset(lock->name + len, 0, STK_LOCK_NAME_LEN - len);

	lock->header = (struct stk_header){
		STK_PART_LOCK, 0, sizeof(*lock) + ALIGN(len + 1, STK_ALIGN)
	};
	lock->address = (unsigned long)held.lock;
	lock->taken_at = held.taken_at;
	return (void *)lock + lock->header.size;
}

bool stk_task_busy(struct task_struct *task)
{
	struct stk_work work;

	return task_is_running(task) || stk_task_lock_count(task) ||
	       stk_worker_describe(&work, task);
}

/* All but the stack. @has_stack: that is there, and stays while we look. */
static void *stk_task_put(struct stk_task_desc *desc, struct task_struct *task,
			  bool has_stack)
{
	struct stk_event *event = desc->event;
	unsigned int locks = stk_task_lock_count(task), i;
	void *end = stk_collect_head(event, task_cpu(task));

	event->time = ktime_get_mono_fast_ns();
	desc->who = end;
	end = stk_collect_who(end, task, STK_COLLECT_WHO, desc->ns);
	desc->state = end;
	end = stk_task_put_state(end, task, desc->ns, has_stack);
	if (stk_worker_describe(end, task))
		end += sizeof(struct stk_work);
	for (i = 0; i < locks && i < STK_MAX_LOCKS; i++)
		end = stk_task_put_lock(end, task, i);
	event->header.size = end - (void *)event;
	return end;
}

static void stk_task_put_stack(struct stk_task_desc *desc,
			       struct task_struct *task, bool has_stack,
			       void (*unwind)(struct stk_frames *frames,
					      struct task_struct *task))
{
	void *end = stk_task_put(desc, task, has_stack);
	struct stk_frames frames;

	desc->kstack = end;
	stk_frames_begin(&frames, end);
	if (unwind)
		unwind(&frames, task);
	end = stk_frames_end(&frames, end);
	desc->event->header.size = end - (void *)desc->event;
}

static void stk_task_unreadable(struct stk_frames *frames,
				struct task_struct *task)
{
	stk_frames_cut(frames);
}

static void stk_task_unwind_current(struct stk_frames *frames,
				    void (*unwind)(struct stk_frames *frames))
{
	struct stk_guard guard;

	if (stk_guard_enter(&guard)) {
		unwind(frames);
		stk_guard_exit(&guard);
	} else {
		stk_frames_cut(frames);
	}
}

static void stk_task_unwind_interrupted(struct stk_frames *frames,
					struct task_struct *task)
{
	stk_task_unwind_current(frames, stk_arch_unwind_interrupted);
}

static void stk_task_unwind_self(struct stk_frames *frames,
				 struct task_struct *task)
{
	stk_task_unwind_current(frames, stk_arch_unwind_self);
}

static void stk_task_put_user(struct stk_stack_request *request, bool remote)
{
	struct stk_event *event = request->desc->event;
	void *end = (void *)event + event->header.size;

	request->user.remote = remote;
	event->header.size = stk_ustack_put(&request->user, end) -
			     (void *)event;
}

/*
 * pi_lock keeps a sleeper asleep. It also keeps any task from becoming
 * TASK_DEAD, after which its stack is freed; put_task_stack() is not exported.
 * A task on a run queue can still be switched in, and then we try again.
 */
static bool stk_task_describe_off_cpu(struct stk_stack_request *request)
{
	struct task_struct *task = request->task;
	bool done = false, has_user = false;
	unsigned long switches;

	raw_spin_lock_irq(&task->pi_lock);
	switches = stk_task_switches(task);
	/* The count goes up before on_cpu is cleared. */
	smp_rmb();
	if (!stk_task_on_cpu(task)) {
		bool alive = !stk_task_dead(task);

		stk_task_put_stack(request->desc, task, alive,
				   alive ? stk_arch_unwind_switched_out : NULL);
		has_user = alive && stk_ustack_begin(&request->user);
		done = stk_task_stayed_out(task, switches);
	}
	raw_spin_unlock_irq(&task->pi_lock);

	if (!done || !has_user)
		return done;
	stk_task_put_user(request, true);
	return !request->user.size || stk_task_stayed_out(task, switches);
}

static void stk_task_describe_interrupted(void *data)
{
	struct stk_stack_request *request = data;

	request->done = current == request->task;
	if (!request->done)
		return;
	stk_task_put_stack(request->desc, current, true,
			   stk_task_unwind_interrupted);
	request->user.flags |= STK_UREGS_RUNNING;
	if (stk_ustack_begin(&request->user))
		stk_task_put_user(request, false);
}

static void stk_task_take_stacks(struct stk_stack_request *request)
{
	struct task_struct *task = request->task;
	int tries = STK_TASK_TRIES;

	if (task == current) {
		stk_task_put_stack(request->desc, task, true,
				   stk_task_unwind_self);
		if (stk_ustack_begin(&request->user))
			stk_task_put_user(request, true);
		return;
	}

	while (tries--) {
		/* It wakes faster than its user stack can be read; keep the rest. */
		if (tries < STK_TASK_TRIES / 4)
			request->user.size = 0;
		if (stk_task_describe_off_cpu(request))
			return;
		if (stk_smp_call_timeout(task_cpu(task),
					 stk_task_describe_interrupted,
					 request) == -ETIMEDOUT)
			break;
		if (request->done)
			return;
	}
	stk_task_put_stack(request->desc, task, false, stk_task_unreadable);
}

/* Takes a reference to the task's memory, if it has any, and reports its mappings. */
static void stk_task_prepare_user(struct stk_stack_request *request,
				  struct stk_space *space)
{
	struct stk_task_desc *desc = request->desc;
	struct stk_spaces *spaces = desc->user->spaces;
	struct task_struct *task = request->task;
	struct stk_ustack *user = &request->user;
	int err;

	rcu_read_lock();
	if (pid_alive(task)) {
		user->mm = get_task_mm(task);
		stk_space_of(spaces, space, task);
		space->pid = task_tgid_nr_ns(task, desc->ns);
	}
	rcu_read_unlock();
	if (!user->mm)
		return;

	err = desc->is_event ? 0 : stk_peek_permit(task, user->mm);
	if (err == -ESRCH) {
		stk_release_mm(user->mm);
		user->mm = NULL;
		return;
	}
	if (err)
		user->flags = STK_UREGS_DENIED;
	else if (space->id == desc->locked_space ||
		 !stk_spaces_look(spaces, space, user->mm))
		user->flags = STK_UREGS_LOCKED;
	user->space = space;
	user->exec_bitmap = stk_spaces_exec_bitmap(spaces, space);
	user->size = desc->user->ustack_size;
	user->max_words = desc->max_words;
}

void stk_task_describe(struct stk_task_desc *desc, struct task_struct *task,
		       bool with_stack)
{
	struct stk_stack_request request;
	struct stk_space space;

	if (!with_stack) {
		stk_task_put(desc, task, false);
		return;
	}
	request = (struct stk_stack_request){ desc, task, .user.task = task };
	if (desc->user)
		stk_task_prepare_user(&request, &space);
	stk_task_take_stacks(&request);
	if (!request.user.mm)
		return;
	if (request.user.flags & STK_UREGS_LOCKED)
		desc->locked_space = space.id;
	stk_release_mm(request.user.mm);
}

static void stk_task_describe_current(void *desc)
{
	stk_task_put(desc, current, true);
}

int stk_task_describe_cpu(struct stk_task_desc *desc, unsigned int cpu)
{
	return stk_smp_call_timeout(cpu, stk_task_describe_current, desc);
}
