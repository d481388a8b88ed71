/* SPDX-License-Identifier: GPL-2.0 */
/* Compresses output. */
#ifndef STKCTL_VIEW_EXPORT_GZIP_H
#define STKCTL_VIEW_EXPORT_GZIP_H

#include "print/print.h"

/* Prints @data as one gzip file. A failure is left in @out->err. */
void print_gzip(struct printer *out, const struct buf *data);

#endif /* STKCTL_VIEW_EXPORT_GZIP_H */
