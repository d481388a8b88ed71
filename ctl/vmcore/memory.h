/* SPDX-License-Identifier: GPL-2.0 */
/* The physical memory in a file: a raw image, or an ELF core as QEMU and kdump write it. */
#ifndef STKCTL_VMCORE_MEMORY_H
#define STKCTL_VMCORE_MEMORY_H

#include "util/buf.h"

/* No page is smaller. */
#define MEMORY_BLOCK 4096

/* A raw image does not tell where it begins, so its addresses are its offsets. */
struct memory {
	const char *path;
	int fd;
	u64 file_size;
	u64 cut_off; /* the bytes that the headers promise, and the file lacks */
	bool is_raw;
	/* The rest is private. */
	struct buf segments;
	u64 cached; /* the address of @block, plus 1 */
	char block[MEMORY_BLOCK];
};

/* @path must outlive @memory, which needs memory_close() even if this fails. */
int memory_open(struct memory *memory, const char *path);
void memory_close(struct memory *memory);

/* False if any of it is missing. */
bool memory_read(struct memory *memory, u64 address, void *to, size_t size);

/* Reads what is there of the @size bytes at @address into @to, and zeros for the rest. */
void memory_read_sparse(struct memory *memory, u64 address, char *to,
			size_t size);

/* Shows all of it to @visit, in order. A piece holds MEMORY_OVERLAP bytes of the next too. */
#define MEMORY_OVERLAP 64
typedef void memory_visit_fn(void *data, u64 address, const char *bytes,
			     size_t size, size_t overlap);
int memory_scan(struct memory *memory, memory_visit_fn *visit, void *data);

#endif /* STKCTL_VMCORE_MEMORY_H */
