// SPDX-License-Identifier: GPL-2.0
/* Finds a build id in the notes of an ELF file of our own byte order. */
#include <unistd.h>

#include "record/format.h"
#include "record/build_id.h"
#include "util/file.h"

#define MAX_SEGMENTS 256
#define MAX_NOTES 256

static bool search_notes(int fd, u64 at, u64 size, u64 align, struct buf *id)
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

static bool read_segment(int fd, bool wide, u64 at, Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (wide)
		return file_read_at(fd, at, segment, sizeof(*segment));
	if (!file_read_at(fd, at, &narrow, sizeof(narrow)))
		return false;
	*segment = (Elf64_Phdr){ .p_type = narrow.p_type,
				 .p_flags = narrow.p_flags,
				 .p_offset = narrow.p_offset,
				 .p_vaddr = narrow.p_vaddr,
				 .p_filesz = narrow.p_filesz,
				 .p_align = narrow.p_align };
	return true;
}

void elf_segments_read(int fd, u32 type, struct buf *segments)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	size_t count, step, i;
	Elf64_Phdr segment;
	bool wide;
	u64 at;

	if (!file_read_at(fd, 0, &header, sizeof(header)) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG))
		return;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	at = wide ? header.wide.e_phoff : header.narrow.e_phoff;
	count = wide ? header.wide.e_phnum : header.narrow.e_phnum;
	step = wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);

	for (i = 0; i < count && i < MAX_SEGMENTS &&
		    read_segment(fd, wide, at + i * step, &segment);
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
		if (search_notes(fd, segment->p_offset, segment->p_filesz,
				 segment->p_align == 8 ? 8 : 4, id))
			break;
	}
}

u32 elf_head_sum(int fd)
{
	u64 head[ELF_HEAD_SIZE / sizeof(u64)] = {};
	u64 sum = CHECKSUM_SEED;

	if (pread(fd, head, sizeof(head), 0) > 0)
		sum = block_checksum(sum, head, sizeof(head));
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
	search_notes(fd, 0, UINT32_MAX, 4, id);
}
