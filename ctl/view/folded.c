// SPDX-License-Identifier: GPL-2.0
/* The folded view of any stream: "outer;inner value", for flame graphs. */
#include "util/escape.h"
#include "view/view.h"

/* The key is the line, with a ';' after each frame. The list has its size after each. */
static void count_path(struct view *view, const struct path *path)
{
	struct buf *line = &view->key;
	size_t i = path->nr_kept;
	u64 *sum;

	line->size = i ? ((size_t *)view->list.data)[i - 1] : 0;
	view->list.size = i * sizeof(size_t);
	for (; i < path->nr_steps; i++) {
		escape(line, paths_label(&view->paths, &path->steps[i]),
		       ESCAPE_FOLDED);
		buf_add_char(line, ';');
		buf_add(&view->list, &line->size, sizeof(size_t));
	}
	sum = map_get(&view->rows, line->data, line->size - 1, sizeof(*sum));
	*sum += path->value;
}

static int compare_lines(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b) ?:
		       strcmp(map_key(a), map_key(b));
}

static void print_line(struct view *view, const void *sum)
{
	u64 value = meaning_scale(view->meaning, *(const u64 *)sum);

	/* Elsewhere a 0 says something: a call was made, but took no time. */
	if (!value && view->analysis->hides_zero)
		return;
	print_text(&view->out, map_key(sum));
	print_uint_in(&view->out, " ", NULL, value, "\n");
	print_spill(&view->out);
}

static void folded_print(struct view *view)
{
	view_print_rows(view, compare_lines, print_line);
	map_free(&view->rows);
}

const struct view_ops folded_view = {
	.path = count_path,
	.interval = folded_print,
	.end = folded_print,
};
