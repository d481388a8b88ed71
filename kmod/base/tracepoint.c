// SPDX-License-Identifier: GPL-2.0
/* A probe on one of the kernel's own tracepoints, found by name. */

#include <linux/delay.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "base/tracepoint.h"

static void stk_tracepoint_match(struct tracepoint *tracepoint, void *data)
{
	struct stk_tracepoint *tp = data;

	if (!strcmp(tracepoint->name, tp->name))
		tp->tracepoint = tracepoint;
}

int stk_tracepoint_attach(struct stk_tracepoint *tp, const char *name,
			  void *probe, void *data)
{
	int err;

	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return -EOPNOTSUPP;

	*tp = (struct stk_tracepoint){ name, NULL, probe, data };
	for_each_kernel_tracepoint(stk_tracepoint_match, tp);
	if (!tp->tracepoint)
		return -EOPNOTSUPP;

	err = tracepoint_probe_register(tp->tracepoint, probe, data);
	if (err)
		tp->tracepoint = NULL;
	return err;
}

void stk_tracepoint_detach(struct stk_tracepoint *tp)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) || !tp->tracepoint)
		return;
	/* Old kernels allocate to take a probe out, and leave it in if they can't. */
	while (tracepoint_probe_unregister(tp->tracepoint, tp->probe,
					   tp->data) == -ENOMEM)
		msleep(20);
	tracepoint_synchronize_unregister();
	tp->tracepoint = NULL;
}
