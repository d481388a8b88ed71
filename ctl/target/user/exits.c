// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the instructions by which a function ends.
 *
 * A breakpoint in data, or inside an instruction, would corrupt the program. So this follows
 * the jumps from the entry, into cold parts and tail calls too. What no jump reaches is taken
 * for code only beside a switch or a handler of exceptions. Where two readings of a byte
 * disagree, the function is refused.
 */
#include <stdlib.h>
#include <stk/netlink.h>

#include "target/user/allocator.h"
#include "target/user/exits.h"

#define MAX_PARTS 256
#define MAX_PADDING 64
#define X86_LOCK 0xf0

#define UNCLEAR \
	"its instructions can't be told from data, so its returns can't be probed; trace its entry or a caller"
#define TANGLED \
	"its returns are too many, or in code without a size; trace its entry or a caller"

enum mark {
	UNSEEN,
	FIRST_BYTE,
	LATER_BYTE,
	DATA,
};

struct part {
	struct binary_part code;
	u8 *marks; /* for each byte */
	u64 searched; /* bytes that are known not to be UNSEEN */
	bool has_switch, has_call, knows_cold;
	bool has_data; /* of a size that is not known */
};

struct finder {
	struct binary *binary;
	struct part parts[MAX_PARTS]; /* the function's own is the first */
	size_t nr_parts;
	bool is_shared;
	struct buf queue; /* u64: instructions to go on from */
	struct buf *hooks;
	const char *refusal;
};

static bool holds(const struct part *part, u64 address)
{
	return address - part->code.start < part->code.size;
}

static void add_exit(struct finder *finder, u64 pc, enum stk_hook_kind kind,
		     u16 popped)
{
	struct stk_hook hook = { .offset = popped, .kind = kind };

	if (object_offset(finder->binary->object, pc, &hook.address))
		buf_add(finder->hooks, &hook, sizeof(hook));
	else
		finder->refusal = UNCLEAR;
}

/* On x86 only the first byte is known. */
static void mark_data(struct finder *finder, struct part *part,
		      const struct insn *insn)
{
	u64 at = insn->address - part->code.start;

	if (!at || !holds(part, insn->address))
		return;
	if (!binary_is_x86(finder->binary)) {
		memset(part->marks + at, DATA,
		       min_u64(insn->loads, part->code.size - at));
		return;
	}
	if (part->marks[at] == FIRST_BYTE || part->marks[at] == LATER_BYTE)
		finder->refusal = UNCLEAR;
	part->marks[at] = DATA;
	part->has_data = true;
}

/* On ARM, constants may follow a call that never returns. Their loads come before them. */
static void mark_literals(struct finder *finder, struct part *part)
{
	struct insn insn;
	u64 at;

	for (at = 0; at < part->code.size; at += sizeof(u32)) {
		if (part->marks[at] != DATA &&
		    binary_decode(finder->binary, &part->code,
				  part->code.start + at, &insn))
			mark_data(finder, part, &insn);
	}
}

static struct part *find_part(struct finder *finder, u64 address)
{
	size_t i;

	for (i = 0; i < finder->nr_parts; i++) {
		if (holds(&finder->parts[i], address))
			return &finder->parts[i];
	}
	return NULL;
}

/* Returns false if no function is known to be there. */
static bool follow(struct finder *finder, u64 address)
{
	struct binary_part code;
	struct part *part;

	if (!find_part(finder, address)) {
		if (finder->nr_parts == MAX_PARTS)
			finder->refusal = TANGLED;
		if (finder->refusal ||
		    !binary_find(finder->binary, address, &code))
			return false;
		part = &finder->parts[finder->nr_parts++];
		part->code = code;
		if (!binary_read(finder->binary, &part->code)) {
			finder->refusal = UNCLEAR;
			return false;
		}
		part->marks = xzalloc(code.size);
		if (!binary_is_x86(finder->binary))
			mark_literals(finder, part);
		/* On i386, no instruction shows that it reads a constant beside it. */
		part->has_data = code.is_bare &&
				 finder->binary->object->header.e_machine ==
					 EM_386;
		/* Only from its start is it sure where the instructions are. */
		buf_add(&finder->queue, &code.start, sizeof(code.start));
	}
	buf_add(&finder->queue, &address, sizeof(address));
	return true;
}

