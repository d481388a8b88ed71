// SPDX-License-Identifier: GPL-2.0
/* What the instructions of MIPS do to a frame, delay slots included. */
#include "kselftest_harness.h"

#include "arch/frame.h"

#define START 0x400000

static const u32 function[] = {
	0x27bdffe0, /* addiu sp, sp, -32 */
	0xafbf001c, /* sw ra, 28(sp) */
	0xafbe0018, /* sw fp, 24(sp) */
	0x03a0f025, /* move fp, sp */
	0x10800003, /* beqz a0, to the second move */
	0x8fbf001c, /* lw ra, 28(sp) */
	0x0320f809, /* jalr t9 */
	0x03a4e823, /* subu sp, sp, a0 */
	0x03c0e825, /* move sp, fp */
	0x8fbe0018, /* lw fp, 24(sp) */
	0x03e00008, /* jr ra */
	0x27bd0020, /* addiu sp, sp, 32 */
};

/* Goes straight through the first @words, and leaves the last instruction in @insn. */
static struct frame_state after(size_t words, struct insn *insn)
{
	struct frame_state frame = { .has_sp = true };
	const u8 *code = (const u8 *)function;
	size_t at = 0;

	while (at < words * sizeof(u32) &&
	       abi_mips.decode(&abi_mips, insn, code + at,
			       sizeof(function) - at, START + at)) {
		abi_mips.follow(&abi_mips, &frame, insn);
		at += insn->size;
	}
	return frame;
}

TEST(a_branch_takes_its_delay_slot_along)
{
	struct insn insn = {};

	after(6, &insn);
	EXPECT_EQ(FLOW_JUMP, insn.flow);
	EXPECT_TRUE(insn.is_conditional);
	EXPECT_EQ(8, insn.size);
	EXPECT_EQ(START + 32, insn.target);
}

TEST(a_call_finds_the_frame_after_alloca_and_an_early_load)
{
	struct insn insn = {};
	struct frame_state frame = after(8, &insn);

	EXPECT_EQ(FLOW_CALL, insn.flow);
	EXPECT_FALSE(frame.has_sp);
	EXPECT_TRUE(frame.has_fp);
	EXPECT_EQ(-32, frame.fp);
	EXPECT_EQ(-4, frame.link_slot);
	EXPECT_EQ(-8, frame.fp_slot);
}

TEST(a_return_leaves_no_frame)
{
	struct insn insn = {};
	struct frame_state frame = after(ARRAY_SIZE(function), &insn);

	EXPECT_EQ(FLOW_RETURN, insn.flow);
	EXPECT_TRUE(frame.has_sp);
	EXPECT_FALSE(frame.has_fp);
	EXPECT_EQ(0, frame.sp);
	EXPECT_EQ(0, frame.link_slot);
}

TEST_HARNESS_MAIN
