/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calls in user space that have begun and not ended.
 *
 * A call is known by its stack pointer and its return address, not by its thread. So it
 * may move to another thread, as a coroutine does, or never end, after an exception.
 */
#ifndef STK_SPAN_USER_CALL_H
#define STK_SPAN_USER_CALL_H

#include "arch/user.h"
#include "capture/capture.h"
#include "compat/uprobe.h"
#include "span/open.h"

/* The first member of each kind's own state. */
struct stk_user_call {
	struct stk_open open; /* by process, and the stack pointer at the entry */
	const struct stk_hook *function;
	unsigned long caller;
	unsigned int owed; /* events that are lost if it is never taken */
};

struct stk_user_calls;

/*
 * These may sleep. Each call takes @size bytes. Those of processes that have ended are
 * dropped to make room, and so are their spans in @others, which may be NULL.
 */
struct stk_user_calls *stk_user_calls_create(struct stk_capture *capture,
					     size_t size,
					     struct stk_opens *others);
/* Once no handler is let in: counts what is owed, and drops every call. */
void stk_user_calls_flush(struct stk_user_calls *calls);
void stk_user_calls_destroy(struct stk_user_calls *calls);

/* May sleep. A word of the current task's memory; 0 if it can't be read. */
unsigned long stk_user_load(const struct stk_user_regs *regs,
			    unsigned long address);
/* May sleep. Word @n of the arguments, at a function's entry. */
unsigned long stk_user_argument(const struct stk_user_regs *regs,
				unsigned int n);

static inline unsigned long stk_user_register(const struct stk_user_regs *regs,
					      int index)
{
	unsigned long value = regs->values[index];

	return stk_word_size(regs->abi) == sizeof(u32) ? (u32)value : value;
}

/*
 * May sleep. Describes the call of the current task, which is at a function's entry or at
 * an exit that pops @popped. Fills in @regs as they are after the pop.
 */
bool stk_user_call_read(struct stk_user_call *call, struct stk_user_regs *regs,
			const struct stk_hook *function, u32 popped);

/* Whether @caller, which the current task has now, is where @begun was called from. */
static inline bool stk_user_call_returns_to(const struct stk_user_call *begun,
					    unsigned long caller)
{
	/* The trampoline of another tool's uretprobe starts a page, and may stand for any. */
	return begun->caller == caller ||
	       (stk_uprobe_hides_returns() && caller && PAGE_ALIGNED(caller));
}

/* May sleep. Whether the frame of @call, which began at @sp, seems to lie above @inner. */
bool stk_user_call_is_above(const struct stk_user_call *call, unsigned long sp,
			    const struct stk_user_regs *inner);

/* Enters the guard, if the current process is wanted. */
bool stk_user_calls_guard(struct stk_capture *capture, struct stk_guard *guard);

/* The rest runs inside the guard. This replaces any call of that function and key. */
bool stk_user_calls_put(struct stk_user_calls *calls,
			const struct stk_user_call *call);
/* Moves the one with this @key and @function, or with any if that is NULL, to @call. */
bool stk_user_calls_take(struct stk_user_calls *calls, unsigned long key,
			 const struct stk_hook *function,
			 struct stk_user_call *call);

/* Tells apart the processes that had one id, and the programs that one has run. */
static inline u64 stk_user_owner(const struct task_struct *task)
{
	u32 life = hash_64(stk_task_start_time(task->group_leader), 32) +
		   stk_task_exec_id(task);

	return (u64)life << 32 | task->tgid;
}

#endif /* STK_SPAN_USER_CALL_H */
