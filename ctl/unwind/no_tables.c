// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds code that has no tables, on x86 and arm64.
 *
 * Trusting the frame pointer would skip a caller in every prologue, epilogue and leaf
 * function. So this follows the function from its entry to the pc, and notes what it does
 * to the stack. Compiled code does the same on every path, so any one will do.
 */
#include <endian.h>

#include "arch/insn.h"
#include "elf/symbols.h"
#include "unwind/unwind.h"

#define MAX_FUNCTION (128 << 10)
/* Without a symbol: how far from the pc its function may begin and end. */
#define NEARBY (8 << 10)
#define MAX_PROLOGUE 16
#define FUNCTION_ALIGN 16

/* Registers, as instructions number them. */
#define X86_SP 4
#define X86_BP 5
#define ARM64_FP 29
#define ARM64_LINK 30
#define ARM64_SP 31

/* Offsets count from the CFA. A slot is 0 while the value is in its register. */
struct frame {
	u64 pc;
	s64 sp, fp, fp_slot, link_slot;
	bool has_sp, has_fp;
};

/* Paths still to follow, the most certain first. */
enum {
	BRANCHES,
	AFTER_CALLS, /* which may not return */
	AFTER_ENDS, /* which only a switch's table can lead to */
	NR_QUEUES
};

struct search {
	const struct abi *abi;
	u64 start; /* of @code */
	struct buf code, seen;
	bool is_function; /* @code is no more and no less */
	struct buf queues[NR_QUEUES];
	struct frame at_switch; /* its pc is 0 if there is none */
	bool has_calls;
};

static void set_fp(struct frame *frame, s64 from_sp)
{
	frame->fp = frame->sp + from_sp;
	frame->has_fp = frame->has_sp && frame->fp_slot &&
			frame->fp == frame->fp_slot;
}

static void set_sp(struct frame *frame, s64 from_fp)
{
	frame->sp = frame->fp + from_fp;
	frame->has_sp = frame->has_fp;
}

static void save(const struct frame *frame, s64 *slot, s64 from_sp)
{
	if (!*slot && frame->has_sp)
		*slot = frame->sp + from_sp;
}

static void restore(const struct frame *frame, s64 *slot, s64 from_sp)
{
	if (frame->has_sp && *slot == frame->sp + from_sp)
		*slot = 0;
}

static void x86_pop_fp(struct frame *frame, int word)
{
	if (frame->has_fp)
		set_sp(frame, 0);
	restore(frame, &frame->fp_slot, 0);
	frame->has_fp = false;
	frame->sp += word;
}

static void x86_move(struct frame *frame, int from, int to)
{
	if (from == X86_SP && to == X86_BP)
		set_fp(frame, 0);
	else if (from == X86_BP && to == X86_SP)
		set_sp(frame, 0);
	else if (to == X86_SP)
		frame->has_sp = false;
}

/* The instructions with two operands. Of those in memory, only sp + N and bp + N matter. */
static void x86_operate(struct frame *frame, const struct insn *insn)
{
	int extension = insn->modrm >> 3 & 7, mod = insn->modrm >> 6;
	int reg = extension | (insn->rex & 4) << 1;
	int other = (insn->modrm & 7) | (insn->rex & 1) << 3;
	int rm = mod == 3 ? other : -1;
	bool at_sp = mod != 3 && other == X86_SP && insn->sib == 0x24;

	switch (insn->opcode) {
	case 0x81:
	case 0x83:
		if (rm == X86_SP && extension == 0) /* add */
			frame->sp += insn->immediate;
		else if (rm == X86_SP && extension == 5) /* sub */
			frame->sp -= insn->immediate;
		else if (rm == X86_SP && extension != 7) /* cmp */
			frame->has_sp = false;
		break;
	case 0x89: /* mov */
		if (reg == X86_BP && at_sp)
			save(frame, &frame->fp_slot, insn->displacement);
		x86_move(frame, reg, rm);
		break;
	case 0x8b: /* mov, the other way */
		if (reg == X86_BP && at_sp && !frame->has_fp)
			restore(frame, &frame->fp_slot, insn->displacement);
		x86_move(frame, rm, reg);
		break;
	case 0x8d: /* lea */
		if (reg == X86_SP && at_sp)
			frame->sp += insn->displacement;
		else if (reg == X86_SP && mod && other == X86_BP)
			set_sp(frame, insn->displacement);
		else if (reg == X86_SP)
			frame->has_sp = false;
		break;
	case 0x01: /* add, and, sub */
	case 0x21:
	case 0x29:
		x86_move(frame, -1, rm);
		break;
	case 0x03: /* the same, the other way */
	case 0x23:
	case 0x2b:
		x86_move(frame, -1, reg);
		break;
	}
}

