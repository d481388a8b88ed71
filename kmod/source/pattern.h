/* SPDX-License-Identifier: GPL-2.0 */
/* Functions to hook in modules that have yet to come. All may sleep. */
#ifndef STK_SOURCE_PATTERN_H
#define STK_SOURCE_PATTERN_H

#include <linux/module.h>

#include "source/source.h"

struct stk_pattern {
	struct list_head node;
	struct stk_source *source;
	char *function;
	char *module;
};

int stk_pattern_add(struct list_head *patterns, struct stk_source *source,
		    const char *function, const char *module,
		    struct netlink_ext_ack *extack);
/* Leaves the list empty. */
void stk_patterns_destroy(struct list_head *patterns);

/* From the module notifier: calls @found for each function of @mod that matches. */
void stk_pattern_search(const struct stk_pattern *pattern, struct module *mod,
			void (*found)(struct stk_source *source,
				      unsigned long address));

#endif /* STK_SOURCE_PATTERN_H */
