// SPDX-License-Identifier: GPL-2.0
/* What works on this kernel, by which method, and what the rest needs. */

#include <net/netlink.h>
#include <stk/events.h>
#include <stk/netlink.h>
#include <stk/version.h>

#include "arch/arch.h"
#include "arch/trampoline.h"
#include "collect/worker.h"
#include "compat/fork.h"
#include "compat/locks.h"
#include "compat/memory.h"
#include "compat/probe_kinds.h"
#include "compat/uprobe.h"
#include "compat/watchpoint.h"
#include "control/feature.h"
#include "source/clock.h"
#include "span/shared_kretprobe.h"

struct stk_feature_row {
	enum stk_feature id;
	const char *name;
	bool works;
	const char *method;
	const char *needs;
	const char *fallback; /* the method, if it works in part */
};

#define STK_IF_LEFT_OUT(part, name) \
	(STK_LEAVES_OUT(part) ? STK_BUILD_WITH(name) : NULL)

/* What a feature needs if the module's owner has left it out, or else NULL. */
static const char *stk_feature_left_out(enum stk_feature id)
{
	switch (id) {
	case STK_FEATURE_TREE:
	case STK_FEATURE_ALL_CHILDREN:
	case STK_FEATURE_COST:
	case STK_FEATURE_STEPS:
	case STK_FEATURE_OFF_CPU:
		return STK_IF_LEFT_OUT(TREES, "trees");
	case STK_FEATURE_STALLS:
		return STK_IF_LEFT_OUT(STALLS, "stalls");
	case STK_FEATURE_CRASH:
		return STK_IF_LEFT_OUT(CRASH, "crash");
	case STK_FEATURE_RECOVER:
		return STK_IF_LEFT_OUT(RECOVER, "recover");
	case STK_FEATURE_SLEEP:
		return STK_IF_LEFT_OUT(SCHED, "sched");
	case STK_FEATURE_APP_EVENTS:
		return STK_IF_LEFT_OUT(APP_EVENTS, "app-events");
	case STK_FEATURE_CONTENTION:
	case STK_FEATURE_SPIN_WAITS:
		return STK_IF_LEFT_OUT(LOCK, "lock");
	case STK_FEATURE_SLAB:
		return STK_IF_LEFT_OUT(KMEM, "kmem");
	default:
		return NULL;
	}
}

static int stk_feature_put(struct sk_buff *reply,
			   const struct stk_feature_row *row)
{
	const char *left_out = stk_feature_left_out(row->id);
	const char *needs = left_out ?: row->works ? NULL : row->needs;
	const char *method = row->works ? row->method : row->fallback;
	struct nlattr *nest = nla_nest_start(reply, STK_A_FEATURE);

	if (!nest || nla_put_u32(reply, STK_FEATURE_A_ID, row->id) ||
	    nla_put_string(reply, STK_FEATURE_A_NAME, row->name) ||
	    (method && !left_out &&
	     nla_put_string(reply, STK_FEATURE_A_METHOD, method)) ||
	    (needs && nla_put_string(reply, STK_FEATURE_A_NEEDS, needs)))
		return -EMSGSIZE;
	nla_nest_end(reply, nest);
	return 0;
}