static void x86_follow(struct frame *frame, const struct insn *insn, int word)
{
	bool is_fp = (insn->opcode & 7) == X86_BP && !(insn->rex & 1);

	/* On i386 a callee may pop arguments, and a call may only push its own address. */
	if (insn->flow == FLOW_CALL && word == 4 &&
	    (frame->sp < -word || !insn->immediate))
		frame->has_sp = false;
	if (insn->map)
		return;
	switch (insn->opcode) {
	case 0x50 ... 0x57: /* push */
		frame->sp -= word;
		if (is_fp)
			save(frame, &frame->fp_slot, 0);
		break;
	case 0x58 ... 0x5f: /* pop */
		if (is_fp)
			x86_pop_fp(frame, word);
		else
			frame->sp += word;
		break;
	case 0xc9: /* leave */
		set_sp(frame, 0);
		x86_pop_fp(frame, word);
		break;
	case 0x68: /* other pushes */
	case 0x6a:
	case 0x9c:
		frame->sp -= word;
		break;
	case 0xff:
		frame->sp -= (insn->modrm >> 3 & 7) == 6 ? word : 0;
		break;
	case 0x8f: /* other pops */
	case 0x9d:
		frame->sp += word;
		break;
	default:
		x86_operate(frame, insn);
	}
}

static void arm64_transfer(struct frame *frame, u32 code, u32 reg, s64 from_sp)
{
	s64 *slot = reg == ARM64_FP ? &frame->fp_slot : &frame->link_slot;
	bool is_vector = code >> 26 & 1, is_load = code >> 22 & 1;

	if (is_vector || (reg != ARM64_FP && reg != ARM64_LINK))
		return;
	if (is_load)
		restore(frame, slot, from_sp);
	else
		save(frame, slot, from_sp);
	if (is_load && reg == ARM64_FP)
		frame->has_fp = false;
}

static void arm64_add(struct frame *frame, u32 from, u32 to, s64 step)
{
	if (from == ARM64_SP && to == ARM64_SP)
		frame->sp += step;
	else if (from == ARM64_SP && to == ARM64_FP)
		set_fp(frame, step);
	else if (from == ARM64_FP && to == ARM64_SP)
		set_sp(frame, step);
	else if (to == ARM64_SP)
		frame->has_sp = false;
}

