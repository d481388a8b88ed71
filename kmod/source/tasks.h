/* SPDX-License-Identifier: GPL-2.0 */
/* A walk over all tasks, and then all CPUs. All of these may sleep. */
#ifndef STK_SOURCE_TASKS_H
#define STK_SOURCE_TASKS_H

#include <net/netlink.h>
#include <stk/record.h>

struct file;
struct stk_walk;

/*
 * @attrs are those of STK_CMD_TASKS, from the calling process. @capture is the capture's file
 * that STK_A_FD names, or NULL. This takes over the reference to it, even if it fails.
 */
struct stk_walk *stk_walk_create(struct nlattr **attrs, struct file *capture,
				 struct netlink_ext_ack *extack);
void stk_walk_destroy(struct stk_walk *walk);

/* Starts over, and as with STK_A_SCHED. Any task may then take the steps. */
void stk_walk_rewind(struct stk_walk *walk);

/* The next bytes to send, owned by the walk, until it advances. NULL at the end. */
const void *stk_walk_peek(struct stk_walk *walk, u32 *size);
void stk_walk_advance(struct stk_walk *walk, u32 size);

#endif /* STK_SOURCE_TASKS_H */
