/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage of a stream that follows each symbol of the kernel with its line and its
 * function's types and statements, as far as they are wanted. It goes by build ids, and so works alike
 * on a capture and on a recording. The thin build has none.
 */
#ifndef STKCTL_DEBUGINFO_DESCRIBER_H
#define STKCTL_DEBUGINFO_DESCRIBER_H

#include "debuginfo/debug.h"
#include "record/stream.h"

/* Whether a stream with these @settings is shown without the kernel's frames. */
typedef bool hides_kernel_fn(const struct settings *settings);

/*
 * @options are the command's, and those of the stream if @is_live. Then it opens the kernel's
 * debug info at once, to keep that out of the capture. It looks for files as @like does.
 * That and @stream must outlive it.
 */
struct stage *describer_create(struct stream *stream, struct settings *options,
			       const struct debug *like, bool is_live,
			       hides_kernel_fn *hides_kernel);

#endif /* STKCTL_DEBUGINFO_DESCRIBER_H */
