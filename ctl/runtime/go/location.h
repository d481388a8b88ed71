/* SPDX-License-Identifier: GPL-2.0 */
/* A place in Go code that a stack refers to, decoded once for all stacks. */
#ifndef STKCTL_RUNTIME_GO_LOCATION_H
#define STKCTL_RUNTIME_GO_LOCATION_H

#include "runtime/go/program.h"

/* One call in the source. The program owns the strings. */
struct go_call {
	const char *function;
	const char *source;
	u32 line;
	bool is_wrapper;
};

struct go_location {
	struct go_func func;
	u32 offset; /* from the function's entry */
	u32 frame_size;
	s32 live_args; /* where its bitmap is; not above 0 if all are live */
	bool is_injected; /* a signal handler made it look called */
	u32 nr_calls;
	struct go_call
		calls[]; /* innermost first; all but the last are inlined */
};

/*
 * @pc is an address of the file: a return address, unless @is_exact. Returns
 * NULL if it is not in Go code that can be decoded. The program owns the location.
 */
const struct go_location *go_location_get(struct go_program *program, u64 pc,
					  bool is_exact);

#endif /* STKCTL_RUNTIME_GO_LOCATION_H */
