// SPDX-License-Identifier: GPL-2.0
/* A program's file: its build id, symbols, USDT notes, lines, and CFI or EXIDX. */
#include <unistd.h>

#include "lib/fuzz.h"
#include "record/build_id.h"
#include "runtime/runtime.h"
#include "unwind/describe.h"
#include "target/user/probe.h"
#include "unwind/unwind.h"
#include "util/file.h"

#define STACK 0x10000
#define NR_WORDS 32
#define CODE_SIZE 128 /* that is looked at, from the entry point */

/* It reads our own program once, which it can't do when confined. */
__attribute__((constructor)) static void learn_own_machine(void)
{
	library_is_native(-1);
}

static int add_nothing(void *data, struct match *match, int fd,
		       struct buf *hooks)
{
	return 0;
}

static void find_probes(const char *kind, const char *path)
{
	const struct probe_scope scope = { &(struct buf){}, path };
	struct target target;
	struct buf text = {};

	buf_printf(&text, "%s%s:*", kind, path);
	fuzz_ok(target_parse(&target, buf_str(&text), STK_HOOK_ENTRY, 0) ?:
			probe_each(&target, &scope, add_nothing, NULL));
	target_free(&target);
	buf_free(&text);
}

/* Every register and every word points into the stack. */
static void step(struct object *object, const struct abi *abi, u64 pc,
		 bool is_return)
{
	struct stk_word words[NR_WORDS];
	struct unwinder unwinder = {
		.abi = abi, .pc = pc, .words = words, .nr_words = NR_WORDS
	};
	struct rule rule = {};

	for (u32 i = 0; i < NR_WORDS; i++)
		words[i] = (struct stk_word){ STACK + i * abi->word,
					      STACK + 64 };
	for (u32 reg = 0; reg < NR_REGS; reg++)
		regs_set(&unwinder.regs, reg, STACK, false);
	rule_find(&rule, abi, object, pc, is_return);
	unwind_step(&unwinder, &rule);
	buf_free(&rule.program);
}

static void unwind(struct object *object, const struct abi *abi)
{
	struct buf record = {};

	for (u64 at = 0; at < CODE_SIZE; at += 12) {
		struct rec_frame head = { .address = object->header.e_entry +
						     at };
		struct event event;

		step(object, abi, head.address, at % 8);
		if (object_offset(object, head.address, &head.in_file))
			fuzz_require(!record_check(describe_frame(&record,
								  &head, object,
								  NULL, true),
						   &event));
	}
	buf_free(&record);
}

void fuzz(const u8 *data, size_t size)
{
	const struct search_path search = { .sysroot = fuzz_root() };
	const char *path = fuzz_file("program", data, size);
	struct object object = { .search = &search,
				 .path = xstrdup("/program"),
				 .fd = fuzz_fd(data, size) };

	find_probes("r:", path);
	find_probes("u:", path);

	build_id_read(object.fd, &object.build_id);
	file_version(object.fd, &object.size, &object.changed);
	/* As a vDSO, which comes in a recording. */
	if (size % 2)
		buf_add(&object.file.memory, data, size);
	for (u32 id = STK_ABI_X86_64; abi_of(id) && runtime_load(&object);
	     id++) {
		if (abi_of(id)->machine == object.header.e_machine)
			unwind(&object, abi_of(id));
	}
	object_free(&object);
}
