// SPDX-License-Identifier: GPL-2.0
/* Expands an address into the calls that were inlined there. */
#include "runtime/go/site.h"

/* A damaged tree of inlined calls may have a cycle. */
#define MAX_CALLS 256

/* They keep a hostile table from taking all memory or time. */
#define MAX_SITES (1 << 18)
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

const struct go_site *go_site_get(struct go_program *program, u64 pc,
				  bool is_exact)
{
	struct go_table *table = program->table;
	struct go_call calls[MAX_CALLS];
	u64 key[] = { pc, is_exact }, inside;
	struct go_site *site = map_find(&program->sites, key, sizeof(key));
	struct go_func func;
	s32 frame_size;
	u32 count;

	if (site)
		return site;
	if (map_count(&program->sites) >= MAX_SITES ||
	    table->steps >= MAX_STEPS || !go_func_find(table, pc, &func))
		return NULL;
	/* What follows a call may belong to another line, or another function. */
	inside = is_exact || pc == func.entry ? pc : pc - 1;
	frame_size = go_func_frame_size(table, &func, pc);
	count = expand(program, &func, inside, calls);
	if (frame_size < 0 || !count)
		return NULL;

	site = map_get(&program->sites, key, sizeof(key),
		       sizeof(*site) + count * sizeof(*calls));
	site->func = func;
	site->offset = pc - func.entry;
	site->frame_size = frame_size;
	site->live_args = go_func_value(table, &func, GO_PCDATA_LIVE_ARGS,
					inside);
	site->is_injected = is_injected(func.name);
	site->nr_calls = count;
	memcpy(site->calls, calls, count * sizeof(*calls));
	return site;
}