static void arm64_follow(struct frame *frame, u32 code)
{
	u32 reg = code & 31, base = code >> 5 & 31;
	s64 step = code >> 10 & 0xfff, at;

	if ((code & 0xbf800000) == 0x91000000) { /* add, sub */
		step <<= code >> 22 & 1 ? 12 : 0;
		arm64_add(frame, base, reg, code >> 30 & 1 ? -step : step);
	} else if ((code & 0xbfe00000) == 0x8b200000 || /* of a register */
		   (code & 0xff800000) == 0x92000000) { /* and */
		frame->has_sp &= reg != ARM64_SP;
	} else if (base != ARM64_SP) {
		return;
	} else if ((code & 0xfa000000) == 0xa8000000 || /* ldp, stp */
		   (code & 0xfe000000) == 0x6c000000) {
		step = insn_signed(code >> 15, 7) *
		       (code >> 26 == 0x2b ? 16 : 8);
		at = (code >> 23 & 3) == 1 ? 0 : step;
		arm64_transfer(frame, code, reg, at);
		arm64_transfer(frame, code, code >> 10 & 31, at + 8);
		frame->sp += code >> 23 & 1 ? step : 0;
	} else if ((code & 0xff800000) == 0xf9000000) { /* ldr, str */
		arm64_transfer(frame, code, reg, step * 8);
	} else if ((code & 0x3b200400) == 0x38000400) { /* with write-back */
		step = insn_signed(code >> 12, 9);
		arm64_transfer(frame, code, reg, code >> 11 & 1 ? step : 0);
		frame->sp += step;
	}
}

static u32 word_at(const struct search *search, size_t at)
{
	u32 word = 0;

	if (at + sizeof(word) <= search->code.size)
		memcpy(&word, search->code.data + at, sizeof(word));
	return le32toh(word);
}

/* Takes @frame past its next instruction, unless some path has been there. */
static bool step(struct search *search, struct frame *frame, struct insn *insn)
{
	u64 at = frame->pc - search->start;

	if (at >= search->code.size || search->seen.data[at])
		return false;
	search->seen.data[at] = true;
	if (search->abi->link) {
		if (!insn_decode_arm64(insn, word_at(search, at), frame->pc))
			return false;
		arm64_follow(frame, word_at(search, at));
	} else {
		if (!insn_decode_x86(insn, (u8 *)search->code.data + at,
				     search->code.size - at, frame->pc,
				     search->abi->word == 8))
			return false;
		x86_follow(frame, insn, search->abi->word);
	}
	frame->pc += insn->size;
	return true;
}

static void postpone(struct search *search, int queue, struct frame frame,
		     u64 pc)
{
	frame.pc = pc;
	buf_add(&search->queues[queue], &frame, sizeof(frame));
}

/* Returns whether the path goes straight on. */
static bool branch(struct search *search, const struct frame *frame,
		   const struct insn *insn)
{
	switch (insn->flow) {
	case FLOW_CALL:
		search->has_calls = true;
		postpone(search, AFTER_CALLS, *frame, frame->pc);
		return false;
	case FLOW_JUMP:
		postpone(search, BRANCHES, *frame, insn->target);
		break;
	case FLOW_INDIRECT:
	case FLOW_TABLE:
		/* Of several, those with less of a frame are tail calls. */
		if (!search->at_switch.pc || frame->sp < search->at_switch.sp)
			search->at_switch = *frame;
		break;
	case FLOW_RETURN:
	case FLOW_TRAP:
		break;
	default:
		return true;
	}
	if (!insn->is_conditional && search->is_function)
		postpone(search, AFTER_ENDS, *frame, frame->pc);
	return insn->is_conditional;
}

/* Returns true with @frame at @pc. */
static bool follow(struct search *search, struct frame *frame, int queue,
		   u64 pc, bool is_return)
{
	bool may_be_gap = queue == AFTER_CALLS && !search->is_function;
	struct insn insn;

	do {
		if (frame->pc == pc && !is_return)
			return true;
		if (!step(search, frame, &insn))
			return false;
		if (frame->pc == pc && is_return && insn.flow == FLOW_CALL)
			return true;
		/* A call that does not return, padding, and then another function. */
		may_be_gap &= insn.flow == FLOW_PADDING;
		if (may_be_gap && frame->pc % FUNCTION_ALIGN == 0)
			return false;
	} while (branch(search, frame, &insn));
	return false;
}

/* Without a frame, in a function that makes calls, it may as well be a tail call. */
static bool has_switch(const struct search *search)
{
	return search->at_switch.pc &&
	       (search->at_switch.sp < -search->abi->word ||
		!search->has_calls);
}