static bool returns_argument(const char *name)
{
	static const char *const names[] = { "memset", "memcpy", "memmove",
					     "strcpy", "strncpy" };
	size_t length = strcspn(name, "@"), i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strncmp(name, names[i], length) && !names[i][length])
			return true;
	}
	return false;
}

/* At @pc it jumps to what the loader has put in @slot, which may be NULL. */
static void leave(struct finder *finder, u64 pc, const struct binary_slot *slot)
{
	/* Another file often takes over an allocator's functions. */
	if (slot && slot->function && !allocator_is_standard(slot->name) &&
	    follow(finder, slot->function))
		return;
	add_exit(finder, pc,
		 slot && returns_argument(slot->name) ? STK_HOOK_EXIT_ARGUMENT :
							STK_HOOK_EXIT_UNKNOWN,
		 0);
}

/* Assembly may run on into the next function. A compiler does so where it can't get. */
static void run_on(struct finder *finder, const struct part *part)
{
	u64 end = part->code.start + part->code.size, at;
	struct binary_part gap = { .start = end, .size = MAX_PADDING };
	struct insn insn = {};

	if (binary_read(finder->binary, &gap)) {
		for (at = end; at < end + gap.size && !follow(finder, at) &&
			       binary_decode(finder->binary, &gap, at, &insn) &&
			       insn.flow == FLOW_PADDING;)
			at += insn.size;
	}
	free(gap.bytes);
}

static void take_jump(struct finder *finder, const struct part *part, u64 pc,
		      const struct insn *insn)
{
	u64 target = insn->target;

	/* A breakpoint in the stub slows all its users, but knows that the jump was taken. */
	if (object_is_stub(finder->binary->object, target))
		leave(finder, insn->is_conditional ? target : pc,
		      binary_stub_slot(finder->binary, target));
	else if (!follow(finder, target) &&
		 target != part->code.start + part->code.size)
		finder->refusal = TANGLED;
}

/* Without PIE, the table of a switch looks like one of functions, but for its entries. */
static bool jumps_by_labels(struct finder *finder, const struct insn *insn)
{
	struct binary_part code;
	u64 first;

	return insn->modrm == 0x24 && (insn->sib & 0xc7) == 0xc5 &&
	       object_read(finder->binary->object, insn->displacement, &first,
			   sizeof(first)) &&
	       binary_find(finder->binary, first, &code) && first != code.start;
}

/* If it may be a tail call, the module tells by the stack pointer. */
static void take_indirect(struct finder *finder, struct part *part, u64 pc,
			  const struct insn *insn, const struct insn *before)
{
	u64 cold;

	if (insn->address) {
		leave(finder, pc, binary_slot(finder->binary, insn->address));
		return;
	}
	part->has_switch = true;
	if (part->code.is_go)
		return;
	if (insn->flow != FLOW_TABLE && !(insn->through & before->sum) &&
	    !jumps_by_labels(finder, insn) &&
	    !binary_has_frame(finder->binary, pc)) {
		leave(finder, pc, NULL);
		return;
	}
	/* Some cases may lie in a cold part, which no other jump need lead to. */
	cold = part->knows_cold ? 0 :
				  binary_find_cold(finder->binary, &part->code);
	part->knows_cold = true;
	if (cold && follow(finder, cold))
		find_part(finder, cold)->has_switch = true;
}

/* Returns whether the next instruction may run too. */
static bool take(struct finder *finder, struct part *part, u64 pc,
		 const struct insn *insn, const struct insn *before)
{
	switch (insn->flow) {
	case FLOW_RETURN:
		add_exit(finder, pc,
			 part == finder->parts && !finder->is_shared ?
				 STK_HOOK_EXIT :
				 STK_HOOK_EXIT_SHARED,
			 insn->popped);
		break;
	case FLOW_JUMP:
		take_jump(finder, part, pc, insn);
		break;
	case FLOW_INDIRECT:
	case FLOW_TABLE:
		take_indirect(finder, part, pc, insn, before);
		break;
	case FLOW_TRAP:
		break;
	case FLOW_CALL:
		part->has_call = true;
		/* As in a retpoline, whose return instruction is a jump. */
		if (holds(part, insn->target) &&
		    insn->target != part->code.start)
			finder->refusal = UNCLEAR;
		return true;
	default:
		return true;
	}
	return insn->is_conditional;
}

