/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The small programs that filter the hits of a source, and that take its values.
 *
 * A program is an array of struct stk_op. It runs from the first to the last, and can
 * only jump forwards. It has one number, A, and one string, S, and writes no memory.
 * The module checks all of it before it accepts it.
 *
 * What can't be read is a *fault*: a bad pointer, a page that is not in memory, or a
 * register or field that the hit does not have. A fault lasts until the next operation
 * of the first group below. Meanwhile every test fails, and values are marked.
 */
#ifndef _UAPI_STK_PROGRAM_H
#define _UAPI_STK_PROGRAM_H

#include <linux/types.h>

#define STK_MAX_OPS 1024
#define STK_MAX_VALUES 16 /* STK_OP_PUT* in one program */
#define STK_MAX_STRING 1024 /* bytes of S, with its NUL */
#define STK_MAX_SAVED_STRING \
	240 /* the same, of one that is kept until a return */
#define STK_MAX_BYTES 16 /* of STK_OP_BYTES */
/* Bytes of the wildcards of all STK_OP_MATCH; each unclosed [ counts its wildcard again. */
#define STK_MAX_WILDCARDS 1024
#define STK_MAX_CONSTANTS 4096 /* bytes of all strings to compare with */

/* A field that an operation does not use is 0. */
struct stk_op {
	__u8 code; /* enum stk_op_code */
	__u8 flags; /* STK_OP_F_* */
	__u16 size;
	/* Tests: how many operations to skip if it holds, and if it does not. */
	__u16 yes;
	__u16 no;
	__u64 value;
};

enum stk_op_code {
	/* These begin a value. */
	STK_OP_CONSTANT = 1, /* A = @value */
	/* At a function's entry: A = word @value of its arguments, from 0. */
	STK_OP_ARGUMENT = 2,
	/* At a kprobe or a uprobe: A = the register with DWARF's number @value. */
	STK_OP_REGISTER = 3,
	STK_OP_RETVAL = 4, /* at a return: A = the result's register */
	STK_OP_CPU = 5,
	STK_OP_TID = 6, /* in the capture's pid namespace */
	STK_OP_COMM = 7, /* S = the task's name */
	/* Of the record of a tracepoint or an application's event: */
	STK_OP_FIELD = 8, /* A = the @size bytes at offset @value */
	STK_OP_FIELD_STRING = 9, /* S = at most @size bytes there */
	/* S = what the __data_loc there points to; with STK_OP_F_RELATIVE, __rel_loc. */
	STK_OP_FIELD_DYNAMIC = 10,

	/* These go on with one. An address may be the kernel's or the task's. */
	STK_OP_ADD = 11, /* A += @value */
	STK_OP_LOAD = 12, /* A = the @size bytes at A + @value */
	STK_OP_BITS =
		13, /* A = @size bits of A from bit @value; may be SIGNED */
	STK_OP_STRING =
		14, /* S = the text at A + @value; at most @size bytes, unless 0 */

	/* Tests of A against @value. The first two may be SIGNED. */
	STK_OP_LESS = 15,
	STK_OP_GREATER = 16,
	STK_OP_EQUAL = 17,
	STK_OP_ANY_BIT = 18,
	/* Tests of S against the string at offset @value of the constants. */
	STK_OP_SAME = 19,
	STK_OP_MATCH = 20, /* a wildcard, with *, ?, [a-z] and [!a-z] */

	/* Ends a filter: the hit is no event. To run past the end passes it. */
	STK_OP_REJECT = 21,
	/* Not in a filter. */
	STK_OP_NO_STACK = 22, /* the event gets no stacks */
	STK_OP_PUT = 23, /* adds A to the event, as a struct stk_value */
	STK_OP_PUT_STRING = 24,

	/* These begin a value too. */
	STK_OP_CURRENT = 25, /* A = the address of the task's struct */
	STK_OP_DURATION = 26, /* at a return: A = the ns since the entry */
	/* At a return: A or S = value @value, from 0, of those that STK_SOURCE_A_ENTRY has put. */
	STK_OP_SAVED = 27,
	/* And these go on with one. */
	STK_OP_BIG_ENDIAN =
		28, /* A = its low @size bytes, read in that order */
	STK_OP_BYTES =
		29, /* S = the @size bytes at A + @value, in hexadecimal */
	STK_OP_JIFFIES =
		30, /* begins a value: A = jiffies, which needs no kallsyms */
};

#define STK_OP_F_SIGNED (1U << 0)
#define STK_OP_F_RELATIVE (1U << 1)
/* Turns a test round. It still fails after a fault. */
#define STK_OP_F_NOT (1U << 2)

#endif /* _UAPI_STK_PROGRAM_H */
