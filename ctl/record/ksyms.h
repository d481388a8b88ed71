/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's functions from the file of --symbols, for a kernel without kallsyms. */
#ifndef STKCTL_RECORD_KSYMS_H
#define STKCTL_RECORD_KSYMS_H

#include "record/settings.h"

struct ksyms_range {
	u64 start, end;
};

/* Zero it, and set @path. Addresses in it are those of the file. */
struct ksyms {
	const char *path;
	u64 shift; /* what the traced kernel adds to them */
	struct ksyms_range text, init;

	/* Only a vmlinux has these. */
	struct buf build_id;
	struct buf banner; /* "Linux version ..." */
	struct buf code; /* from @text.start on; may be shorter than that */
	u16 elf_machine;
	bool is_big_endian;

	/* The rest is private. */
	struct buf entries;
	struct buf names;
};

struct ksyms_function {
	const char *name;
	u64 start; /* in the traced kernel */
	u32 size;
};

/* Takes the symbols of a file, in any order. @type is nm's letter. */
void ksyms_add(struct ksyms *ksyms, u64 address, char type, const char *name);
/* Call it after the last. Fails if they are not a kernel's. */
int ksyms_finish(struct ksyms *ksyms);

/* These two return false if there is no such function. */
bool ksyms_at(const struct ksyms *ksyms, u64 address,
	      struct ksyms_function *function);
bool ksyms_find(const struct ksyms *ksyms, const char *name,
		struct ksyms_function *function);

/* Fails unless the file is of the kernel that @settings describe, and sets the shift. */
int ksyms_fit(struct ksyms *ksyms, const struct settings *settings,
	      const char *whose);

/* For a file of another kernel than @whose: adds the cure to the present error. */
int ksyms_refuse(const struct ksyms *ksyms, const char *whose);

/*
 * Returns a checked @record, or a copy in @room if it is a symbol that gains a name.
 * @ksyms may be NULL.
 */
const struct stk_header *ksyms_complete(const struct ksyms *ksyms,
					const struct stk_header *record,
					struct buf *room);

void ksyms_free(struct ksyms *ksyms);

#endif /* STKCTL_RECORD_KSYMS_H */
