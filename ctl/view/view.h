/* SPDX-License-Identifier: GPL-2.0 */
/* The sink that shows a stream, and what each kind of view provides. */
#ifndef STKCTL_VIEW_VIEW_H
#define STKCTL_VIEW_VIEW_H

#include "record/stream.h"
#include "symbol/symtab.h"
#include "view/join.h"
#include "view/queue.h"
#include "view/print.h"

/* The first member of each view's own state. */
struct view {
	struct sink sink;
	const struct view_ops *ops;
	struct settings settings; /* of the first recording */
	struct printer out;
	struct symtab symbols;
	struct join join;
	struct queue queue;
	bool merging; /* there are several recordings */
	bool is_nested; /* in another view, so it has no banner */
	bool samples_only; /* of a firing: neither its cause nor its tasks */
	unsigned int recording; /* the present one, from 1 */
	unsigned int word_bits; /* of its kernel */
	struct rec_time time; /* of the interval that ends; or zeroed */
};

/* The state starts zeroed. Only @event is required. */
struct view_ops {
	size_t size;
	bool in_order; /* it gets its events in order of time */
	void (*begin)(struct view *view);
	void (*event)(struct view *view, const struct event *event);
	/* For every record, after all else has been done with it. */
	void (*record)(struct view *view, const struct stk_header *record,
		       const struct event *event);
	void (*interval)(struct view *view);
	void (*end)(struct view *view);
	void (*free)(struct view *view);
};

extern const struct view_ops firing_view;
extern const struct view_ops folded_view;
extern const struct view_ops graph_view;
extern const struct view_ops stacks_view;
extern const struct view_ops summary_view;
extern const struct view_ops tasks_view;
extern const struct view_ops threads_view;
extern const struct view_ops trace_view;

/* Reads a value of --format. */
int view_parse_format(const char *name, enum format *format);

/* Picks the view for a stream that has these @settings, and copies them. */
int view_open(const struct settings *settings, bool merging,
	      struct sink **sink);

/* The same with these @ops, for a caller that has more to set up. */
struct view *view_create(const struct view_ops *ops,
			 const struct settings *settings, bool merging);

/* Fails if streams with these settings cannot share a view. */
int view_check_merge(const struct settings *first,
		     const struct settings *other);

/* Whether the command had this long option. */
static inline bool view_has(const struct view *view, const char *option)
{
	return settings_has(&view->settings, option);
}

#endif /* STKCTL_VIEW_VIEW_H */
