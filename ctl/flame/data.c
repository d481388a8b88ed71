// SPDX-License-Identifier: GPL-2.0
/* Packs a profile into text. Nothing is pruned, so that a search is exact. */
#include "flame/data.h"
#include "util/progress.h"

/* XML parsers refuse very long text, and this also bounds the buffer. */
#define CHUNK_SIZE (256 << 10)
#define MAX_DIGITS 13

static void split(struct canvas *canvas, const char *class)
{
	canvas_add(canvas, "</metadata>\n<metadata class=\"%s\">", class);
	canvas_flush(canvas);
}

static inline void add_number(struct buf *out, u64 value)
{
	char *start = buf_reserve(out, MAX_DIGITS), *at = start;

	for (; value >= 32; value >>= 5)
		*at++ = '_' + (value & 31);
	*at++ = '?' + value;
	out->size += at - start;
}

static void write_names(struct canvas *canvas, const struct order *order)
{
	size_t i;

	for (i = 0; i < map_count(&order->profile->names); i++) {
		canvas_text(canvas,
			    profile_text(order->profile, order->names[i]),
			    SIZE_MAX);
		buf_add_char(&canvas->buf, '\n');
		if (canvas->buf.size >= CHUNK_SIZE)
			split(canvas, "names");
	}
}

static void write_nodes(struct canvas *canvas, const struct order *order)
{
	const struct profile *profile = order->profile;
	struct buf *out = &canvas->buf;
	struct place at = {};
	bool in_run = false;
	u64 done = 0;

	while (!canvas->err && order_next(order, &at)) {
		const struct profile_node *node = profile_at(profile, at.node);

		if (!in_run)
			add_number(out, at.depth);
		add_number(out,
			   1 + node->kind +
				   (u64)NR_KINDS * order->ranks[node->name]);
		done++;
		in_run = !node->sides && order->links[at.node].child;
		if (in_run)
			continue;
		add_number(out, 0);
		add_number(out, node->self);
		if (profile->is_diff) {
			add_number(out, profile_before(profile, at.node));
			add_number(out, node->sides);
		}
		if (out->size >= CHUNK_SIZE) {
			split(canvas, "nodes");
			progress_show("drawing: %llu%%",
				      done * 100 / profile_size(profile));
		}
	}
}

void data_write(struct canvas *canvas, const struct order *order)
{
	canvas_add(canvas, "<metadata class=\"names\">");
	write_names(canvas, order);
	split(canvas, "nodes");
	write_nodes(canvas, order);
	canvas_add(canvas, "</metadata>\n");
}
