// SPDX-License-Identifier: GPL-2.0
/* Reads a function's code, hooks what it calls, and watches its calls through pointers. */

#include <linux/slab.h>

#include "arch/nofault.h"
#include "core/glob.h"
#include "source/accepted.h"
#include "source/safety.h"
#include "span/children.h"

/* Beyond this many, only a function that a tree has entered gets probes for its calls. */
#define STK_EAGER_PROBES 512

/* Far more than any function has. The last symbol of some text can seem larger. */
#define STK_MAX_CODE (256 << 10)

/* Such as from a module's PLT to the trampoline of a static call. */
#define STK_MAX_STUBS 3

struct stk_reader {
	struct stk_children *children;
	struct stk_hooks *hooks;
	struct stk_callee *function;
	struct stk_code
		parts[2]; /* the second is the cold one, and may be empty */
	bool may_add; /* probes */
	u8 lacks;
};

enum stk_destination {
	STK_TO_FUNCTION,
	STK_TO_POINTER,
	STK_TO_COLD,
	STK_TO_FRAGMENT, /* other text of the kernel or a module */
	STK_TO_GENERATED, /* text that was made at run time */
};

static bool stk_callees_copy(u8 *to, unsigned long address, u32 size)
{
	u32 done, piece;

	for (done = 0; done < size; done += piece) {
		piece = min_t(u32, size - done,
			      PAGE_SIZE - offset_in_page(address + done));
		if (!stk_read_kernel(to + done, address + done, piece))
			return false;
	}
	return true;
}

