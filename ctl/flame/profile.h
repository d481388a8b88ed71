/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks with values, from any source, as a prefix tree of named frames. */
#ifndef STKCTL_FLAME_PROFILE_H
#define STKCTL_FLAME_PROFILE_H

#include "record/meaning.h"
#include "util/map.h"

/* The picture's script knows these numbers. */
enum frame_kind {
	KIND_UNKNOWN,
	KIND_TASK, /* the name of one */
	KIND_KERNEL,
	KIND_USER,
	KIND_JIT,
	KIND_NOTE, /* no function: "[stack cut]", "--" */
	KIND_RUNNING, /* these three are in the order of enum phase */
	KIND_WAITING,
	KIND_ASLEEP,
	NR_KINDS
};

static inline enum frame_kind kind_of_phase(enum phase phase)
{
	return KIND_RUNNING + phase - PHASE_RUNNING;
}

/* Every stack starts here. It has no name, and is nobody's child. */
#define PROFILE_ROOT 0

/* Of a difference. A plain profile has only the first. The script knows these too. */
enum side {
	SIDE_AFTER = 1 << 0,
	SIDE_BEFORE = 1 << 1,
};

/* A child's number is always above its parent's. */
struct profile_node {
	u64 self; /* of the stack that ends here */
	u32 parent;
	u32 name : 26;
	u32 kind : 4;
	u32 sides : 2; /* enum side: where a stack ends here, even with a value of 0 */
};

/* Empty when zeroed. */
struct profile {
	char *title; /* or NULL */
	char *unit; /* in the plural; NULL if the input does not say */
	struct buf lines; /* of the header, each with a NUL */
	u64 total;
	unsigned int decimals; /* so many digits of each value follow the point */
	bool has_losses; /* a text that it was read from shows some */

	/* The other side of a difference: see profile_begin_after(). */
	bool will_compare; /* set before the first side is read */
	bool is_diff;
	u64 total_before;
	double scale; /* what before is multiplied by, as it is shown */
	struct buf before; /* u64, for the nodes that there were */

	struct buf fractions[2]; /* u64, by node, for each side as it was read */

	struct buf nodes; /* struct profile_node */
	struct map names;
	struct profile_slot *slots;
	size_t nr_slots;
	size_t nr_used;
};

/*
 * The number of a name, which may hold any byte but NUL and need not end with
 * one. It is kept as it is, and escaped on output.
 */
u32 profile_name(struct profile *profile, const char *text, size_t length);

/*
 * Finds or adds a frame above @parent. Names alone tell frames apart, so that
 * input with kinds merges with input without; the first known kind stays.
 * KIND_UNKNOWN is right for stkctl's phases and notes, which are known by name.
 */
u32 profile_child(struct profile *profile, u32 parent, u32 name,
		  enum frame_kind kind);

/* To add a stack: this for each frame, outermost first, then profile_count(). */
static inline u32 profile_step(struct profile *profile, u32 parent,
			       const char *text, size_t length,
			       enum frame_kind kind)
{
	return profile_child(profile, parent,
			     profile_name(profile, text, length), kind);
}

/* Adds to the stack that ends at @node, not the root. Fails on overflow. */
int profile_count(struct profile *profile, u32 node, u64 value);

/* The same for a part of 1, which counts only after profile_settle(). */
void profile_count_fraction(struct profile *profile, u32 node, u32 billionths);

/*
 * Once all is counted, picks @decimals and scales the values by it. Returns false
 * if they are too large to keep every decimal.
 */
bool profile_settle(struct profile *profile);

/* Adds @value, which has @decimals, as "1234.5": with no more of them than it needs. */
void profile_format(struct buf *out, u64 value, unsigned int decimals);

/* The first title stays. */
void profile_set_title(struct profile *profile, const char *title);

/* Fails if the profile has another unit. */
int profile_set_unit(struct profile *profile, const char *unit);

__printf(2, 3) void profile_add_line(struct profile *profile,
				     const char *format, ...);

/* Makes all so far the earlier side of a difference. */
void profile_begin_after(struct profile *profile);

void profile_free(struct profile *profile);

static inline u32 profile_size(const struct profile *profile)
{
	return buf_count(&profile->nodes, struct profile_node);
}

static inline struct profile_node *profile_at(const struct profile *profile,
					      u32 node)
{
	return (struct profile_node *)profile->nodes.data + node;
}

static inline const char *profile_text(const struct profile *profile, u32 name)
{
	return map_key(map_at(&profile->names, name));
}

static inline u64 profile_before(const struct profile *profile, u32 node)
{
	return node < buf_count(&profile->before, u64) ?
		       ((const u64 *)profile->before.data)[node] :
		       0;
}

/*
 * Adds the stacks of @from in the unit of @meaning. Those that come to 0 are kept
 * only for a difference, in which they must not look absent.
 */
int profile_add_scaled(struct profile *to, const struct profile *from,
		       const struct meaning *meaning);

/*
 * Fills the empty @to with each stack upside down, and the unit. A phase goes
 * to the root, where it still colours all that was in it.
 */
void profile_reverse(struct profile *to, const struct profile *from);

/*
 * Writes "outer;inner value" in the order of the names, or for a difference
 * "outer;inner before after". @name is for the error.
 */
int profile_write_folded(const struct profile *profile, int fd,
			 const char *name);

#endif /* STKCTL_FLAME_PROFILE_H */