int stk_feature_report(struct sk_buff *reply)
{
	const bool ftrace = STK_HAS_FTRACE;
	const bool kprobes = IS_ENABLED(CONFIG_KRETPROBES);
	const bool names = IS_ENABLED(CONFIG_KALLSYMS);
	/* The other unwinders ask kallsyms where an interrupted function begins. */
	const bool sees_callers = names || IS_ENABLED(CONFIG_ARM) ||
				  IS_ENABLED(CONFIG_UNWINDER_ORC);
	const char *unwinder = STK_ARCH_UNWINDER;
	const bool tracepoints = IS_ENABLED(CONFIG_TRACEPOINTS);
	const char *tree_needs = stk_shared_kretprobe_needs();
	const bool finds_locks = (STK_CAN_FIND_LOCKS ||
				  STK_CAN_FIND_RT_LOCKS) &&
				 unwinder && names;
	const struct stk_feature_row rows[] = {
		{ STK_FEATURE_ENTRY, "function entry", ftrace, "ftrace",
		  kprobes ? STK_FTRACE_NEEDS :
			    "CONFIG_KPROBES, or " STK_FTRACE_NEEDS,
		  kprobes ? "kprobes" : NULL },
		{ STK_FEATURE_OFFSET, "offsets in a function", kprobes,
		  "kprobes", "CONFIG_KPROBES" },
		{ STK_FEATURE_RETURN, "function return", kprobes, "kretprobes",
		  "CONFIG_KPROBES" },
		{ STK_FEATURE_TREE, "call trees", kprobes,
		  tree_needs ? "a kretprobe for each function" :
			       "ftrace and one shared kretprobe",
		  "CONFIG_KPROBES" },
		{ STK_FEATURE_ALL_CHILDREN, "finding children", !tree_needs,
		  stk_arch_trampoline() ? "ftrace on " STK_ALL_CHILDREN
					  ", with stk's own trampoline" :
					  "ftrace on " STK_ALL_CHILDREN,
		  tree_needs,
		  STK_READS_CODE ?
			  "reading the code, and following a pointer from its second call on" :
			  NULL },
		{ STK_FEATURE_STEPS, "steps through a function", STK_READS_CODE,
		  "a kprobe in each block",
		  kprobes ? STK_ARCH_CHILDREN_NEEDS : "CONFIG_KPROBES" },
		{ STK_FEATURE_COST, "durations without the cost of tracing",
		  kprobes, "measured when arming", "CONFIG_KPROBES" },
		{ STK_FEATURE_OFF_CPU, "on-CPU time of calls", tracepoints,
		  "the sched_switch tracepoint", "CONFIG_TRACEPOINTS" },
		{ STK_FEATURE_KSTACK, "kernel stacks", unwinder && sees_callers,
		  unwinder,
		  unwinder ?
			  "CONFIG_KALLSYMS, or a sample can miss the caller of a function without a frame" :
			  STK_ARCH_UNWINDER_NEEDS,
		  unwinder },
		{ STK_FEATURE_NAMES, "names of functions", names, "kallsyms",
		  "CONFIG_KALLSYMS", "from --symbols, but none in modules" },
		{ STK_FEATURE_TASKS, "task dump", true,
		  "netlink dump; an IPI for running tasks" },
		{ STK_FEATURE_WORKERS, "busy workers", stk_worker_known(),
		  "the worker's own state, checked at load",
		  "a workqueue layout that stk can verify" },
		{ STK_FEATURE_LOCKS, "held locks", IS_ENABLED(CONFIG_LOCKDEP),
		  "lockdep", "CONFIG_PROVE_LOCKING" },
		{ STK_FEATURE_CGROUP, "cgroup filter", STK_HAS_CGROUP2,
		  "cgroup2", STK_CGROUP2_NEEDS },
		{ STK_FEATURE_OFFSPRING, "following a program",
		  STK_HAS_FORK_HOOK, STK_FORK_METHOD,
		  "CONFIG_TRACEPOINTS or CONFIG_KPROBES",
		  "each task's parents, which miss the last moments of an exit" },
		{ STK_FEATURE_THREAD_USTACK, "user stacks of threads", unwinder,
		  "saved registers, and pages read without a fault",
		  "the same as kernel stacks" },
		{ STK_FEATURE_EVENT_USTACK, "user stacks in events",
		  unwinder && STK_HAS_MMAP_HOOK, "a kprobe on new mappings",
		  STK_MMAP_HOOK_NEEDS },
		{ STK_FEATURE_SAMPLE_USTACK, "user stacks in samples",
		  unwinder && (STK_HAS_MMAP_HOOK || STK_CAN_CHECK_MAPPINGS),
		  STK_HAS_MMAP_HOOK ? "as in events" :
				      "a check of the mappings at each sample",
		  STK_MMAP_HOOK_NEEDS },
		{ STK_FEATURE_UPROBE, "targets in user space",
		  IS_ENABLED(CONFIG_UPROBES), "uprobes",
		  "CONFIG_UPROBE_EVENTS" },
		{ STK_FEATURE_SEMAPHORE, "USDT semaphores",
		  IS_ENABLED(CONFIG_UPROBES) && STK_HAS_SEMAPHORES,
		  "the uprobe's reference counter",
		  "CONFIG_UPROBE_EVENTS on Linux 4.20 or later" },
		{ STK_FEATURE_CLOCK, "samples by the clock",
		  !stk_clock_tick_length(), "a timer on each CPU",
		  "CONFIG_HIGH_RES_TIMERS", "the scheduler's tick" },
		{ STK_FEATURE_COUNTER, "samples by counters",
		  IS_ENABLED(CONFIG_PERF_EVENTS), "perf events",
		  "CONFIG_PERF_EVENTS" },
		{ STK_FEATURE_STALLS, "stalls", true, "a timer on each CPU",
		  NULL },
		{ STK_FEATURE_CRASH, "events on the console at a crash", true,
		  "the notifiers of an oops and a panic", NULL },
		{ STK_FEATURE_RECOVER, "captures in a memory image",
		  STK_HAS_PART(RECOVER), "pages that a scan can find",
		  "CONFIG_KPROBES" },
		{ STK_FEATURE_WATCHPOINT, "watchpoints", STK_HAS_WATCHPOINTS,
		  "the hardware's, through perf", STK_WATCHPOINTS_NEED },
		{ STK_FEATURE_SLEEP, "the scheduler's events", tracepoints,
		  "its tracepoints", "CONFIG_TRACEPOINTS" },
		{ STK_FEATURE_WALL, "time off the CPU", STK_HAS_PART(SCHED),
		  "the scheduler's events",
		  STK_IF_LEFT_OUT(SCHED, "sched") ?: "CONFIG_TRACEPOINTS",
		  "samples of the sleepers" },
		{ STK_FEATURE_TRACEPOINT, "tracepoints as targets",
		  IS_ENABLED(CONFIG_EVENT_TRACING) &&
			  IS_ENABLED(CONFIG_PERF_EVENTS),
		  "perf events",
		  "CONFIG_EVENT_TRACING and CONFIG_PERF_EVENTS" },
		{ STK_FEATURE_PATTERN, "modules that are loaded later",
		  ftrace || IS_ENABLED(CONFIG_KRETPROBES),
		  "hooked before their init runs",
		  "CONFIG_KPROBES, or " STK_FTRACE_NEEDS },
		{ STK_FEATURE_APP_EVENTS, "application events",
		  STK_HAS_FORK_HOOK, STK_EVENTS_PATH ", and " STK_FORK_METHOD,
		  "CONFIG_TRACEPOINTS or CONFIG_KPROBES",
		  STK_EVENTS_PATH ", without following forks" },
		{ STK_FEATURE_CONTENTION, "waits for locks", STK_HAS_CONTENTION,
		  "the contention tracepoints",
		  "CONFIG_TRACEPOINTS on Linux 5.19 or later, or in part CONFIG_KPROBES",
		  kprobes ? "kretprobes, for mutexes and rwsems" : NULL },
		{ STK_FEATURE_SPIN_WAITS, "waits for spinlocks",
		  STK_CAN_TIME_SPINS, "a kretprobe on their slow path",
		  STK_TIME_SPINS_NEEDS,
		  STK_HAS_CONTENTION && IS_ENABLED(CONFIG_QUEUED_SPINLOCKS) ?
			  "the contention tracepoints, which miss a lock's first waiter" :
			  NULL },
		{ STK_FEATURE_SLAB, "the kernel's allocations", tracepoints,
		  "the allocator's tracepoints", "CONFIG_TRACEPOINTS" },
		{ STK_FEATURE_CHAINS, "who holds a lock",
		  finds_locks && STK_LOCKS_HAVE_OWNERS,
		  "the waiter's entry on its own stack",
		  finds_locks ?
			  STK_LOCK_OWNERS_NEED :
		  !names ?
			  "CONFIG_KALLSYMS" :
			  "kernel stacks, and with CONFIG_PREEMPT_RT Linux 5.15 or later",
		  finds_locks ? STK_WITHOUT_OWNERS : NULL },
		{ STK_FEATURE_TIME, "times of events",
		  !stk_fast_clock_is_coarse(), STK_FAST_CLOCK_METHOD,
		  "Linux 3.17 or later, or a sched_clock() for the board",
		  "in steps of the scheduler's tick" },
	};
	int err = nla_put_string(reply, STK_A_VERSION, STK_VERSION);
	unsigned int i;

	for (i = 0; !err && i < ARRAY_SIZE(rows); i++)
		err = stk_feature_put(reply, &rows[i]);
	return err;
}
