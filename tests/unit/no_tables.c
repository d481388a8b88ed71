// SPDX-License-Identifier: GPL-2.0
/* What is read from a function's code agrees with the compiler's tables, at every instruction. */
#include "kselftest_harness.h"
#include "lib/object.h"
#include "lib/run.h"
#include "arch/insn.h"
#include "elf/symbols.h"
#include "unwind/unwind.h"

#define STACK 0x100000
#define STACK_WORDS 8192
/* Each instruction takes a walk through its function. */
#define MAX_FUNCTION 1024
#define MAX_INSTRUCTIONS 20000

struct score {
	int total, right, wrong;
};

/* Each word holds its own address, so the caller's pc tells where it was found. */
static u64 return_slot(const struct rule *rule, u64 sp, u64 fp)
{
	static struct stk_word words[STACK_WORDS];
	struct unwinder unwinder = { .abi = abi_of(STK_ABI_X86_64),
				     .words = words,
				     .nr_words = STACK_WORDS };

	for (int i = 0; i < STACK_WORDS && !words[STACK_WORDS - 1].address; i++)
		words[i] = (struct stk_word){ STACK + 8 * i, STACK + 8 * i };
	if (sp)
		regs_set(&unwinder.regs, unwinder.abi->sp, sp, false);
	if (fp)
		regs_set(&unwinder.regs, unwinder.abi->fp, fp, false);
	return cfi_step(&unwinder, rule) ? unwinder.pc : 0;
}

static void judge(struct score *score, struct object *object, u64 pc)
{
	const struct abi *abi = abi_of(STK_ABI_X86_64);
	struct rule truth = {}, ours = {};

	if (cfi_find(&truth, abi, object, pc) && truth.kind == RULE_DWARF) {
		/* Rules can be compared if they count from the same register. */
		u64 sp = return_slot(&truth, STACK, 0) ? STACK : 0;
		u64 slot = 0;

		if (no_tables_find(&ours, abi, object, pc, false))
			slot = return_slot(&ours, sp, STACK - sp);
		score->total++;
		if (slot && slot == return_slot(&truth, sp, STACK - sp)) {
			score->right++;
		} else if (slot) {
			score->wrong++;
			printf("# wrong at 0x%llx\n", pc);
		}
	}
	buf_free(&truth.program);
	buf_free(&ours.program);
}

static struct score judge_file(const char *path)
{
	struct object object;
	const struct elf_symbol *symbol;
	struct score score = {};
	u8 code[MAX_FUNCTION];
	struct insn insn;

	if (!load_object(&object, path))
		return score;
	buf_for_each(symbol, symbols_all(&object)) {
		if (symbol->size > sizeof(code) ||
		    strstr(symbol->name, ".cold") ||
		    score.total > MAX_INSTRUCTIONS ||
		    !object_read(&object, symbol->address, code, symbol->size))
			continue;
		for (u64 at = 0;
		     abi_x86_64.decode(&abi_x86_64, &insn, code + at,
				       symbol->size - at, symbol->address + at);
		     at += insn.size) {
			if (insn.flow != FLOW_PADDING)
				judge(&score, &object, symbol->address + at);
		}
	}
	printf("# %s: %d right and %d wrong of %d\n", path, score.right,
	       score.wrong, score.total);
	return score;
}

TEST(with_frame_pointers)
{
	struct score score = judge_file(getenv("STKCTL"));

	EXPECT_GT(score.total, MAX_INSTRUCTIONS);
	EXPECT_GT(score.right, score.total * 9 / 10);
	EXPECT_EQ(0, score.wrong);
}

/* The vDSO of i386 has neither symbols nor tables for these. */
TEST(a_thunk_that_reads_the_pc)
{
	struct object object;

	ASSERT_EQ(0,
		  run("echo '.globl _start; _start: mov (%%esp), %%edi; ret' | "
		      "gcc -m32 -nostdlib -static -s -x assembler -o thunk -")
			  ->status);
	ASSERT_TRUE(load_object(&object, scratch("thunk")));
	for (int at = 0; at <= 3; at += 3) {
		const struct stk_word top = { STACK, 0x1234 };
		struct unwinder unwinder = { .abi = &abi_i386,
					     .words = &top,
					     .nr_words = 1 };
		struct rule rule = {};

		ASSERT_TRUE(no_tables_find(&rule, &abi_i386, &object,
					   object.header.e_entry + at, false));
		regs_set(&unwinder.regs, abi_i386.sp, STACK, false);
		ASSERT_TRUE(cfi_step(&unwinder, &rule));
		EXPECT_EQ(top.value, unwinder.pc);
	}
}

TEST(code_is_not_read_from_an_overwritten_file)
{
	struct object object;
	u8 byte;

	run("cp /bin/true program");
	ASSERT_TRUE(load_object(&object, scratch("program")));
	EXPECT_TRUE(object_read(&object, object.header.e_entry, &byte, 1));
	run("cat /bin/sh >program");
	EXPECT_FALSE(object_read(&object, object.header.e_entry, &byte, 1));
}

TEST_HARNESS_MAIN
