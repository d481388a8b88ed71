/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the stacks in other tools' text, whichever tool wrote it. */
#ifndef STKCTL_IMPORT_IMPORT_H
#define STKCTL_IMPORT_IMPORT_H

#include "flame/profile.h"
#include "record/ksyms.h"

/*
 * Adds all of @fd, which may be a pipe, to @profile, which may hold other
 * inputs already. @head has the bytes that were read from it before, perhaps
 * none. @name is for errors. Gives @profile a title, a unit and header lines
 * where the text tells them, and reports its reading with progress_bytes().
 * @ksyms names the addresses in a kernel's log, and may be NULL.
 */
int import_text(struct profile *profile, int fd, const char *name,
		const struct buf *head, struct ksyms *ksyms);

#endif /* STKCTL_IMPORT_IMPORT_H */
