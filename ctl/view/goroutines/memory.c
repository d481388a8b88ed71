// SPDX-License-Identifier: GPL-2.0
/* Reads a stack through a window, since one may have a gigabyte. */
#include <stdlib.h>

#include "view/goroutines/memory.h"

static int compare_word(const void *address, const void *word)
{
	return compare_u64(*(const u64 *)address,
			   ((const struct stk_word *)word)->address);
}

static bool read_sample(const struct thread *thread, u64 address, u64 *value)
{
	const struct stk_word *word = NULL;

	if (thread->nr_words && address % 8 == 0)
		word = bsearch(&address, thread->words, thread->nr_words,
			       sizeof(*word), compare_word);
	if (word)
		*value = word->value;
	return word;
}

bool go_memory_read(struct go_memory *memory, u64 address, size_t size,
		    u64 *value)
{
	if (size > sizeof(*value) || address < memory->low ||
	    address >= memory->high || size > memory->high - address)
		return false;
	if (memory->thread)
		return read_sample(memory->thread, address, value);

	if (address < memory->start ||
	    address - memory->start + size > memory->size) {
		memory->start = address;
		memory->size = min_u64(memory->high - address,
				       sizeof(memory->window));
		memory->runtime->bytes_read += memory->size;
		/* A large frame may have pages that were never touched. */
		if (process_read_sparse(memory->runtime->process, address,
					memory->window, memory->size)) {
			memory->size = 0;
			return false;
		}
	}
	*value = 0;
	memcpy(value, memory->window + (address - memory->start), size);
	return true;
}
