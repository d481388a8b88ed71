/* SPDX-License-Identifier: GPL-2.0 */
/* A probe on one of the kernel's own tracepoints, which are not exported. */
#ifndef STK_BASE_TRACEPOINT_H
#define STK_BASE_TRACEPOINT_H

struct tracepoint;

struct stk_tracepoint {
	const char *name;
	struct tracepoint *tracepoint; /* set while attached */
	void *probe;
	void *data;
};

/* Both may sleep. After detaching, the probe is no longer running anywhere. */
int stk_tracepoint_attach(struct stk_tracepoint *tp, const char *name,
			  void *probe, void *data);
void stk_tracepoint_detach(struct stk_tracepoint *tp);

#endif /* STK_BASE_TRACEPOINT_H */
