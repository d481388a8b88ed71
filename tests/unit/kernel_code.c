// SPDX-License-Identifier: GPL-2.0
/* The module's decoders find the calls that objdump shows, and take no data for code. */
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>

#include "kselftest_harness.h"
#include "lib/run.h"

#include "../../kmod/arch/code.c"
#include "../../kmod/arch/isa_arm.c"
#include "../../kmod/arch/isa_arm64.c"
#include "../../kmod/arch/isa_mips.c"
#include "../../kmod/arch/isa_riscv.c"
#include "../../kmod/arch/isa_x86.c"

/* Between them, these have switches, wide constants and calls through pointers. */
#define SOURCES "ctl/util/{buf,map,parse}.c ctl/arch/{arm64,x86}.c"

#define ARM_CONDITION "?(eq|ne|cs|cc|mi|pl|hi|ls|ge|lt|gt|le)"

struct dialect {
	const char *prefix;
	/* Patterns for objdump's text of an instruction. */
	const char *calls, *pointers;
};

static const struct dialect x86_64 = { "x86_64-linux-gnu-", "call*",
				       "*@(call|jmp)+( )\\**" };
static const struct dialect x86_32 = { "i686-linux-gnu-", "call*",
				       "*@(call|jmp)+( )\\**" };
static const struct dialect arm = { "arm-linux-gnueabihf-",
				    "bl?(x)" ARM_CONDITION "\t*",
				    "b?(l)x" ARM_CONDITION "\t@(r*|ip|fp|sl)" };
static const struct dialect arm64 = { "aarch64-linux-gnu-", "bl\t*",
				      "b?(l)r\t*" };
static const struct dialect mips = { "mips-linux-gnu-", "@(jal|bal)\t*",
				     "@(jalr\t*|jr\t!(ra))" };
static const struct dialect mipsel = { "mipsel-linux-gnu-", "@(jal|bal)\t*",
				       "@(jalr\t*|jr\t!(ra))" };
static const struct dialect riscv = { "riscv64-linux-gnu-", "jal?(r)\t*",
				      "j?(al)r\t[ast]+([0-9])" };

struct line {
	unsigned long address;
	const char *text;
};

struct judge {
	const struct dialect *dialect;
	const struct stk_isa *isa;
	struct buf text; /* the section */
	unsigned long start;
	int calls, pointers, data, unsure, wrong;
};

static bool is(const struct line *line, const char *pattern)
{
	return !fnmatch(pattern, line->text, FNM_EXTMATCH);
}

static void blame(struct judge *judge, const struct line *line, const char *why)
{
	if (judge->wrong++ < 20)
		printf("# %lx: %s: %s\n", line->address, line->text, why);
}

/* The address before "<name>". */
static unsigned long target_of(const struct line *line)
{
	const char *at = strstr(line->text, " <");

	while (at && at > line->text && isxdigit(at[-1]))
		at--;
	return at ? strtoul(at, NULL, 16) : 0;
}

/* @insn is what the sweep found at @line, or NULL. */
static void judge_line(struct judge *judge, const struct line *line,
		       const struct stk_insn *insn)
{
	enum stk_flow flow = insn ? insn->flow : STK_FLOW_NONE;
	bool is_pointer = flow == STK_FLOW_CALL_POINTER ||
			  flow == STK_FLOW_JUMP_POINTER;

	if (is(line, ".@(word|short|byte)*")) {
		judge->data++;
		if (insn && insn->is_sure)
			blame(judge, line, "this is data");
	} else if (is(line, judge->dialect->pointers)) {
		judge->pointers++;
		judge->unsure += is_pointer && !insn->is_sure;
		if (!is_pointer)
			blame(judge, line, "no pointer was found");
	} else if (is(line, judge->dialect->calls)) {
		judge->calls++;
		if (flow != STK_FLOW_CALL || insn->target != target_of(line))
			blame(judge, line, "that call was not found");
	} else if (flow == STK_FLOW_CALL ||
		   (flow == STK_FLOW_JUMP && insn->target != target_of(line))) {
		blame(judge, line, "it does not go there");
	}
}

