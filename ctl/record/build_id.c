// SPDX-License-Identifier: GPL-2.0
/* Finds a build id in the notes of an ELF file, of either byte order. */
#include <byteswap.h>
#include <endian.h>
#include <unistd.h>

#include "record/build_id.h"
#include "record/swap.h"
#include "util/file.h"

#define MAX_SEGMENTS 256
#define MAX_NOTES 256

#define IS_BIG_ENDIAN (htobe16(1) == 1)

/* The value of a field of any width, in a file that @is_swapped. */
#define VALUE(field) \
	(is_swapped ? bswap_64(field) >> (64 - 8 * sizeof(field)) : (field))

static bool search_notes(int fd, bool is_swapped, u64 at, u64 size, u64 align,
			 struct buf *id)
{
	u64 end = at + size;
	int i;

	for (i = 0; i < MAX_NOTES && at < end; i++) {
		struct {
			Elf32_Nhdr head;
			char name[sizeof(ELF_NOTE_GNU)];
		} note;

		if (!file_read_at(fd, at, &note, sizeof(note)))
			return false;
		note.head = (Elf32_Nhdr){ VALUE(note.head.n_namesz),
					  VALUE(note.head.n_descsz),
					  VALUE(note.head.n_type) };
		at = ALIGN(at + sizeof(note.head) + note.head.n_namesz, align);
		if (note.head.n_type == NT_GNU_BUILD_ID &&
		    note.head.n_namesz == sizeof(note.name) &&
		    !memcmp(note.name, ELF_NOTE_GNU, sizeof(note.name)) &&
		    note.head.n_descsz <= MAX_BUILD_ID &&
		    file_read_at(fd, at, buf_reserve(id, MAX_BUILD_ID),
				 note.head.n_descsz)) {
			id->size += note.head.n_descsz;
			return true;
		}
		at = ALIGN(at + note.head.n_descsz, align);
	}
	return false;
}

#define SEGMENT(from)                         \
	{ .p_type = VALUE((from).p_type),     \
	  .p_flags = VALUE((from).p_flags),   \
	  .p_offset = VALUE((from).p_offset), \
	  .p_vaddr = VALUE((from).p_vaddr),   \
	  .p_filesz = VALUE((from).p_filesz), \
	  .p_memsz = VALUE((from).p_memsz),   \
	  .p_align = VALUE((from).p_align) }

static bool read_segment(int fd, bool is_swapped, bool wide, u64 at,
			 Elf64_Phdr *segment)
{
	union {
		Elf32_Phdr narrow;
		Elf64_Phdr wide;
	} read;

	if (!file_read_at(fd, at, &read,
			  wide ? sizeof(read.wide) : sizeof(read.narrow)))
		return false;
	*segment = wide ? (Elf64_Phdr)SEGMENT(read.wide) :
			  (Elf64_Phdr)SEGMENT(read.narrow);
	return true;
}

static bool has_other_order(int fd)
{
	u8 order;

	return file_read_at(fd, EI_DATA, &order, sizeof(order)) &&
	       (order == ELFDATA2MSB) != IS_BIG_ENDIAN;
}

void elf_segments_read(int fd, u32 type, struct buf *segments)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	bool is_swapped = has_other_order(fd);
	size_t count, step, i;
	Elf64_Phdr segment;
	bool wide;
	u64 at;

	if (!file_read_at(fd, 0, &header, sizeof(header)) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG))
		return;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	at = wide ? VALUE(header.wide.e_phoff) : VALUE(header.narrow.e_phoff);
	count = wide ? VALUE(header.wide.e_phnum) :
		       VALUE(header.narrow.e_phnum);
	step = wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);

	for (i = 0; i < count && i < MAX_SEGMENTS &&
		    read_segment(fd, is_swapped, wide, at + i * step, &segment);
	     i++) {
		if (segment.p_type == type)
			buf_add(segments, &segment, sizeof(segment));
	}
}

void build_id_read(int fd, struct buf *id)
{
	const Elf64_Phdr *segment;
	struct buf __free(buf) notes = {};

	elf_segments_read(fd, PT_NOTE, &notes);
	buf_for_each(segment, &notes) {
		if (search_notes(fd, has_other_order(fd), segment->p_offset,
				 segment->p_filesz,
				 segment->p_align == 8 ? 8 : 4, id))
			break;
	}
}

u32 elf_head_sum(int fd)
{
	u64 head[ELF_HEAD_SIZE / sizeof(u64)] = {};
	u64 sum = CHECKSUM_SEED;

	/* Every machine must get the same sum. */
	if (pread(fd, head, sizeof(head), 0) > 0)
		sum = IS_BIG_ENDIAN ? swap_checksum(sum, head, sizeof(head)) :
				      block_checksum(sum, head, sizeof(head));
	return sum >> 32 | 1;
}

void build_id_of_running(const char *root, const char *module, struct buf *id)
{
	int fd __free(fd) =
		*module ? file_open_regular(
				  "%s/sys/module/%s/notes/.note.gnu.build-id",
				  root, module) :
			  file_open_regular("%s/sys/kernel/notes", root);

	if (fd < 0)
		return;
	search_notes(fd, false, 0, UINT32_MAX, 4, id);
}
