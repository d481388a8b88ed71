/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel and its modules, as an image of memory has them. */
#ifndef STKCTL_VMCORE_NAMES_H
#define STKCTL_VMCORE_NAMES_H

#include "module/symbolizer.h"
#include "vmcore/vmcore.h"

/* Empty when zeroed. */
struct vmcore_names {
	struct name_source source;
	bool has_kernel;
	/* The rest is private. */
	u64 load;
	struct ksyms kernel;
	struct buf texts;
	struct map
		told; /* the text whose build the stream has had last, by module */
};

/* Makes them those of @capture's kernel, which @settings describe. */
void vmcore_names_choose(struct vmcore_names *names, struct vmcore *vmcore,
			 const struct pagelist *capture,
			 const struct settings *settings);

/* After the settings of a stream: puts the kernel's build, and the names that its targets had. */
int vmcore_names_begin(struct vmcore_names *names,
		       const struct settings *settings, struct stream *stream);

void vmcore_names_free(struct vmcore_names *names);

#endif /* STKCTL_VMCORE_NAMES_H */
