// SPDX-License-Identifier: GPL-2.0
/* Runs a program that has been checked. */

#include <linux/sched.h>
#include <linux/string.h>
#include <stk/netlink.h>

#include "core/glob.h"
#include "core/who.h"
#include "program/read.h"

struct stk_machine {
	u64 a;
	bool sound; /* there has been no fault */
	/* S lies where it would as the next value, so putting either one ends it. */
	bool has_string;
	struct stk_string s;
};

static u64 stk_run_bits(u64 value, const struct stk_op *op)
{
	unsigned int spare = 64 - op->size;

	value <<= spare - op->value;
	return op->flags & STK_OP_F_SIGNED ? (u64)((s64)value >> spare) :
					     value >> spare;
}

static noinline void stk_run_task(struct stk_machine *machine,
				  const struct stk_run *run,
				  const struct stk_op *op)
{
	struct stk_who who;

	stk_collect_who(&who, current,
			op->code == STK_OP_TID ? STK_COLLECT_TID :
						 STK_COLLECT_COMM,
			run->ns);
	if (op->code == STK_OP_TID)
		machine->a = who.tid;
	else
		stk_string_set(&machine->s, who.comm, sizeof(who.comm));
}

static bool stk_run_bytes(struct stk_machine *machine, const struct stk_op *op)
{
	char *text = machine->s.text;
	unsigned int i;
	u64 byte;

	for (i = 0; i < op->size; i++) {
		if (!stk_read_number(machine->a + op->value + i, 1, &byte))
			return false;
		text += sprintf(text, "%02x", (u8)byte);
	}
	*text = '\0';
	machine->s.length = 2 * i;
	machine->s.cut = false;
	return true;
}

static noinline void stk_run_saved(struct stk_machine *machine,
				   const struct stk_run *run, u64 index)
{
	const struct stk_saved *saved = run->origin->saved;
	const struct stk_value *value = NULL;
	unsigned int at;

	machine->sound = false;
	machine->has_string = false;
	for (at = 0; saved && at < saved->size && !machine->sound;
	     at += value->header.size) {
		value = (const void *)saved->values + at;
		machine->sound = !index--;
	}
	if (!machine->sound || value->header.flags & STK_VALUE_FAULT) {
		machine->sound = false;
	} else if (value->header.type == STK_PART_NUMBER) {
		machine->a = value->number;
	} else {
		machine->s.text = run->out + sizeof(struct stk_header);
		stk_string_set(&machine->s, (const char *)(&value->header + 1),
			       value->header.size - sizeof(value->header));
		machine->s.cut = value->header.flags & STK_VALUE_CUT;
		machine->has_string = true;
	}
}

static u64 stk_run_big_endian(u64 value, unsigned int size)
{
	unsigned int spare = 64 - 8 * size;

	value = IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? value << spare :
						    swab64(value);
	return value >> spare;
}

static noinline void stk_run_string(struct stk_machine *machine,
				    const struct stk_run *run,
				    const struct stk_op *op)
{
	machine->s.text = run->out + sizeof(struct stk_header);
	if (op->code == STK_OP_COMM) {
		machine->sound = true;
		stk_run_task(machine, run, op);
	} else if (op->code == STK_OP_STRING) {
		machine->sound = machine->sound &&
				 stk_read_string(machine->a + op->value,
						 op->size, &machine->s);
	} else if (op->code == STK_OP_BYTES) {
		machine->sound = machine->sound && stk_run_bytes(machine, op);
	} else {
		machine->sound = stk_read_field_string(run->origin, op,
						       &machine->s);
	}
	machine->has_string = machine->sound;
}

static noinline void stk_run_put(struct stk_machine *machine,
				 struct stk_run *run, bool is_string)
{
	struct stk_value *value = run->out;
	struct stk_header header = { is_string ? STK_PART_STRING :
						 STK_PART_NUMBER,
				     0, sizeof(*value) };

	if (!machine->sound || (is_string && !machine->has_string)) {
		header.flags = STK_VALUE_FAULT;
		value->number = 0;
	} else if (is_string) {
		unsigned int length = machine->s.length,
			     padded = ALIGN(length + 1, STK_ALIGN);

		memset(machine->s.text + length, 0, padded - length);
		header.flags = machine->s.cut ? STK_VALUE_CUT : 0;
		header.size = sizeof(header) + padded;
	} else {
		value->number = machine->a;
	}
	value->header = header;
	run->out += header.size;
	machine->has_string = false;
}

