/* SPDX-License-Identifier: GPL-2.0 */
/* Where one Go program keeps the fields of a goroutine. */
#ifndef STKCTL_RUNTIME_GO_LAYOUT_H
#define STKCTL_RUNTIME_GO_LAYOUT_H

#include "runtime/go/func.h"

#define GO_MAX_G_SIZE 2048

/* What is needed of a runtime.g. A field that this version lacks is 0. */
struct go_g {
	u64 id;
	u64 parent_id;
	u64 status;
	u64 wait_reason;
	u64 wait_since;
	u64 locked_thread;
	u64 stack_low;
	u64 stack_high;
	u64 self; /* its own address */
	u64 pc, sp, link; /* where it was last parked */
	u64 syscall_pc, syscall_sp;
	u64 start_pc;
	u64 creator_pc;
};

#define GO_G_FIELDS (sizeof(struct go_g) / sizeof(u64))

struct go_layout {
	u32 size;
	struct {
		u32 offset;
		u32 size;
	} fields[GO_G_FIELDS];
};

/* Reads it from the type descriptors that lie from @types to @end. */
int go_layout_learn(struct go_layout *layout, const struct go_image *image,
		    u64 types, u64 end);

/* @raw has @layout->size bytes. */
void go_layout_decode(const struct go_layout *layout, const u8 *raw,
		      struct go_g *g);

#endif /* STKCTL_RUNTIME_GO_LAYOUT_H */
