// SPDX-License-Identifier: GPL-2.0
/* Reads a function's code, hooks what it calls, and watches its calls through pointers. */

#include "source/accepted.h"
#include "span/body.h"

/* Beyond this many, only a function that a tree has entered gets probes for its calls. */
#define STK_EAGER_PROBES 512

struct stk_reader {
	struct stk_body body;
	struct stk_children *children;
	struct stk_callee *function;
	bool may_add; /* probes */
	u8 lacks;
};

static bool stk_callees_probe(struct stk_reader *reader,
			      const struct stk_insn *insn,
			      const struct stk_pointer_site *site)
{
	struct stk_children *children = reader->children;

	if (!insn->is_sure || insn->is_fragile ||
	    !(reader->function->is_own || stk_children_take_probe(children)))
		return false;
	reader->function->probes++;
	children->watches_after = site->is_after;
	return !stk_kprobe_add_site(&reader->body.hooks->kprobes,
				    reader->body.hooks->capture, insn->address,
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
	for (i = 0; i < ARRAY_SIZE(reader->body.parts); i++) {
		/* The caller's sweep is still going on. */
		struct stk_code code = reader->body.parts[i];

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
	if (insn.flow != STK_FLOW_CALL &&
	    !stk_body_leaves(&reader->body, &insn))
		return;
	to = stk_body_resolve(&reader->body, &insn);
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
		.body = { children->span->spans.capture->hooks,
			  &children->borrowed, children },
		.children = children,
		.function = function,
		.may_add = function->is_wanted ||
			   children->probe_count < STK_EAGER_PROBES,
	};
	unsigned int i;

	if (!stk_body_read(&reader.body, function->address, function->size))
		reader.lacks = STK_LOSS_UNWATCHED;
	WRITE_ONCE(function->cold, reader.body.parts[1].start);
	WRITE_ONCE(function->cold_size, reader.body.parts[1].size);
	for (i = 0; i < ARRAY_SIZE(reader.body.parts); i++)
		stk_callees_part(&reader, &reader.body.parts[i]);
	stk_body_free(&reader.body);

	function->will_lack = reader.lacks;
	if (reader.lacks == STK_LOSS_UNWATCHED && !function->is_own)
		stk_children_skip(children, function->address,
				  STK_REFUSAL_POINTER);
}
