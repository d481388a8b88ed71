/* SPDX-License-Identifier: GPL-2.0 */
/* Functions to hook in modules that have yet to come. All may sleep. */
#ifndef STK_SOURCE_PATTERN_H
#define STK_SOURCE_PATTERN_H

#include <linux/module.h>

#include "source/source.h"

struct stk_pattern {
	struct list_head node;
	struct stk_source *source;
	const char *function;
	const char *module;
	u8 kind; /* of its hooks; 0 if it makes an offer */
	u8 flags;
};

/* Takes a copy of @pattern, unless the list has the same. */
int stk_pattern_add(struct list_head *patterns,
		    const struct stk_pattern *pattern,
		    struct netlink_ext_ack *extack);
/* Leaves the list empty. */
void stk_patterns_destroy(struct list_head *patterns);

/*
 * The address of the next function of @mod that matches, or 0. *@index starts as 0.
 * See stk_module_symbols().
 */
unsigned long stk_pattern_next(const struct stk_pattern *pattern,
			       struct module *mod, bool with_init,
			       unsigned int *index);

#endif /* STK_SOURCE_PATTERN_H */
