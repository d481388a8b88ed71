// SPDX-License-Identifier: GPL-2.0
/* Tells the kind of an image, and finds each physical address in its file. */
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/file.h"
#include "util/progress.h"
#include "vmcore/memory.h"

#define SCAN_PIECE (1 << 20)
/* makedumpfile begins one at each large gap. */
#define MAX_SEGMENTS (1 << 19)

struct segment {
	u64 address;
	u64 offset;
	u64 size;
};

/* makedumpfile can't undo its own compression, but libkdumpfile reads it. */
#define FROM_KDUMP                                                                        \
	"python3 -c 'import kdumpfile as k, contextlib as c; d = k.kdumpfile(\"DUMP\"); " \
	"d.attr[\"file.zero_excluded\"] = 1; n = d.attr[\"arch.page_size\"]; "            \
	"f = open(\"RAW\", \"wb\"); [f.write(d.read(k.KDUMP_MACHPHYSADDR, p * n, n)) "    \
	"for p in range(d.attr[\"max_pfn\"])]'"

static const struct packing {
	const char *magic;
	const char *name;
	const char *command;
} packings[] = {
	{ "\x1f\x8b\x08", "compressed with gzip", "gzip -dc <DUMP >IMAGE" },
	{ "\3757zXZ", "compressed with xz", "xz -dc <DUMP >IMAGE" },
	{ "\x28\xb5\x2f\xfd", "compressed with zstd", "zstd -dc <DUMP >IMAGE" },
	{ "\x04\x22\x4d\x18", "compressed with lz4", "lz4 -dc <DUMP >IMAGE" },
	{ "BZh", "compressed with bzip2", "bzip2 -dc <DUMP >IMAGE" },
	{ "makedumpfile", "a flattened dump", "makedumpfile -R IMAGE <DUMP" },
	{ "KDUMP   ", "in kdump's compressed format", FROM_KDUMP },
};

static int refuse_packed(const struct memory *memory, const char *head)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(packings); i++) {
		if (!strncmp(head, packings[i].magic,
			     strlen(packings[i].magic)))
			return fail("%s is %s; convert it with: %s",
				    memory->path, packings[i].name,
				    packings[i].command);
	}
	return 0;
}

static void add_segment(struct memory *memory, const GElf_Phdr *header)
{
	struct segment segment = { header->p_paddr, header->p_offset,
				   min_u64(header->p_filesz,
					   sub_u64(memory->file_size,
						   header->p_offset)) };

	if (header->p_filesz <= UINT64_MAX - header->p_offset)
		memory->cut_off =
			max_u64(memory->cut_off,
				sub_u64(header->p_offset + header->p_filesz,
					memory->file_size));
	if (segment.size && segment.size <= UINT64_MAX - segment.address)
		buf_add(&memory->segments, &segment, sizeof(segment));
}

static int read_segments(struct memory *memory, Elf *elf)
{
	GElf_Ehdr header;
	size_t count, i;

	if (gelf_getehdr(elf, &header) && header.e_type != ET_CORE)
		return fail(
			"%s is an ELF file, but no core; give the image of the machine's memory",
			memory->path);
	if (elf_getphdrnum(elf, &count) || !count || count > MAX_SEGMENTS)
		return fail(
			"the ELF headers of %s are cut off or damaged; copy it again",
			memory->path);
	for (i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (gelf_getphdr(elf, i, &segment) && segment.p_type == PT_LOAD)
			add_segment(memory, &segment);
	}
	return 0;
}

static int compare_segments(const void *left, const void *right)
{
	const struct segment *a = left, *b = right;

	return compare_u64(a->address, b->address);
}

/* A vmcore has the kernel's text twice, and QEMU with -p has a page once for each mapping. */
static int drop_overlaps(struct memory *memory)
{
	struct segment *kept = (void *)memory->segments.data;
	const struct segment *segment;
	u64 end = 0, total = 0;

	buf_sort(&memory->segments, sizeof(*segment), compare_segments);
	buf_for_each(segment, &memory->segments) {
		u64 known = sub_u64(end, segment->address);

		if (known >= segment->size)
			continue;
		*kept = (struct segment){ segment->address + known,
					  segment->offset + known,
					  segment->size - known };
		end = kept->address + kept->size;
		total += kept++->size;
		if (total > memory->file_size)
			return fail(
				"the ELF headers of %s are damaged: they describe more memory than it holds; copy it again",
				memory->path);
	}
	memory->segments.size = (char *)kept - memory->segments.data;
	return 0;
}

