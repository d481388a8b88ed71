/* SPDX-License-Identifier: GPL-2.0 */
/* A file's functions as instructions. Addresses are those that it was linked for. */
#ifndef STKCTL_TARGET_USER_BINARY_H
#define STKCTL_TARGET_USER_BINARY_H

#include "arch/insn.h"
#include "elf/object.h"

/* Zero it, and set @object, which is loaded. */
struct binary {
	struct object *object;
	bool is_indexed;
	struct map slots; /* struct binary_slot, by address */
	Elf_Data *frame_index; /* .eh_frame_hdr */
	u64 frame_index_address;
	bool has_handlers; /* for exceptions, somewhere */
	Dwarf_CFI *cfi;
};

/* A function, or a part that the compiler has split off. */
struct binary_part {
	u64 start, size;
	u64 next_frame_entry; /* the address of that after its own; or 0 */
	bool may_catch; /* an exception may enter it where no jump does */
	bool is_bare; /* x86 code without unwind rules, as assembly often is */
	bool is_thumb, is_go;
	u8 *bytes; /* from binary_read(); the caller frees them */
};

/* A word that the loader fills in with the address of a function. */
struct binary_slot {
	const char *name; /* may be empty */
	u64 function; /* 0 unless this file has it */
};

/* An address that an instruction computes, or with @is_load, reads. */
struct binary_reference {
	u64 address;
	bool is_load;
};

/* Finds the one that holds @address, by its symbol or its unwind table. */
bool binary_find(struct binary *binary, u64 address, struct binary_part *part);
/* The start of what the compiler has split off @part as seldom run; or 0. It may be wrong. */
u64 binary_find_cold(struct binary *binary, const struct binary_part *part);
bool binary_read(const struct binary *binary, struct binary_part *part);
/* @part has been read, and holds @pc. */
bool binary_decode(const struct binary *binary, const struct binary_part *part,
		   u64 pc, struct insn *insn);

/* Appends a struct binary_reference for each in @part, which has been read. */
void binary_references(const struct binary *binary,
		       const struct binary_part *part, struct buf *references);

/* These return NULL if there is none. The second takes one of the linker's stubs. */
const struct binary_slot *binary_slot(struct binary *binary, u64 address);
const struct binary_slot *binary_stub_slot(struct binary *binary, u64 stub);

/* Whether the unwind table says that a frame is open at @pc, so no tail call is made there. */
bool binary_has_frame(struct binary *binary, u64 pc);

void binary_free(struct binary *binary);

static inline bool binary_is_x86(const struct binary *binary)
{
	return binary->object->header.e_machine == EM_X86_64 ||
	       binary->object->header.e_machine == EM_386;
}

#endif /* STKCTL_TARGET_USER_BINARY_H */