static void judge_function(struct judge *judge, const struct line *line,
			   const struct line *end)
{
	struct stk_code code = { .isa = judge->isa,
				 .start = line->address,
				 .size = end->address - line->address };

	code.bytes = (u8 *)judge->text.data + (code.start - judge->start);
	code.marks = calloc(code.size, 1);
	stk_code_map(&code);
	stk_code_for_each(&code)
	{
		const struct stk_insn *insn = &code.insn;
		/* On RISC-V, the sweep takes auipc together with its jump. */
		unsigned long address = insn->address;

		if (judge->isa == &stk_isa_riscv64 && insn->size == 8)
			address += 4;
		for (; line < end && line->address < address; line++)
			judge_line(judge, line, NULL);
		if (line < end && line->address == address)
			judge_line(judge, line++, insn);
		else if (insn->is_sure)
			blame(judge, line - 1, "an instruction begins in it");
	}
	for (; line < end; line++)
		judge_line(judge, line, NULL);
	free(code.marks);
}

static void judge_file(struct judge *judge, const char *path)
{
	const char *prefix = judge->dialect->prefix;
	struct buf __free(buf) lines = {};
	char *listing, *rest, *text;

	run("%sobjcopy -O binary -j .text %s text", prefix, path);
	load(scratch("text"), &judge->text);
	buf_extend(&judge->text, STK_CODE_WINDOW);
	listing = strdup(run("%sobjdump -dz -j .text --no-show-raw-insn %s",
			     prefix, path)
				 ->out);
	for (rest = listing; (text = strsep(&rest, "\n"));) {
		struct line line = { .address = strtoul(text, &text, 16) };
		size_t count = buf_count(&lines, line);

		judge->start = judge->start ?: *text == ' ' ? line.address : 0;
		line.text = text + strspn(text, ":\t");
		if (*text == ':' || (*text == ' ' && count))
			buf_add(&lines, &line, sizeof(line));
		if (*text != ' ' || !count)
			continue;
		judge_function(judge, (struct line *)lines.data,
			       (struct line *)lines.data + count);
		lines.size = 0;
	}
	free(listing);
	buf_free(&judge->text);
}

static void check(struct __test_metadata *_metadata,
		  const struct dialect *dialect, const struct stk_isa *isa,
		  const char *flags)
{
	struct judge judge = { .dialect = dialect, .isa = isa };
	const struct result *built;
	char top[PATH_MAX];

	if (run("command -v %sgcc", dialect->prefix)->status)
		SKIP(return, "there is no %sgcc", dialect->prefix);
	ASSERT_NE(NULL, getcwd(top, sizeof(top)));
	built = run(
		"bash -c 'cd %s && %sgcc %s -D_GNU_SOURCE -Ictl -Iinclude -Iinclude/uapi -fno-pie -no-pie -static -nostdlib -Wl,-e0,--unresolved-symbols=ignore-all,--no-relax,--noinhibit-exec -o %s " SOURCES
		"'",
		top, dialect->prefix, flags, scratch("program"));
	if (built->status)
		TH_LOG("%s", built->err);
	ASSERT_EQ(0, built->status);

	judge_file(&judge, "program");
	EXPECT_EQ(0, judge.wrong);
	EXPECT_EQ(0, judge.unsure);
	EXPECT_GT(judge.calls, 30);
	EXPECT_GT(judge.pointers, 0);
	EXPECT_EQ(isa->has_data, judge.data > 0);
}

