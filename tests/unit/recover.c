// SPDX-License-Identifier: GPL-2.0
/* recover, on made-up images of other machines. unit/crash has real ones. */
#include "kselftest_harness.h"

#include <elf.h>
#include <stk/netlink.h>
#include <stk/vmcore.h>

#include "lib/run.h"
#include "record/format.h"

#define PAGE 4096
#define BASE 0x40000000 /* of the memory */
#define TEXT 0xc0008000
#define OFFSET(symbol) (16 * (symbol) * (symbol))
#define MODULE 0xbf000000
#define CHUNKS 0xe0000000
#define SYMBOLS 260
#define LOAD 0x10ad

enum page {
	CAPTURE,
	NAMES,
	CONTROL,
	RING,
	CHUNK,
	KALLSYMS,
	PAGES = KALLSYMS + 2
};
/* In the control page. */
enum {
	TAIL = 128,
	WITNESS = 200,
	BUCKET = 256,
	COUNTERS = 512
};
enum form {
	OFFSETS,
	NEGATED,
	SELF_RELATIVE,
	ABSOLUTE
};

static struct image {
	u8 bytes[PAGES * PAGE];
	size_t at;
	bool is_big;
	unsigned int word;
	unsigned int align; /* of the parts of kallsyms */
} image;

static void put(u64 value, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		image.bytes[image.at++] = value >>
					  8 * (image.is_big ? size - 1 - i : i);
}

#define put_numbers(...)                                         \
	({                                                       \
		const u64 numbers[] = { __VA_ARGS__ };           \
		for (size_t n = 0; n < ARRAY_SIZE(numbers); n++) \
			put(numbers[n], 8);                      \
	})

static void put_bytes(const void *bytes, size_t size, size_t align)
{
	memcpy(image.bytes + image.at, bytes, size);
	image.at = ALIGN(image.at + size, align);
}

static void put_at(size_t at, u64 value, unsigned int size)
{
	size_t end = image.at;

	image.at = at;
	put(value, size);
	image.at = end;
}

static void put_header(u16 type, u32 size)
{
	put(type, 2);
	put(0, 2);
	put(size, 4);
}

static void begin_list(enum page page, enum stk_vmcore_kind kind)
{
	image.at = page * PAGE;
	put_numbers(STK_VMCORE_MAGIC, BASE + page * PAGE, 0, 0,
		    STK_VMCORE_VERSION, kind, PAGE, LOAD,
		    BASE + CONTROL * PAGE + WITNESS);
}

static void end_list(enum page page)
{
	put_at(page * PAGE + offsetof(struct stk_vmcore_page, used),
	       image.at - page * PAGE - sizeof(struct stk_vmcore_page), 8);
}

static void put_capture(void)
{
	static const char settings[] =
		"command=funcgraph\0targets=f1\0word-bits=32\0cpus=1\0"
		"landmarks=f1:0xc0008010,f7:0xc0008310,f100:0xc002f100,f258:0xc010c040";
	const u32 size = 8 + ALIGN(sizeof(settings), 8);

	begin_list(CAPTURE, STK_VMCORE_CAPTURE);
	put_numbers(STK_SINK_RING, false, 77, 0, 0, image.word, 1, 0, 8, 16);
	put_numbers(STK_VMCORE_COUNTERS, 0, COUNTERS, 16,
		    BASE + CONTROL * PAGE);
	put_numbers(STK_VMCORE_RING, 0, 0, 2 * PAGE, BASE + CONTROL * PAGE,
		    BASE + RING * PAGE);
	put_numbers(STK_VMCORE_BUCKETS, 0, BUCKET, 16 * image.word,
		    BASE + CONTROL * PAGE);
	put_numbers(STK_VMCORE_CHUNKS, 0, CHUNKS, PAGE, BASE + CHUNK * PAGE);
	put_numbers(STK_VMCORE_RECORDS, 0, 0, size);
	put_header(REC_SETTINGS, size);
	put_bytes(settings, sizeof(settings), 8);
	end_list(CAPTURE);
}

static void put_names(void)
{
	begin_list(NAMES, STK_VMCORE_TEXT);
	put_numbers(MODULE, 0x100, 1, 1, 0, 0, 0, 0, 0);
	put_bytes("drv", 3, 1);
	image.at += 61;
	put(0x40, 4);
	put_bytes("drv_late", 9, 1);
	put(0, 4);
	put_bytes("drv_\033early", 11, 1);
	end_list(NAMES);
}

static void put_event(u32 size, u64 time, u32 epoch)
{
	put_header(STK_REC_EVENT, size);
	put_numbers(time, 1);
	put(0, 4);
	put(epoch, 4);
	put_header(STK_PART_WHO, sizeof(struct stk_who));
	put(5, 4);
	put(5, 4);
	put_bytes("io", 3, 16);
}

static void put_call(u64 address, u64 start, u16 depth, u16 flags)
{
	put_numbers(address, start, 1000, 0, 0, 0, 0);
	put(depth, 2);
	put(flags, 2);
	put(0, 4);
}

