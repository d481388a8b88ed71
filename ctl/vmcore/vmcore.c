// SPDX-License-Identifier: GPL-2.0
/* Scans an image for page lists, and follows them. Nothing that is read is trusted. */
#include <byteswap.h>

#include "vmcore/kallsyms.h"
#include "vmcore/vmcore.h"

#define MAX_PAGE_SIZE (256 << 10)
/* Each copy of a kernel's file in the page cache makes one more. */
#define MAX_TOKEN_TABLES 32

struct scan {
	struct vmcore *vmcore;
	struct buf firsts; /* the addresses of pages with the magic, as u64 */
	struct map pages; /* those that are in a page list already */
};

u64 number_at(const void *bytes, size_t size, bool is_swapped)
{
	union {
		u16 half;
		u32 word;
		u64 wide;
	} number;

	memcpy(&number, bytes, size);
	if (size == sizeof(u16))
		return is_swapped ? bswap_16(number.half) : number.half;
	if (size == sizeof(u32))
		return is_swapped ? bswap_32(number.word) : number.word;
	return is_swapped ? bswap_64(number.wide) : number.wide;
}

static void get_numbers(void *to, const void *from, size_t size,
			bool is_swapped)
{
	size_t at;

	for (at = 0; at < size; at += sizeof(u64))
		*(u64 *)((char *)to + at) = number_at((const char *)from + at,
						      sizeof(u64), is_swapped);
}

static bool read_numbers(const struct pagelist *pagelist, u64 address, void *to,
			 size_t size)
{
	if (!memory_read(pagelist->memory, address, to, size))
		return false;
	get_numbers(to, to, size, pagelist->is_swapped);
	return true;
}

static void visit(void *data, u64 address, const char *bytes, size_t size,
		  size_t overlap)
{
	struct scan *scan = data;
	struct buf *tables = &scan->vmcore->token_tables;
	const char *found = bytes;
	size_t at;

	for (at = -address % MEMORY_BLOCK;
	     at < size && at + sizeof(u64) <= size + overlap;
	     at += MEMORY_BLOCK) {
		u64 magic = number_at(bytes + at, sizeof(u64), false);

		if (magic == STK_VMCORE_MAGIC ||
		    magic == bswap_64(STK_VMCORE_MAGIC))
			*(u64 *)buf_extend(&scan->firsts,
					   sizeof(u64)) = address + at;
	}
	while (buf_count(tables, u64) < MAX_TOKEN_TABLES &&
	       (found = memmem(found, bytes + size + overlap - found,
			       KALLSYMS_DIGITS, sizeof(KALLSYMS_DIGITS))) &&
	       found < bytes + size) {
		if (kallsyms_may_be_at(&scan->vmcore->memory,
				       address + (found - bytes)))
			*(u64 *)buf_extend(tables, sizeof(u64)) =
				address + (found - bytes);
		found++;
	}
}

static void follow(struct scan *scan, struct pagelist *pagelist, u64 address)
{
	size_t skip = sizeof(pagelist->head);
	struct stk_vmcore_page page;

	pagelist->is_cut = true;
	do {
		void *room;

		if (map_find(&scan->pages, &address, sizeof(address)) ||
		    !read_numbers(pagelist, address, &page, sizeof(page)) ||
		    page.self + pagelist->shift != address ||
		    page.used < skip ||
		    page.used > pagelist->head.page_size - sizeof(page) ||
		    (page.next &&
		     page.used != pagelist->head.page_size - sizeof(page)) ||
		    pagelist->bytes.size > STK_VMCORE_MAX_PAGELIST)
			return;
		map_get(&scan->pages, &address, sizeof(address), 0);
		room = buf_reserve(&pagelist->bytes, page.used - skip);
		if (!memory_read(pagelist->memory,
				 address + sizeof(page) + skip, room,
				 page.used - skip))
			return;
		pagelist->bytes.size += page.used - skip;
		address = page.next + pagelist->shift;
		skip = 0;
	} while (page.next);
	pagelist->is_cut = false;
}

