// SPDX-License-Identifier: GPL-2.0
/* Compares a process's memory with the code of a file, page by page. */

#include "module/moved.h"
#include "record/build_id.h"
#include "util/file.h"
#include "util/remote.h"

#define SMALLEST_PAGE 4096

static void add_page(struct buf *ranges, struct moved_range page)
{
	struct moved_range *last = NULL;

	if (ranges->size)
		last = (struct moved_range *)(ranges->data + ranges->size) - 1;
	if (last && last->end == page.start &&
	    last->start - last->offset == page.start - page.offset)
		last->end = page.end;
	else
		buf_add(ranges, &page, sizeof(page));
}

static void compare(struct capture *capture, u32 pid, int fd,
		    struct moved_range left, struct buf *ranges)
{
	while (left.start < left.end) {
		u64 end = min_u64(left.end,
				  ALIGN(left.start + 1, SMALLEST_PAGE));
		char in_memory[SMALLEST_PAGE], in_file[SMALLEST_PAGE];
		size_t size = end - left.start, done = 0;

		if (capture_peek(capture, pid, left.start, in_memory, size,
				 &done) ||
		    !file_read_at(fd, left.offset, in_file, size))
			return;
		if (done == size && !memcmp(in_memory, in_file, size))
			add_page(ranges, (struct moved_range){ left.start, end,
							       left.offset });
		left.start += size;
		left.offset += size;
	}
}

/* @offset is that of the guess's start, which can lie before the file's. */
static void try_offset(struct capture *capture, const struct stk_mapping *guess,
		       int fd, const Elf64_Phdr *code, u64 offset,
		       struct buf *ranges)
{
	u64 skip = (s64)(code->p_offset - offset) > 0 ?
			   code->p_offset - offset :
			   0;
	u64 size = min_u64(sub_u64(guess->end - guess->start, skip),
			   sub_u64(code->p_filesz,
				   offset + skip - code->p_offset));
	struct moved_range range = { guess->start + skip,
				     guess->start + skip + size,
				     offset + skip };
	int copy __free(fd) = size ? remote_dup(fd, range.offset, size) : -1;

	if (copy >= 0)
		compare(capture, guess->pid, copy, range, ranges);
}

/*
 * The guess takes the file for one piece, but each segment is loaded with a shift of its
 * own. Any segment from the code on may be the one that the module has counted from.
 */
void moved_find(struct capture *capture, const struct stk_mapping *guess,
		int fd, struct buf *ranges)
{
	int head __free(fd) = remote_dup(fd, 0, ELF_HEAD_SIZE);
	const Elf64_Phdr *code, *rest;
	struct buf __free(buf) segments = {};

	if (head < 0)
		return;
	elf_segments_read(head, PT_LOAD, &segments);
	buf_for_each(code, &segments) {
		u64 tried = 0;

		buf_for_each(rest, &segments) {
			u64 shift = (rest->p_vaddr - rest->p_offset) -
				    (code->p_vaddr - code->p_offset);

			if (!(code->p_flags & PF_X) || rest < code ||
			    (rest > code && shift == tried))
				continue;
			try_offset(capture, guess, fd, code,
				   guess->offset + shift, ranges);
			tried = shift;
		}
	}
}
