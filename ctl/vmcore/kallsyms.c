// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the parts of kallsyms around its table of tokens.
 *
 * Every kernel has the count, the names and the markers in a row, and later the tokens and their
 * index. The place and the form of the addresses differ between releases and options. So they are
 * searched for: they are the array that puts the landmarks where stk.ko has seen them.
 */
#include "record/limits.h"
#include "util/parse.h"
#include "vmcore/kallsyms.h"
#include "vmcore/vmcore.h"

/* Room for 400,000 symbols, which is twice what a distribution's kernel has. */
#define BEFORE (12U << 20)
#define AFTER (4U << 20)
#define TOKENS 256
#define TOKENS_ROOM (8U << 10)
#define NAMES_PER_MARKER 256
/* Of each part. Old kernels say ".align 8", which ARM's assembler takes for a power of two. */
#define MAX_ALIGN 256
#define MIN_LANDMARKS 4

struct table {
	const u8 *bytes;
	size_t size;
	bool is_swapped;
	const char *tokens[TOKENS];
	size_t names; /* these are offsets in @bytes */
	size_t tokens_start;
	size_t tokens_end;
	u32 count;
};

struct landmark {
	u64 address;
	s64 index; /* -1 until it is found */
};

/* An array of addresses or of offsets, of which only the low 32 bits are read. */
struct addresses {
	size_t start;
	unsigned int stride;
	bool is_negated;
	bool is_self_relative;
};

static u32 word_at(const struct table *table, size_t offset)
{
	return offset + sizeof(u32) > table->size ?
		       UINT32_MAX :
		       number_at(table->bytes + offset, sizeof(u32),
				 table->is_swapped);
}

/* Offsets in @table must be as aligned as their addresses. */
static bool find_tokens(struct table *table, size_t digits)
{
	size_t end = digits, align, i;

	for (i = '0'; i < TOKENS && end < table->size; i++)
		end += strnlen((const char *)table->bytes + end,
			       table->size - end) +
		       1;
	for (align = 4; align <= MAX_ALIGN; align *= 2) {
		size_t index = ALIGN(end, align), offsets[TOKENS];

		if (index + TOKENS * sizeof(u16) > table->size)
			return false;
		for (i = 0; i < TOKENS; i++)
			offsets[i] = number_at(table->bytes + index + 2 * i,
					       sizeof(u16), table->is_swapped);
		if (offsets[0] || !offsets[1] ||
		    offsets['9'] != offsets['0'] + 18 || offsets['0'] > digits)
			continue;
		table->tokens_start = digits - offsets['0'];
		table->tokens_end = end;
		for (i = 0; i < TOKENS; i++) {
			if (table->tokens_start + offsets[i] >= end)
				return false;
			table->tokens[i] = (const char *)table->bytes +
					   table->tokens_start + offsets[i];
		}
		return true;
	}
	return false;
}

/* Moves *@at to a name's tokens, and returns their number; 0 if it is no name. */
static size_t name_length(const struct table *table, size_t *at)
{
	size_t length;

	if (*at + 2 > table->tokens_start)
		return 0;
	length = table->bytes[(*at)++];
	if (length & 0x80)
		length = (length & 0x7f) | table->bytes[(*at)++] << 7;
	return length <= MAX_KERNEL_NAME &&
			       *at + length <= table->tokens_start ?
		       length :
		       0;
}

/* The second marker is the offset of the name that it stands for. @budget is in names. */
static bool are_names(const struct table *table, size_t start, u32 count,
		      u64 *budget)
{
	size_t at = start, marker = 0, length, align;
	u32 i;

	for (i = 0; i < count; i++, at += length) {
		length = *budget ? name_length(table, &at) : 0;
		if (!length)
			return false;
		--*budget;
		if (i + 1 == NAMES_PER_MARKER)
			marker = at + length - start;
	}
	for (align = 4; align <= MAX_ALIGN; align *= 2) {
		size_t markers = ALIGN(at, align);

		if (!word_at(table, markers) &&
		    (word_at(table, markers + 4) == marker ||
		     word_at(table, markers + 8) == marker))
			return true;
	}
	return false;
}

/* A marker, or a few names, can pass for the count. Walking from one soon meets the markers. */
static bool find_names(struct table *table)
{
	u64 budget = 64ULL << 20;
	size_t at, gap;

	for (at = table->tokens_start & ~3UL; at && budget; at -= 4) {
		table->count = word_at(table, at);
		if (table->count <= NAMES_PER_MARKER ||
		    table->count > (table->tokens_start - at) / 4)
			continue;
		for (gap = 4; gap <= MAX_ALIGN; gap *= 2) {
			table->names = at + gap;
			if (are_names(table, table->names, table->count,
				      &budget))
				return true;
		}
	}
	return false;
}

/* The type's letter and the name at *@at, which moves on. */
static const char *expand(const struct table *table, size_t *at,
			  struct buf *text)
{
	size_t length = name_length(table, at);

	text->size = 0;
	for (; length; length--, ++*at) {
		const char *token = table->tokens[table->bytes[*at]];

		buf_add(text, token,
			strnlen(token, sub_u64(MAX_KERNEL_NAME, text->size)));
	}
	return buf_str(text);
}

