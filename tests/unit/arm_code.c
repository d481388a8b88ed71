// SPDX-License-Identifier: GPL-2.0
/* On 32-bit ARM, a step without debug info agrees with .debug_frame at every instruction. */
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/object.h"
#include "lib/run.h"
#include "unwind/unwind.h"

#define CROSS "arm-linux-gnueabihf-"
#define SOURCES "ctl/util/*.c"
#define STACK 0x100000
#define STACK_WORDS 32768
#define FRAME (STACK + 2 * STACK_WORDS)
#define IN_LR 0x5550

struct score {
	int total, cut, wrong;
};

struct caller {
	u64 sp, pc;
};

/* Each word holds its own address, so the caller's pc tells where it was found. */
static struct caller step(const struct rule *rule)
{
	static struct stk_word words[STACK_WORDS];
	struct unwinder unwinder = { .abi = abi_of(STK_ABI_ARM),
				     .words = words,
				     .nr_words = STACK_WORDS };

	for (int i = 0; i < STACK_WORDS && !words[STACK_WORDS - 1].address; i++)
		words[i] = (struct stk_word){ STACK + 4 * i, STACK + 4 * i };
	regs_set(&unwinder.regs, STK_ARM_SP, STACK, false);
	regs_set(&unwinder.regs, 7, FRAME, false);
	regs_set(&unwinder.regs, 11, FRAME, false);
	regs_set(&unwinder.regs, STK_ARM_LR, IN_LR, false);
	if (!unwind_step(&unwinder, rule))
		return (struct caller){};
	return (struct caller){ unwinder.regs.values[STK_ARM_SP], unwinder.pc };
}

static void judge(struct score *score, struct object *full, struct object *bare,
		  u64 pc)
{
	const struct abi *abi = abi_of(STK_ABI_ARM);
	struct rule table = {}, rule = {};
	struct caller truth, ours;

	cfi_find(&table, abi, full, pc);
	rule_find(&rule, abi, bare, pc, false);
	truth = step(&table);
	ours = step(&rule);
	/* How far the frame pointer is from sp is not known. */
	if (truth.pc && !(truth.sp >= FRAME && ours.pc && ours.sp < FRAME)) {
		score->total++;
		if (!ours.pc) {
			score->cut++;
		} else if (ours.sp != truth.sp || ours.pc != truth.pc) {
			score->wrong++;
			printf("# at %llx: sp %llx and pc %llx, not %llx and %llx\n",
			       pc, ours.sp, ours.pc, truth.sp, truth.pc);
		}
	}
	buf_free(&table.program);
	buf_free(&rule.program);
}

static struct score judge_build(const char *flags, const char *strip)
{
	struct object full, bare;
	struct score score = {};
	const char *line;
	char *top = getcwd(NULL, 0);

	line = run("out=$PWD && cd %s && " CROSS
		   "gcc -O2 -g -funwind-tables -shared -fPIC -nostdlib -w %s "
		   "-D_GNU_SOURCE -Ictl -Iinclude -Iinclude/uapi " SOURCES
		   " -o $out/full && cd $out && " CROSS
		   "strip %s -o bare full && " CROSS "objdump -dj .text full | "
		   "grep -Ev '\\.(word|short|byte)|nop' | grep -Eo '^ +[0-9a-f]+:'",
		   top, flags, strip)
		       ->out;
	if (!load_object(&full, scratch("full")) ||
	    !load_object(&bare, scratch("bare")))
		return score;
	for (; *line; line = strchr(line, '\n') + 1)
		judge(&score, &full, &bare, strtoul(line, NULL, 16));
	printf("# %s: %d wrong and %d cut of %d\n", flags, score.wrong,
	       score.cut, score.total);
	return score;
}

static void check(struct __test_metadata *_metadata, const char *flags,
		  const char *strip)
{
	struct score score = judge_build(flags, strip);

	EXPECT_GT(score.total, 2000);
	/* GCC's own table is wrong between two additions to sp. */
	EXPECT_LT(score.wrong + score.cut, score.total / 200);
}

TEST(a32)
{
	check(_metadata, "-marm", "-g");
}

TEST(thumb)
{
	check(_metadata, "-mthumb", "-g");
}

TEST(thumb_without_symbols)
{
	check(_metadata, "-mthumb -fvisibility=hidden", "-s");
}

TEST(frame_pointers)
{
	check(_metadata, "-marm -fno-omit-frame-pointer", "-g");
}

TEST_HARNESS_MAIN
