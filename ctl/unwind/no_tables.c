// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds code that has no tables, on x86, arm64 and MIPS. libdw 0.188 reads none for MIPS.
 *
 * Trusting the frame pointer would skip a caller in every prologue, epilogue and leaf
 * function. So this follows the function from its entry to the pc, and notes what it does
 * to the stack. Compiled code does the same on every path, so any one will do.
 */
#include "arch/frame.h"
#include "elf/symbols.h"
#include "unwind/unwind.h"

#define MAX_FUNCTION (128 << 10)
/* Without a symbol: how far from the pc its function may begin and end. */
#define NEARBY (8 << 10)
#define FUNCTION_ALIGN 16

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
	struct frame_state at_switch; /* its pc is 0 if there is none */
	bool has_calls;
};

/* Takes @frame past its next instruction, unless some path has been there. */
static bool step(struct search *search, struct frame_state *frame,
		 struct insn *insn)
{
	const struct abi *abi = search->abi;
	u64 at = frame->pc - search->start;

	if (at >= search->code.size || search->seen.data[at])
		return false;
	search->seen.data[at] = true;
	if (!abi->decode(abi, insn, (u8 *)search->code.data + at,
			 search->code.size - at, frame->pc))
		return false;
	abi->follow(abi, frame, insn);
	frame->pc += insn->size;
	return true;
}

static void postpone(struct search *search, int queue, struct frame_state frame,
		     u64 pc)
{
	frame.pc = pc;
	buf_add(&search->queues[queue], &frame, sizeof(frame));
}

/* Returns whether the path goes straight on. */
static bool branch(struct search *search, const struct frame_state *frame,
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
static bool follow(struct search *search, struct frame_state *frame, int queue,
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

static bool find_frame(struct search *search, struct frame_state *frame, u64 pc,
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

/* The decoders take instructions in little-endian order. */
static void swap_words(struct buf *code)
{
	u32 *words = (void *)code->data;
	size_t i;

	for (i = 0; i < buf_count(code, u32); i++)
		words[i] = __builtin_bswap32(words[i]);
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
	if (search->abi == &abi_mips &&
	    object->header.e_ident[EI_DATA] == ELFDATA2MSB)
		swap_words(&search->code);
	buf_fill(&search->seen, false, size);

	at = symbol ? 0 : address - search->start;
	while (!symbol &&
	       !search->abi->is_prologue(search->abi,
					 (u8 *)search->code.data + at,
					 size - at, search->start + at)) {
		if (!at--)
			return false;
	}
	*entry = search->start + at;
	return true;
}

bool no_tables_find(struct rule *rule, const struct abi *abi,
		    struct object *object, u64 pc, bool is_return)
{
	const s64 pushed = -abi->pushed;
	struct frame_state frame = { .sp = pushed,
				     .link_slot = pushed,
				     .has_sp = true };
	struct search search = { .abi = abi };
	unsigned int link = abi->link ?: abi->pc, i;
	bool found;

	found = abi->follow &&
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