static void parse_landmarks(const struct settings *settings,
			    struct map *landmarks)
{
	char *copy __free(pointer) =
		xstrdup(settings_get(settings, "landmarks"));
	char *rest = copy;

	while (rest && map_count(landmarks) < 32) {
		char *number = strsep(&rest, ","), *name = strsep(&number, ":");
		u64 address;

		if (number && parse_number(number, &address))
			*(struct landmark *)map_get(landmarks, name,
						    strlen(name),
						    sizeof(struct landmark)) =
				(struct landmark){ address, -1 };
	}
}

static bool find_landmarks(const struct table *table, struct map *landmarks)
{
	struct buf __free(buf) text = {};
	size_t at = table->names, found = 0;
	u32 i;

	for (i = 0; i < table->count; i++) {
		const char *name = expand(table, &at, &text);
		struct landmark *landmark =
			*name == 'T' || *name == 'W' ?
				map_find(landmarks, name + 1, text.size - 1) :
				NULL;

		if (landmark && landmark->index < 0) {
			landmark->index = i;
			found++;
		}
	}
	return found >= MIN_LANDMARKS && found == map_count(landmarks);
}

/* How far symbol @index lies behind @origin. */
static s32 distance(const struct table *table, const struct addresses *array,
		    const struct landmark *origin, u32 index)
{
	u32 apart =
		word_at(table, array->start + (size_t)index * array->stride) -
		word_at(table, array->start + origin->index * array->stride);

	if (array->is_self_relative)
		apart += (index - origin->index) * array->stride;
	return array->is_negated ? -apart : apart;
}

static bool meets_landmarks(const struct table *table,
			    const struct addresses *array,
			    const struct map *landmarks)
{
	const struct landmark *origin = map_at(landmarks, 0);
	size_t i;

	for (i = 1; i < map_count(landmarks); i++) {
		const struct landmark *landmark = map_at(landmarks, i);

		if (distance(table, array, origin, landmark->index) !=
		    (s32)(landmark->address - origin->address))
			return false;
	}
	return true;
}

/* It ends just before the count, or begins just behind the index of the tokens. */
static bool find_addresses(const struct table *table,
			   const struct map *landmarks, struct addresses *array)
{
	/* x86-64 negated its offsets for as long as per-CPU symbols were absolute. */
	static const struct addresses forms[] = {
		{ .stride = 4 },
		{ .stride = 4, .is_negated = true },
		{ .stride = 4, .is_self_relative = true },
		{ .stride = 8 },
	};
	size_t i, gap;

	for (i = 0; i < ARRAY_SIZE(forms); i++) {
		size_t size = (size_t)table->count * forms[i].stride;

		*array = forms[i];
		for (gap = 0; gap < 4 * MAX_ALIGN; gap += 4) {
			array->start = sub_u64(table->names, gap + size);
			if (meets_landmarks(table, array, landmarks))
				return true;
			array->start = ALIGN(table->tokens_end, 4) +
				       TOKENS * sizeof(u16) + gap;
			if (array->start + size <= table->size &&
			    meets_landmarks(table, array, landmarks))
				return true;
		}
	}
	return false;
}

static void add_all(struct ksyms *ksyms, const struct table *table,
		    const struct addresses *array,
		    const struct landmark *origin)
{
	u64 mask = origin->address > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
	struct buf __free(buf) text = {};
	size_t at = table->names;
	u32 i;

	for (i = 0; i < table->count; i++) {
		const char *name = expand(table, &at, &text);

		if (*name)
			ksyms_add(ksyms,
				  (origin->address +
				   distance(table, array, origin, i)) &
					  mask,
				  *name, name + 1);
	}
}

bool kallsyms_may_be_at(struct memory *memory, u64 digits)
{
	u64 start = sub_u64(digits, TOKENS_ROOM / 2) & ~(MAX_ALIGN - 1ULL);
	char bytes[2 * TOKENS_ROOM];
	struct table table = { .bytes = (const u8 *)bytes,
			       .size = sizeof(bytes) };

	memory_read_sparse(memory, start, bytes, sizeof(bytes));
	if (find_tokens(&table, digits - start))
		return true;
	table.is_swapped = true;
	return find_tokens(&table, digits - start);
}

bool kallsyms_read(struct ksyms *ksyms, struct memory *memory, u64 digits,
		   const struct settings *settings, bool is_swapped)
{
	u64 start = sub_u64(digits, min_u64(BEFORE, memory->file_size)) &
		    ~(MAX_ALIGN - 1ULL);
	size_t size = digits - start + min_u64(AFTER, memory->file_size);
	char *bytes __free(pointer) = xrealloc(NULL, size);
	struct table table = { .bytes = (const u8 *)bytes,
			       .size = size,
			       .is_swapped = is_swapped };
	struct map __free(map) landmarks = {};
	struct addresses array;

	memory_read_sparse(memory, start, bytes, size);
	parse_landmarks(settings, &landmarks);
	if (!find_tokens(&table, digits - start) || !find_names(&table) ||
	    !find_landmarks(&table, &landmarks) ||
	    !find_addresses(&table, &landmarks, &array))
		return false;
	add_all(ksyms, &table, &array, map_at(&landmarks, 0));
	return !ksyms_finish(ksyms);
}
