// SPDX-License-Identifier: GPL-2.0
/* Names addresses as kallsyms would, once the file has proved to be of the traced kernel. */
#include <ctype.h>

#include "record/ksyms.h"
#include "record/limits.h"
#include "util/error.h"
#include "util/parse.h"

/* No kernel moves itself by less. */
#define SMALLEST_SHIFT 4096

struct entry {
	u64 address;
	u32 name;
	u8 rank; /* of the names for one address, the lowest is shown */
	bool is_global;
};

static const struct entry *entries_of(const struct ksyms *ksyms)
{
	return (const void *)ksyms->entries.data;
}

static const char *name_of(const struct ksyms *ksyms, const struct entry *entry)
{
	return ksyms->names.data + entry->name;
}

/* The linker's script marks where a section begins or ends. */
static bool is_boundary(const char *name)
{
	static const char *const prefixes[] = { "__start_", "__stop_", "__end_",
						NULL };
	const char *last = strrchr(name, '_');

	return begins_any(name, prefixes) ||
	       (!strncmp(name, "__", 2) &&
		(!strcmp(last, "_start") || !strcmp(last, "_end")));
}

static u8 rank_of(char type, const char *name)
{
	return (tolower((u8)type) == 'w') << 7 | is_boundary(name) << 6 |
	       min_u64(strspn(name, "_"), 8);
}

void ksyms_add(struct ksyms *ksyms, u64 address, char type, const char *name)
{
	/* Local labels, and ARM's marks of code and data. */
	static const char *const not_names[] = { ".L", "$", NULL };
	struct entry entry = { address, ksyms->names.size, rank_of(type, name),
			       isupper((u8)type) };

	if (!strcmp(name, "_stext"))
		ksyms->text.start = address;
	else if (!strcmp(name, "_etext"))
		ksyms->text.end = address;
	else if (!strcmp(name, "_sinittext"))
		ksyms->init.start = address;
	else if (!strcmp(name, "_einittext"))
		ksyms->init.end = address;

	if (!type || !strchr("tTwW", type) || !*name ||
	    begins_any(name, not_names))
		return;
	buf_add(&ksyms->entries, &entry, sizeof(entry));
	buf_add(&ksyms->names, name, strnlen(name, MAX_KERNEL_NAME));
	buf_add_char(&ksyms->names, '\0');
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_u64(a->address, b->address) ?: a->rank - b->rank;
}

int ksyms_finish(struct ksyms *ksyms)
{
	if (!ksyms->text.start || ksyms->text.end <= ksyms->text.start)
		return fail(
			"%s does not tell where a kernel's code begins and ends; give a whole System.map, or a vmlinux that is not stripped",
			ksyms->path);
	buf_sort(&ksyms->entries, sizeof(struct entry), compare_entries);
	return 0;
}

static bool holds(struct ksyms_range range, u64 address)
{
	return address >= range.start && address < range.end;
}

bool ksyms_at(const struct ksyms *ksyms, u64 address,
	      struct ksyms_function *function)
{
	size_t count = buf_count(&ksyms->entries, struct entry), low = 0,
	       high = count;
	const struct entry *entries = entries_of(ksyms);
	struct ksyms_range range;

	address -= ksyms->shift;
	range = holds(ksyms->text, address) ? ksyms->text : ksyms->init;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (entries[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || !holds(range, address) ||
	    !holds(range, entries[low - 1].address))
		return false;
	if (high < count)
		range.end = min_u64(range.end, entries[high].address);

	for (low--; low && entries[low - 1].address == entries[low].address;)
		low--;
	*function = (struct ksyms_function){
		name_of(ksyms, &entries[low]),
		entries[low].address + ksyms->shift,
		min_u64(range.end - entries[low].address, UINT32_MAX)
	};
	return true;
}

bool ksyms_find(const struct ksyms *ksyms, const char *name,
		struct ksyms_function *function)
{
	const struct entry *entry;

	buf_for_each(entry, &ksyms->entries) {
		if (entry->is_global && !strcmp(name_of(ksyms, entry), name))
			return ksyms_at(ksyms, entry->address + ksyms->shift,
					function);
	}
	return false;
}

int ksyms_refuse(const struct ksyms *ksyms, const char *whose)
{
	return fail(
		"%s is not of %s: %s; give the System.map or vmlinux of that very build",
		ksyms->path, whose, error_message());
}

static int check_build_id(const struct ksyms *ksyms, const char *wanted)
{
	struct buf __free(buf) text = {};
	const u8 *byte;

	buf_for_each(byte, &ksyms->build_id)
		buf_add_hex(&text, *byte, 2);
	if (text.size && *wanted && strcmp(buf_str(&text), wanted))
		return fail("its build id is %s, not %s", buf_str(&text),
			    wanted);
	return 0;
}

/* Every landmark must have moved by the same distance, as the whole kernel does with KASLR. */
static int find_shift(const struct ksyms *ksyms, const char *landmarks,
		      bool can_move, u64 *shift)
{
	char *copy __free(pointer) = xstrdup(landmarks), *rest = copy;
	bool is_first = true;

	for (; rest; is_first = false) {
		char *number = strsep(&rest, ","), *name = strsep(&number, ":");
		struct ksyms_function function;
		u64 address;

		if (!number || !parse_number(number, &address))
			return fail("that kernel's landmarks are damaged");
		if (!ksyms_find(ksyms, name, &function))
			return fail("it has no function %s", name);
		if (is_first && can_move &&
		    !((address - function.start) % SMALLEST_SHIFT))
			*shift = address - function.start;
		if (function.start + *shift != address)
			return fail("it would put %s at 0x%llx, not at 0x%llx",
				    name, function.start + *shift, address);
	}
	return 0;
}

int ksyms_fit(struct ksyms *ksyms, const struct settings *settings,
	      const char *whose)
{
	const char *landmarks = settings_get(settings, "landmarks");
	bool is_arm = !strncmp(settings_get(settings, "machine"), "armv",
			       strlen("armv"));
	u64 shift = 0;

	if (!*landmarks)
		return fail(
			"nothing tells whether %s is of %s; leave out --symbols, or record again with this stkctl and kernel.kptr_restrict below 2",
			ksyms->path, whose);
	ksyms->shift = 0;
	if (check_build_id(ksyms, settings_get(settings, "build-id")) ||
	    find_shift(ksyms, landmarks, !is_arm, &shift))
		return ksyms_refuse(ksyms, whose);
	ksyms->shift = shift;
	return 0;
}

const struct stk_header *ksyms_complete(const struct ksyms *ksyms,
					const struct stk_header *record,
					struct buf *room)
{
	const struct stk_symbol *old = (const void *)record;
	struct ksyms_function function;
	struct stk_symbol *new;

	if (!ksyms || record->type != STK_REC_SYMBOL || *old->text ||
	    !ksyms_at(ksyms, old->address, &function))
		return record;

	room->size = 0;
	buf_add(room, old, sizeof(*old));
	buf_printf(room, "%s%c%c", function.name, '\0', '\0');
	new = (void *)record_seal(room, (int)STK_REC_SYMBOL);
	new->header.flags = STK_SYMBOL_PERMANENT;
	new->start = function.start;
	new->size = function.size;
	return &new->header;
}

void ksyms_free(struct ksyms *ksyms)
{
	buf_free(&ksyms->build_id);
	buf_free(&ksyms->banner);
	buf_free(&ksyms->code);
	buf_free(&ksyms->entries);
	buf_free(&ksyms->names);
}
