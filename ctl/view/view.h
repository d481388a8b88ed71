/* SPDX-License-Identifier: GPL-2.0 */
/* The consumer that shows a stream, and what each kind of view provides. */
#ifndef STKCTL_VIEW_VIEW_H
#define STKCTL_VIEW_VIEW_H

#include "module/filter.h"
#include "record/stream.h"
#include "record/symtab.h"
#include "view/analysis.h"
#include "view/cut.h"
#include "view/hit.h"
#include "view/join.h"
#include "view/path.h"
#include "view/phrase.h"
#include "view/queue.h"
#include "view/tree.h"
#include "print/print.h"

/* The first member of each view's own state. */
struct view {
	struct consumer consumer;
	const struct view_ops *ops;
	const struct analysis *analysis;
	const struct meaning *meaning;
	struct settings settings; /* of the first recording */
	struct printer out;
	struct symtab symbols;
	struct join join;
	struct queue queue;
	struct hits hits;
	struct paths paths;
	struct tree tree; /* of the event that is being shown, if it has one */
	struct cut cut;
	/* For each kind of view to use as it likes. They are freed for it. */
	struct map rows, side_rows;
	struct buf key, list;
	const struct filter *only; /* the events to show; NULL for all */
	const char *sysroot; /* or NULL */
	bool merging; /* there are several recordings */
	bool is_nested; /* in another view, so it has no banner */
	bool samples_only; /* of a firing: neither its cause nor its tasks */
	unsigned int recording; /* the present one, from 1 */
	unsigned int word_bits; /* of its kernel */
	bool is_mips;
	struct rec_time time; /* of the interval that ends; or zeroed */
};

/* The state starts zeroed. Nothing is required. */
struct view_ops {
	size_t size; /* of the state, if that is more than a struct view */
	bool has_hits; /* it names or prints what fired */
	bool in_order; /* it gets its events in order of time */
	void (*begin)(struct view *view);
	void (*event)(struct view *view, const struct event *event);
	/*
	 * In place of that for spans: each site as it comes, with no @measure, and again with
	 * each of its measures.
	 */
	void (*span)(struct view *view, const struct event *site,
		     const struct event *measure);
	/* For each path of an event, before @event. */
	void (*path)(struct view *view, const struct path *path);
	/* For every record, after all else has been done with it. */
	void (*record)(struct view *view, const struct stk_header *record,
		       const struct event *event);
	void (*interval)(struct view *view);
	void (*end)(struct view *view);
	void (*free)(struct view *view);
};

/* The views that another file names. One that only its own descriptor names is static. */
extern const struct view_ops chains_view;
extern const struct view_ops diff_view;
extern const struct view_ops folded_view;
extern const struct view_ops graph_view;
extern const struct view_ops script_view;
extern const struct view_ops shares_view;
extern const struct view_ops summary_view;
extern const struct view_ops switch_map_view;
extern const struct view_ops switches_view;
extern const struct view_ops tasks_view;
extern const struct view_ops trace_view;

/* Reads a value of --format. */
int view_parse_format(const char *name, enum format *format);

/* Picks the view for a stream that has these @settings, unless @ops names one. Copies them. */
int view_open(const struct view_ops *ops, const struct settings *settings,
	      bool merging, struct consumer **consumer);

/* The same with these @ops, for a caller that has more to set up. */
struct view *view_create(const struct view_ops *ops,
			 const struct settings *settings, bool merging);

/* Fails if streams with these settings cannot share a view. */
int view_check_merge(const struct settings *first,
		     const struct settings *other);

static inline struct view *to_view(struct consumer *consumer)
{
	return container_of(consumer, struct view, consumer);
}

/* The struct that @view is the first member of. */
static inline void *view_state(struct view *view)
{
	return view;
}

/* The row whose key is @view->key. A new one is zeroed. */
static inline void *view_row(struct view *view, size_t size)
{
	return map_get(&view->rows, view->key.data, view->key.size, size);
}

/* The frame at @address of the kernel, as it was named at the time of @event. */
static inline const struct frame *view_frame(struct view *view,
					     const struct event *event,
					     u64 address, bool is_return)
{
	return symtab_frame(&view->symbols, address, is_return,
			    event->head->epoch);
}

/* Prints each row, in the order of @compare unless that is NULL. */
void view_print_rows(struct view *view,
		     int (*compare)(const void *a, const void *b),
		     void (*print)(struct view *view, const void *row));

bool view_wants(const struct view *view, const struct event *event);

/* Hands @event to the view, if that wants it. */
void view_show(struct view *view, const struct event *event);

/* Whether the command had this long option. */
static inline bool view_has(const struct view *view, const char *option)
{
	return settings_has(&view->settings, option);
}

#endif /* STKCTL_VIEW_VIEW_H */
