/* SPDX-License-Identifier: GPL-2.0 */
/* Where to look for the files of a process. This needs no libelf, for the thin build. */
#ifndef STKCTL_ELF_SEARCH_PATH_H
#define STKCTL_ELF_SEARCH_PATH_H

#include <stdbool.h>

struct search_path {
	const char *sysroot; /* or NULL */
	bool is_live; /* process ids are those of this machine, now */
};

#endif /* STKCTL_ELF_SEARCH_PATH_H */
