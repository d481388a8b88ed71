/* SPDX-License-Identifier: GPL-2.0 */
/* The directory of firings. Its files appear whole, and together keep to a size. */
#ifndef STKCTL_WATCH_SPOOL_H
#define STKCTL_WATCH_SPOOL_H

#include "util/buf.h"

struct spool {
	const char *dir;
	u64 max_size;
	int fd; /* of the file that is being written */
	struct buf draft; /* its hidden path; empty if it has none */
	struct buf path; /* of the latest that was published */
};

/* Makes the directory if it is missing, and checks that files can be made there. */
int spool_open(struct spool *spool);

/* Opens @fd. Needs spool_end(), even if it fails. */
int spool_begin(struct spool *spool);
/* Names the new file after @real_time, and then removes old ones to keep to the size. */
int spool_publish(struct spool *spool, u64 real_time);
/* What has not been published is gone. */
void spool_end(struct spool *spool);

void spool_free(struct spool *spool);

#endif /* STKCTL_WATCH_SPOOL_H */
