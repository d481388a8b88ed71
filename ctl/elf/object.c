// SPDX-License-Identifier: GPL-2.0
/* Opens an ELF file. An object's is read, never mapped, so that truncating it harms nothing. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "elf/locate.h"
#include "util/error.h"
#include "util/file.h"
#include "util/remote.h"

static Elf *check_elf(Elf *elf)
{
	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *elf_open(int fd)
{
	elf_version(EV_CURRENT);
	return check_elf(elf_begin(fd, ELF_C_READ, NULL));
}

Elf *elf_open_mapped(int fd)
{
	elf_version(EV_CURRENT);
	return check_elf(dwelf_elf_begin(fd));
}

bool elf_file_open(struct elf_file *file, int fd)
{
	if (fd < 0)
		return false;
	file->fd = fd;
	file->elf = elf_open(fd);
	if (!file->elf)
		elf_file_close(file);
	return file->elf;
}

bool elf_file_open_memory(struct elf_file *file)
{
	elf_version(EV_CURRENT);
	file->elf = check_elf(elf_memory(file->memory.data, file->memory.size));
	if (!file->elf)
		elf_file_close(file);
	return file->elf;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->fd)
		close(file->fd);
	buf_free(&file->memory);
	memset(file, 0, sizeof(*file));
}

bool elf_next_section(Elf *elf, struct section_cursor *at)
{
	size_t names = SHN_UNDEF;

	at->section = elf_nextscn(elf, at->section);
	if (!gelf_getshdr(at->section, &at->header))
		return false;
	elf_getshdrstrndx(elf, &names);
	at->name = elf_strptr(elf, names, at->header.sh_name) ?: "";
	return true;
}

bool elf_next_of_type(Elf *elf, u32 type, struct section_cursor *at)
{
	while (elf_next_section(elf, at)) {
		if (at->header.sh_type == type)
			return true;
	}
	return false;
}

Elf_Data *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	struct section_cursor at = {};
	Elf_Data *data = NULL;

	while (elf_next_section(elf, &at)) {
		if (at.header.sh_type != SHT_NOBITS && !strcmp(at.name, name)) {
			data = elf_getdata(at.section, NULL);
			break;
		}
	}
	if (header)
		*header = at.header;
	return data && data->d_buf ? data : NULL;
}

void object_init(struct object *object, const struct search_path *search,
		 const struct rec_file *record)
{
	object->search = search;
	object->path = xstrdup(record_file_path(record));
	object->size = record->size;
	object->changed = record->changed;
	object->head_sum = record->head_sum;
	object->fd = -1;
	buf_add(&object->build_id, record->data, record->build_id_size);
	buf_add(&object->file.memory, record->data + record->build_id_size,
		record->image_size);
}

static bool is_unchanged(const struct object *object, int fd)
{
	s64 changed;
	u64 size;

	return file_version(fd, &size, &changed) && size == object->size &&
	       changed == object->changed;
}

static bool open_file(struct object *object)
{
	int fd;

	if (object->file.memory.size)
		return elf_file_open_memory(&object->file);
	if (object->fd < 0)
		return elf_file_open(&object->file, locate_object(object)) &&
		       file_version(object->file.fd, &object->size,
				    &object->changed);

	fd = remote_dup(object->fd, 0, REMOTE_ALL);
	if (fd < 0) {
		notice("frames in %s have no names: %s", object->path,
		       remote_strerror(errno));
		return false;
	}
	if (!is_unchanged(object, fd)) {
		notice("%s has been overwritten since it was mapped, so its frames have no names",
		       object->path);
		close(fd);
		return false;
	}
	return elf_file_open(&object->file, fd);
}

static void find_stubs(struct object *object)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got",
					     ".iplt" };
	GElf_Shdr header;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (elf_section(object->file.elf, names[i], &header)) {
			object->stubs[i].start = header.sh_addr;
			object->stubs[i].size = header.sh_size;
		}
	}
}

bool object_load(struct object *object)
{
	size_t count = 0, i;
	Elf *elf;

	if (object->tried)
		return object->file.elf;
	object->tried = true;
	if (!open_file(object))
		return false;

	elf = object->file.elf;
	if (!gelf_getehdr(elf, &object->header) ||
	    elf_getphdrnum(elf, &count)) {
		elf_file_close(&object->file);
		return false;
	}
	for (i = 0; i < min_u64(count, PN_XNUM); i++) {
		GElf_Phdr segment;

		if (gelf_getphdr(elf, i, &segment) &&
		    (segment.p_type == PT_LOAD ||
		     segment.p_type == PT_ARM_EXIDX))
			buf_add(&object->segments, &segment, sizeof(segment));
	}
	find_stubs(object);
	return true;
}

Elf *object_debug(struct object *object)
{
	if (!object->debug_tried)
		elf_file_open(&object->debug, locate_debug_file(object));
	object->debug_tried = true;
	return object->debug.elf;
}

static bool has_dwarf(Elf *elf)
{
	struct section_cursor at = {};

	while (elf_next_section(elf, &at)) {
		if (strstr(at.name, "debug_info") ||
		    strstr(at.name, "debug_frame"))
			return true;
	}
	return false;
}

/*
 * dwz moves what files have in common to another. Left to itself, libdw would open whatever
 * is named as that, even a pipe, and take it without a look at its build id.
 */
