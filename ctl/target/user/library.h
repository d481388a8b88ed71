/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a path, or a short name such as "c" or "nginx", stands for. */
#ifndef STKCTL_TARGET_USER_LIBRARY_H
#define STKCTL_TARGET_USER_LIBRARY_H

#include "util/buf.h"

/* Whose files a target means. With neither, those of every process. */
struct probe_scope {
	const struct buf *pids; /* u32; may be empty */
	const char *program; /* that is about to be run; or NULL */
};

/* A program or a library. */
struct library {
	int fd;
	char *path; /* as its process sees it; it may have been deleted */
	u32 pid; /* a live thread that has it mapped, or 0 */
	u64 device, inode;
	struct buf ranges; /* of the file, that the scope's processes can run */
};

/* Appends a struct library for each file that @name may mean. None is an error. */
int library_find(struct buf *libraries, const char *name,
		 const struct probe_scope *scope);
/* The same for all that the scope's processes have mapped, or that its program needs. */
void library_find_all(struct buf *libraries, const struct probe_scope *scope);
void library_free_all(struct buf *libraries);

/* False if the scope's processes have the file mapped, but not its code at @offset. */
bool library_runs(const struct library *library, u64 offset);

/* Whether it is an ELF file for the machine and the word size of this stkctl. */
bool library_is_native(int fd);

/* The rest is for library.c and loader.c. */

/* Whether the file at @path goes by the short @name. */
bool library_is_called(const char *path, const char *name);
/* Takes over @fd, which may be -1. Returns NULL if so, or else the entry, new or old. */
struct library *library_add(struct buf *libraries, int fd);

/* Each adds the native files that the loader, or a shell, could take for it. */
void loader_find_needed(struct buf *libraries, const char *program);
void loader_find_libraries(struct buf *libraries, const char *name);
void loader_find_program(struct buf *libraries, const char *name);

#endif /* STKCTL_TARGET_USER_LIBRARY_H */
