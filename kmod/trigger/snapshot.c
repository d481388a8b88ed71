// SPDX-License-Identifier: GPL-2.0
/* A task dump that waits in memory for its reader. */

#include <linux/sizes.h>
#include <stk/netlink.h>

#include "collect/task.h"
#include "source/tasks.h"
#include "trigger/snapshot.h"

/* About 2,000 threads. The first is set aside, for a machine that is short of memory. */
#define STK_SNAPSHOT_ROOM (SZ_512K - 64)

struct stk_snapshot_chunk {
	struct stk_snapshot_chunk *next;
	u32 used;
	char data[STK_SNAPSHOT_ROOM];
};

static struct stk_snapshot_chunk *stk_snapshot_grow(void)
{
	struct stk_snapshot_chunk *chunk;

	/* Refuse, rather than wake the OOM killer. */
	if (si_mem_available() < (long)(4 * SZ_512K >> PAGE_SHIFT))
		return NULL;
	chunk = vmalloc(sizeof(*chunk));
	if (chunk) {
		chunk->next = NULL;
		chunk->used = 0;
	}
	return chunk;
}

int stk_snapshot_init(struct stk_snapshot *snapshot,
		      struct netlink_ext_ack *extack)
{
	struct nlattr *none[STK_A_MAX + 1] = {};
	struct stk_walk *walk = stk_walk_create(none, NULL, extack);

	BUILD_BUG_ON(STK_TASK_MAX > STK_SNAPSHOT_ROOM);
	if (IS_ERR(walk))
		return PTR_ERR(walk);
	snapshot->walk = walk;
	snapshot->chunks = stk_snapshot_grow();
	return snapshot->chunks ? 0 : -ENOMEM;
}

void stk_snapshot_destroy(struct stk_snapshot *snapshot)
{
	if (snapshot->chunks)
		stk_snapshot_clear(snapshot);
	vfree(snapshot->chunks);
	if (snapshot->walk)
		stk_walk_destroy(snapshot->walk);
}

bool stk_snapshot_take(struct stk_snapshot *snapshot)
{
	struct stk_snapshot_chunk *chunk = snapshot->chunks;
	const void *record;
	u32 size;

	stk_walk_rewind(snapshot->walk);
	while ((record = stk_walk_peek(snapshot->walk, &size))) {
		if (size > STK_SNAPSHOT_ROOM - chunk->used) {
			chunk->next = stk_snapshot_grow();
			chunk = chunk->next;
			if (!chunk)
				return false;
		}
		memcpy(chunk->data + chunk->used, record, size);
		chunk->used += size;
		stk_walk_advance(snapshot->walk, size);
	}
	return true;
}

void stk_snapshot_read(const struct stk_snapshot *snapshot,
		       struct stk_readout *out)
{
	const struct stk_snapshot_chunk *chunk;

	for (chunk = snapshot->chunks; chunk; chunk = chunk->next)
		stk_readout_add(out, chunk->data, chunk->used);
}

void stk_snapshot_clear(struct stk_snapshot *snapshot)
{
	struct stk_snapshot_chunk *first = snapshot->chunks;

	while (first->next) {
		struct stk_snapshot_chunk *chunk = first->next;

		first->next = chunk->next;
		vfree(chunk);
	}
	first->used = 0;
}
