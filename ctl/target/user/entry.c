// SPDX-License-Identifier: GPL-2.0
/* Finds the instructions that run once for each call of a function. */
#include <stdlib.h>

#include "runtime/go/ops.h"
#include "target/user/entry.h"

#define GO_MAX_CHECK 32 /* bytes */
#define GO_STACK_LIMIT 16 /* its offset in a goroutine */
#define GO_ARM64_LOAD_LIMIT 0xf9400b90

/* The kernel goes by the opcode alone, and would take these for jumps and the like. */
static bool is_misread(const struct insn *insn)
{
	if (!insn->is_vex)
		return false;
	switch (insn->opcode) {
	case 0x0f:
	case 0x6c ... 0x7f:
	case 0x90:
	case 0x9a ... 0x9d:
	case 0xc2 ... 0xcf:
	case 0xe0 ... 0xef:
	case 0xff:
		return true;
	default:
		return false;
	}
}

/* vmovd, vmovdqu, vpxor and vpbroadcast, which write only a vector register. */
static bool can_pass(const struct insn *insn)
{
	if (insn->map == 2)
		return insn->opcode >= 0x78 && insn->opcode <= 0x7c;
	return insn->map == 1 && (insn->opcode == 0x6e ||
				  insn->opcode == 0x6f || insn->opcode == 0xef);
}

/* Whether a loop comes back to between the start of @part and @pc. */
static bool is_in_loop(const struct binary *binary,
		       const struct binary_part *part, u64 pc)
{
	struct insn insn;
	u64 at;

	for (at = 0; at < part->size; at += insn.size) {
		if (!binary_decode(binary, part, part->start + at, &insn) ||
		    (insn.target > part->start && insn.target <= pc))
			return true;
	}
	return false;
}

static const char *pass_vectors(const struct binary *binary,
				const struct binary_part *part, u64 *address)
{
	struct insn insn;

	while (*address < part->start + part->size &&
	       binary_decode(binary, part, *address, &insn)) {
		if (!is_misread(&insn) && !is_in_loop(binary, part, *address))
			return NULL;
		if (!is_misread(&insn) || !can_pass(&insn))
			break;
		*address += insn.size;
	}
	return "a uprobe would misread its first instruction, which is AVX; trace a caller";
}

/* Go starts a function again after it has grown the stack, or let another goroutine run. */
static void pass_stack_check(const struct binary *binary,
			     const struct binary_part *part, u64 *address)
{
	const u32 load = GO_ARM64_LOAD_LIMIT;
	bool has_limit = false;
	struct insn insn;
	u64 at;

	for (at = 0; at < min_u64(part->size, GO_MAX_CHECK) &&
		     binary_decode(binary, part, part->start + at, &insn);
	     at += insn.size) {
		/* With a large frame, another branch comes first. */
		if (has_limit && insn.is_conditional &&
		    (binary_is_x86(binary) || (part->bytes[at] & 15) == 9)) {
			*address = part->start + at + insn.size;
			return;
		}
		if (binary_is_x86(binary)) /* cmp 16(%r14), ... */
			has_limit = insn.opcode == 0x3b && insn.rex & 1 &&
				    (insn.modrm & 0xc7) == 0x46 &&
				    insn.displacement == GO_STACK_LIMIT;
		else if (!at)
			has_limit = !memcmp(part->bytes, &load, sizeof(load));
	}
}

const char *entry_find(struct binary *binary, u64 *address)
{
	const char *refusal = NULL;
	u8 bytes[INSN_MAX_SIZE];
	struct binary_part part = { .start = *address,
				    .size = sizeof(bytes),
				    .bytes = bytes };
	struct insn insn;

	if (binary_is_x86(binary) &&
	    object_read(binary->object, *address, bytes, sizeof(bytes)) &&
	    binary_decode(binary, &part, *address, &insn) &&
	    is_misread(&insn)) {
		if (!binary_find(binary, *address, &part) ||
		    !binary_read(binary, &part))
			part.size = 0;
		refusal = pass_vectors(binary, &part, address);
		free(part.bytes);
	} else if (go_has_table(binary->object)) {
		if (binary_find(binary, *address, &part) && part.is_go &&
		    part.start == *address && binary_read(binary, &part))
			pass_stack_check(binary, &part, address);
		free(part.bytes);
	}
	return refusal;
}

/* Then it may return what it does not name, as glibc's do that look in the vDSO. */
static bool asks_others(const struct binary *binary,
			const struct binary_part *part)
{
	struct insn insn;
	u64 at;

	for (at = 0; at < part->size; at += insn.size) {
		if (!binary_decode(binary, part, part->start + at, &insn) ||
		    insn.flow == FLOW_INDIRECT ||
		    (insn.flow == FLOW_CALL && !insn.target) ||
		    (insn.flow == FLOW_JUMP && !insn.is_conditional &&
		     insn.target - part->start >= part->size))
			return true;
	}
	return false;
}

/*
 * The choice depends on the CPU and on each process's environment, and running the resolver
 * would run the file's code as root. But a version that is not picked is not called.
 */
void entry_find_versions(struct binary *binary, u64 resolver,
			 struct buf *versions)
{
	const struct binary_reference *reference;
	struct binary_part part, version;
	struct buf __free(buf) references = {};

	if (binary_find(binary, resolver, &part) &&
	    binary_read(binary, &part) && !asks_others(binary, &part))
		binary_references(binary, &part, &references);
	buf_for_each(reference, &references) {
		const struct binary_slot *slot =
			binary_slot(binary, reference->address);
		u64 address = reference->address;

		if (reference->is_load)
			address = slot ? slot->function : 0;
		if (address && binary_find(binary, address, &version) &&
		    version.start == address)
			buf_add(versions, &address, sizeof(address));
	}
	free(part.bytes);
}
