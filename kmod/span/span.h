/* SPDX-License-Identifier: GPL-2.0 */
/* A span source begins and ends spans: through tracepoints, and the hooks that it takes. */
#ifndef STK_SPAN_SPAN_H
#define STK_SPAN_SPAN_H

#include "base/tracepoint.h"
#include "capture/capture.h"
#include "span/open.h"

#define STK_MAX_TRACEPOINTS 6

/* What a span source keeps from the entry of a hooked call until its return. */
struct stk_call_note {
	unsigned long words[3];
	bool stacked; /* not the span source's */
};

struct ftrace_ops;
struct kretprobe_instance;
struct stk_ftrace;
struct stk_kind;
struct stk_pointer_site;
struct stk_span_source;
struct stk_step;
struct stk_user_call;
struct stk_user_regs;

/* The handlers of a kretprobe, and the size of what they keep for a call. */
struct stk_return_ops {
	size_t data_size;
	int (*enter)(struct kretprobe_instance *ri, struct pt_regs *regs);
	int (*leave)(struct kretprobe_instance *ri, struct pt_regs *regs);
	/* In place of @enter, if there is no room for the call. May be NULL. */
	void (*miss)(struct stk_span_source *spans, const struct stk_hook *hook,
		     struct pt_regs *regs);
};

/* Only @size and @create are required. */
struct stk_span_ops {
	size_t size; /* of the state, which starts with a struct stk_span_source */
	bool needs_hooks; /* it sees nothing without them */
	bool sees_all_hits; /* so what it rejects can be accounted for */
	bool takes_sources; /* with their programs */

	/*
	 * The steps of its life, in order. They may sleep. The state starts zeroed, and gets
	 * @stop, @destroy and @release even if @create fails.
	 */
	int (*create)(struct stk_span_source *spans, const struct nlattr *attr,
		      struct netlink_ext_ack *extack);
	/* After the hooks are armed, and before the capture goes live. */
	int (*arm)(struct stk_span_source *spans,
		   struct netlink_ext_ack *extack);
	/* Once it is live. -EAGAIN has the sink drained, and this called again. */
	int (*seed)(struct stk_span_source *spans);
	/* Adds to the reply to STK_CMD_START. */
	int (*report)(struct stk_span_source *spans, struct sk_buff *reply);
	/* Only for a span that takes samples, and hooks nothing: tells how far apart they were. */
	void (*resolution)(struct stk_span_source *spans,
			   struct stk_resolution *resolution);
	/* STK_CMD_NARROW. Returns the number of hooks that are left. */
	int (*narrow)(struct stk_span_source *spans,
		      struct netlink_ext_ack *extack);
	/* STK_CMD_SKIPPED. */
	void (*tell_skipped)(struct stk_span_source *spans,
			     struct sk_buff *reply);
	/* No handler is let in any more, but the hooks are still there. */
	void (*stop)(struct stk_span_source *spans);
	/* After the capture is disarmed, if its owner asks. -EAGAIN as for @seed. */
	int (*close)(struct stk_span_source *spans);
	void (*destroy)(struct stk_span_source *spans);
	/* Frees what a task that was preempted in @ftrace_call reads. The sink is gone. */
	void (*release)(struct stk_span_source *spans);

	/* How to hook a function of this kind without ftrace; STK_METHOD_NONE if it takes none. */
	enum stk_hook_method (*method)(unsigned int kind);
	/* Under the lock of hooks: an ftrace site is accepted, or its module goes. */
	int (*add_site)(struct stk_span_source *spans,
			const struct stk_kind *kind);
	void (*drop_site)(struct stk_span_source *spans, unsigned long site);
	/* The same: STK_HOOK_STEP, on the function that the hooks have the @name of. */
	int (*add_steps)(struct stk_span_source *spans,
			 struct stk_hook *request,
			 struct netlink_ext_ack *extack);
	/* The same: the hooks in a new module are armed, or text is about to be freed. */
	void (*hooked_late)(struct stk_span_source *spans);
	void (*drop_text)(struct stk_span_source *spans, unsigned long start,
			  unsigned long size);

	/* The kernel calls these itself, in any context. The first has the state in @ops. */
	void (*ftrace_call)(unsigned long site, unsigned long caller,
			    struct ftrace_ops *ops, struct ftrace_regs *fregs);
	const struct stk_return_ops
		*kretprobe; /* in place of @called and @returned */
	/* For stk_kprobe_add_site() and stk_kprobe_add_step(), in any context. */
	void (*site_hit)(struct stk_span_source *spans,
			 const struct stk_pointer_site *site,
			 struct pt_regs *regs);
	void (*step_hit)(struct stk_span_source *spans,
			 const struct stk_step *step);

	/* At a crash, with interrupts off: prints what is open in the current task. */
	void (*print_open)(struct stk_span_source *spans);
	/* Adds the memory of the open spans to the capture's page list. May sleep. */
	void (*locate_open)(struct stk_span_source *spans,
			    struct stk_vmcore_capture *layout);