#define TREE_SIZE (64 + 8 + 2 * sizeof(struct stk_call))

static void put_tree(u64 time, u32 epoch, u64 child)
{
	size_t start = image.at;

	put_event(TREE_SIZE, time, epoch);
	image.at = start + 64;
	put_header(STK_PART_TREE, TREE_SIZE - 64);
	put_call(TEXT + 16, time, 0, 0);
	put_call(child, time + 1, 1, 0);
}

/* Of five trees, the ring has three. stkctl had read the first of them. */
static void put_ring(void)
{
	image.at = RING * PAGE + 16;
	put_tree(1000, 1, MODULE + 4);
	put_tree(2000, 1, MODULE + 0x44);
	put_tree(3000, 2, MODULE + 0x44);
	put_at(CONTROL * PAGE, 7 * PAGE + 16 + 3 * TREE_SIZE, 4);
	put_at(CONTROL * PAGE + TAIL, 7 * PAGE + 16 + TREE_SIZE, 4);
	put_at(CONTROL * PAGE + WITNESS, LOAD, 8);
	put_at(CONTROL * PAGE + COUNTERS, 5, 8);
}

/* The last call is being written, over that of an earlier tree. */
static void put_slot(void)
{
	size_t data = CHUNK * PAGE + 16 + ALIGN(3 * image.word, 8);

	image.at = CONTROL * PAGE + BUCKET;
	put(2, image.word);
	image.at += 2 * image.word;
	put(0xc1000000, image.word);
	put(CHUNKS, image.word);

	image.at = data;
	put_event(64, 0, 1);
	image.at = data + 64 + 8;
	put_call(TEXT + 16, 500, 0, STK_CALL_UNFINISHED);
	put_call(TEXT + OFFSET(259), 600, 1, STK_CALL_UNFINISHED);
	put_call(TEXT + OFFSET(13), 100, 2, 0);
	put_at(CHUNK * PAGE, CHUNKS + 64, image.word);
	put_at(CHUNK * PAGE + 16 + image.word, CHUNKS + image.at - CHUNK * PAGE,
	       image.word);
}

static void put_addresses(enum form form)
{
	for (u32 i = 0; i <= SYMBOLS; i++) {
		if (form == ABSOLUTE)
			put(TEXT + OFFSET(i), image.word);
		else
			put(form == NEGATED ?
				    -1 - OFFSET(i) :
				    OFFSET(i) - (form == OFFSETS ? 0 : 4 * i),
			    4);
	}
	image.at = ALIGN(image.at + image.word, image.align);
}

/* Each printable character is its own token. */
static void put_kallsyms(enum form form, bool addresses_last)
{
	size_t names, marker = 0, tokens;
	u16 index[256];

	image.at = KALLSYMS * PAGE + image.align;
	if (!addresses_last)
		put_addresses(form);
	put(SYMBOLS + 1, 4);
	names = image.at = ALIGN(image.at, image.align);
	for (int i = 0; i <= SYMBOLS; i++) {
		char name[16];
		int length = sprintf(name,
				     !i		  ? "T_stext" :
				     i == SYMBOLS ? "T_etext" :
						    "Tf%d",
				     i);

		marker = i == 256 ? image.at - names : marker;
		put(length, 1);
		put_bytes(name, length, 1);
	}
	image.at = ALIGN(image.at, image.align);
	put(0, 4);
	put(marker, 4);
	tokens = image.at;
	for (int i = 0; i < 256; i++) {
		index[i] = image.at - tokens;
		put_bytes((char[]){ i, 0 }, i > ' ' && i < 127 ? 2 : 0, 1);
		image.at += i <= ' ' || i >= 127;
	}
	image.at = ALIGN(image.at, image.align);
	for (int i = 0; i < 256; i++)
		put(index[i], 2);
	if (addresses_last)
		put_addresses(form);
}

static u8 *make_image(bool is_big, unsigned int word, enum form form,
		      bool addresses_last)
{
	image = (struct image){ .is_big = is_big,
				.word = word,
				.align = form == ABSOLUTE ? 1U << word : word };
	put_capture();
	put_names();
	put_ring();
	put_slot();
	put_kallsyms(form, addresses_last);
	return image.bytes;
}

#define make_usual() make_image(true, 4, OFFSETS, false)

static const struct result *trees_of(size_t size)
{
	save(scratch("image"), image.bytes, size);
	return run(
		"rm -f *.stk; $STKCTL recover image && $STKCTL report recovered.stk 2>/dev/null | "
		"sed -n 's/^.*|  *//p'");
}

#define ROOT "f1() {\n"
#define OPEN_TREE ROOT "f259() {\n"