static int open_core(struct memory *memory)
{
	Elf *elf;
	int err;

	elf_version(EV_CURRENT);
	elf = elf_begin(memory->fd, ELF_C_READ, NULL);
	err = read_segments(memory, elf);
	elf_end(elf);
	if (err)
		return err;
	return drop_overlaps(memory);
}

int memory_open(struct memory *memory, const char *path)
{
	char head[16] = {};
	struct segment all = {};
	off_t size;
	int err;

	*memory = (struct memory){
		.path = path,
		.fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK),
	};
	if (memory->fd < 0)
		return fail("cannot open %s: %m", path);
	size = lseek(memory->fd, 0, SEEK_END);
	if (size < 0 && errno == ESPIPE)
		return fail(
			"%s is a pipe, and an image is read in no fixed order; save it to a file",
			path);
	if (size < 0 || pread(memory->fd, head, sizeof(head) - 1, 0) < 0)
		return fail("cannot read %s: %m", path);
	memory->file_size = size;

	err = refuse_packed(memory, head);
	if (err)
		return err;
	if (!memcmp(head, ELFMAG, SELFMAG))
		return open_core(memory);
	memory->is_raw = true;
	all.size = size;
	buf_add(&memory->segments, &all, sizeof(all));
	return 0;
}

void memory_close(struct memory *memory)
{
	fd_free(&memory->fd);
	memory->fd = -1;
	buf_free(&memory->segments);
}

static int compare_address(const void *key, const void *element)
{
	const struct segment *segment = element;
	u64 address = *(const u64 *)key;

	if (address < segment->address)
		return -1;
	return address - segment->address >= segment->size;
}

static bool read_direct(const struct memory *memory, u64 address, char *to,
			size_t size)
{
	while (size && memory->segments.size) {
		const struct segment *segment =
			bsearch(&address, memory->segments.data,
				buf_count(&memory->segments, *segment),
				sizeof(*segment), compare_address);
		u64 into = segment ? address - segment->address : 0;
		size_t piece = segment ? min_u64(size, segment->size - into) :
					 0;

		if (!piece || !file_read_at(memory->fd, segment->offset + into,
					    to, piece))
			break;
		address += piece;
		to += piece;
		size -= piece;
	}
	return !size;
}

bool memory_read(struct memory *memory, u64 address, void *to, size_t size)
{
	size_t into = address % MEMORY_BLOCK;
	u64 block = address - into;

	if (size > MEMORY_BLOCK - into)
		return read_direct(memory, address, to, size);
	if (memory->cached != block + 1)
		memory->cached = read_direct(memory, block, memory->block,
					     MEMORY_BLOCK) ?
					 block + 1 :
					 0;
	if (!memory->cached)
		return read_direct(memory, address, to, size);
	memcpy(to, memory->block + into, size);
	return true;
}

void memory_read_sparse(struct memory *memory, u64 address, char *to,
			size_t size)
{
	size_t done, piece;

	for (done = 0; done < size; done += piece) {
		piece = min_u64(size - done,
				MEMORY_BLOCK - (address + done) % MEMORY_BLOCK);
		memset(to + done, 0, piece);
		read_direct(memory, address + done, to + done, piece);
	}
}

int memory_scan(struct memory *memory, memory_visit_fn *visit, void *data)
{
	char *bytes __free(pointer) = xrealloc(NULL,
					       SCAN_PIECE + MEMORY_OVERLAP);
	const struct segment *segment;
	u64 done;

	buf_for_each(segment, &memory->segments) {
		for (done = 0; done < segment->size; done += SCAN_PIECE) {
			size_t all = min_u64(segment->size - done,
					     SCAN_PIECE + MEMORY_OVERLAP);
			size_t size = min_u64(all, SCAN_PIECE);

			progress_bytes(memory->path, memory->fd,
				       segment->offset + done);
			errno = EIO;
			if (!file_read_at(memory->fd, segment->offset + done,
					  bytes, all))
				return fail("cannot read %s: %m", memory->path);
			visit(data, segment->address + done, bytes, size,
			      all - size);
		}
	}
	return 0;
}
