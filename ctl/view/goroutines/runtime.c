// SPDX-License-Identifier: GPL-2.0
/* Finds runtime.allgs, which no symbol names in a stripped program. */
#include "view/goroutines/runtime.h"
#include "util/error.h"

/* The linker sorts variables by size, so a slice is near the start of bss. */
#define MAX_SEARCHED (16 << 20)
#define MAX_GOROUTINES (1 << 23)
#define MAX_CANDIDATES (1 << 16)

/*
 * The runtime starts more than this before any other code runs. One is too few
 * to check: the heap lists its own address, and its first object may be a g.
 */
#define MIN_GOROUTINES 3

/* The list may be caught while it grows into a new array. */
#define ATTEMPTS 5

struct slice {
	u64 array;
	u64 length;
	u64 capacity;
};

static int find_bias(struct go_runtime *runtime)
{
	const struct go_table *table = runtime->program.table;
	const struct process *process = runtime->process;
	size_t i;

	for (i = 0; i < table->image.nr_segments; i++) {
		const struct go_segment *segment = &table->image.segments[i];

		if (table->text - segment->address < segment->size) {
			runtime->bias = process->text_start -
					process->text_offset -
					(segment->address - segment->offset);
			return 0;
		}
	}
	return fail("its Go code is in no segment of the file");
}

int go_runtime_open(struct go_runtime *runtime, struct process *process)
{
	int err;

	runtime->process = process;
	err = go_program_open(&runtime->program, process->program);
	if (err)
		return err;
	return find_bias(runtime);
}

void go_runtime_close(struct go_runtime *runtime)
{
	go_program_close(&runtime->program);
}

int go_runtime_read_g(struct go_runtime *runtime, u64 address, struct go_g *g)
{
	const struct go_layout *layout = &runtime->program.layout;
	u8 raw[GO_MAX_G_SIZE];
	int err = process_read(runtime->process, address, raw, layout->size);

	if (!err)
		go_layout_decode(layout, raw, g);
	return err;
}

static bool is_plausible(const struct slice *slice)
{
	return slice->array > MAX_GOROUTINES && slice->array % 8 == 0 &&
	       slice->length >= MIN_GOROUTINES &&
	       slice->length <= slice->capacity &&
	       slice->capacity <= MAX_GOROUTINES;
}

bool go_is_goroutine(const struct go_g *g, u64 address)
{
	/* One that is being set up does not point to itself yet. */
	return g->self == address || (!g->self && g->status == GO_DEAD);
}

/* The address of the goroutine at @index of @slice, or 0 if that is none. */
static u64 member(struct go_runtime *runtime, const struct slice *slice,
		  u64 index)
{
	struct go_g g;
	u64 address;

	if (process_read(runtime->process,
			 slice->array + index * sizeof(address), &address,
			 sizeof(address)) ||
	    go_runtime_read_g(runtime, address, &g) ||
	    !go_is_goroutine(&g, address))
		return 0;
	return address;
}

/*
 * The runtime also keeps a bare pointer to the array, and the variables after that
 * can pass for a length and a capacity. So the last member is checked too.
 */
static u64 first_goroutine(struct go_runtime *runtime,
			   const struct slice *slice)
{
	size_t i;

	for (i = 1; i < MIN_GOROUTINES; i++) {
		if (!member(runtime, slice, i))
			return 0;
	}
	return member(runtime, slice, slice->length - 1) ?
		       member(runtime, slice, 0) :
		       0;
}

/*
 * While it marks, the collector has an older copy of the slice. The list only
 * grows, so the longest is the newest, and all must start alike.
 */
static int search(struct go_runtime *runtime, struct buf *bss,
		  struct slice *list)
{
	u64 start = runtime->bias +
		    go_module_word(runtime->program.table, GO_MODULE_BSS);
	int err = process_read_sparse(runtime->process, start, bss->data,
				      bss->size);
	size_t at, candidates = 0;
	u64 first, known = 0;
	struct slice slice;

	if (err)
		return err;
	for (at = 0;
	     at + sizeof(slice) <= bss->size && candidates < MAX_CANDIDATES;
	     at += 8) {
		memcpy(&slice, bss->data + at, sizeof(slice));
		if (!is_plausible(&slice))
			continue;
		candidates++;
		first = first_goroutine(runtime, &slice);
		if (!first)
			continue;
		if (known && first != known)
			return fail("it has several lists of goroutines");
		known = first;
		if (slice.length > list->length)
			*list = slice;
	}
	if (!known)
		return fail(
			"its list of goroutines was not found: it may be starting, or swapped out");
	return 0;
}

static int read_list(struct go_runtime *runtime, struct buf *bss,
		     struct buf *addresses)
{
	struct slice list = {}, again = {};
	int err = search(runtime, bss, &list);

	if (err)
		return err;
	addresses->size = 0;
	buf_extend(addresses, list.length * sizeof(u64));
	err = process_read(runtime->process, list.array, addresses->data,
			   addresses->size);
	if (err)
		return err;

	/* An array that was replaced meanwhile may have been used again. */
	err = search(runtime, bss, &again);
	if (!err && again.array != list.array)
		return fail("its list of goroutines keeps moving");
	return err;
}

int go_runtime_list(struct go_runtime *runtime, struct buf *addresses)
{
	const struct go_table *table = runtime->program.table;
	u64 size = sub_u64(go_module_word(table, GO_MODULE_BSS_END),
			   go_module_word(table, GO_MODULE_BSS));
	int attempt, err = ERR_FAILED;
	struct buf __free(buf) bss = {};

	buf_extend(&bss, min_u64(size, MAX_SEARCHED));
	for (attempt = 0; err && attempt < ATTEMPTS; attempt++)
		err = read_list(runtime, &bss, addresses);
	return err;
}
