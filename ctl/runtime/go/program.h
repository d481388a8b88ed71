/* SPDX-License-Identifier: GPL-2.0 */
/* What the file of a Go program says about its runtime. */
#ifndef STKCTL_RUNTIME_GO_PROGRAM_H
#define STKCTL_RUNTIME_GO_PROGRAM_H

#include "runtime/go/layout.h"
#include "util/map.h"

/* The values of go_g.status. */
enum go_status {
	GO_IDLE = 0,
	GO_RUNNING = 2,
	GO_SYSCALL = 3,
	GO_WAITING = 4,
	GO_DEAD = 6,
	GO_COPYING_STACK = 8,
	GO_LEAKED = 10,
	GO_DEAD_EXTRA = 11, /* kept for a thread of C that may call in */
	GO_SCANNED = 0x1000, /* a flag: the collector holds its stack */
};

static inline u64 go_status_of(const struct go_g *g)
{
	return g->status & ~GO_SCANNED;
}

#define GO_MAX_STATE 64

struct go_program {
	Elf *elf;
	struct go_table *table;
	unsigned int version; /* 19 for Go 1.19 */
	struct go_layout layout;
	u64 funcdata; /* the address from which go_func_data() counts */
	u8 wrapper_id; /* the go_func.id of code that the compiler made up */
	u64 statuses, wait_reasons; /* the addresses of arrays of strings */
	struct map locations; /* see location.h */
};

/* @program starts zeroed, and needs go_program_close() even if this fails. */
int go_program_open(struct go_program *program, int fd);
void go_program_close(struct go_program *program);

/* The program's own words for what @g is doing, such as "chan receive". */
void go_program_state(const struct go_program *program, const struct go_g *g,
		      char state[GO_MAX_STATE]);

#endif /* STKCTL_RUNTIME_GO_PROGRAM_H */
