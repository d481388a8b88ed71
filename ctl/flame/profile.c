// SPDX-License-Identifier: GPL-2.0
/*
 * Builds the prefix tree.
 *
 * Once a stack leaves the known paths, each of its new nodes lies right after
 * its parent and is found there. So the hash table has one entry for each
 * stack, not for each frame, and a stack costs few cache misses.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "flame/profile.h"
#include "util/error.h"
#include "util/parse.h"

#define MIN_SLOTS 256
#define MAX_NAMES (1U << 26)
#define LINE_SIZE 512

struct name {
	u32 number;
	u8 kind; /* that the text alone gives */
	bool is_set;
};

struct profile_slot {
	u32 hash;
	u32 node; /* PROFILE_ROOT if the slot is free */
};

static enum frame_kind kind_of_text(const char *text, size_t length)
{
	static const char *const notes[] = { "[stack ", "[user stack ",
					     "[running in ", NULL };
	enum phase phase;

	if (!strcmp(text, "-") || !strcmp(text, "--"))
		return KIND_NOTE;
	if (*text != '[' || text[length - 1] != ']')
		return KIND_UNKNOWN;
	for (phase = PHASE_RUNNING; phase <= PHASE_ASLEEP; phase++) {
		if (strlen(phase_name(phase)) == length - 2 &&
		    !memcmp(phase_name(phase), text + 1, length - 2))
			return kind_of_phase(phase);
	}
	return begins_any(text, notes) ? KIND_NOTE : KIND_UNKNOWN;
}

/* As when memory runs out, which on most machines comes first. */
static void check_room(size_t count, size_t limit)
{
	if (count < limit)
		return;
	notice("the profile has too many frames; split the input");
	exit(-ERR_FAILED);
}

u32 profile_name(struct profile *profile, const char *text, size_t length)
{
	struct name *name = map_get(&profile->names, text, length,
				    sizeof(*name));

	if (!name->is_set) {
		check_room(map_count(&profile->names), MAX_NAMES);
		name->number = map_count(&profile->names) - 1;
		name->kind = kind_of_text(map_key(name), length);
		name->is_set = true;
	}
	return name->number;
}

static u32 append(struct profile *profile, u32 parent, u32 name,
		  enum frame_kind kind)
{
	const struct name *known = map_at(&profile->names, name);
	struct profile_node *node;

	check_room(profile_size(profile), INT32_MAX);
	/* Folded text does not say so, but a phase stands on its task. */
	if (known->kind >= KIND_RUNNING && !profile_at(profile, parent)->kind &&
	    !profile_at(profile, parent)->parent)
		profile_at(profile, parent)->kind = KIND_TASK;
	node = buf_extend(&profile->nodes, sizeof(*node));
	*node = (struct profile_node){
		.parent = parent,
		.name = name,
		.kind = kind ?: known->kind,
	};
	return profile_size(profile) - 1;
}

static void grow(struct profile *profile)
{
	size_t count = max_u64(2 * profile->nr_slots, MIN_SLOTS), i, at;
	struct profile_slot *slots = xzalloc(count * sizeof(*slots));

	for (i = 0; i < profile->nr_slots; i++) {
		if (!profile->slots[i].node)
			continue;
		for (at = profile->slots[i].hash; slots[at & (count - 1)].node;)
			at++;
		slots[at & (count - 1)] = profile->slots[i];
	}
	free(profile->slots);
	profile->slots = slots;
	profile->nr_slots = count;
}

static bool is_child(const struct profile *profile, u32 node, u32 parent,
		     u32 name)
{
	return profile_at(profile, node)->parent == parent &&
	       profile_at(profile, node)->name == name;
}

static u32 find_or_add(struct profile *profile, u32 parent, u32 name,
		       enum frame_kind kind)
{
	u32 hash = ((u64)name << 32 | parent) * 0x9e3779b97f4a7c15ULL >> 32;
	struct profile_slot *slot;
	size_t at;

	if (2 * profile->nr_used >= profile->nr_slots)
		grow(profile);
	for (at = hash;; at++) {
		slot = &profile->slots[at & (profile->nr_slots - 1)];
		if (!slot->node)
			break;
		if (slot->hash == hash &&
		    is_child(profile, slot->node, parent, name))
			return slot->node;
	}
	profile->nr_used++;
	slot->hash = hash;
	slot->node = append(profile, parent, name, kind);
	return slot->node;
}

u32 profile_child(struct profile *profile, u32 parent, u32 name,
		  enum frame_kind kind)
{
	u32 node = parent + 1;

	if (!profile->nodes.size)
		buf_fill(&profile->nodes, 0, sizeof(struct profile_node));
	if (node == profile_size(profile))
		return append(profile, parent, name, kind);
	if (!is_child(profile, node, parent, name))
		node = find_or_add(profile, parent, name, kind);
	if (kind && !profile_at(profile, node)->kind)
		profile_at(profile, node)->kind = kind;
	return node;
}

int profile_count(struct profile *profile, u32 node, u64 value)
{
	if (profile->total + value < value)
		return fail(
			"the values add up to more than 64 bits hold; use a larger unit");
	profile->total += value;
	profile_at(profile, node)->self += value;
	profile_at(profile, node)->sides |= SIDE_AFTER;
	return 0;
}

void profile_set_title(struct profile *profile, const char *title)
{
	if (!profile->title)
		profile->title = xstrdup(title);
}

int profile_set_unit(struct profile *profile, const char *unit)
{
	if (!profile->unit)
		profile->unit = xstrdup(unit);
	if (strcmp(profile->unit, unit))
		return fail(
			"%s cannot be combined with %s; give profiles of one kind",
			unit, profile->unit);
	return 0;
}

void profile_add_line(struct profile *profile, const char *format, ...)
{
	char line[LINE_SIZE];
	va_list args;

	va_start(args, format);
	if (vsnprintf(line, sizeof(line), format, args) >= LINE_SIZE)
		memcpy(line + LINE_SIZE - sizeof("..."), "...", sizeof("..."));
	va_end(args);
	buf_add(&profile->lines, line, strlen(line) + 1);
}

void profile_begin_after(struct profile *profile)
{
	struct profile_node *node;

	buf_for_each(node, &profile->nodes) {
		buf_add(&profile->before, &node->self, sizeof(node->self));
		node->self = 0;
		node->sides = node->sides ? SIDE_BEFORE : 0;
	}
	profile->is_diff = true;
	profile->scale = 1;
	profile->total_before = profile->total;
	profile->total = 0;
}

void profile_free(struct profile *profile)
{
	free(profile->title);
	free(profile->unit);
	buf_free(&profile->lines);
	buf_free(&profile->before);
	buf_free(&profile->fractions[0]);
	buf_free(&profile->fractions[1]);
	buf_free(&profile->nodes);
	map_free(&profile->names);
	free(profile->slots);
	memset(profile, 0, sizeof(*profile));
}
