// SPDX-License-Identifier: GPL-2.0
/* lock: the waits for each kind of lock, by the function that asked for it. */
#include <fnmatch.h>

#include "view/lock_name.h"
#include "view/stack.h"
#include "print/table.h"

#define DETAILS (SHOW_OFFSET | SHOW_MODULE)

enum {
	COUNT,
	TOTAL,
	MEAN,
	MAX
};

static const struct column lock_columns[] = {
	[COUNT] = { "count", "count", "COUNT", COLUMN_NUMBER, 9 },
	[TOTAL] = { "total", "total_ns", "TOTAL(us)", COLUMN_US, 14 },
	[MEAN] = { "mean", "mean_ns", "MEAN(us)", COLUMN_US, 12 },
	[MAX] = { "max", "max_ns", "MAX(us)", COLUMN_US, 12 },
	{}
};

/* Its key is a struct lock_name, and a struct stack that starts at the caller. */
struct caller {
	struct row row;
	u64 unfinished;
};

/* Whether the function is part of the kernel's locks. The side rows keep the verdicts. */
static bool is_locking(struct view *view, const struct function *function)
{
	static const char *const patterns[] = {
		"mutex_lock*",
		"mutex_optimistic_spin*",
		"ww_mutex_lock*",
		"rt_mutex_*",
		"rt_spin_lock*",
		"rt_read_lock*",
		"rt_write_lock*",
		"rtlock_slowlock*",
		"rwbase_*",
		"rwsem_*",
		"call_rwsem_*",
		"down",
		"down.*",
		"down_common*",
		"down_read*",
		"down_write*",
		"down_interruptible*",
		"down_killable*",
		"down_timeout*",
		"percpu_down_*",
		"percpu_rwsem_wait*",
		"raw_spin_lock*",
		"raw_read_lock*",
		"raw_write_lock*",
		"do_raw_*_lock",
		"*queued_*_lock_slowpath*",
		"trace_contention_begin*",
		"do_trace_contention_begin*",
	};
	char *verdict = map_get(&view->side_rows, &function, sizeof(void *),
				sizeof(*verdict));
	const char *name = function->name + strspn(function->name, "_");
	size_t i;

	for (i = 0; !*verdict && !*function->module && i < ARRAY_SIZE(patterns);
	     i++) {
		if (!fnmatch(patterns[i], name, 0))
			*verdict = 'y';
	}
	*verdict = *verdict ?: 'n';
	return *verdict == 'y';
}

static void add_stack(struct view *view, const struct event *site)
{
	size_t start = view->key.size;
	struct stack *stack;
	u32 skip = 0;

	stack_load(view, site, DETAILS, &view->key);
	stack = (void *)(view->key.data + start);
	while (skip < stack->nr_frames) {
		u32 outer = stack_skip_inlined(stack, skip);

		if (is_locking(view, stack->frames[outer]->function)) {
			skip = outer + 1;
			continue;
		}
		if (!view_has(view, "stack"))
			skip = outer;
		break;
	}
	stack->nr_frames -= skip;
	memmove(stack->frames, stack->frames + skip,
		stack->nr_frames * sizeof(void *));
	if (stack->nr_frames && !view_has(view, "stack"))
		*stack = (struct stack){ .nr_frames = 1 };
	view->key.size = (const char *)stack_after(stack) - view->key.data;
}

static void locks_span(struct view *view, const struct event *site,
		       const struct event *measure)
{
	struct caller *caller;
	u64 *values;

	if (!measure || !site->lock)
		return;
	view->key.size = 0;
	lock_name_load(buf_extend(&view->key, sizeof(struct lock_name)), view,
		       site, site->lock->kind, site->lock->address);
	add_stack(view, site);
	caller = view_row(view, sizeof(*caller));
	values = caller->row.values;
	values[COUNT] += measure->head->count;
	values[TOTAL] += measure->span->total;
	values[MEAN] = values[TOTAL] / (values[COUNT] ?: 1);
	values[MAX] = max_u64(values[MAX], measure->span->longest);
	if (measure->span->header.flags & STK_SPAN_UNFINISHED)
		caller->unfinished += measure->head->count;
}

/* The clock starts once the stack is taken, and a spin can be shorter than that takes. */
static bool is_lower_bound(const struct lock_name *lock)
{
	return lock->kind == STK_LOCK_SPIN ||
	       lock->kind == STK_LOCK_RWLOCK_READ ||
	       lock->kind == STK_LOCK_RWLOCK_WRITE;
}

static void print_caller(struct view *view, const void *row)
{
	const struct caller *caller = row;
	const struct lock_name *lock = map_key(caller);
	const struct stack *stack = (const void *)(lock + 1);
	struct printer *out = &view->out;

	json_begin(out, "contention");
	table_print_row(out, lock_columns, &caller->row);
	print_text(out, " ");
	print_string(out, "kind", lock_kind_name(lock->kind), -10);
	print_text(out, "  ");
	print_innermost(out, "caller", stack, DETAILS);
	if (view_has(view, "per-lock")) {
		print_text(out, "  ");
		print_lock_address(out, lock);
	}
	print_remark(out, "  (at least)", "at_least", is_lower_bound(lock));
	if (caller->unfinished)
		print_uint_in(out, "  (", "unfinished", caller->unfinished,
			      " still waiting)");
	print_text(out, "\n");
	if (view_has(view, "stack"))
		print_stack(out, stack, "          ", DETAILS);
	json_end(out);
}

static void print_kinds(struct view *view, const char *key, const char *title)
{
	char *list __free(pointer) =
		xstrdup(settings_get(&view->settings, key));
	char *rest = *list ? list : NULL;

	json_open(&view->out, key, '[');
	print_text(&view->out, rest ? title : "");
	while (rest) {
		print_text(&view->out, " ");
		print_string(&view->out, NULL, strsep(&rest, " "), 0);
	}
	json_close(&view->out, ']');
	print_text(&view->out, *list ? "\n" : "");
}

static void locks_end(struct view *view)
{
	struct printer *out = &view->out;

	json_begin(out, "kinds");
	print_kinds(view, "seen", "# Seen:");
	print_kinds(view, "unseen", "# Not seen on this kernel:");
	print_remark(out, "# The first waiter of a spinlock is not seen\n",
		     "first_spinner_unseen",
		     view_has(view, "no-first-spinner"));
	json_end(out);
	table_print_titles(out, lock_columns);
	print_text(out, view_has(view, "per-lock") ?
				" KIND        CALLER  LOCK\n" :
				" KIND        CALLER\n");
	table_sort(&view->rows, lock_columns,
		   settings_get(&view->settings, "sort"), TOTAL);
	view_print_rows(view, NULL, print_caller);
}

static const struct view_ops locks_view = {
	.span = locks_span,
	.end = locks_end,
};

const struct analysis lock_analysis = {
	.views = { { .ops = &locks_view } },
	.modes = { { .meaning = { "Time waiting for locks", "microseconds",
				  NSEC_PER_USEC } } },
	.merge_option = "per-lock",
	.columns = lock_columns,
	.hides_zero = true,
};
