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

struct kmem {
	struct view view;
	struct map callers; /* struct row, by a struct stack */
	struct map addresses; /* struct row */
	struct row total;
	struct buf key;
};

static struct kmem *to_kmem(struct view *view)
{
	return container_of(view, struct kmem, view);
}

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
	struct kmem *kmem = to_kmem(view);
	struct buf *key = &kmem->key;

	if (!site->blocks)
		return;
	key->size = 0;
	stack_load(view, site, DETAILS, key);
	add_to(map_get(&kmem->callers, key->data, key->size,
		       sizeof(struct row)),
	       site, measure);
	if (site->blocks->address)
		add_to(map_get(&kmem->addresses, &site->blocks->address,
			       sizeof(u64), sizeof(struct row)),
		       site, measure);
	add_to(&kmem->total, site, measure);
}

static void print_caller(struct view *view, const struct row *row)
{
	struct printer *out = &view->out;

	print_innermost(out, "caller", map_key(row), DETAILS);
	print_text(out, "\n");
	if (view_has(view, "stack"))
		print_stack(out, map_key(row), "          ", DETAILS);
}

static void print_address(struct view *view, const struct row *row)
{
	print_hex(&view->out, "address", *(const u64 *)map_key(row), 0);
	print_text(&view->out, "\n");
}

static void begin_row(struct printer *out, const char *type,
		      const struct row *row)
{
	json_begin(out, type);
	table_print_row(out, kmem_columns, row);
	print_text(out, " ");
}

static void print_table(struct view *view, struct map *rows, const char *type,
			const char *title,
			void (*print_name)(struct view *view,
					   const struct row *row))
{
	size_t i;

	table_sort(rows, kmem_columns, settings_get(&view->settings, "sort"),
		   ALLOCATED);
	table_print_titles(&view->out, kmem_columns);
	print_text(&view->out, title);
	for (i = 0; i < map_count(rows); i++) {
		begin_row(&view->out, type, map_at(rows, i));
		print_name(view, map_at(rows, i));
		json_end(&view->out);
	}
}

static void kmem_end(struct view *view)
{
	bool by_address = view_has(view, "alloc"),
	     by_caller = view_has(view, "caller") || !by_address;
	struct kmem *kmem = to_kmem(view);

	if (view_has(view, "no-bulk"))
		print_text(
			&view->out,
			"# Not seen on this kernel: blocks that come or go in bulk, so some that were freed count as live\n");
	if (by_caller)
		print_table(view, &kmem->callers, "caller", " CALLER\n",
			    print_caller);
	print_text(&view->out, by_caller && by_address ? "\n" : "");
	if (by_address)
		print_table(view, &kmem->addresses, "address", " ADDRESS\n",
			    print_address);
	begin_row(&view->out, "total", &kmem->total);
	print_text(&view->out, "[total]\n");
	json_flag(&view->out, "bulk_unseen", view_has(view, "no-bulk"));
	json_end(&view->out);
}

static void kmem_free(struct view *view)
{
	struct kmem *kmem = to_kmem(view);

	map_free(&kmem->callers);
	map_free(&kmem->addresses);
	buf_free(&kmem->key);
}

static const struct view_ops kmem_view = {
	.size = sizeof(struct kmem),
	.span = kmem_span,
	.end = kmem_end,
	.free = kmem_free,
};

const struct analysis kmem_analysis = {
	.views = { { .ops = &kmem_view } },
	.modes = { { .meaning = { "Kernel memory still allocated", "bytes",
				  1 } } },
	.merge_option = "alloc",
	.columns = kmem_columns,
};
