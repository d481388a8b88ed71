// SPDX-License-Identifier: GPL-2.0
/* Writes a profile as folded text. */
#include "flame/order.h"
#include "util/escape.h"
#include "util/file.h"

#define SPILL_SIZE (64 << 10)

static u64 scaled_before(const struct profile *profile, u32 node)
{
	u64 value = profile_before(profile, node);
	double scaled = value * profile->scale + 0.5;

	if (profile->scale == 1)
		return value;
	return scaled >= 0x1p64 ? UINT64_MAX : (u64)scaled;
}

/* In a difference, 0 would say that the stack was not there. */
static void add_value(struct buf *out, const struct profile *profile, u64 value,
		      bool is_there)
{
	buf_add_char(out, ' ');
	profile_format(out, max_u64(value, profile->is_diff && is_there),
		       profile->decimals);
}

static void add_values(struct buf *out, const struct profile *profile, u32 node)
{
	const struct profile_node *at = profile_at(profile, node);

	if (profile->is_diff)
		add_value(out, profile, scaled_before(profile, node),
			  at->sides & SIDE_BEFORE);
	add_value(out, profile, at->self, at->sides & SIDE_AFTER);
	buf_add_char(out, '\n');
}

int profile_write_folded(const struct profile *profile, int fd,
			 const char *name)
{
	struct buf __free(buf) out = {}, line = {}, starts = {};
	struct place at = {};
	struct order __free(order) order;
	int err = 0;

	order_init(&order, profile);
	buf_add(&starts, &line.size, sizeof(size_t));
	while (!err && order_next(&order, &at)) {
		const struct profile_node *node = profile_at(profile, at.node);

		line.size = ((size_t *)starts.data)[at.depth - 1];
		escape(&line, profile_text(profile, node->name), ESCAPE_FOLDED);
		if (node->sides) {
			buf_add(&out, line.data, line.size);
			add_values(&out, profile, at.node);
		}
		buf_add_char(&line, ';');
		starts.size = at.depth * sizeof(size_t);
		buf_add(&starts, &line.size, sizeof(size_t));
		if (out.size >= SPILL_SIZE)
			err = file_write(fd, name, &out);
	}
	if (err)
		return err;
	return file_write(fd, name, &out);
}
