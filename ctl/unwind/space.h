/* SPDX-License-Identifier: GPL-2.0 */
/* An address space, as the mappings in a stream describe it over time. */
#ifndef STKCTL_UNWIND_SPACE_H
#define STKCTL_UNWIND_SPACE_H

#include "runtime/jit/jit.h"
#include "elf/object.h"

struct mapping {
	u64 start;
	u64 end;
	u64 offset;
	u32 stamp;
	u32 file; /* the id of a REC_FILE, or 0 */
	u16 flags; /* STK_MAPPING_* */
	bool is_anonymous;
	bool is_uprobes;
	bool has_path; /* even if its file could not be opened */
};

/* Empty when zeroed. */
struct space {
	u32 pid;
	bool seems_gone;
	struct buf mappings;
	struct jit_map jit;
	/* What is known of addresses, for events of this stamp. */
	struct map known;
	u32 known_stamp;
	/* When that was last compared with @jit, and how many symbols there were. */
	u64 jit_round; /* 0 until a frame is in generated code */
	size_t jit_count;
};

void space_add(struct space *space, const struct stk_mapping *record);
/* NULL if an event of @stamp has no code there. */
const struct mapping *space_find(const struct space *space, u32 stamp,
				 u64 address);
/* Leaves it empty. */
void space_free(struct space *space);

#endif /* STKCTL_UNWIND_SPACE_H */