static bool claim(struct finder *finder, struct part *part, u64 pc,
		  struct insn *insn)
{
	u8 *marks = part->marks + (pc - part->code.start);
	unsigned int i;

	if (!binary_decode(finder->binary, &part->code, pc, insn))
		return false;
	/* glibc jumps over this prefix while a process has one thread. */
	if (binary_is_x86(finder->binary) &&
	    part->code.bytes[pc - part->code.start] == X86_LOCK)
		*insn = (struct insn){ .size = 1 };
	for (i = 0; i < insn->size; i++) {
		if (marks[i])
			return false;
		marks[i] = i ? LATER_BYTE : FIRST_BYTE;
	}
	if (binary_is_x86(finder->binary))
		mark_data(finder, part, insn);
	return true;
}

static void walk(struct finder *finder, u64 pc, bool is_reached)
{
	struct part *part = find_part(finder, pc);
	struct insn insn, before = {};

	for (; holds(part, pc); pc += insn.size) {
		u8 mark = part->marks[pc - part->code.start];

		if (mark == FIRST_BYTE || (mark == DATA && !part->has_data))
			return;
		if (!claim(finder, part, pc, &insn)) {
			finder->refusal = UNCLEAR;
			return;
		}
		if (!take(finder, part, pc, &insn, &before))
			return;
		if (insn.flow != FLOW_PADDING)
			before = insn;
	}
	if (is_reached && before.flow != FLOW_CALL &&
	    before.flow != FLOW_SYSCALL)
		run_on(finder, part);
}

/* Walks the first code that only a switch or an exception leads to. False if there is none. */
static bool walk_unseen(struct finder *finder)
{
	struct part *part;

	for (part = finder->parts; part < finder->parts + finder->nr_parts;
	     part++) {
		if (!part->has_switch &&
		    !(part->has_call && part->code.may_catch))
			continue;
		while (part->searched < part->code.size &&
		       part->marks[part->searched])
			part->searched++;
		if (part->has_data)
			finder->refusal = UNCLEAR;
		else if (part->searched < part->code.size)
			walk(finder, part->code.start + part->searched++,
			     false);
		else
			continue;
		return true;
	}
	return false;
}

/* @first is the number of hooks that there were before. */
static const char *judge(const struct finder *finder, size_t first)
{
	const struct stk_hook *hooks = (const void *)finder->hooks->data;
	size_t count = buf_count(finder->hooks, *hooks), i;

	if (count == first)
		return "it never returns; trace its entry";
	if (count - first > STK_MAX_BATCH)
		return TANGLED;
	for (i = first; i < count && finder->parts->code.is_go; i++) {
		if (hooks[i].kind != STK_HOOK_EXIT)
			return "it ends in a jump, and Go may move its stack before that returns; trace the function that it wraps";
	}
	return NULL;
}

const char *exits_find(struct binary *binary, u64 address, bool is_shared,
		       struct buf *hooks)
{
	struct finder finder = { .binary = binary,
				 .is_shared = is_shared,
				 .hooks = hooks };
	size_t first = buf_count(hooks, struct stk_hook), next = 0, i;

	if (!follow(&finder, address))
		finder.refusal = TANGLED;
	/* A label inside a function shares its returns with that. */
	finder.is_shared |= finder.parts->code.start != address;
	while (!finder.refusal) {
		if (next < buf_count(&finder.queue, u64))
			walk(&finder, ((u64 *)finder.queue.data)[next++], true);
		else if (!walk_unseen(&finder))
			break;
	}
	for (i = 0; i < finder.nr_parts; i++) {
		free(finder.parts[i].code.bytes);
		free(finder.parts[i].marks);
	}
	buf_free(&finder.queue);
	return finder.refusal ?: judge(&finder, first);
}