static noinline bool stk_run_compare(const struct stk_machine *machine,
				     const char *text, const struct stk_op *op)
{
	bool holds;

	if (!machine->sound || !machine->has_string)
		return false;
	if (op->code == STK_OP_SAME)
		holds = !machine->s.cut && !strcmp(machine->s.text, text);
	else
		holds = stk_glob(text, machine->s.text);
	return holds != !!(op->flags & STK_OP_F_NOT);
}

static __always_inline bool stk_run_test(u64 a, const struct stk_op *op)
{
	/* With their top bits turned, signed numbers have the order of unsigned ones. */
	u64 turn = op->flags & STK_OP_F_SIGNED ? BIT_ULL(63) : 0;
	bool holds;

	if (op->code == STK_OP_EQUAL)
		holds = a == op->value;
	else if (op->code == STK_OP_ANY_BIT)
		holds = a & op->value;
	else if (op->code == STK_OP_LESS)
		holds = (a ^ turn) < (op->value ^ turn);
	else
		holds = (a ^ turn) > (op->value ^ turn);
	return holds != !!(op->flags & STK_OP_F_NOT);
}

/* All that is not a test, and not needed by the simplest filter. */
static noinline void stk_run_other(struct stk_machine *machine,
				   struct stk_run *run, const struct stk_op *op)
{
	switch (op->code) {
	case STK_OP_FIELD:
		machine->sound = stk_read_field(run->origin, op->value,
						op->size, &machine->a);
		break;
	case STK_OP_PUT:
	case STK_OP_PUT_STRING:
		stk_run_put(machine, run, op->code == STK_OP_PUT_STRING);
		break;
	case STK_OP_ARGUMENT:
	case STK_OP_REGISTER:
	case STK_OP_RETVAL:
		machine->sound = stk_read_register(run->origin, op,
						   &machine->a);
		break;
	case STK_OP_LOAD:
		machine->sound = machine->sound &&
				 stk_read_number(machine->a + op->value,
						 op->size, &machine->a);
		break;
	case STK_OP_ADD:
		machine->a += op->value;
		break;
	case STK_OP_NO_STACK:
		run->no_stack = true;
		break;
	case STK_OP_CONSTANT:
	case STK_OP_CPU:
		machine->a = op->code == STK_OP_CPU ? raw_smp_processor_id() :
						      op->value;
		machine->sound = true;
		break;
	case STK_OP_TID:
		stk_run_task(machine, run, op);
		machine->sound = true;
		break;
	case STK_OP_CURRENT:
	case STK_OP_JIFFIES:
		machine->a = op->code == STK_OP_JIFFIES ?
				     jiffies :
				     (unsigned long)current;
		machine->sound = true;
		break;
	case STK_OP_DURATION:
		machine->sound = STK_HAS_PART(HOOKS) && run->origin->saved;
		machine->a = machine->sound ? run->origin->saved->duration : 0;
		break;
	case STK_OP_SAVED:
		machine->sound = false;
		if (STK_HAS_PART(HOOKS))
			stk_run_saved(machine, run, op->value);
		break;
	case STK_OP_BIG_ENDIAN:
		machine->a = stk_run_big_endian(machine->a, op->size);
		break;
	default:
		stk_run_string(machine, run, op);
	}
}

bool stk_program_run(const struct stk_program *program, struct stk_run *run)
{
	const struct stk_op *op = program->ops, *end = op + program->count;
	const struct stk_origin *origin = run->origin;
	struct stk_machine machine = {};

	for (; op < end; op++) {
		u8 code = op->code;

		if (code == STK_OP_ARGUMENT && op->size &&
		    origin->kind <= STK_AT_ENTRY) {
			machine.a = ((const unsigned long *)
					     origin->regs)[op->size - 1];
			machine.sound = true;
		} else if (code == STK_OP_BITS) {
			machine.a = stk_run_bits(machine.a, op);
		} else if (code == STK_OP_REJECT) {
			return false;
		} else if (code >= STK_OP_LESS && code <= STK_OP_ANY_BIT) {
			op += machine.sound && stk_run_test(machine.a, op) ?
				      op->yes :
				      op->no;
		} else if (code == STK_OP_SAME || code == STK_OP_MATCH) {
			op += stk_run_compare(&machine,
					      program->constants + op->value,
					      op) ?
				      op->yes :
				      op->no;
		} else {
			stk_run_other(&machine, run, op);
		}
	}
	return true;
}
