// SPDX-License-Identifier: GPL-2.0
/* kmem: the kernel's allocations, by call site or by address. */
#include "view/stack.h"
#include "print/table.h"

#define DETAILS (SHOW_OFFSET | SHOW_MODULE)

enum {
	ALLOCATED,
	REQUESTED,
	HITS,
	CROSS_CPU,
	FRAGMENTATION,
	LIVE,
	LIVE_BYTES
};

static const struct column kmem_columns[] = {
	[ALLOCATED] = { "allocated", "allocated", "ALLOCATED", COLUMN_NUMBER,
			12 },
	[REQUESTED] = { "requested", "requested", "REQUESTED", COLUMN_NUMBER,
			12 },
	[HITS] = { "hits", "hits", "HITS", COLUMN_NUMBER, 9 },
	[CROSS_CPU] = { "cross-cpu", "cross_cpu_frees", "CROSS-CPU",
			COLUMN_NUMBER, 9 },
	[FRAGMENTATION] = { "frag", "fragmentation", "FRAG", COLUMN_PERCENT,
			    7 },
	[LIVE] = { "live", "live", "LIVE", COLUMN_NUMBER, 8 },
	[LIVE_BYTES] = { "live-bytes", "live_bytes", "LIVE-BYTES",
			 COLUMN_NUMBER, 12 },
	{}
};

/* The view's rows are by a struct stack, and its side rows by address. */
struct kmem {
	struct view view;
	struct row total;
};

/* A site comes before its measures. */
static void add_to(struct row *row, const struct event *site,
		   const struct event *measure)
{
	u64 *values = row->values;

	if (measure) {
		values[LIVE] = sub_u64(values[LIVE], measure->head->count);
		values[LIVE_BYTES] = sub_u64(values[LIVE_BYTES],
					     measure->span->total);
		if (measure->span->header.flags & STK_SPAN_OTHER_CPU)
			values[CROSS_CPU] += measure->head->count;
		return;
	}
	values[ALLOCATED] += site->span->total;
	values[REQUESTED] += site->blocks->requested;
	values[HITS] += site->head->count;
	values[LIVE] += site->head->count;
	values[LIVE_BYTES] += site->span->total;
	values[FRAGMENTATION] =
		table_percent(sub_u64(values[ALLOCATED], values[REQUESTED]),
			      values[ALLOCATED]);
}

static void kmem_span(struct view *view, const struct event *site,
		      const struct event *measure)
{
	struct kmem *kmem = view_state(view);

	if (!site->blocks)
		return;
	view->key.size = 0;
	stack_load(view, site, DETAILS, &view->key);
	add_to(view_row(view, sizeof(struct row)), site, measure);
	if (site->blocks->address)
		add_to(map_get(&view->side_rows, &site->blocks->address,
			       sizeof(u64), sizeof(struct row)),
		       site, measure);
	add_to(&kmem->total, site, measure);
}

static void begin_row(struct printer *out, const char *type,
		      const struct row *row)
{
	json_begin(out, type);
	table_print_row(out, kmem_columns, row);
	print_text(out, " ");
}

static void print_table(struct view *view, bool by_address)
{
	struct map *rows = by_address ? &view->side_rows : &view->rows;
	struct printer *out = &view->out;
	size_t i;

	table_sort(rows, kmem_columns, settings_get(&view->settings, "sort"),
		   ALLOCATED);
	table_print_titles(out, kmem_columns);
	print_text(out, by_address ? " ADDRESS\n" : " CALLER\n");
	for (i = 0; i < map_count(rows); i++) {
		const void *key = map_key(map_at(rows, i));

		begin_row(out, by_address ? "address" : "caller",
			  map_at(rows, i));
		if (by_address)
			print_hex(out, "address", *(const u64 *)key, 0);
		else
			print_innermost(out, "caller", key, DETAILS);
		print_text(out, "\n");
		if (!by_address && view_has(view, "stack"))
			print_stack(out, key, "          ", DETAILS);
		json_end(out);
	}
}

static void kmem_end(struct view *view)
{
	bool by_address = view_has(view, "alloc"),
	     by_caller = view_has(view, "caller") || !by_address;
	struct kmem *kmem = view_state(view);

	if (view_has(view, "no-bulk"))
		print_text(
			&view->out,
			"# Not seen on this kernel: blocks that come or go in bulk, so some that were freed count as live\n");
	if (by_caller)
		print_table(view, false);
	print_text(&view->out, by_caller && by_address ? "\n" : "");
	if (by_address)
		print_table(view, true);
	begin_row(&view->out, "total", &kmem->total);
	print_text(&view->out, "[total]\n");
	json_flag(&view->out, "bulk_unseen", view_has(view, "no-bulk"));
	json_end(&view->out);
}

static const struct view_ops kmem_view = {
	.size = sizeof(struct kmem),
	.span = kmem_span,
	.end = kmem_end,
};

const struct analysis kmem_analysis = {
	.views = { { .ops = &kmem_view } },
	.modes = { { .meaning = { "Kernel memory still allocated", "bytes",
				  1 } } },
	.merge_option = "alloc",
	.columns = kmem_columns,
};
