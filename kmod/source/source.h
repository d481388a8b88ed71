/* SPDX-License-Identifier: GPL-2.0 */
/* What the hooks or the counter of one request have in common. */
#ifndef STK_SOURCE_SOURCE_H
#define STK_SOURCE_SOURCE_H

#include "program/program.h"

struct stk_capture;
struct stk_ftrace;

/* It lasts as long as its capture. */
struct stk_source {
	struct stk_capture *capture;
	u32 id;
	bool has_values; /* or a filter: a hit may take more than the task and its stacks */
	bool saves; /* a call needs a struct stk_saved */
	struct stk_program entry;
	struct stk_program filter;
	struct stk_program values;
	char name[48]; /* may lack its NUL */
	struct list_head node;
	/* Under the lock of hooks. */
	unsigned int unarmed; /* ftrace sites */
	struct stk_ftrace *ftrace;
};

/* These may sleep, and need @capture->lock or the last reference. */
void stk_sources_init(struct stk_capture *capture);
void stk_sources_destroy(struct stk_capture *capture);

/* By the request's STK_A_SOURCE, or else the plain one; or an error pointer. */
struct stk_source *stk_source_get(struct stk_capture *capture,
				  struct nlattr **attrs,
				  struct netlink_ext_ack *extack);

#endif /* STK_SOURCE_SOURCE_H */