	/* For uprobes, outside the guard; they may sleep. Without the first, it takes none. */
	bool (*takes_uprobe)(unsigned int kind);
	void (*user_called)(struct stk_span_source *spans,
			    const struct stk_user_call *call,
			    const struct stk_user_regs *regs);
	void (*user_returned)(struct stk_span_source *spans,
			      const struct stk_user_call *call,
			      const struct stk_origin *origin);
	/* The function jumps to code that has no uprobes. */
	void (*user_left)(struct stk_span_source *spans,
			  const struct stk_user_call *call);

	/* These run inside the guard. The first returns whether the second is wanted. */
	bool (*called)(struct stk_span_source *spans,
		       const struct stk_guard *guard,
		       const struct stk_origin *origin, unsigned int kind,
		       struct stk_call_note *note);
	void (*returned)(struct stk_span_source *spans,
			 const struct stk_guard *guard,
			 const struct stk_origin *origin,
			 const struct stk_call_note *note);
	/* Takes the clock's samples in place of the sink. */
	void (*sample)(struct stk_span_source *spans, struct stk_event *sample);
};

struct stk_span_source {
	struct stk_capture *capture;
	const struct stk_span_ops *ops;
	/* Until then, spans are followed and time stands still. */
	bool open;
	bool uses_ftrace; /* for the functions that have a site */
	bool hooks_all; /* every site, whether or not it was asked for */
	struct stk_ftrace *
		own_ftrace; /* the only one that hooks source/dummy.c; or NULL */
	struct stk_tracepoint probes[STK_MAX_TRACEPOINTS];
	unsigned int probe_count;
	unsigned int next_bucket; /* of the closing */
};

extern const struct stk_span_ops stk_heap_ops, stk_locks_ops, stk_slab_ops,
	stk_sampled_sleep_ops, stk_sleep_ops, stk_stalls_ops, stk_switches_ops,
	stk_tree_ops;

/* Without a span, a table that is empty. */
static inline const struct stk_span_ops *stk_span_ops(
	const struct stk_capture *capture)
{
	static const struct stk_span_ops none;

	return capture->span ? capture->span->ops : &none;
}

static inline bool stk_span_hooks_all(const struct stk_capture *capture)
{
	return capture->span && capture->span->hooks_all;
}

/* May sleep. Sets @capture->span, even if @ops->create then fails. */
int stk_span_create(struct stk_capture *capture, const struct stk_span_ops *ops,
		    const struct nlattr *attr, struct netlink_ext_ack *extack);

/* After @seed, for @stop, and for @release. They may sleep, and take NULL. */
void stk_span_open(struct stk_span_source *spans);
void stk_span_disarm(struct stk_span_source *spans);
void stk_span_release(struct stk_span_source *spans);

/* For @arm. The probe's data is @spans. -EOPNOTSUPP if there is no such tracepoint. */
int stk_span_attach(struct stk_span_source *spans, const char *name,
		    void *probe);

/* For @close: has @ends, whose data is @spans, end all that are open. */
int stk_span_sweep(struct stk_span_source *spans, struct stk_opens *opens,
		   bool (*ends)(struct stk_open *open, void *data));

/* For @create: refuses a capture that collects anything but the task and its kernel stack. */
int stk_span_check_collect(const struct stk_capture *capture,
			   struct netlink_ext_ack *extack);

static inline enum stk_hook_method stk_span_method(
	const struct stk_span_source *spans, unsigned int kind)
{
	return spans->ops->method ? spans->ops->method(kind) : STK_METHOD_NONE;
}

/* Nanoseconds since the start. Any context. */
static __always_inline u64 stk_span_now(const struct stk_span_source *spans)
{
	/* Pairs with stk_span_open(). */
	return smp_load_acquire(&spans->open) ?
		       stk_capture_elapsed(spans->capture) :
		       0;
}

/* Enters the guard, if @spans may use its locks and its table. Any context. */
static __always_inline bool stk_span_enter(struct stk_span_source *spans,
					   struct stk_guard *guard)
{
	if (!stk_guard_enter(guard))
		return false;
	if (likely(stk_capture_admit(spans->capture))) {
		if (likely(!guard->outer))
			return true;
		stk_capture_lose(spans->capture, STK_LOSS_NESTED, 1);
	}
	stk_guard_exit(guard);
	return false;
}

/* Inside the guard: the event that begins a span, with its flags in @span. NULL if lost. */
struct stk_event *stk_span_take(struct stk_span_source *spans,
				const struct stk_guard *guard,
				const struct stk_origin *origin,
				struct stk_span *span);

/* The same, and NULL too if the filter rejects it. */
static __always_inline struct stk_event *stk_span_collect(
	struct stk_span_source *spans, const struct stk_guard *guard,
	const struct stk_origin *origin, struct stk_span *span)
{
	if (!stk_capture_pass(spans->capture, stk_in_interrupt(origin->kind)))
		return NULL;
	return stk_span_take(spans, guard, origin, span);
}

/* Inside the guard, at a function's entry: word @n of its arguments, or 0. */
unsigned long stk_span_argument(const struct stk_origin *origin,
				unsigned int n);

#endif /* STK_SPAN_SPAN_H */
