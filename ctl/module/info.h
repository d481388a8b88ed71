/* SPDX-License-Identifier: GPL-2.0 */
/* The module's release, and what it can do on this kernel. */
#ifndef STKCTL_MODULE_INFO_H
#define STKCTL_MODULE_INFO_H

#include "module/netlink.h"

struct feature {
	u32 id;
	const char *name;
	const char *method; /* NULL if it does not work */
	const char *needs; /* NULL if nothing is missing */
};

/* Empty when zeroed. It owns its strings. */
struct info {
	const char *version;
	struct buf features; /* struct feature */
	struct buf attributes;
};

int info_query(struct netlink *nl, struct info *info);
void info_free(struct info *info);

bool info_has(const struct info *info, enum stk_feature id);

/* What it lacks, in whole or in part; or NULL. */
const char *info_needs(const struct info *info, enum stk_feature id);

/* Fails with the option that is missing. */
int info_require(const struct info *info, enum stk_feature id);

#endif /* STKCTL_MODULE_INFO_H */
