// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds arm64's vDSO, which has no CFI, and whose leaves have no frame record.
 *
 * It follows the code from the pc to a return, and notes what is taken off the stack
 * on the way. Compiled code does the same on every path, so any one will do.
 */
#include "arch/insn.h"
#include "unwind/unwind.h"

#define MAX_STEPS 4096
#define FIRST_KEPT 19 /* a function keeps the registers from here to LINK */
#define LINK 30
#define SP 31

/* What the code has done so far on one path. Offsets count from the stack pointer at the start. */
struct code_state {
	u64 pc;
	s64 sp;
	u32 stored, loaded; /* a bit for each register */
	s32 stored_at[LINK + 1], loaded_from[LINK + 1];
};

static u32 field(u32 code, int shift, int bits)
{
	return code >> shift & ((1U << bits) - 1);
}

static void move(struct code_state *state, bool is_load, u32 reg, s64 offset)
{
	u32 bit = 1U << reg;

	if (reg < FIRST_KEPT || reg > LINK)
		return;
	if (!is_load && !(state->stored & bit)) {
		state->stored |= bit;
		state->stored_at[reg] = offset;
	} else if (is_load && state->stored & bit &&
		   state->stored_at[reg] == offset) {
		/* The prologue was still to come, so it has its value already. */
		state->loaded &= ~bit;
	} else if (is_load) {
		state->loaded |= bit;
		state->loaded_from[reg] = offset;
	}
}

/* Returns false if the stack pointer gets a value that is not known. */
static bool follow_stack(struct code_state *state, u32 code)
{
	bool is_load = field(code, 22, 1), from_sp = field(code, 5, 5) == SP;
	u32 reg = field(code, 0, 5);
	s64 step, at;

	if ((code & 0xbf800000) == 0x91000000 && reg == SP) { /* add, sub */
		step = (s64)field(code, 10, 12) << 12 * field(code, 22, 1);
		state->sp += field(code, 30, 1) ? -step : step;
		return from_sp;
	}
	if (!from_sp)
		return true;
	if ((code & 0xfe000000) == 0xa8000000) { /* ldp, stp */
		step = insn_signed(code >> 15, 7) * 8;
		at = state->sp + (field(code, 23, 2) == 1 ? 0 : step);
		move(state, is_load, reg, at);
		move(state, is_load, field(code, 10, 5), at + 8);
		state->sp += field(code, 23, 1) ? step : 0;
	} else if ((code & 0xff800000) == 0xf9000000) { /* ldr, str */
		move(state, is_load, reg, state->sp + field(code, 10, 12) * 8);
	} else if ((code & 0xffa00400) == 0xf8000400) { /* with write-back */
		step = insn_signed(code >> 12, 9);
		move(state, is_load, reg,
		     state->sp + (field(code, 11, 1) ? step : 0));
		state->sp += step;
	}
	/* add and sub of a register */
	return (code & 0xbfe00000) != 0x8b200000 || reg != SP;
}

/* Returns true at a return. The branches that it does not take go to @others. */
static bool follow(struct code_state *state, const struct object *object,
		   struct map *seen, struct buf *others)
{
	struct insn insn;
	u8 code[4];

	while (map_count(seen) < MAX_STEPS &&
	       !map_find(seen, &state->pc, sizeof(state->pc)) &&
	       object_read(object, state->pc, code, sizeof(code)) &&
	       abi_arm64.decode(&abi_arm64, &insn, code, sizeof(code),
				state->pc)) {
		map_get(seen, &state->pc, sizeof(state->pc), 1);
		if (insn.flow == FLOW_RETURN)
			return true;
		if (insn.flow == FLOW_INDIRECT || insn.flow == FLOW_TRAP ||
		    !follow_stack(state, insn.word))
			break;
		if (insn.is_conditional) {
			struct code_state other = *state;

			other.pc = insn.target;
			buf_add(others, &other, sizeof(other));
		}
		if (insn.flow == FLOW_JUMP && !insn.is_conditional)
			state->pc = insn.target;
		else
			state->pc += insn.size;
	}
	return false;
}

bool arm64_code_find(struct rule *rule, const struct object *object, u64 pc)
{
	struct code_state state = { .pc = pc };
	struct buf __free(buf) others = {};
	struct map __free(map) seen = {};
	unsigned int reg;
	bool found;

	while (!(found = follow(&state, object, &seen, &others)) &&
	       others.size) {
		others.size -= sizeof(state);
		memcpy(&state, others.data + others.size, sizeof(state));
	}
	if (!found || state.sp < 0)
		return false;

	cfi_begin(rule, SP, state.sp, LINK);
	for (reg = FIRST_KEPT; reg <= LINK; reg++) {
		if (state.loaded >> reg & 1)
			cfi_add_saved(rule, reg,
				      state.loaded_from[reg] - state.sp);
	}
	return true;
}
