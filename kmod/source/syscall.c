// SPDX-License-Identifier: GPL-2.0
/*
 * The events of system calls, straight from the two tracepoints that lie beneath them all.
 *
 * Through perf, each of some 700 would take a perf event on every CPU, and grace periods of its own
 * to remove. The records are those that the events' format files describe.
 */

#include "base/tracepoint.h"
#include "source/syscall.h"

#ifdef STK_HAS_SYSCALLS

#include <linux/compat.h>
#include <linux/ftrace.h>
#include <linux/nospec.h>
#include <linux/trace_events.h>
#include <trace/syscall.h>

#include <asm/syscall.h>

#define STK_SYSCALL_ARGS 6

struct stk_syscall_record {
	struct trace_entry common;
	int number;
	unsigned long words[STK_SYSCALL_ARGS]; /* the arguments, or the result */
};

struct stk_syscall {
	const struct stk_source *source; /* NULL unless it is wanted */
	u16 type;
	u16 size; /* of its record */
};

/* The entries, or the exits. It does not change once it is armed. */
struct stk_syscall_side {
	struct stk_tracepoint tracepoint;
	bool is_wanted;
	struct stk_syscall calls[NR_syscalls];
};

struct stk_syscalls {
	struct stk_syscall_side enter, exit;
};

/* MIPS reads two from the user's stack. A sleep there would outlast the removal of the probe. */
static __always_inline void stk_syscall_arguments(struct pt_regs *regs,
						  unsigned long *words)
{
	if (IS_ENABLED(CONFIG_MIPS))
		pagefault_disable();
	syscall_get_arguments(current, regs, words);
	if (IS_ENABLED(CONFIG_MIPS))
		pagefault_enable();
}

static __always_inline void stk_syscall_fire(const struct stk_syscall_side *side,
					     struct pt_regs *regs, bool is_exit,
					     unsigned long caller)
{
	unsigned int number = syscall_get_nr(current, regs);
	struct stk_syscall_record record;
	const struct stk_syscall *call;

	if (number >= NR_syscalls)
		return;
	call = &side->calls[array_index_nospec(number, NR_syscalls)];
	if (!call->source)
		return;
#ifdef ARCH_TRACE_IGNORE_COMPAT_SYSCALLS
	/* There, a 32-bit task's number stands for another call. */
	if (arch_trace_is_compat_syscall(regs))
		return;
#endif

	memset(&record, 0, offsetof(struct stk_syscall_record, words));
	record.common.type = call->type;
	record.common.pid = current->pid;
	record.number = number;
	if (is_exit)
		record.words[0] = syscall_get_return_value(current, regs);
	else
		stk_syscall_arguments(regs, record.words);
	stk_collect_fire(call->source,
			 &(struct stk_origin){ .kind = STK_AT_CALL,
					       .caller = caller,
					       .raw_size = call->size,
					       .raw = &record });
}

static void stk_syscall_enter(void *side, struct pt_regs *regs, long id)
{
	stk_syscall_fire(side, regs, false, _RET_IP_);
}

static void stk_syscall_exit(void *side, struct pt_regs *regs, long result)
{
	stk_syscall_fire(side, regs, true, _RET_IP_);
}

/* Anybody may give a kprobe event or a tracepoint the same name. Their @data is something else. */
static const struct syscall_metadata *stk_syscall_metadata(
	const struct trace_event_call *event)
{
	return (event->flags &
		(TRACE_EVENT_FL_CAP_ANY | TRACE_EVENT_FL_TRACEPOINT)) ==
			       TRACE_EVENT_FL_CAP_ANY ?
		       event->data :
		       NULL;
}

static int stk_syscall_take(struct stk_source *source,
			    const struct trace_event_call *event, u32 size)
{
	const struct syscall_metadata *meta = stk_syscall_metadata(event);
	struct stk_syscalls **syscalls = &source->capture->syscalls;
	struct stk_syscall_side *side;
	struct stk_syscall *call;
	unsigned int words;

	if (!meta || (unsigned int)meta->syscall_nr >= NR_syscalls)
		return -EOPNOTSUPP;
	words = event == meta->exit_event ? 1 : meta->nb_args;
	/* A newer kernel adds the strings of some calls, and then only it can make the record. */
	if (words > STK_SYSCALL_ARGS ||
	    ALIGN(size, sizeof(long)) !=
		    offsetof(struct stk_syscall_record, words) +
			    words * sizeof(long))
		return -EOPNOTSUPP;

	if (!*syscalls)
		*syscalls = kvzalloc(sizeof(**syscalls), GFP_KERNEL);
	if (!*syscalls)
		return -ENOMEM;
	side = event == meta->exit_event ? &(*syscalls)->exit :
					   &(*syscalls)->enter;
	call = &side->calls[meta->syscall_nr];
	if (call->source)
		return -EEXIST;
	*call = (struct stk_syscall){ source, event->event.type, size };
	side->is_wanted = true;
	source->capture->has_counters = true;
	return 0;
}

int stk_syscall_add(struct stk_source *source,
		    const struct stk_counter *request, struct nlattr **attrs,
		    struct netlink_ext_ack *extack)
{
	struct trace_event_file *file;
	int err = -EOPNOTSUPP;

	if (request->flags || request->period != 1 || !attrs[STK_A_PATTERN] ||
	    !attrs[STK_A_COUNT])
		return stk_refuse(
			extack, -EINVAL,
			"a system call's event needs its name, its size and a period of 1");
	file = trace_get_event_file(NULL, "syscalls",
				    nla_data(attrs[STK_A_PATTERN]));
	if (IS_ERR(file))
		return err;
	if (file->event_call->event.type == request->config)
		err = stk_syscall_take(source, file->event_call,
				       nla_get_u32(attrs[STK_A_COUNT]));
	trace_put_event_file(file);
	return err;
}

static int stk_syscalls_attach(struct stk_syscall_side *side, const char *name,
			       void *probe)
{
	return side->is_wanted ? stk_tracepoint_attach(&side->tracepoint, name,
						       probe, side) :
				 0;
}

int stk_syscalls_arm(struct stk_capture *capture)
{
	struct stk_syscalls *syscalls = capture->syscalls;

	if (!syscalls)
		return 0;
	return stk_syscalls_attach(&syscalls->enter, "sys_enter", stk_syscall_enter) ?:
		       stk_syscalls_attach(&syscalls->exit, "sys_exit",
					   stk_syscall_exit);
}

void stk_syscalls_remove(struct stk_capture *capture)
{
	if (!capture->syscalls)
		return;
	stk_tracepoint_detach(&capture->syscalls->enter.tracepoint);
	stk_tracepoint_detach(&capture->syscalls->exit.tracepoint);
	kvfree(capture->syscalls);
	capture->syscalls = NULL;
}

#endif /* STK_HAS_SYSCALLS */
