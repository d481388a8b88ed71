// SPDX-License-Identifier: GPL-2.0
/* Expands an address into the calls that were inlined there. */
#include "runtime/go/location.h"

/* A damaged tree of inlined calls may have a cycle. */
#define MAX_CALLS 256

/* They keep a hostile table from taking all memory or time. */
#define MAX_LOCATIONS (1 << 18)
#define MAX_STEPS (1ULL << 31)

/* The size of a node of that tree, and offsets in it. */
static const struct node_format {
	u8 size, id, name, call;
} before_1_20 = { 20, 2, 12, 16 }, since_1_20 = { 16, 0, 4, 8 };

/* Returns how many there are, or 0 if the tree is damaged. */
static u32 expand(struct go_program *program, const struct go_func *func,
		  u64 pc, struct go_call *calls)
{
	struct go_table *table = program->table;
	const struct node_format *format = table->is_before_1_20 ?
						   &before_1_20 :
						   &since_1_20;
	u32 tree = 0, count;
	bool has_tree = go_func_data(func, GO_FUNCDATA_INLINED, &tree);

	for (count = 0; count < MAX_CALLS; count++) {
		s32 index = has_tree ? go_func_value(table, func,
						     GO_PCDATA_INLINED, pc) :
				       -1;
		struct go_call *call = &calls[count];
		const u8 *node;

		call->source = go_func_source(table, func, pc, &call->line);
		if (index < 0) {
			call->function = func->name;
			call->is_wrapper = func->id == program->wrapper_id;
			return count + 1;
		}
		node = go_image_at(&table->image,
				   program->funcdata + tree +
					   (u64)index * format->size,
				   format->size);
		if (!node)
			break;
		call->function = go_func_name(table,
					      go_u32(node + format->name));
		call->is_wrapper = node[format->id] == program->wrapper_id;
		pc = func->entry + go_u32(node + format->call);
		if (!call->function || pc >= func->end)
			break;
	}
	return 0;
}

static bool is_injected(const char *function)
{
	return !strcmp(function, "runtime.asyncPreempt") ||
	       !strcmp(function, "runtime.sigpanic") ||
	       !strcmp(function, "runtime.debugCallV2");
}

const struct go_location *go_location_get(struct go_program *program, u64 pc,
					  bool is_exact)
{
	struct go_table *table = program->table;
	struct go_call calls[MAX_CALLS];
	u64 key[] = { pc, is_exact }, inside;
	struct go_location *location = map_find(&program->locations, key,
						sizeof(key));
	struct go_func func;
	s32 frame_size;
	u32 count;

	if (location)
		return location;
	if (map_count(&program->locations) >= MAX_LOCATIONS ||
	    table->steps >= MAX_STEPS || !go_func_find(table, pc, &func))
		return NULL;
	/* What follows a call may belong to another line, or another function. */
	inside = is_exact || pc == func.entry ? pc : pc - 1;
	frame_size = go_func_frame_size(table, &func, pc);
	count = expand(program, &func, inside, calls);
	if (frame_size < 0 || !count)
		return NULL;

	location = map_get(&program->locations, key, sizeof(key),
			   sizeof(*location) + count * sizeof(*calls));
	location->func = func;
	location->offset = pc - func.entry;
	location->frame_size = frame_size;
	location->live_args = go_func_value(table, &func, GO_PCDATA_LIVE_ARGS,
					    inside);
	location->is_injected = is_injected(func.name);
	location->nr_calls = count;
	memcpy(location->calls, calls, count * sizeof(*calls));
	return location;
}
