// SPDX-License-Identifier: GPL-2.0
/* A hash table with open addressing that remembers the order of insertion. */
#include <stdlib.h>

#include "util/map.h"

#define MIN_SLOTS 64

struct map_entry {
	u32 hash;
	u32 serial;
	u32 key_size;
	u32 key_offset;
	u64 data[]; /* the value, then the key */
};

static struct map_entry *entry_of(const void *value)
{
	return container_of(value, struct map_entry, data);
}

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static inline u32 hash_key(const char *key, size_t size)
{
	u64 hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		key += sizeof(word);
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | (u8)*key++;
	return mix(hash, word);
}

const void *map_key(const void *value)
{
	return (const char *)value + entry_of(value)->key_offset;
}

/* The slot that holds @key, or the empty one where it belongs. */
static inline struct map_entry **find_slot(const struct map *map, u32 hash,
					   const void *key, size_t size)
{
	size_t i;

	for (i = hash;; i++) {
		struct map_entry **slot = &map->slots[i & (map->nr_slots - 1)];
		const struct map_entry *entry = *slot;

		if (!entry || (entry->hash == hash && entry->key_size == size &&
			       !memcmp(map_key(entry->data), key, size)))
			return slot;
	}
}

static void grow(struct map *map)
{
	size_t i;

	free(map->slots);
	map->nr_slots = max_u64(2 * map->nr_slots, MIN_SLOTS);
	map->slots = xzalloc(map->nr_slots * sizeof(*map->slots));
	for (i = 0; i < map_count(map); i++) {
		struct map_entry *entry = entry_of(map_at(map, i));

		*find_slot(map, entry->hash, map_key(entry->data),
			   entry->key_size) = entry;
	}
}

static inline void *find(const struct map *map, const void *key, size_t size)
{
	struct map_entry *entry = *find_slot(map, hash_key(key, size), key,
					     size);

	return entry ? entry->data : NULL;
}

void *map_find(const struct map *map, const void *key, size_t key_size)
{
	if (!map->slots)
		return NULL;
	/* Most keys are addresses, and for one word the compiler needs no loop and no call. */
	return key_size == sizeof(u64) ? find(map, key, sizeof(u64)) :
					 find(map, key, key_size);
}

static void *add(struct map *map, const void *key, size_t key_size,
		 size_t value_size)
{
	size_t key_offset = ALIGN(value_size, sizeof(u64));
	u32 hash = hash_key(key, key_size);
	struct map_entry *entry;
	void *value;

	if (2 * map_count(map) >= map->nr_slots)
		grow(map);
	entry = xzalloc(sizeof(*entry) + key_offset + key_size + 1);
	entry->hash = hash;
	entry->serial = map_count(map);
	entry->key_size = key_size;
	entry->key_offset = key_offset;
	value = entry->data;
	memcpy((char *)value + key_offset, key, key_size);
	buf_add(&map->values, &value, sizeof(value));
	*find_slot(map, hash, key, key_size) = entry;
	return value;
}

void *map_get(struct map *map, const void *key, size_t key_size,
	      size_t value_size)
{
	return map_find(map, key, key_size) ?:
					      add(map, key, key_size, value_size);
}

static int compare_stably(const void *left, const void *right, void *context)
{
	int (**compare)(const void *a, const void *b) = context;
	const void *a = *(void *const *)left, *b = *(void *const *)right;

	return (*compare)(a, b) ?:
		       compare_u64(entry_of(a)->serial, entry_of(b)->serial);
}

void map_sort(struct map *map, int (*compare)(const void *a, const void *b))
{
	if (map_count(map))
		qsort_r(map->values.data, map_count(map), sizeof(void *),
			compare_stably, &compare);
}

void map_free(struct map *map)
{
	size_t i;

	for (i = 0; i < map_count(map); i++)
		free(entry_of(map_at(map, i)));
	free(map->slots);
	buf_free(&map->values);
	memset(map, 0, sizeof(*map));
}

void map_free_bufs(struct map *map)
{
	size_t i;

	for (i = 0; i < map_count(map); i++)
		buf_free(map_at(map, i));
	map_free(map);
}
