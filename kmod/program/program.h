/* SPDX-License-Identifier: GPL-2.0 */
/* Checks and runs the programs of <stk/program.h>. */
#ifndef STK_PROGRAM_PROGRAM_H
#define STK_PROGRAM_PROGRAM_H

#include <net/netlink.h>
#include <stk/program.h>
#include <stk/record.h>

#include "base/origin.h"

struct pid_namespace;

/* A zeroed one is empty, and passes everything. */
struct stk_program {
	unsigned int count;
	bool reads; /* memory, and so it may fault */
	bool is_slow; /* it reads memory, or compares text */
	bool needs_return; /* it reads the result or the duration */
	bool is_timed; /* it reads the duration */
	/* The most that its values take in a struct stk_saved. */
	unsigned int saved_size;
	/* An STK_OP_ARGUMENT has been given stk_arch_argument_index() + 1 as its @size. */
	struct stk_op *ops;
	char *constants;
};

/* For the largest value, and so for S. */
#define STK_VALUE_ROOM (sizeof(struct stk_header) + STK_MAX_STRING)

struct stk_run {
	const struct stk_origin *origin;
	struct pid_namespace *ns;
	/*
	 * Where the next value goes, with STK_VALUE_ROOM bytes for it and for each that the
	 * program may put.
	 */
	void *out;
	bool no_stack; /* a result */
};

/* These may sleep. Either attribute may be NULL. A failed one is still to be destroyed. */
int stk_program_init(struct stk_program *program, const struct nlattr *ops,
		     const struct nlattr *constants, bool is_filter,
		     struct netlink_ext_ack *extack);
void stk_program_destroy(struct stk_program *program);

/* Any context; inside the guard if it @reads. False if it rejects the hit. */
bool stk_program_run(const struct stk_program *program, struct stk_run *run);

#endif /* STK_PROGRAM_PROGRAM_H */