static void add_pagelist(struct scan *scan, u64 address)
{
	struct vmcore *vmcore = scan->vmcore;
	struct pagelist pagelist = { .memory = &vmcore->memory };
	const struct stk_vmcore_head *head = &pagelist.head;
	struct stk_vmcore_page page;
	u64 load;

	if (!read_numbers(&pagelist, address, &page, sizeof(page)))
		return;
	pagelist.is_swapped = page.magic != STK_VMCORE_MAGIC;
	pagelist.shift = address - number_at(&page.self, sizeof(u64),
					     pagelist.is_swapped);
	/* Elsewhere than it says, it is a copy, such as that of another image in the page cache. */
	if ((pagelist.shift && !vmcore->memory.is_raw) ||
	    !read_numbers(&pagelist, address + sizeof(page), &pagelist.head,
			  sizeof(pagelist.head)))
		return;
	if (head->version != STK_VMCORE_VERSION) {
		vmcore->of_other_versions += head->kind == STK_VMCORE_CAPTURE;
		return;
	}
	if (head->page_size < MEMORY_BLOCK || head->page_size > MAX_PAGE_SIZE ||
	    head->page_size & (head->page_size - 1))
		return;
	if (read_numbers(&pagelist, head->witness + pagelist.shift, &load,
			 sizeof(load)) &&
	    load != head->load) {
		vmcore->of_earlier_boots += head->kind == STK_VMCORE_CAPTURE;
		return;
	}
	follow(scan, &pagelist, address);
	buf_add(&vmcore->pagelists, &pagelist, sizeof(pagelist));
}

int vmcore_open(struct vmcore *vmcore, const char *path)
{
	struct scan scan = { .vmcore = vmcore };
	const u64 *first;
	int err;

	*vmcore = (struct vmcore){};
	err = memory_open(&vmcore->memory, path);
	if (!err)
		err = memory_scan(&vmcore->memory, visit, &scan);
	buf_for_each(first, &scan.firsts)
		add_pagelist(&scan, *first);
	buf_free(&scan.firsts);
	map_free(&scan.pages);
	return err;
}

void vmcore_close(struct vmcore *vmcore)
{
	struct pagelist *pagelist;

	buf_for_each(pagelist, &vmcore->pagelists)
		buf_free(&pagelist->bytes);
	buf_free(&vmcore->pagelists);
	buf_free(&vmcore->token_tables);
	memory_close(&vmcore->memory);
}

bool pagelist_get(const struct pagelist *pagelist, size_t offset, void *to,
		  size_t size)
{
	if (size > sub_u64(pagelist->bytes.size, offset))
		return false;
	get_numbers(to, pagelist->bytes.data + offset, size,
		    pagelist->is_swapped);
	return true;
}

bool pagelist_next_item(const struct pagelist *pagelist, size_t *offset,
			struct region *region)
{
	const struct stk_vmcore_item *item = &region->item;
	u64 page_size = pagelist->head.page_size, size;

	if (!pagelist_get(pagelist, *offset, &region->item, sizeof(*item)) ||
	    item->size > UINT32_MAX)
		return false;
	size = item->kind == STK_VMCORE_RECORDS ?
		       item->size :
		       ALIGN(item->address % page_size + item->size,
			     page_size) /
			       page_size * sizeof(u64);
	*offset += sizeof(*item);
	if (size > pagelist->bytes.size - *offset)
		return false;
	region->pagelist = pagelist;
	region->pages = pagelist->bytes.data + *offset;
	*offset += size;
	return true;
}

bool region_read(const struct region *region, u64 offset, void *to, u64 size)
{
	const struct pagelist *pagelist = region->pagelist;
	u64 page_size, done, piece;

	if (!pagelist || offset > region->item.size ||
	    size > region->item.size - offset)
		return false;
	page_size = pagelist->head.page_size;
	offset += region->item.address % page_size;
	for (done = 0; done < size; done += piece) {
		u64 index = (offset + done) / page_size;
		u64 into = (offset + done) % page_size;
		u64 page = number_at(region->pages + index * sizeof(u64),
				     sizeof(u64), pagelist->is_swapped);

		piece = min_u64(size - done, page_size - into);
		if (!memory_read(pagelist->memory,
				 page + pagelist->shift + into,
				 (char *)to + done, piece))
			return false;
	}
	return true;
}

bool region_number(const struct region *region, u64 offset, size_t size,
		   u64 *number)
{
	char bytes[sizeof(u64)];

	if (!region_read(region, offset, bytes, size))
		return false;
	*number = number_at(bytes, size, region->pagelist->is_swapped);
	return true;
}
