// SPDX-License-Identifier: GPL-2.0
/*
 * Recordings of the other byte order. They are made here from ours, field by field and by name,
 * so that they owe nothing to the reader's layouts.
 */
#include <byteswap.h>
#include <fcntl.h>
#include <glob.h>

#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"
#include "record/build_id.h"
#include "record/debug.h"
#include "record/swap.h"

struct span {
	u16 offset, size;
};

/* The numbers of a record or a part, and those of each item of the array that ends it. */
struct shape {
	u16 type;
	struct span fields[10];
	struct span array;
	struct span item[13];
};

#define F(name, field) \
	{ offsetof(struct name, field), sizeof(((struct name *)0)->field) }
#define ARRAY(name, field) \
	{ offsetof(struct name, field), sizeof(*((struct name *)0)->field) }
#define WORDS(name, field)                   \
	{ offsetof(struct name, field), 8 }, \
	{ { 0, 8 } }
#define WHO(name, who)                                       \
	F(name, who.header.type), F(name, who.header.flags), \
		F(name, who.header.size), F(name, who.tgid), F(name, who.tid)
#define TIME                                                                  \
	F(rec_time, seconds), F(rec_time, utc_offset), F(rec_time, reserved), \
		F(rec_time, elapsed)

static const struct shape parts[] = {
	{ .type = STK_PART_WHO, { F(stk_who, tgid), F(stk_who, tid) } },
	{ .type = STK_PART_KSTACK, {}, WORDS(stk_kstack, frames) },
	{ .type = STK_PART_TREE,
	  {},
	  ARRAY(stk_tree, calls),
	  { F(stk_call, address), F(stk_call, start), F(stk_call, duration),
	    F(stk_call, off_cpu), F(stk_call, overhead), F(stk_call, retval),
	    F(stk_call, lost), F(stk_call, cpu_in), F(stk_call, cpu_out),
	    F(stk_call, depth), F(stk_call, flags), F(stk_call, incomplete) } },
	{ .type = STK_PART_STATE,
	  { F(stk_state, thread_flags), F(stk_state, switches),
	    F(stk_state, run_time), F(stk_state, wait_time),
	    F(stk_state, blocked_time), F(stk_state, ppid),
	    F(stk_state, stack_free), F(stk_state, prio) } },
	{ .type = STK_PART_WORK, { F(stk_work, function) } },
	{ .type = STK_PART_LOCK,
	  { F(stk_lock, address), F(stk_lock, taken_at) } },
	{ .type = STK_PART_UREGS,
	  { F(stk_uregs, space), F(stk_uregs, pc), F(stk_uregs, sp),
	    F(stk_uregs, thread_pointer), F(stk_uregs, returned_from),
	    F(stk_uregs, stamp), F(stk_uregs, abi), F(stk_uregs, present) },
	  WORDS(stk_uregs, values) },
	{ .type = STK_PART_UWORDS, {}, WORDS(stk_words, words) },
	{ .type = STK_PART_URETURNS, {}, WORDS(stk_words, words) },
	{ .type = STK_PART_SPAN,
	  { F(stk_span, kind), F(stk_span, reserved), F(stk_span, site),
	    F(stk_span, waker), F(stk_span, total), F(stk_span, id) } },
	{ .type = STK_PART_HIT,
	  { F(stk_hit, source), F(stk_hit, reserved), F(stk_hit, address),
	    F(stk_hit, caller) } },
	{ .type = STK_PART_RAW, { F(stk_raw, size), F(stk_raw, reserved) } },
	{ .type = STK_PART_NUMBER, { F(stk_value, number) } },
	{ .type = STK_PART_STRING },
	{ .type = STK_PART_MARK },
	{ .type = STK_PART_SWITCH,
	  { WHO(stk_switch, next), F(stk_switch, prio),
	    F(stk_switch, next_prio) } },
	{ .type = STK_PART_DELAYS,
	  { F(stk_delays, until), F(stk_delays, run_time), F(stk_delays, count),
	    F(stk_delays, total), F(stk_delays, worst),
	    F(stk_delays, worst_start) },
	  ARRAY(stk_delays, holders),
	  { WHO(stk_holder, who), F(stk_holder, time), F(stk_holder, cpu),
	    F(stk_holder, reserved) } },
	{ .type = STK_PART_LOCK_ID,
	  { F(stk_lock_id, kind), F(stk_lock_id, reserved),
	    F(stk_lock_id, address) } },
	{ .type = STK_PART_BLOCKS,
	  { F(stk_blocks, address), F(stk_blocks, requested) } },
	{ .type = STK_PART_WAIT,
	  { F(stk_wait, kind), F(stk_wait, holder), F(stk_wait, address),
	    F(stk_wait, holder_switches), F(stk_wait, readers),
	    F(stk_wait, reserved) } },
	{ .type = PART_USTACK,
	  { F(part_ustack, thread_pointer), F(part_ustack, word_size),
	    F(part_ustack, nr_frames) },
	  ARRAY(part_ustack, frames),
	  { { 0, 4 } } },
	{}
};

