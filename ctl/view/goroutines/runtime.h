/* SPDX-License-Identifier: GPL-2.0 */
/* The runtime of a live Go process, and its list of goroutines. */
#ifndef STKCTL_VIEW_GOROUTINES_RUNTIME_H
#define STKCTL_VIEW_GOROUTINES_RUNTIME_H

#include "runtime/go/program.h"
#include "module/process.h"

struct go_runtime {
	struct process *process;
	struct go_program program;
	u64 bias; /* what to add to an address of the file */
	u64 bytes_read; /* of stacks, for a caller that limits its work */
};

/* @runtime starts zeroed, and needs go_runtime_close() even if this fails. */
int go_runtime_open(struct go_runtime *runtime, struct process *process);
void go_runtime_close(struct go_runtime *runtime);

/* Fills @addresses with a u64 for each runtime.g, the dead ones too. */
int go_runtime_list(struct go_runtime *runtime, struct buf *addresses);

int go_runtime_read_g(struct go_runtime *runtime, u64 address, struct go_g *g);
/* Whether @g, which was read at @address, is a runtime.g at all. */
bool go_is_goroutine(const struct go_g *g, u64 address);

#endif /* STKCTL_VIEW_GOROUTINES_RUNTIME_H */
