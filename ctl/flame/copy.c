// SPDX-License-Identifier: GPL-2.0
/* Copies stacks between profiles, scaled or reversed. */
#include <stdlib.h>

#include "flame/profile.h"
#include "util/progress.h"

#define PROGRESS_STEP 65536

struct copy {
	struct profile *to;
	const struct profile *from;
	u32 *names; /* by the number in @from */
};

static struct copy copy_begin(struct profile *to, const struct profile *from)
{
	size_t count = map_count(&from->names), i;
	struct copy copy = { to, from, xzalloc((count + 1) * sizeof(u32)) };

	for (i = 0; i < count; i++) {
		const char *text = profile_text(from, i);

		copy.names[i] = profile_name(to, text, strlen(text));
	}
	return copy;
}

static u32 copy_node(const struct copy *copy, u32 parent, u32 node)
{
	const struct profile_node *at = profile_at(copy->from, node);

	return profile_child(copy->to, parent, copy->names[at->name], at->kind);
}

int profile_add_scaled(struct profile *to, const struct profile *from,
		       const struct meaning *meaning)
{
	u32 *twins __free(pointer) =
		xzalloc((profile_size(from) + 1) * sizeof(u32));
	struct copy copy = copy_begin(to, from);
	int err = 0;
	u32 node;

	for (node = 1; !err && node < profile_size(from); node++) {
		const struct profile_node *at = profile_at(from, node);
		u64 value = meaning_scale(meaning, at->self);

		twins[node] = copy_node(&copy, twins[at->parent], node);
		if (value || (at->sides && to->will_compare))
			err = profile_count(to, twins[node], value);
	}
	free(copy.names);
	return err;
}

static u32 copy_reversed(const struct copy *copy, u32 leaf)
{
	const struct profile *from = copy->from;
	u32 phase = PROFILE_ROOT, end = PROFILE_ROOT, node;

	for (node = leaf; node; node = profile_at(from, node)->parent) {
		if (profile_at(from, node)->kind >= KIND_RUNNING)
			phase = node;
	}
	if (phase)
		end = copy_node(copy, end, phase);
	for (node = leaf; node; node = profile_at(from, node)->parent) {
		if (node != phase)
			end = copy_node(copy, end, node);
	}
	return end;
}

/* The sums fitted in @from, so counting cannot fail. */
static void reverse_side(const struct copy *copy, bool is_before)
{
	const struct profile *from = copy->from;
	u32 node;

	for (node = 1; node < profile_size(from); node++) {
		const struct profile_node *at = profile_at(from, node);

		if (at->sides & (is_before ? SIDE_BEFORE : SIDE_AFTER))
			profile_count(copy->to, copy_reversed(copy, node),
				      is_before ? profile_before(from, node) :
						  at->self);
		if (node % PROGRESS_STEP == 0)
			progress_show("reversing: %llu%%",
				      node * 100ULL / profile_size(from));
	}
}

void profile_reverse(struct profile *to, const struct profile *from)
{
	struct copy copy = copy_begin(to, from);

	if (from->unit)
		profile_set_unit(to, from->unit);
	to->decimals = from->decimals;
	if (from->is_diff) {
		reverse_side(&copy, true);
		profile_begin_after(to);
		to->scale = from->scale;
	}
	reverse_side(&copy, false);
	free(copy.names);
}
