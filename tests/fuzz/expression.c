// SPDX-License-Identifier: GPL-2.0
/* A text as --when, and as --filter and --arg in each kind of place. */
#include "lib/module.h"

#include "expr/place.h"
#include "lib/fuzz.h"
#include "watch/condition.h"

static const char format[] =
	"field:int common_pid; offset:4; size:4; signed:1;\n"
	"field:u8 n; offset:8; size:1; signed:0;\n"
	"field:short s; offset:10; size:2; signed:1;\n"
	"field:__data_loc char[] d; offset:12; size:4; signed:0;\n"
	"field:void * p; offset:16; size:8; signed:0;\n"
	"field:char * t; offset:24; size:8; signed:0;\n"
	"field:char c[8]; offset:32; size:8; signed:0;\n"
	"field:s32 a[4]; offset:40; size:16; signed:1;\n"
	"field:__rel_loc char[] r; offset:56; size:4; signed:0;\n";

/* Only the module knows what a wildcard costs. All else that compiles, it must take. */
static void try(struct buf *ops, struct buf *constants, bool is_filter, int err)
{
	static const u8 record[64] = "a record with some text in it";
	const char *refusal = NULL;

	if (fuzz_ok(err))
		refusal = module_try_program(
			&(struct nlattr){ ops->data, ops->size },
			&(struct nlattr){ constants->data, constants->size },
			is_filter, record, sizeof(record));
	fuzz_require(!refusal || strstr(refusal, "wildcards"));
	buf_free(constants);
	buf_free(ops);
}

static void compile(const char *text, struct names *names)
{
	struct buf ops = {}, constants = {}, label = {};
	int err;

	err = expr_test("filter", text, names, STK_OP_REJECT, &ops, &constants);
	try(&ops, &constants, true, err);
	err = expr_value("arg", text, names, &ops, &label);
	try(&ops, &constants, false, err);
	if (names->entry->size)
		try(names->entry, &constants, false, 0);
	buf_free(&label);
}

void fuzz(const u8 *data, size_t size)
{
	static const struct target targets[] = {
		{ .text = "t:a:b", .is_counter = true },
		{ .text = "f", .kind = STK_HOOK_ENTRY },
		{ .text = "r:f", .kind = STK_HOOK_RETURN },
	};
	const struct match match = { .name = (char *)"a:b\0",
				     .format = (char *)format };
	char *text = xstrndup((const char *)data, size);
	struct buf ops = {}, none = {};
	struct debug debug = { .live_root = "/nonexistent" };
	bool census;

	try(&ops, &none, true, condition_compile(text, &ops, &census));
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		struct place place;

		place_init(&place, &targets[i], i ? NULL : &match, &debug,
			   i == 2 ? sizeof(u32) : sizeof(u64));
		place.names.entry = &ops;
		compile(text, &place.names);
		place_free(&place);
	}
	debug_free(&debug);
	free(text);
}