static const struct shape records[] = {
	{ .type = STK_REC_EVENT,
	  { F(stk_event, time), F(stk_event, count), F(stk_event, cpu),
	    F(stk_event, epoch) } },
	{ .type = STK_REC_SYMBOL,
	  { F(stk_symbol, address), F(stk_symbol, start), F(stk_symbol, size),
	    F(stk_symbol, epoch) } },
	{ .type = STK_REC_TOTALS,
	  { F(stk_totals, events) },
	  WORDS(stk_totals, lost) },
	{ .type = STK_REC_MAPPING,
	  { F(stk_mapping, space), F(stk_mapping, start), F(stk_mapping, end),
	    F(stk_mapping, offset), F(stk_mapping, file), F(stk_mapping, stamp),
	    F(stk_mapping, pid), F(stk_mapping, ticket),
	    F(stk_mapping, reserved) } },
	{ .type = STK_REC_FIRING,
	  { F(stk_firing, time), F(stk_firing, real_time), F(stk_firing, since),
	    F(stk_firing, dump_start), F(stk_firing, dump_end),
	    F(stk_firing, window) },
	  WORDS(stk_firing, metrics) },
	{ .type = STK_REC_REJECTS, {}, WORDS(stk_rejects, hits) },
	{ .type = STK_REC_RESOLUTION, {}, WORDS(stk_resolution, tick) },
	{ .type = REC_SETTINGS },
	{ .type = REC_ALIAS, { F(rec_alias, start) } },
	{ .type = REC_INTERVAL, { TIME } },
	{ .type = REC_END, { TIME } },
	{ .type = REC_FILE,
	  { F(rec_file, size), F(rec_file, changed), F(rec_file, id),
	    F(rec_file, build_id_size), F(rec_file, image_size),
	    F(rec_file, head_sum) } },
	{ .type = REC_FRAME,
	  { F(rec_frame, address), F(rec_frame, in_file), F(rec_frame, id),
	    F(rec_frame, file), F(rec_frame, offset), F(rec_frame, size),
	    F(rec_frame, nr_places), F(rec_frame, reserved) } },
	{ .type = REC_SOURCE, { F(rec_source, id), F(rec_source, nr_values) } },
	{ .type = REC_STRINGS },
	{ .type = REC_ROUND, { F(rec_round, time) } },
	{ .type = REC_COUNT,
	  { F(rec_count, value), F(rec_count, enabled),
	    F(rec_count, running) } },
	{ .type = REC_CODE,
	  { F(rec_code, start), F(rec_code, size),
	    F(rec_code, build_id_size) } },
	{ .type = REC_IMAGE,
	  { F(rec_image, build_id_size), F(rec_image, reserved) } },
	{ .type = REC_DEBUG,
	  { F(rec_debug, address), F(rec_debug, epoch),
	    F(rec_debug, nr_places) } },
	{}
};

#define FLIP(field) flip(&(field), sizeof(field))

static void flip(void *field, size_t size)
{
	for (u8 *a = field, *b = a + size - 1; a < b; a++, b--) {
		u8 byte = *a;

		*a = *b;
		*b = byte;
	}
}

static void flip_fields(char *data, size_t size, const struct span *field)
{
	for (; field->size && field->offset + field->size <= size; field++)
		flip(data + field->offset, field->size);
}

static void flip_all(char *data, size_t left, const struct shape *shapes)
{
	struct cursor cursor = { data, left };
	struct stk_header *header;

	while ((header = (void *)cursor_next(&cursor))) {
		const struct shape *shape = shapes;
		size_t size = header->size;

		while (shape->type && shape->type != header->type)
			shape++;
		data = (char *)header;
		flip_fields(data, size, shape->fields);
		for (size_t at = shape->array.offset; at && at < size;
		     at += shape->array.size)
			flip_fields(data + at, size - at, shape->item);
		if (shape == records)
			flip_all(data + sizeof(struct stk_event),
				 size - sizeof(struct stk_event), parts);
		FLIP(header->type);
		FLIP(header->flags);
		FLIP(header->size);
	}
}

