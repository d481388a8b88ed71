/* SPDX-License-Identifier: GPL-2.0 */
/* What a program can read. Each returns false for a fault. Inside the guard. */
#ifndef STK_PROGRAM_READ_H
#define STK_PROGRAM_READ_H

#include "program/program.h"

/* S: @length bytes and a NUL, in room for STK_MAX_STRING. */
struct stk_string {
	char *text;
	unsigned int length;
	bool cut;
};

/* For STK_OP_REGISTER and STK_OP_RETVAL, and an STK_OP_ARGUMENT that is not at hand. */
bool stk_read_register(const struct stk_origin *origin, const struct stk_op *op,
		       u64 *value);

bool stk_read_field(const struct stk_origin *origin, u64 offset,
		    unsigned int size, u64 *value);
bool stk_read_number(u64 address, unsigned int size, u64 *value);

/* Takes text of at most @size bytes that is at hand. */
void stk_string_set(struct stk_string *string, const char *text,
		    unsigned int size);
/* For STK_OP_FIELD_STRING and STK_OP_FIELD_DYNAMIC. */
bool stk_read_field_string(const struct stk_origin *origin,
			   const struct stk_op *op, struct stk_string *string);
/* @size is 0 for no limit. */
bool stk_read_string(u64 address, unsigned int size, struct stk_string *string);

#endif /* STK_PROGRAM_READ_H */