static bool attach_common(struct object *object, const struct elf_file *own)
{
	struct buf __free(buf) build_id = {};
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(object->dwarf, &name, &id);

	if (size <= 0)
		return !size;
	buf_add(&build_id, id, size);
	if (elf_file_open(&object->common,
			  locate_common_file(object, own->fd, name, &build_id)))
		object->common_dwarf = dwarf_begin_elf(object->common.elf,
						       DWARF_C_READ, NULL);
	if (object->common_dwarf)
		dwarf_setalt(object->dwarf, object->common_dwarf);
	else
		notice("the debug info of %s is not used, since it needs %s; install that",
		       object->path, name);
	return object->common_dwarf;
}

Dwarf *object_dwarf(struct object *object)
{
	const struct elf_file *file = &object->file;

	if (object->dwarf_tried)
		return object->dwarf;
	object->dwarf_tried = true;
	/*
	 * No vDSO has DWARF. One in a recording could use it to name files, also
	 * pipes and devices, which libdw would open.
	 */
	if (file->memory.size || !has_dwarf(file->elf) ||
	    !is_unchanged(object, file->fd)) {
		if (!object_debug(object))
			return NULL;
		file = &object->debug;
	}
	object->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (object->dwarf && !attach_common(object, file)) {
		dwarf_end(object->dwarf);
		object->dwarf = NULL;
	}
	return object->dwarf;
}

bool object_address(const struct object *object, u64 offset, u64 *address)
{
	const GElf_Phdr *segment;

	buf_for_each(segment, &object->segments) {
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset +
				   segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool object_offset(const struct object *object, u64 address, u64 *offset)
{
	const GElf_Phdr *segment;

	buf_for_each(segment, &object->segments) {
		if (segment->p_type == PT_LOAD &&
		    address - segment->p_vaddr < segment->p_filesz) {
			*offset = address - segment->p_vaddr +
				  segment->p_offset;
			return true;
		}
	}
	return false;
}

bool object_is_stub(const struct object *object, u64 address)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(object->stubs); i++) {
		if (address - object->stubs[i].start < object->stubs[i].size)
			return true;
	}
	return false;
}

bool object_read(const struct object *object, u64 address, void *to,
		 size_t size)
{
	const struct buf *memory = &object->file.memory;
	u64 offset;

	if (!object_offset(object, address, &offset))
		return false;
	if (!memory->size)
		return file_read_at(object->file.fd, offset, to, size) &&
		       is_unchanged(object, object->file.fd);
	if (size > sub_u64(memory->size, offset))
		return false;
	memcpy(to, memory->data + offset, size);
	return true;
}

void object_free(struct object *object)
{
	buf_free(&object->symbols);
	if (object->runtime_data)
		object->free_runtime_data(object->runtime_data);
	if (object->eh_frame)
		dwarf_cfi_end(object->eh_frame);
	dwarf_end(object->dwarf);
	dwarf_end(object->common_dwarf);
	elf_file_close(&object->common);
	elf_file_close(&object->mini);
	elf_file_close(&object->debug);
	elf_file_close(&object->file);
	buf_free(&object->segments);
	buf_free(&object->build_id);
	free(object->path);
}
