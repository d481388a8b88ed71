// SPDX-License-Identifier: GPL-2.0
/* A Go program's tables, and a goroutine whose stack is the last words of the file. */
#include "runtime/go/func.h"
#include "runtime/go/location.h"
#include "runtime/go/table.h"
#include "view/goroutines/view.h"
#include "lib/fuzz.h"

#define STACK 0xc000000000ULL
#define NR_WORDS 16
#define MAX_FUNCTIONS 8

static void look_up(struct go_program *program)
{
	struct go_table *table = program->table;

	for (u32 i = 0; i < min_u64(table->nr_funcs, MAX_FUNCTIONS); i++) {
		struct runtime_place place;
		struct go_func func;

		if (!go_func_at(table, i, &func))
			continue;
		go_table_find(table, func.entry, &place);
		go_location_get(program, func.entry, true);
		go_location_get(program, func.end - 1, false);
	}
}

static void walk(struct go_runtime *runtime, const u8 *data, size_t size)
{
	const u8 *last = data + size - NR_WORDS * sizeof(u64);
	struct stk_word words[NR_WORDS];
	struct thread thread = { .pc = go_word(last, 0),
				 .sp = STACK + sizeof(u64),
				 .link = go_word(last, 1),
				 .words = words,
				 .nr_words = NR_WORDS };
	u8 raw[GO_MAX_G_SIZE] = {};
	struct goroutine one = {};
	struct go_dump dump = {};
	struct go_view view = { .runtime = runtime,
				.dump = &dump,
				.shows_system = size & 1,
				.groups = size & 2,
				.out.format = size & 4 ? FORMAT_JSON :
							 FORMAT_TEXT };

	for (size_t i = 0; i < NR_WORDS; i++)
		words[i] = (struct stk_word){ STACK + i * sizeof(u64),
					      go_word(last, i) };
	memcpy(raw, last, NR_WORDS * sizeof(u64));
	go_layout_decode(&runtime->program.layout, raw, &one.g);
	one.g.stack_low = STACK;
	one.g.stack_high = STACK + NR_WORDS * sizeof(u64);
	if (!go_walk(runtime, &one.g, &thread, &dump.stacks))
		one.stack = GO_STACK_CUT;
	one.nr_frames = buf_count(&dump.stacks.frames, struct go_frame);
	buf_add(&dump.goroutines, &one, sizeof(one));
	fuzz_ok(go_view_print(&view));
	fuzz_check_output();
	go_view_free(&view);
	go_dump_free(&dump);
}

void fuzz(const u8 *data, size_t size)
{
	struct go_runtime runtime = {};
	bool is_whole =
		fuzz_ok(go_program_open(&runtime.program, fuzz_fd(data, size)));

	if (runtime.program.table)
		look_up(&runtime.program);
	if (is_whole)
		walk(&runtime, data, size);
	go_program_close(&runtime.program);
}
