/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from runs of bytes to values of one size. */
#ifndef STKCTL_UTIL_MAP_H
#define STKCTL_UTIL_MAP_H

#include "util/buf.h"

struct map_entry;

/* Empty when zeroed. The map owns its keys and values, which never move. */
struct map {
	struct map_entry **slots;
	size_t nr_slots;
	struct buf values; /* void *, in order of insertion until sorted */
};

/* Returns the value of @key, or NULL. */
void *map_find(const struct map *map, const void *key, size_t key_size);

/* Returns the value of @key, adding a zeroed one if there is none. */
void *map_get(struct map *map, const void *key, size_t key_size,
	      size_t value_size);

/* The map's copy of @value's key: aligned to 8, and followed by a NUL. */
const void *map_key(const void *value);

static inline size_t map_count(const struct map *map)
{
	return buf_count(&map->values, void *);
}

static inline void *map_at(const struct map *map, size_t index)
{
	return ((void **)map->values.data)[index];
}

/* Orders map_at(). Values that compare equal stay in order of insertion. */
void map_sort(struct map *map, int (*compare)(const void *a, const void *b));

/* Leaves @map empty and usable. */
void map_free(struct map *map);
/* The same, where each value is a struct buf. */
void map_free_bufs(struct map *map);

#endif /* STKCTL_UTIL_MAP_H */