/* Its checksums are made anew, since a fuzzer's seed has none. Its tracepoints' data stays. */
static void copy(const char *path, const char *name, bool flips)
{
	struct buf __free(buf) file = {};
	struct file_header *header = (void *)load(path, &file);
	u64 sum = CHECKSUM_SEED;

	for (size_t at = sizeof(*header); at < file.size;) {
		struct block_header *block = (void *)(file.data + at);
		u64 *words = (void *)(block + 1);

		if (flips)
			flip_all((char *)words, block->size, records);
		for (size_t i = 0; i < block->size / sizeof(*words); i++) {
			u64 word = flips ? bswap_64(words[i]) : words[i];

			sum = block_checksum(sum, &word, sizeof(word));
		}
		at += sizeof(*block) + block->size;
		block->checksum = sum;
		if (flips) {
			FLIP(block->size);
			FLIP(block->not_size);
			FLIP(block->checksum);
		}
	}
	if (flips) {
		FLIP(header->byte_order);
		FLIP(header->version);
	}
	save(scratch(name), file.data, file.size);
}

static void make_other(const char *path)
{
	copy(path, "other", true);
}

/* No two neighbouring bytes of it are equal. */
static void add_pattern(struct buf *buf, u16 type, u32 size)
{
	struct stk_header header = { type, 0x102, size };

	buf_add(buf, &header, sizeof(header));
	for (size_t i = sizeof(header); i < size; i++)
		buf_add_char(buf, i);
}

static bool survives(const struct buf *ours, const struct buf *expected)
{
	struct buf __free(buf) both = {};

	buf_add(&both, ours->data, ours->size);
	flip_all(both.data, both.size, records);
	swap_records(both.data, both.size);
	return !memcmp(both.data, expected->data, both.size);
}

/* Every size, since a record of another release may be shorter or longer. */
TEST(every_field_of_every_record_is_swapped)
{
	for (const struct shape *shape = records + 1; shape->type; shape++) {
		for (u32 size = STK_ALIGN; size < 256; size += STK_ALIGN) {
			struct buf __free(buf) record = {};

			add_pattern(&record, shape->type, size);
			ASSERT_EQ(0,
				  survives(&record, &record) ? 0 : shape->type);
		}
	}
}

TEST(every_field_of_every_part_is_swapped)
{
	for (const struct shape *shape = parts; shape->type; shape++) {
		for (u32 size = STK_ALIGN; size < 256; size += STK_ALIGN) {
			struct buf __free(buf) event = {}, expected = {};
			struct stk_header *part;

			add_pattern(&event, STK_REC_EVENT,
				    sizeof(struct stk_event));
			add_pattern(&event, shape->type, size);
			add_pattern(&event, 0x7777, 2 * STK_ALIGN);
			((struct stk_header *)event.data)->size = event.size;
			buf_add(&expected, event.data, event.size);
			part = (void *)(expected.data +
					sizeof(struct stk_event));
			if (shape->type == STK_PART_RAW)
				part->flags |= RAW_SWAPPED;
			ASSERT_EQ(0, survives(&event, &expected) ? 0 :
								   shape->type);
		}
	}
}

TEST(recordings_show_the_same_in_either_order)
{
	static const char *const names[] = {
		"tests/samples/{funcgraph,stackcount,tasks,profile,pstack}.stk",
		"tests/fuzz/seeds/recording/{chains,kmem,latency,lock,map,stat,thin-*,wall}",
	};
	glob_t found;

	ASSERT_EQ(0, glob(names[0], GLOB_BRACE, NULL, &found));
	ASSERT_EQ(0, glob(names[1], GLOB_BRACE | GLOB_APPEND, NULL, &found));
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *out __free(pointer) = NULL;

		copy(found.gl_pathv[i], "ours", false);
		make_other(found.gl_pathv[i]);
		out = xstrdup(run("stkctl report --json ours 2>&1")->out);
		EXPECT_HAS("{\"type\":", out);
		EXPECT_STREQ(out, run("stkctl report --json other 2>&1")->out);
	}
	globfree(&found);
}

TEST(a_cut_and_damage_are_told_apart)
{
	const struct result *result;

	make_other("tests/samples/stackcount.stk");
	result = run("head -c -20 other | stkctl report -");
	EXPECT_EQ(0, result->status);
	EXPECT_HAS("ip_rcv", result->out);
	EXPECT_HAS("was cut off", result->err);
	result = run("sed s/ip_rcv/ip_snd/ other | stkctl report -");
	EXPECT_EQ(1, result->status);
	EXPECT_HAS("a wrong checksum", result->err);
}

