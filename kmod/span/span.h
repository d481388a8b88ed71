/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A span source begins and ends spans by itself: through the kernel's tracepoints, and
 * through kprobes where those are missing.
 */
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

/* Only @size and @arm are required. */
struct stk_span_ops {
	size_t size; /* of the state, which starts with a struct stk_span_source */

	/* These may sleep. */
	int (*arm)(struct stk_span_source *spans,
		   struct netlink_ext_ack *extack);
	/*
	 * The first runs once the capture is live, and the second after it is disarmed. They
	 * return -EAGAIN to have the sink drained, and are then called again.
	 */
	int (*seed)(struct stk_span_source *spans);
	int (*close)(struct stk_span_source *spans);
	void (*destroy)(struct stk_span_source *spans);
	/* How to hook a function of this kind; STK_METHOD_NONE if it takes none. */
	enum stk_hook_method (*method)(unsigned int kind);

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
	struct stk_tracepoint probes[STK_MAX_TRACEPOINTS];
	unsigned int probe_count;
	unsigned int next_bucket; /* of the closing */
};

/* May sleep. Returns the zeroed state, which is @capture->spans too; or NULL. */
void *stk_span_create(struct stk_capture *capture,
		      const struct stk_span_ops *ops);

/* The steps of a capture's life, in order. They may sleep, and take NULL. */
int stk_span_seed(struct stk_span_source *spans);
void stk_span_open(struct stk_span_source *spans);
void stk_span_disarm(struct stk_span_source *spans);
int stk_span_close(struct stk_span_source *spans);
void stk_span_destroy(struct stk_span_source *spans);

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

/* Inside the guard: the event for a site, with the flags for its span in @span. NULL if lost. */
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
