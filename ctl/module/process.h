/* SPDX-License-Identifier: GPL-2.0 */
/* One live process, read through stk.ko without stopping it or waiting for it. */
#ifndef STKCTL_MODULE_PROCESS_H
#define STKCTL_MODULE_PROCESS_H

#include <stk/record.h>

#include "module/capture.h"

/* A thread at one moment. @words are those of struct stk_words. */
struct thread {
	u32 tid;
	u64 pc;
	u64 sp;
	u64 link; /* the link register, on ARM; 0 if it holds no code address */
	const struct stk_word *words;
	size_t nr_words;
};

struct process {
	u32 pid;
	int program; /* its executable, open for reading */
	u64 text_start; /* the address of an executable mapping of that file, */
	u64 text_offset; /* and its offset in the file */
	/* The rest is private. */
	u32 reader; /* a thread that has the memory */
	const struct info *info;
	struct capture capture;
	struct buf records;
};

/* @process needs process_close() even if this fails. */
int process_open(struct process *process, struct netlink *nl,
		 const struct info *info, u32 pid);
void process_close(struct process *process);

/* Reads all of @size bytes, or fails with the reason. */
int process_read(struct process *process, u64 address, void *to, size_t size);

/* The same, but pages that are not in memory read as zeroes. */
int process_read_sparse(struct process *process, u64 address, void *to,
			size_t size);

/* Replaces @threads with a struct thread for each, valid until the next call. */
int process_threads(struct process *process, struct buf *threads);

#endif /* STKCTL_MODULE_PROCESS_H */