#define FIELD(declaration, offset, size, sign)                       \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size \
	";\tsigned:" #sign ";\n"

static void make_tracepoint(const char *printing)
{
	struct {
		struct stk_header header;
		u32 size, reserved;
		u16 type;
		short minus;
		u32 place;
		u64 big;
		u8 address[4];
		char name[4];
	} raw = { {},	24,	      0,	   7,
		  -2,	4 << 16 | 20, 0x123456789, { 10, 0, 0, 1 },
		  "abc" };
	struct rec_source source = { .id = 1, .nr_values = 1 };
	struct stk_value value = { .number = 258 };
	struct stk_hit hit = { .source = 1 };
	struct buf __free(buf) record = {};

	FLIP(raw.type);
	FLIP(raw.minus);
	FLIP(raw.place);
	FLIP(raw.big);
	buf_add(&record, &source, sizeof(source));
	buf_printf(&record, "x:y%cname: y\nID: 7\nformat:\n%s\n", '\0',
		   FIELD("unsigned short common_type", 0, 2, 0));
	buf_add_str(&record, FIELD("short minus", 2, 2, 1));
	buf_add_str(&record, FIELD("__data_loc char[] name", 4, 4, 0));
	buf_add_str(&record, FIELD("u64 big", 8, 8, 0));
	buf_add_str(&record, FIELD("u8 address[4]", 16, 4, 0));
	buf_printf(&record, "%s%cuvalue%c", printing, '\0', '\0');

	make_begin("ours", "command=trace word-bits=32");
	make_record(record_seal(&record, REC_SOURCE));
	make_event(1);
	make_part(STK_PART_HIT, 0, &hit, sizeof(hit));
	make_part(STK_PART_RAW, 0, &raw, sizeof(raw));
	make_part(STK_PART_NUMBER, 0, &value, sizeof(value));
	make_end();
	make_other(scratch("ours"));
}

TEST(a_tracepoint_is_read_in_its_own_order)
{
	const char *fields =
		"minus=-2 name=abc big=4886718345 address=0a000001 value=258\n";

	make_tracepoint(
		"\nprint fmt: \"%hd %s %llx %pI4\", REC->minus, __get_str(name), REC->big, REC->address\n");
	EXPECT_HAS(": -2 abc 123456789 10.0.0.1 value=258\n",
		   run("stkctl report other")->out);
	make_tracepoint("");
	EXPECT_HAS(fields, run("stkctl report other")->out);
	make_tracepoint(
		"\nprint fmt: \"%s\", __print_array(REC->address, 1, 4)\n");
	EXPECT_HAS(fields, run("stkctl report other")->out);
}

TEST(errors_have_the_names_of_the_traced_machine)
{
	static const char *const cases[][2] = {
		{ "command=funcgraph retval word-bits=32 machine=mips",
		  "-122 (EOPNOTSUPP)" },
		{ "command=funcgraph retval word-bits=32 machine=armv7l",
		  "-122 (EDQUOT)" },
	};
	struct stk_call call = { .address = AT(1), .retval = -122 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		make_begin("tree", cases[i][0]);
		make_symbol(AT(1), "f", "", 0);
		make_event(1);
		make_list(STK_PART_TREE, 0, &call, sizeof(call));
		make_end();
		EXPECT_HAS(cases[i][1], run("stkctl report tree")->out);
	}
}

TEST(a_big_endian_program_has_a_build_id)
{
	struct {
		Elf32_Ehdr header;
		Elf32_Phdr segment;
		Elf32_Nhdr note;
		char name[4], id[8];
	} file = {
		{ .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,
			       ELFDATA2MSB },
		  .e_phoff = htobe32(52),
		  .e_phnum = htobe16(1) },
		{ .p_type = htobe32(PT_NOTE),
		  .p_offset = htobe32(84),
		  .p_filesz = htobe32(24) },
		{ htobe32(4), htobe32(7), htobe32(NT_GNU_BUILD_ID) },
		"GNU",
		"1234567",
	};
	struct buf __free(buf) id = {};
	int fd __free(fd) = -1;

	save(scratch("program"), &file, sizeof(file));
	fd = open(scratch("program"), O_RDONLY);
	build_id_read(fd, &id);
	EXPECT_STREQ("1234567", buf_str(&id));
}

TEST_HARNESS_MAIN
