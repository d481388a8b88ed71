/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage of a stream that turns registers, stack words and mappings into named
 * frames. The thin build has none, and records what it would take.
 */
#ifndef STKCTL_UNWIND_RESOLVER_H
#define STKCTL_UNWIND_RESOLVER_H

#include "elf/search_path.h"
#include "record/stream.h"

extern const bool resolver_is_built_in;

/* NULL in the thin build. @stream and the sysroot must outlive it. */
struct stage *resolver_create(struct stream *stream, struct search_path search,
			      bool with_lines);

/* The REC_FILE of this @id, already put, is open as @fd for as long as records come. */
void resolver_lend(struct stage *stage, u32 id, int fd, u32 pid);

#endif /* STKCTL_UNWIND_RESOLVER_H */