#define CHECK(name, dialect, isa, flags)                           \
	TEST(name)                                                 \
	{                                                          \
		check(_metadata, &dialect, &stk_isa_##isa, flags); \
	}

CHECK(x86_64_code, x86_64, x86_64, "-O2")
CHECK(i386_code, x86_32, i386, "-Os")
CHECK(a32_code, arm, arm, "-O2 -marm")
CHECK(thumb_code, arm, thumb, "-Os -mthumb")
CHECK(arm64_code, arm64, arm64, "-O2")
CHECK(mips_code, mips, mips, "-O2 -mno-abicalls")
CHECK(mipsel_code, mipsel, mipsel, "-Os -mno-abicalls")
CHECK(riscv64_code, riscv, riscv64, "-O2")

#define START 0x7f001000

static struct stk_insn stub(const struct stk_isa *isa, const void *bytes,
			    size_t size)
{
	struct stk_insn insn = { .address = START };
	u8 window[STK_CODE_WINDOW] = {};

	memcpy(window, bytes, size);
	return isa->stub(&insn, window) ? insn : (struct stk_insn){};
}

#define STUB(isa, type, ...)                              \
	({                                                \
		const type code[] = { __VA_ARGS__ };      \
		stub(&stk_isa_##isa, code, sizeof(code)); \
	})

TEST(stubs_lead_to_their_targets)
{
	/* call 1f; int3; 1: mov %r11, (%rsp); ret */
	EXPECT_EQ(11, STUB(x86_64, u8, 0xe8, 1, 0, 0, 0, 0xcc, 0x4c, 0x89, 0x1c,
			   0x24, 0xc3)
			      .pointer.base);
	/* lfence; jmp *%rdx */
	EXPECT_EQ(1,
		  STUB(x86_64, u8, 0x0f, 0xae, 0xe8, 0xff, 0xe2).pointer.base);
	EXPECT_EQ(START + 0x105, STUB(x86_64, u8, 0xe9, 0, 1, 0, 0).target);
	EXPECT_EQ(STK_FLOW_NONE, STUB(x86_64, u8, 0xc3).flow);
	EXPECT_EQ(STK_FLOW_NONE, STUB(x86_64, u8, 0x54, 0xff, 0xe0).flow);

	EXPECT_EQ(START + 64, STUB(arm, u32, 0xe59ff038).pointer.offset);
	EXPECT_EQ(START + 4, STUB(arm, u32, 0xe51ff004).pointer.offset);
	EXPECT_EQ(START + 64, STUB(thumb, u16, 0xf8df, 0xf03c).pointer.offset);
	EXPECT_EQ(START + 0x10c,
		  STUB(arm, u32, 0xe59fc000, 0xe08ff00c, 0x100).target);
	EXPECT_EQ(START + 0x110, STUB(thumb, u32, 0x46c04778, 0xe59fc004,
				      0xe08fc00c, 0xe12fff1c, 0x101)
					 .target);

	EXPECT_EQ(START + 0x1010,
		  STUB(arm64, u32, 0xb0000010, 0x91004210, 0xd61f0200).target);
	EXPECT_EQ(START + 0x1008,
		  STUB(riscv64, u32, 0x00001297, 0x0082b303, 0x00030067)
			  .pointer.offset);
}

/* The last instruction in these words. */
static struct stk_insn last(const struct stk_isa *isa, const void *bytes,
			    size_t size)
{
	u8 window[2 * STK_CODE_WINDOW] = {}, marks[STK_CODE_WINDOW];
	struct stk_code code = { .isa = isa,
				 .start = START,
				 .size = size,
				 .bytes = window,
				 .marks = marks };

	memcpy(window, bytes, size);
	stk_code_map(&code);
	return code.insn;
}

#define LAST(isa, type, ...)                              \
	({                                                \
		const type code[] = { __VA_ARGS__ };      \
		last(&stk_isa_##isa, code, sizeof(code)); \
	})

TEST(pointers_name_their_registers)
{
	/* call *-0x10(%r12,%rsi,8) */
	struct stk_pointer pointer =
		LAST(x86_64, u8, 0x41, 0xff, 0x54, 0xf4, 0xf0).pointer;

	EXPECT_TRUE(pointer.loads && pointer.base == 12 && pointer.index == 4 &&
		    pointer.shift == 3 && pointer.offset == -16UL);
	/* call *0x100(%rip) */
	pointer = LAST(x86_64, u8, 0xff, 0x15, 0, 1, 0, 0).pointer;
	EXPECT_TRUE(pointer.base == STK_NO_REGISTER &&
		    pointer.offset == START + 0x106);
	/* mov lr, pc; ldr pc, [r3, #8] */
	pointer = LAST(arm, u32, 0xe1a0e00f, 0xe593f008).pointer;
	EXPECT_TRUE(pointer.loads && pointer.base == 3 && pointer.offset == 8);
	EXPECT_EQ(2, LAST(i386, u8, 0xff, 0xd2).pointer.base);
	EXPECT_EQ(5, LAST(thumb, u16, 0x47a8).pointer.base);
	EXPECT_EQ(15, LAST(riscv64, u16, 0x9782).pointer.base);
}

TEST(mips_does_without_a_probe_on_the_call)
{
	const u32 lui = 0x3c028011, addiu = 0x2442fff0, load = 0x8c820000;
	const u32 beqz = 0x10400010, call = 0x0040f809;

	/* All of these are about v0. */
	EXPECT_EQ(STK_FLOW_CALL, LAST(mipsel, u32, lui, addiu, call).flow);
	EXPECT_EQ(0x8010fff0, LAST(mipsel, u32, lui, addiu, call).target);
	EXPECT_EQ(START + 8,
		  LAST(mipsel, u32, lui, addiu, load, call).stand_in);
	EXPECT_EQ(START, LAST(mipsel, u32, load, beqz, 0, call).stand_in);
	EXPECT_EQ(0, LAST(mipsel, u32, 0, beqz, load, call).stand_in);
}

TEST(what_follows_a_return_on_arm_may_be_data)
{
	EXPECT_FALSE(LAST(arm, u32, 0xe12fff1e, 0xe12fff33).is_sure);
	EXPECT_TRUE(LAST(arm, u32, 0x012fff1e, 0xe12fff33).is_sure);
	EXPECT_FALSE(LAST(thumb, u16, 0x4770, 0x4798).is_sure);
	EXPECT_TRUE(LAST(thumb, u16, 0xbf08, 0x4770, 0x4798).is_sure);
	/* A jump label's block: nop; bx lr; blx r3; and b to that return, or to nowhere. */
	EXPECT_TRUE(LAST(thumb, u16, 0xbf00, 0x4770, 0x4798, 0xe7fc).is_sure);
	EXPECT_FALSE(LAST(thumb, u16, 0xbf00, 0x4770, 0x4798, 0xe7f0).is_sure);
}

TEST(a_jump_where_a_hash_of_kcfi_may_be_is_followed_but_not_probed)
{
	/* nop; nop; b to the second */
	u32 words[STK_CODE_WINDOW] = { 0xd503201f, 0xd503201f, 0x17ffffff };
	u8 marks[3 * sizeof(u32)];
	struct stk_code code = { .isa = &stk_isa_arm64,
				 .start = START,
				 .size = sizeof(marks),
				 .bytes = (u8 *)words,
				 .marks = marks,
				 .fragile_tail = sizeof(u32) };

	stk_code_map(&code);
	EXPECT_TRUE(stk_code_is_target(&code, START + 4));
	stk_code_for_each(&code)
	{
		EXPECT_TRUE(code.insn.is_sure);
		EXPECT_EQ(code.insn.address == START + 8, code.insn.is_fragile);
	}
}

TEST(breakpoints_are_told_from_padding)
{
	EXPECT_EQ(STK_FLOW_BREAKPOINT, LAST(x86_64, u8, 0x55, 0xcc).flow);
	EXPECT_EQ(STK_FLOW_NONE, LAST(x86_64, u8, 0xc3, 0xcc, 0xcc).flow);
	EXPECT_EQ(STK_FLOW_BREAKPOINT, LAST(arm, u32, 0x17f001f8).flow);
	EXPECT_EQ(STK_FLOW_BREAKPOINT, LAST(thumb, u16, 0xf7f0, 0xa018).flow);
	EXPECT_EQ(STK_FLOW_BREAKPOINT, LAST(mipsel, u32, 0x000080cd).flow);
}

TEST_HARNESS_MAIN
