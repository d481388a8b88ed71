// SPDX-License-Identifier: GPL-2.0
/* Copies a function's code as it is without kprobes, and tells where its jumps lead. */

#include <linux/slab.h>

#include "arch/nofault.h"
#include "core/glob.h"
#include "source/accepted.h"
#include "source/safety.h"
#include "span/body.h"

/* Far more than any function has. The last symbol of some text can seem larger. */
#define STK_MAX_CODE (256 << 10)

/* Such as from a module's PLT to the trampoline of a static call. */
#define STK_MAX_STUBS 3

/* If @insn goes to a stub, has it go to where that leads: 0 if that is its pointer. */
static bool stk_body_pass_stub(struct stk_insn *insn)
{
	struct stk_insn stub = { .address = insn->target };
	u8 bytes[STK_CODE_WINDOW] = {};

	/* It may end before the window does, and so may its text. */
	stk_read_pages(bytes, stub.address, sizeof(bytes));
	if (!STK_ISA.stub || !STK_ISA.stub(&stub, bytes))
		return false;
	if (stub.flow == STK_FLOW_JUMP) {
		insn->target = stub.target;
	} else if (stub.pointer.base != STK_NO_REGISTER) {
		insn->pointer = stub.pointer;
		insn->target = 0;
	} else if (!stk_read_kernel(&insn->target, stub.pointer.offset,
				    sizeof(insn->target)) ||
		   !insn->target) {
		return false;
	}
	insn->target &= ~STK_THUMB_BIT;
	return true;
}

enum stk_destination stk_body_resolve(struct stk_body *body,
				      struct stk_insn *insn)
{
	struct stk_name *name = &body->hooks->name;
	bool is_compiled = false;
	int stubs;

	for (stubs = 0; stubs <= STK_MAX_STUBS; stubs++) {
		if (body->children &&
		    stk_children_find(body->children, insn->target))
			return STK_TO_FUNCTION;
		is_compiled = stk_symbol_is_compiled(insn->target) &&
			      stk_symbol_lookup(name, insn->target);
		if (is_compiled && stk_glob("*.cold*", name->function))
			return STK_TO_COLD;
		if (is_compiled && name->start == insn->target &&
		    !stk_safety_not_function(name->function))
			return STK_TO_FUNCTION;
		/* x86 may count the depth of calls there, and then goes on. */
		if (is_compiled && strstarts(name->function, "__pfx_"))
			insn->target = name->start + name->size;
		else if (!stk_body_pass_stub(insn))
			break;
		if (!insn->target)
			return STK_TO_POINTER;
	}
	return is_compiled ? STK_TO_FRAGMENT : STK_TO_GENERATED;
}

bool stk_body_leaves(const struct stk_body *body, const struct stk_insn *insn)
{
	return !stk_code_has(&body->parts[0], insn->target) &&
	       !stk_code_has(&body->parts[1], insn->target);
}

/* Has the copy of @insn be as it was before a kprobe took its place, if one has. */
static bool stk_body_restore(struct stk_body *body, struct stk_code *part,
			     const struct stk_insn *insn)
{
	u32 at = insn->address - part->start, opcode;

	if (!insn->is_sure ||
	    stk_kprobe_borrow(body->borrowed, insn->address, &opcode))
		return false;
	stk_read_pages(part->bytes + at, insn->address,
		       min_t(u32, STK_ISA.jump_size, part->size - at));
	STK_ISA.restore(part->bytes + at, opcode);
	return true;
}

/* Undoes the first kprobe at or after *@from. Notes the cold part on the way. */
static bool stk_body_restore_next(struct stk_body *body, struct stk_code *part,
				  unsigned long *from)
{
	const struct stk_name *name = &body->hooks->name;
	struct stk_code *cold = &body->parts[1];

	stk_code_for_each(part)
	{
		enum stk_destination to = STK_TO_FRAGMENT;
		struct stk_insn insn = part->insn;

		if (insn.address < *from)
			continue;
		if (insn.flow == STK_FLOW_JUMP && stk_body_leaves(body, &insn))
			to = stk_body_resolve(body, &insn);
		if (to == STK_TO_COLD && !cold->start) {
			cold->start = name->start;
			cold->size = name->size;
		}
		/* An optimised kprobe jumps to its own text. */
		if ((insn.flow == STK_FLOW_BREAKPOINT ||
		     to == STK_TO_GENERATED) &&
		    stk_body_restore(body, part, &insn)) {
			*from = insn.address + 1;
			return true;
		}
	}
	return false;
}

static bool stk_body_read_part(struct stk_body *body, struct stk_code *part)
{
	unsigned long from = part->start;

	part->isa = &STK_ISA;
	part->size = stk_code_size(part->start, part->size);
	part->fragile_tail = STK_CFI_HASH_SIZE;
	if (part->size <= STK_MAX_CODE)
		part->bytes = kvzalloc(2 * part->size + STK_CODE_WINDOW,
				       GFP_KERNEL);
	if (!part->bytes ||
	    !stk_read_pages(part->bytes, part->start, part->size)) {
		part->size = 0;
		return false;
	}
	part->marks = part->bytes + part->size + STK_CODE_WINDOW;
	do {
		stk_code_map(part);
	} while (stk_body_restore_next(body, part, &from));
	return true;
}

bool stk_body_read(struct stk_body *body, unsigned long address, u32 size)
{
	body->parts[0].start = address;
	body->parts[0].size = size;
	return stk_body_read_part(body, &body->parts[0]) &&
	       (!body->parts[1].start ||
		stk_body_read_part(body, &body->parts[1]));
}

void stk_body_free(struct stk_body *body)
{
	kvfree(body->parts[0].bytes);
	kvfree(body->parts[1].bytes);
}