static bool find_frame(struct search *search, struct frame *frame, u64 pc,
		       bool is_return)
{
	bool in_cases = false;
	int queue = BRANCHES;

	while (!follow(search, frame, queue, pc, is_return)) {
		struct buf *paths = search->queues;

		for (queue = 0; queue < NR_QUEUES && !paths->size; queue++)
			paths++;
		if (queue == NR_QUEUES ||
		    (queue == AFTER_ENDS && !in_cases && !has_switch(search)))
			return false;
		paths->size -= sizeof(*frame);
		memcpy(frame, paths->data + paths->size, sizeof(*frame));
		if (queue == AFTER_ENDS) {
			in_cases = true;
			search->at_switch.pc = frame->pc;
			*frame = search->at_switch;
		}
	}
	return true;
}

/* "stp x29, x30, [sp, #-N]!", or "push %bp" and soon "mov %sp, %bp". */
static bool is_prologue(const struct search *search, size_t at)
{
	const char *code = search->code.data + at;
	const char *move = search->abi->word == 8 ? "\x48\x89\xe5" : "\x89\xe5";

	if (search->abi->link)
		return (search->start + at) % 4 == 0 &&
		       (word_at(search, at) & 0xffe07fff) == 0xa9a07bfd;
	return *code == 0x55 &&
	       memmem(code, min_u64(search->code.size - at, MAX_PROLOGUE), move,
		      strlen(move));
}

/* Reads the code around @address, and sets *@entry to where its function begins. */
static bool read_code(struct search *search, struct object *object, u64 address,
		      u64 *entry)
{
	const struct elf_symbol *symbol = symbols_find(object, address);
	u64 size = 0, at;
	const GElf_Phdr *segment;

	buf_for_each(segment, &object->segments) {
		at = address - segment->p_vaddr;
		if (segment->p_type != PT_LOAD || at >= segment->p_filesz)
			continue;
		search->start = address - min_u64(at, NEARBY);
		size = min_u64(at, NEARBY) +
		       min_u64(segment->p_filesz - at, NEARBY);
	}
	search->is_function = symbol;
	if (symbol) {
		/* That is jumped to, with a frame in place. */
		if (strstr(symbol->name, ".cold"))
			return false;
		search->start = symbol->address;
		size = min_u64(symbol->size, MAX_FUNCTION);
	}
	if (!size || !object_read(object, search->start,
				  buf_extend(&search->code, size), size))
		return false;
	buf_fill(&search->seen, false, size);

	at = symbol ? 0 : address - search->start;
	while (!symbol && !is_prologue(search, at)) {
		if (!at--)
			return false;
	}
	*entry = search->start + at;
	return true;
}

bool no_tables_find(struct rule *rule, const struct abi *abi,
		    struct object *object, u64 pc, bool is_return)
{
	const s64 pushed = abi->link ? 0 : -abi->word;
	struct frame frame = { .sp = pushed,
			       .link_slot = pushed,
			       .has_sp = true };
	struct search search = { .abi = abi };
	unsigned int link = abi->link ?: abi->pc, i;
	bool found;

	found = abi->machine != EM_ARM &&
		read_code(&search, object, pc - is_return, &frame.pc) &&
		find_frame(&search, &frame, pc, is_return);
	buf_free(&search.code);
	buf_free(&search.seen);
	for (i = 0; i < NR_QUEUES; i++)
		buf_free(&search.queues[i]);
	if (!found || !(frame.has_fp || (frame.has_sp && frame.sp <= pushed)))
		return false;

	if (frame.has_fp)
		cfi_begin(rule, abi->fp, -frame.fp, link);
	else
		cfi_begin(rule, abi->sp, -frame.sp, link);
	if (frame.fp_slot)
		cfi_add_saved(rule, abi->fp, frame.fp_slot);
	if (frame.link_slot)
		cfi_add_saved(rule, link, frame.link_slot);
	return true;
}