/* If @insn goes to a stub, has it go to where that leads: 0 if that is its pointer. */
static bool stk_callees_pass_stub(struct stk_insn *insn)
{
	struct stk_insn stub = { .address = insn->target };
	u8 bytes[STK_CODE_WINDOW] = {};

	/* It may end before the window does, and so may its text. */
	stk_callees_copy(bytes, stub.address, sizeof(bytes));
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

/* For a direct call or jump. With STK_TO_COLD, the hooks' @name is that part. */
static enum stk_destination stk_callees_resolve(struct stk_reader *reader,
						struct stk_insn *insn)
{
	struct stk_name *name = &reader->hooks->name;
	bool is_compiled = false;
	int stubs;

	for (stubs = 0; stubs <= STK_MAX_STUBS; stubs++) {
		if (stk_children_find(reader->children, insn->target))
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
		else if (!stk_callees_pass_stub(insn))
			break;
		if (!insn->target)
			return STK_TO_POINTER;
	}
	return is_compiled ? STK_TO_FRAGMENT : STK_TO_GENERATED;
}

static bool stk_callees_leaves(const struct stk_reader *reader,
			       const struct stk_insn *insn)
{
	return !stk_code_has(&reader->parts[0], insn->target) &&
	       !stk_code_has(&reader->parts[1], insn->target);
}

/* Has the copy of @insn be as it was before a kprobe took its place, if one has. */
static bool stk_callees_restore(struct stk_reader *reader,
				struct stk_code *part,
				const struct stk_insn *insn)
{
	u32 at = insn->address - part->start, opcode;

	if (!insn->is_sure || stk_kprobe_borrow(&reader->children->borrowed,
						insn->address, &opcode))
		return false;
	stk_callees_copy(part->bytes + at, insn->address,
			 min_t(u32, STK_ISA.jump_size, part->size - at));
	STK_ISA.restore(part->bytes + at, opcode);
	return true;
}

/* Undoes the first kprobe at or after *@from. Notes the cold part on the way. */
static bool stk_callees_restore_next(struct stk_reader *reader,
				     struct stk_code *part, unsigned long *from)
{
	const struct stk_name *name = &reader->hooks->name;
	struct stk_callee *function = reader->function;

	stk_code_for_each(part)
	{
		enum stk_destination to = STK_TO_FRAGMENT;
		struct stk_insn insn = part->insn;

		if (insn.address < *from)
			continue;
		if (insn.flow == STK_FLOW_JUMP &&
		    stk_callees_leaves(reader, &insn))
			to = stk_callees_resolve(reader, &insn);
		if (to == STK_TO_COLD && !function->cold) {
			WRITE_ONCE(function->cold, name->start);
			WRITE_ONCE(function->cold_size, name->size);
		}
		/* An optimised kprobe jumps to its own text. */
		if ((insn.flow == STK_FLOW_BREAKPOINT ||
		     to == STK_TO_GENERATED) &&
		    stk_callees_restore(reader, part, &insn)) {
			*from = insn.address + 1;
			return true;
		}
	}
	return false;
}

static bool stk_callees_read(struct stk_reader *reader, struct stk_code *part,
			     unsigned long start, u32 size)
{
	unsigned long from = start;

	if (size > STK_MAX_CODE)
		return false;
	part->bytes = kvzalloc(2 * size + STK_CODE_WINDOW, GFP_KERNEL);
	if (!part->bytes || !stk_callees_copy(part->bytes, start, size))
		return false;
	part->marks = part->bytes + size + STK_CODE_WINDOW;
	part->isa = &STK_ISA;
	part->start = start;
	part->size = size;
	do {
		stk_code_map(part);
	} while (stk_callees_restore_next(reader, part, &from));
	return true;
}

static bool stk_callees_probe(struct stk_reader *reader,
			      const struct stk_insn *insn,
			      const struct stk_pointer_site *site)
{
	struct stk_children *children = reader->children;

	if (!insn->is_sure || insn->is_fragile ||
	    !stk_children_take_probe(children))
		return false;
	reader->function->probes++;
	children->watches_after = site->is_after;
	return !stk_kprobe_add_site(&reader->hooks->kprobes,
				    reader->hooks->capture, insn->address,
				    site);
}

static bool stk_callees_leads_to(const struct stk_insn *insn,
				 unsigned long address)
{
	return (insn->flow == STK_FLOW_JUMP && insn->target == address) ||
	       (insn->goes_on && insn->address + insn->size == address);
}

/*
 * Where the call itself can't have a probe, as on x86, one that fires after each
 * instruction that leads there sees the same registers.
 */
static bool stk_callees_probe_before(struct stk_reader *reader,
				     struct stk_pointer_site *site)
{
	bool any = false;
	unsigned int i;

	site->is_after = true;
	for (i = 0; i < ARRAY_SIZE(reader->parts); i++) {
		/* The caller's sweep is still going on. */
		struct stk_code code = reader->parts[i];

		stk_code_for_each(&code)
		{
			if (!stk_callees_leads_to(&code.insn, site->address))
				continue;
			/* What comes after a call is its target, and not its return. */
			if (code.insn.flow == STK_FLOW_CALL ||
			    code.insn.flow == STK_FLOW_CALL_POINTER ||
			    !stk_callees_probe(reader, &code.insn, site))
				return false;
			any = true;
		}
	}
	return any;
}

static bool stk_callees_watch(struct stk_reader *reader,
			      const struct stk_insn *insn)
{
	struct stk_pointer_site site = { .function = reader->function->address,
					 .address = insn->address,
					 .pointer = insn->pointer };

	if (insn->stand_in) {
		const struct stk_insn earlier = { .address = insn->stand_in,
						  .is_sure = true };

		site.is_after = true;
		site.is_early = true;
		return stk_callees_probe(reader, &earlier, &site);
	}
	/* At the entry, this probe would fire before the call is in its tree. */
	if (site.address == site.function)
		return false;
	return stk_callees_probe(reader, insn, &site) ||
	       (STK_ISA.probes_before &&
		stk_callees_probe_before(reader, &site));
}

static void stk_callees_pointer(struct stk_reader *reader,
				const struct stk_insn *insn)
{
	if (!reader->may_add)
		reader->lacks = STK_LOSS_UNHOOKED;
	else if (!stk_callees_watch(reader, insn))
		reader->lacks = reader->children->is_full ?
					STK_LOSS_PROBE_LIMIT :
					STK_LOSS_UNWATCHED;
}

static void stk_callees_add(struct stk_reader *reader, unsigned long address)
{
	struct stk_children *children = reader->children;
	struct stk_callee *callee = stk_children_find(children, address);

	if (!callee && reader->may_add)
		callee = stk_children_hook(children, address);
	if (callee)
		stk_children_queue(children, callee,
				   reader->function->depth + 1);
	else
		reader->lacks = reader->may_add ? STK_LOSS_PROBE_LIMIT :
						  STK_LOSS_UNHOOKED;
}

static void stk_callees_direct(struct stk_reader *reader, struct stk_insn insn)
{
	enum stk_destination to;

	/* A module's last function seems to hold the PLT, so a call may stay inside. */
	if (insn.flow != STK_FLOW_CALL && !stk_callees_leaves(reader, &insn))
		return;
	to = stk_callees_resolve(reader, &insn);
	if (to == STK_TO_FUNCTION)
		stk_callees_add(reader, insn.target);
	else if (to == STK_TO_POINTER)
		stk_callees_pointer(reader, &insn);
}

static void stk_callees_part(struct stk_reader *reader, struct stk_code *part)
{
	stk_code_for_each(part)
	{
		if (reader->lacks == STK_LOSS_UNHOOKED)
			return;
		switch (part->insn.flow) {
		case STK_FLOW_CALL:
		case STK_FLOW_JUMP:
		case STK_FLOW_ADDRESS:
			stk_callees_direct(reader, part->insn);
			break;
		case STK_FLOW_CALL_POINTER:
		case STK_FLOW_JUMP_POINTER:
			stk_callees_pointer(reader, &part->insn);
			break;
		case STK_FLOW_INVALID:
			reader->lacks = STK_LOSS_UNWATCHED;
			break;
		default:
			break;
		}
	}
}

void stk_callees_hook(struct stk_children *children,
		      struct stk_callee *function)
{
	struct stk_reader reader = {
		.children = children,
		.hooks = children->span->spans.capture->hooks,
		.function = function,
		.may_add = function->is_wanted ||
			   children->probe_count < STK_EAGER_PROBES,
	};
	unsigned int i;

	if (!stk_callees_read(&reader, &reader.parts[0], function->address,
			      function->size) ||
	    (function->cold &&
	     !stk_callees_read(&reader, &reader.parts[1], function->cold,
			       function->cold_size)))
		reader.lacks = STK_LOSS_UNWATCHED;
	for (i = 0; i < ARRAY_SIZE(reader.parts); i++)
		stk_callees_part(&reader, &reader.parts[i]);
	for (i = 0; i < ARRAY_SIZE(reader.parts); i++)
		kvfree(reader.parts[i].bytes);

	function->will_lack = reader.lacks;
	if (reader.lacks == STK_LOSS_UNWATCHED)
		stk_children_skip(children, function->address,
				  STK_REFUSAL_POINTER);
}
