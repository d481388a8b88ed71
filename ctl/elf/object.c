// SPDX-License-Identifier: GPL-2.0
/* Opens an ELF file. It is read, never mapped, so that truncating it harms nothing. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "elf/locate.h"
#include "elf/symbols.h"
#include "util/error.h"
#include "util/file.h"
#include "util/remote.h"

static bool check_elf(struct elf_file *file)
{
	if (elf_kind(file->elf) == ELF_K_ELF)
		return true;
	elf_file_close(file);
	return false;
}

bool elf_file_open(struct elf_file *file, int fd)
{
	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	file->fd = fd;
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	return check_elf(file);
}

bool elf_file_open_memory(struct elf_file *file)
{
	elf_version(EV_CURRENT);
	file->elf = elf_memory(file->memory.data, file->memory.size);
	return check_elf(file);
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->fd)
		close(file->fd);
	buf_free(&file->memory);
	memset(file, 0, sizeof(*file));
}

Elf_Data *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	GElf_Shdr own = {};
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	header = header ?: &own;
	while ((section = elf_nextscn(elf, section))) {
		const char *found;
		Elf_Data *data;

		if (!gelf_getshdr(section, header) ||
		    header->sh_type == SHT_NOBITS)
			continue;
		found = elf_strptr(elf, names, header->sh_name);
		if (!found || strcmp(found, name))
			continue;
		data = elf_getdata(section, NULL);
		return data && data->d_buf ? data : NULL;
	}
	return NULL;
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
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return false;
	while ((section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		if (strstr(name, "debug_info") || strstr(name, "debug_frame"))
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
	struct buf build_id = {};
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
	buf_free(&build_id);
	if (object->common_dwarf)
		dwarf_setalt(object->dwarf, object->common_dwarf);
	else
		notice("the debug info of %s is not used, since it needs %s; install that",
		       object->path, name);
	return object->common_dwarf;
}

Dwarf *object_dwarf(struct object *object)
{
	if (!object->dwarf_tried) {
		Elf *elf = object->file.elf;

		/*
		 * No vDSO has DWARF. One in a recording could use it to name files, also
		 * pipes and devices, which libdw would open.
		 */
		if (object->file.memory.size || !has_dwarf(elf) ||
		    !is_unchanged(object, object->file.fd))
			elf = object_debug(object);
		if (elf)
			object->dwarf = dwarf_begin_elf(elf, DWARF_C_READ,
							NULL);
		if (object->dwarf &&
		    !attach_common(object, elf == object->file.elf ?
						   &object->file :
						   &object->debug)) {
			dwarf_end(object->dwarf);
			object->dwarf = NULL;
		}
	}
	object->dwarf_tried = true;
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
	symbols_free(object);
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
