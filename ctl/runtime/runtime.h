/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Some languages put tables of their own in a file, which say more than its symbols and
 * DWARF. Each has a folder here, with a struct runtime_ops that runtime.c lists.
 */
#ifndef STKCTL_RUNTIME_RUNTIME_H
#define STKCTL_RUNTIME_RUNTIME_H

#include "util/buf.h"

struct object;

/* What a runtime says of one instruction. Addresses are those of the ELF file. */
struct runtime_place {
	const char *function; /* the object owns it */
	u64 entry;
	u64 end;
	u32 frame_size; /* bytes by which the stack has grown since the entry */
	bool is_outermost; /* nothing called it */
	bool calls_afresh; /* what it calls has no other caller on its stack */
	bool moves_stack; /* it switches stacks, so its caller can't be found */
};

struct runtime_ops {
	/* Returns what becomes object->runtime_data, or NULL if the file is not its own. */
	void *(*open)(struct object *object);
	void (*close)(void *data);
	/* These return false if they know nothing of @address. */
	bool (*find)(struct object *object, u64 address,
		     struct runtime_place *place);
	bool (*find_lines)(struct object *object, u64 address,
			   struct buf *places);
};

/*
 * object_load(), which also sets object->runtime. Call it before reading anything else of
 * the file: a runtime may read it whole, and libelf then leaks the sections that it had.
 */
bool runtime_load(struct object *object);

/* False if @address is in no function that a runtime describes. */
bool runtime_find(struct object *object, u64 address,
		  struct runtime_place *place);

/* As lines_in_dwarf(), but the runtime is asked before the object's DWARF. */
void runtime_find_lines(struct object *object, u64 address, struct buf *places);

#endif /* STKCTL_RUNTIME_RUNTIME_H */
