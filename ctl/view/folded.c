// SPDX-License-Identifier: GPL-2.0
/* The folded view of any stream: "outer;inner value", for flame graphs. */
#include "util/escape.h"
#include "view/path.h"

struct folded {
	struct view view;
	struct paths paths;
	struct map values; /* u64, by line */
	struct buf line; /* each frame with a ';' after it */
	struct buf ends; /* size_t: of @line, after each frame */
};

static struct folded *to_folded(struct view *view)
{
	return container_of(view, struct folded, view);
}

static void count_path(struct view *view, const struct path *path)
{
	struct folded *folded = to_folded(view);
	struct buf *line = &folded->line;
	size_t i = path->nr_kept;
	u64 *sum;

	line->size = i ? ((size_t *)folded->ends.data)[i - 1] : 0;
	folded->ends.size = i * sizeof(size_t);
	for (; i < path->nr_steps; i++) {
		escape(line, paths_label(&folded->paths, &path->steps[i]),
		       ESCAPE_FOLDED);
		buf_add_char(line, ';');
		buf_add(&folded->ends, &line->size, sizeof(size_t));
	}
	sum = map_get(&folded->values, line->data, line->size - 1,
		      sizeof(*sum));
	*sum += path->value;
}

static void folded_begin(struct view *view)
{
	paths_init(&to_folded(view)->paths, view, count_path);
}

static void folded_event(struct view *view, const struct event *event)
{
	paths_add(&to_folded(view)->paths, event);
}

static int compare_lines(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b) ?:
		       strcmp(map_key(a), map_key(b));
}

static void folded_print(struct view *view)
{
	const struct meaning *meaning = meaning_of(&view->settings);
	struct map *values = &to_folded(view)->values;
	size_t i;

	map_sort(values, compare_lines);
	for (i = 0; i < map_count(values); i++) {
		const u64 *sum = map_at(values, i);
		u64 value = meaning_scale(meaning, *sum);

		/* Elsewhere a 0 says something: a call was made, but took no time. */
		if (!value && view->analysis->hides_zero)
			continue;
		print_text(&view->out, map_key(sum));
		print_text(&view->out, " ");
		print_uint(&view->out, NULL, value, 0);
		print_text(&view->out, "\n");
		print_spill(&view->out);
	}
	map_free(values);
}

static void folded_free(struct view *view)
{
	struct folded *folded = to_folded(view);

	paths_free(&folded->paths);
	map_free(&folded->values);
	buf_free(&folded->line);
	buf_free(&folded->ends);
}

const struct view_ops folded_view = {
	.size = sizeof(struct folded),
	.begin = folded_begin,
	.event = folded_event,
	.interval = folded_print,
	.end = folded_print,
	.free = folded_free,
};
