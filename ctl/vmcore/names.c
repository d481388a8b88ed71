// SPDX-License-Identifier: GPL-2.0
/* Answers for an address and its epoch what the module would have. */
#include <stdio.h>

#include "record/limits.h"
#include "vmcore/kallsyms.h"
#include "vmcore/names.h"

struct entry {
	u32 offset;
	const char *name;
};

struct text {
	struct stk_vmcore_text head;
	struct buf entries; /* in order */
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_u64(a->offset, b->offset);
}

/* With only some of its names, a function would pass for the one before it. */
static void add_text(struct vmcore_names *names,
		     const struct pagelist *pagelist)
{
	const size_t numbers = offsetof(struct stk_vmcore_text, build_id);
	const struct buf *bytes = &pagelist->bytes;
	struct text text = {};
	size_t at, length;

	if (bytes->size < sizeof(text.head))
		return;
	memcpy(&text.head, bytes->data, sizeof(text.head));
	pagelist_get(pagelist, 0, &text.head, numbers);
	text.head.module[sizeof(text.head.module) - 1] = '\0';
	if (text.head.build_id_size > sizeof(text.head.build_id) ||
	    text.head.size > UINT32_MAX)
		return;

	for (at = sizeof(text.head) + sizeof(u32);
	     !pagelist->is_cut && at < bytes->size;
	     at += length + 1 + sizeof(u32)) {
		struct entry entry = { number_at(bytes->data + at - sizeof(u32),
						 sizeof(u32),
						 pagelist->is_swapped),
				       bytes->data + at };

		length = strnlen(entry.name, bytes->size - at);
		if (at + length < bytes->size && length < MAX_KERNEL_NAME &&
		    entry.offset < text.head.size)
			buf_add(&text.entries, &entry, sizeof(entry));
	}
	buf_sort(&text.entries, sizeof(struct entry), compare_entries);
	buf_add(&names->texts, &text, sizeof(text));
}

static const struct text *text_at(const struct vmcore_names *names, u64 address,
				  u32 epoch)
{
	const struct text *text;

	buf_for_each(text, &names->texts) {
		if (address - text->head.start < text->head.size &&
		    epoch >= text->head.first_epoch &&
		    epoch <= text->head.last_epoch)
			return text;
	}
	return NULL;
}

/* As kallsyms does it: the first of the nearest names below, reaching up to the next. */
static struct ksyms_function function_at(const struct text *text, u64 address)
{
	const struct entry *entries = (const void *)text->entries.data;
	size_t count = buf_count(&text->entries, *entries), low = 0,
	       high = count;
	u32 end;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (entries[middle].offset <= address - text->head.start)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return (struct ksyms_function){ UNKNOWN_NAME, text->head.start,
						text->head.size };
	end = low < count ? entries[low].offset : text->head.size;
	for (low--; low && entries[low - 1].offset == entries[low].offset;)
		low--;
	return (struct ksyms_function){ entries[low].name,
					text->head.start + entries[low].offset,
					end - entries[low].offset };
}

static int tell_of(struct vmcore_names *names, const struct text *text,
		   struct stream *stream)
{
	const struct stk_vmcore_text *head = &text->head;
	const struct text **told = map_get(&names->told, head->module,
					   strlen(head->module), sizeof(*told));

	if (*told == text)
		return 0;
	*told = text;
	return stream_put_image(stream, head->module, head->build_id,
				head->build_id_size,
				!head->build_id_size &&
					head->last_epoch != UINT64_MAX);
}

static int name(struct name_source *source, u64 address, u32 epoch,
		struct stream *stream, struct buf *symbols)
{
	struct vmcore_names *names = container_of(source, struct vmcore_names,
						  source);
	struct stk_symbol symbol = { .address = address, .epoch = epoch };
	struct ksyms_function function = { .name = "" };
	bool is_own = ksyms_at(&names->kernel, address, &function);
	const struct text *text = is_own ? NULL :
					   text_at(names, address, epoch);

	if (text)
		function = function_at(text, address);
	symbol.start = function.start;
	symbol.size = function.size;
	buf_add(symbols, &symbol, sizeof(symbol));
	buf_printf(symbols, "%s%c%s%c", function.name, '\0',
		   text ? text->head.module : "", '\0');
	record_seal(symbols, (int)STK_REC_SYMBOL)->flags =
		is_own ? STK_SYMBOL_PERMANENT : 0;
	return text ? tell_of(names, text, stream) : 0;
}

void vmcore_names_choose(struct vmcore_names *names, struct vmcore *vmcore,
			 const struct pagelist *capture,
			 const struct settings *settings)
{
	const struct pagelist *pagelist;
	const u64 *digits;

	map_free(&names->told);
	if (names->source.name && names->load == capture->head.load)
		return;
	vmcore_names_free(names);
	names->source.name = name;
	names->load = capture->head.load;

	buf_for_each(pagelist, &vmcore->pagelists) {
		if (pagelist->head.kind == STK_VMCORE_TEXT &&
		    pagelist->head.load == names->load)
			add_text(names, pagelist);
	}
	buf_for_each(digits, &vmcore->token_tables) {
		names->kernel.path = vmcore->memory.path;
		names->has_kernel =
			kallsyms_read(&names->kernel, &vmcore->memory, *digits,
				      settings, capture->is_swapped);
		if (names->has_kernel)
			return;
		ksyms_free(&names->kernel);
		names->kernel = (struct ksyms){};
	}
}

/* The kernel knows a function by one name, maybe not the one that was asked for. */
static int put_aliases(const struct vmcore_names *names, const char *targets,
		       struct stream *stream)
{
	char *copy __free(pointer) = xstrdup(targets), *rest = copy;
	unsigned int left = 64;
	int err = 0;

	while (!err && rest && left--) {
		const char *target = strsep(&rest, " ");
		struct ksyms_function function;

		if (ksyms_find(&names->kernel, target, &function) &&
		    strcmp(function.name, target))
			err = stream_put_alias(stream, function.start, target,
					       "");
	}
	return err;
}

int vmcore_names_begin(struct vmcore_names *names,
		       const struct settings *settings, struct stream *stream)
{
	const char *hex = settings_get(settings, "build-id");
	size_t size = 0;
	u8 id[64];
	int err;

	while (size < sizeof(id) && strnlen(hex + 2 * size, 2) == 2 &&
	       sscanf(hex + 2 * size, "%2hhx", &id[size]) == 1)
		size++;
	err = stream_put_image(stream, "", id, size, false);
	if (err)
		return err;
	return put_aliases(names, settings_get(settings, "targets"), stream);
}

void vmcore_names_free(struct vmcore_names *names)
{
	struct text *text;

	buf_for_each(text, &names->texts)
		buf_free(&text->entries);
	buf_free(&names->texts);
	ksyms_free(&names->kernel);
	map_free(&names->told);
	*names = (struct vmcore_names){};
}