TEST(every_machine_and_form_of_kallsyms_is_read)
{
	for (int i = 0; i < 16; i++) {
		unsigned int word = i & 1 ? 8 : 4;
		const struct result *result;

		make_image(word == 4, word, i / 4, i & 2);
		result = trees_of(sizeof(image.bytes));
		/* By the third, the module had gone. */
		EXPECT_HAS(ROOT "drv_\\x1bearly [drv]();\n}\n" ROOT
				"drv_late [drv]();\n}\n" ROOT
				"[unknown]();\n}\n" OPEN_TREE,
			   result->out);
		EXPECT_EQ(NULL, strstr(result->out, "f13"));
		EXPECT_HAS("recovered.stk: funcgraph \"f1\", of pid 77\n"
			   "stkctl: 4 events, 2 lost\n",
			   result->err);
		EXPECT_HAS("keep only the newest", result->err);
	}
}

/* Its offsets are not aligned, as in QEMU's. */
static void save_core(size_t size)
{
	struct {
		Elf32_Ehdr file;
		Elf32_Phdr load;
	} head = {
		{ { 0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
		  .e_type = ET_CORE,
		  .e_version = EV_CURRENT,
		  .e_phoff = sizeof(head.file),
		  .e_ehsize = sizeof(head.file),
		  .e_phentsize = sizeof(head.load),
		  .e_phnum = 1 },
		{ PT_LOAD, sizeof(head), .p_paddr = BASE,
		  .p_filesz = sizeof(image.bytes) },
	};
	struct buf __free(buf) file = {};

	buf_add(&file, &head, sizeof(head));
	buf_add(&file, image.bytes, size);
	save(scratch("core"), file.data, file.size);
}

TEST(a_core_is_read_and_no_file_is_replaced_unasked)
{
	make_usual();
	save_core(sizeof(image.bytes));
	EXPECT_STREQ(
		"old\nrecovered-2.stk\nrecovered.stk\n",
		run("rm -f *.stk; echo old >recovered.stk; $STKCTL recover core && cat recovered.stk && ls *.stk")
			->out);
	EXPECT_HAS("f259() {",
		   run("$STKCTL recover core -o - | $STKCTL report -")->out);
	EXPECT_HAS("core is the image",
		   run("$STKCTL recover core -o core")->err);
}

TEST(an_image_that_is_cut_gives_what_is_left)
{
	const struct result *result;

	make_usual();
	result = trees_of(CHUNK * PAGE);
	EXPECT_HAS("drv_late [drv]();\n", result->out);
	EXPECT_HAS("3 events, 3 lost\n", result->err);
	EXPECT_HAS("1 events lost: the memory image lacks them", result->err);
	EXPECT_HAS("the image has no kallsyms", result->err);

	save_core(RING * PAGE);
	result = run("$STKCTL recover core");
	EXPECT_HAS("core is cut off: it lacks its last 16384 bytes",
		   result->err);
	EXPECT_HAS("6 events lost: the memory image lacks them", result->err);
	EXPECT_HAS("the image lacks 4088 bytes of this capture's buffers",
		   result->err);
}

TEST(events_after_some_damage_are_found)
{
	const struct result *result;

	memset(make_usual() + RING * PAGE + 16 + TREE_SIZE + 64, 0xff, 8);
	result = trees_of(sizeof(image.bytes));
	EXPECT_HAS("early [drv]();\n}\n" ROOT "[unknown]();", result->out);
	EXPECT_HAS(
		"3 events lost: the memory image lacks them, or has them damaged",
		result->err);
	EXPECT_HAS("200 bytes of this capture's buffers are damaged",
		   result->err);
}

TEST(what_is_not_open_is_left_out)
{
	static const struct {
		size_t at;
		const char *message;
	} changes[] = {
		{ CAPTURE * PAGE, "image has no open capture" },
		{ CONTROL * PAGE + WITNESS,
		  "left out 1 captures from before a reboot" },
		{ CAPTURE * PAGE + sizeof(struct stk_vmcore_page),
		  "use the stkctl of that release" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		const struct result *result;

		make_usual()[changes[i].at]++;
		result = trees_of(sizeof(image.bytes));
		EXPECT_EQ(1, result->status);
		EXPECT_HAS(changes[i].message, result->err);
	}
}

TEST(other_files_get_their_cure)
{
	static const char *const cases[][2] = {
		{ "gzip <image >dump",
		  "is compressed with gzip; convert it with: gzip -dc" },
		{ "echo 'KDUMP   ' >dump",
		  "convert it with: python3 -c 'import kdumpfile" },
		{ "echo makedumpfile >dump", "makedumpfile -R" },
		{ "cp $STKCTL dump", "is an ELF file, but no core" },
		{ "head -c 60 core >dump", "are cut off or damaged" },
		{ ": >dump", "has no open capture" },
		{ "mkfifo dump", "is a pipe" },
	};

	save(scratch("image"), make_usual(), sizeof(image.bytes));
	save_core(PAGE);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct result *result = run(
			"rm -f dump; %s; $STKCTL recover dump", cases[i][0]);

		EXPECT_EQ(1, result->status);
		EXPECT_HAS(cases[i][1], result->err);
	}
}

TEST_HARNESS_MAIN
