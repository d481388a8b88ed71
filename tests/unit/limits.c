// SPDX-License-Identifier: GPL-2.0
/* Input at and beyond the limits of docs/input.md, under caps on time and memory. */
#include "kselftest_harness.h"

#include "target/regexp.h"
#include "lib/make.h"
#include "lib/run.h"
#include "record/fields.h"
#include "record/limits.h"
#include "record/settings.h"
#include "record/build_id.h"
#include "unwind/describe.h"

/* Each case needs a small part of these, and far more without its limit. */
#define CAPS             \
	"ulimit -t 10; " \
	"export ASAN_OPTIONS=$ASAN_OPTIONS:max_allocation_size_mb=128:hard_rss_limit_mb=768; "
#define capped(...) run(CAPS __VA_ARGS__)

#define EXPECT_ENDS(code, message, ...)                           \
	do {                                                      \
		const struct result *ended = capped(__VA_ARGS__); \
		EXPECT_EQ(code, ended->status);                   \
		EXPECT_HAS(message, ended->err);                  \
	} while (0)
#define EXPECT_DAMAGED(message)                            \
	do {                                               \
		make_end();                                \
		EXPECT_ENDS(1, "big is damaged: " message, \
			    "stkctl report big");          \
	} while (0)

/* It lasts until the next call. */
static const char *repeated(const char *text, size_t count)
{
	static struct buf all;

	for (all.size = 0; count; count--)
		buf_add_str(&all, text);
	return buf_str(&all);
}

/* A record that has @size bytes of @text after @head, and then NULs. */
static void make_long(enum rec_type type, const void *head, size_t head_size,
		      const char *text, size_t size)
{
	struct buf record = {};

	buf_add(&record, head, head_size);
	buf_add(&record, text, size);
	buf_fill(&record, 0, STK_ALIGN);
	make_record(record_seal(&record, type));
	buf_free(&record);
}

static void make_frame(u32 nr_places, size_t name_length)
{
	const struct rec_frame head = { .id = 1, .nr_places = nr_places };
	struct buf text = {};

	buf_add_char(&text, '\0');
	while (nr_places--) {
		buf_fill(&text, 'f', name_length);
		buf_fill(&text, 0, 3);
	}
	make_long(REC_FRAME, &head, sizeof(head), text.data, text.size);
	buf_free(&text);
}

static void make_deepest_user_stack(void)
{
	static struct {
		struct stk_header header;
		u64 thread_pointer;
		u32 word_size, nr_frames, frames[MAX_USER_FRAMES];
	} part = { .nr_frames = MAX_USER_FRAMES };

	for (size_t i = 0; i < MAX_USER_FRAMES; i++)
		part.frames[i] = 1;
	make_event(1);
	make_part(PART_USTACK, 0, &part, sizeof(part));
}

TEST(settings)
{
	make_begin("big", repeated("a ", 2 * MAX_SETTINGS));
	EXPECT_DAMAGED("the description has more than 1024 settings");
	make_begin("big", repeated("a", MAX_SETTINGS_SIZE));
	EXPECT_DAMAGED("the description has more than 1048576 bytes");
}

TEST(a_long_list_of_targets_is_recorded_once)
{
	struct settings settings = {};
	const struct stk_header *sealed;
	struct buf record = {};
	struct event event;

	for (int i = 0; i < 2 * MAX_SETTINGS; i++)
		settings_append(&settings, "targets", ' ', "f");
	sealed = settings_to_record(&settings, &record);
	ASSERT_EQ(0, record_check(sealed, &event));
	settings_from_record(&settings, sealed);
	EXPECT_EQ(4 * MAX_SETTINGS - 1,
		  strlen(settings_get(&settings, "targets")));
}

TEST(numbers_in_a_recording_take_no_memory)
{
	const struct stk_switch change = {};

	make_begin("big",
		   "command=sched map cpus=4000000000 word-bits=4000000000");
	make_event(UINT64_MAX)->cpu = 4000000000;
	make_who("a", 1, 1);
	make_part(STK_PART_SWITCH, 0, &change, sizeof(change));
	make_end();
	EXPECT_ENDS(0, "0 lost", "stkctl report big");
	/* A block that claims 1 GiB. */
	EXPECT_ENDS(
		1, "cut off before it held anything",
		"{ head -c 16 big; printf '\\0\\0\\0\\100\\377\\377\\377\\277checksum'; } | stkctl report -");
}

TEST(names)
{
	make_begin("big", "command=stackcount");
	make_symbol(AT(1), repeated("f", MAX_KERNEL_NAME), "", 0);
	make_frame(1, MAX_USER_NAME);
	make_end();
	EXPECT_ENDS(0, "0 lost", "stkctl report big");

	make_begin("big", "command=stackcount");
	make_symbol(AT(1), "f", repeated("m", MAX_KERNEL_NAME + 1), 0);
	EXPECT_DAMAGED("a name has more than 1024 bytes");
	make_begin("big", "command=stackcount");
	make_alias(AT(1), repeated("f", MAX_KERNEL_NAME + 1));
	EXPECT_DAMAGED("a name has more than 1024 bytes");
	make_begin("big", "command=stackcount");
	make_frame(2, MAX_USER_NAME + 1);
	EXPECT_DAMAGED("a name has more than 65536 bytes");
}

TEST(a_longer_name_in_a_program_is_cut)
{
	struct jit_symbol jit = { .name = (char *)repeated("f",
							   2 * MAX_USER_NAME) };
	const struct rec_frame head = {};
	struct buf record = {};
	struct event event;

	EXPECT_EQ(0, record_check(describe_frame(&record, &head, NULL, &jit,
						 false),
				  &event));
	EXPECT_EQ(MAX_USER_NAME, strlen(record.data + sizeof(head) + 1));
}

TEST(files_and_formats)
{
	struct rec_file file = { .id = 1, .build_id_size = MAX_BUILD_ID + 1 };
	const struct rec_source source = {};
	const char *filler = repeated("x", 2 * MAX_IMAGE_SIZE);
	struct buf fields = {};

	make_begin("big", "command=trace");
	make_long(REC_FILE, &file, sizeof(file), filler, file.build_id_size);
	EXPECT_DAMAGED("a build id has more than 64 bytes");
	file = (struct rec_file){ .id = 1, .image_size = MAX_IMAGE_SIZE + 1 };
	make_begin("big", "command=trace");
	make_long(REC_FILE, &file, sizeof(file), filler, file.image_size);
	EXPECT_DAMAGED("a vDSO has more than 1048576 bytes");
	make_begin("big", "command=trace");
	make_long(REC_SOURCE, &source, sizeof(source), filler, MAX_SOURCE_SIZE);
	EXPECT_DAMAGED("the format of an event has more than 262144 bytes");

	make_begin("big", "command=trace");
	for (int i = 0; i < 2; i++)
		make_long(REC_STRINGS, &source, sizeof(source.header), filler,
			  strlen(filler));
	make_end();
	EXPECT_ENDS(0, "printk_formats has more than 4 MiB",
		    "stkctl report big");

	fields_parse(repeated("field:int a;\n", 2 * MAX_FIELDS_OF_EVENT),
		     &fields);
	EXPECT_EQ(MAX_FIELDS_OF_EVENT, buf_count(&fields, struct field));
}

TEST(events)
{
	static const u8 zeros[(MAX_RETURNS + 1) * sizeof(struct stk_word)];
	static const struct {
		u16 type;
		size_t size, count;
	} parts[] = {
		{ STK_PART_NUMBER, sizeof(u64), MAX_PARTS + 1 },
		{ STK_PART_MARK, MAX_TEXT_PART, 1 },
		{ STK_PART_URETURNS, sizeof(zeros), 1 },
		{ STK_PART_TREE, sizeof(struct stk_call), 1 }, /* with a span */
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		make_begin("big", "command=lock");
		make_event(1);
		make_list(STK_PART_SPAN, 0, zeros, sizeof(struct stk_span));
		for (size_t j = 0; j < parts[i].count; j++)
			make_list(parts[i].type, 0, zeros, parts[i].size);
		EXPECT_DAMAGED("a record of type 1 is malformed");
	}
}

TEST(a_user_stack_is_cut_at_its_frames_or_its_text)
{
	make_begin("big", "command=stackcount");
	make_frame(MAX_PLACES, 1);
	make_deepest_user_stack();
	make_end();
	EXPECT_STREQ("65536\n",
		     capped("stkctl report big | grep -c '^  f'")->out);

	make_begin("big", "command=stackcount");
	make_frame(1, MAX_USER_NAME);
	make_deepest_user_stack();
	make_end();
	EXPECT_STREQ("[unknown];[stack cut];f",
		     capped("stkctl report --folded big >all && head -c 23 all")
			     ->out);
}

TEST(the_deepest_stack_needs_no_deep_recursion)
{
	static const char *const ways[] = { "report --callers",
					    "report --callees",
					    "report --format pprof",
					    "flame --reverse" };

	make_begin("big", "command=stackcount");
	make_frame(1, 1);
	make_deepest_user_stack();
	make_end();
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		EXPECT_ENDS(0, "0 lost",
			    "ulimit -s 512; stkctl %s big >/dev/null", ways[i]);
}

TEST(rounds_that_let_little_through)
{
	const u64 count = 50000;

	make_begin("big", "command=trace");
	for (u64 time = count; time; time--)
		make_event(1)->time = time * NSEC_PER_SEC;
	for (u64 time = 1; time < count; time++)
		make_record(&(struct rec_round){
			{ REC_ROUND, 0, sizeof(struct rec_round) },
			time * NSEC_PER_SEC }
				     .header);
	make_end();
	EXPECT_STREQ(
		"50000\n",
		capped("stkctl report big | awk '$3 + 0 == NR' | wc -l")->out);
}

TEST(text)
{
	EXPECT_ENDS(1, "line 1: it is longer than 16 MiB; shorten it",
		    "yes | tr -d '\\n' | stkctl flame");
	EXPECT_ENDS(
		1, "more than 65536 frames; cut it short",
		"{ yes 'f;' | head -n 70000 | tr -d '\\n'; echo ' 1'; } | stkctl flame");
}

TEST(marks_of_bcc_in_a_deep_stack)
{
	static const char *const marks[] = { "--", "woken by" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		EXPECT_ENDS(
			1, "more than 65536 frames",
			"{ echo 'Sampling at 9 Hertz by kernel stack'; echo '  1'; yes '  %s' | head -n 100000; echo '  1'; } | stkctl flame",
			marks[i]);
}

TEST(a_group_of_many_tasks_with_a_deep_stack)
{
	EXPECT_ENDS(
		1, "its groups have too many tasks for stacks so deep",
		"{ echo '9999 tasks:'; seq -f 'task:%%g state:S' 9999; yes ' f+0x1/0x2' | head -n 9999; } | stkctl flame");
}

TEST(expressions)
{
	EXPECT_ENDS(
		2, "it is nested too deeply; simplify it",
		"stkctl trace --filter \"$(printf '(%%.0s' $(seq 50000))\" f");
	EXPECT_ENDS(
		2, "it is nested too deeply; simplify it",
		"stkctl trace --arg \"$(printf '+0(%%.0s' $(seq 30000))\" f");
	EXPECT_ENDS(
		2, "it is too long; simplify it",
		"stkctl trace --filter \"$(printf 'sys>1||%%.0s' $(seq 9000))\" f");
}

TEST(regular_expressions)
{
	static const char *const refusals[][2] = {
		{ "((a{99}){99}){99}", "repeats too much" },
		{ "a{0,9999}", "repeats too much" },
		{ "((((((((((a+)+)+)+)+)+)+)+)+){9999}", "repeats too much" },
		{ "(\\b){99}", "repeats too much" },
		{ "(a*)\\1", "has a back-reference" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		EXPECT_HAS(refusals[i][1],
			   regexp_refusal(refusals[i][0]) ?: "");
	EXPECT_HAS("too deeply nested",
		   regexp_refusal(repeated("(", 1000000)) ?: "");
	EXPECT_EQ(NULL,
		  regexp_refusal(
			  "^(__)?(x64|ia32)_sys_[][:alpha:]+{(]{1,64}(.*)?$"));
	EXPECT_EQ(NULL, regexp_refusal(repeated("^vfs_read.*$|", 200)));
	EXPECT_ENDS(2, "the regular expression 'a{9999}{9999}' is too long",
		    "stkctl stackcount -r 'a{9999}{9999}'");
}

TEST(a_perf_map)
{
	const struct search_path search = { .sysroot = scratch("") };
	const struct jit_symbol *symbol;
	struct jit_map map = {};
	struct buf said = {};

	run("mkdir tmp; { printf '0 8 '; head -c 1000000 /dev/zero | tr '\\0' f; echo; echo '8 8 g'; } >tmp/perf-1.map; truncate -s 2G tmp/perf-2.map");
	symbol = jit_find(&map, &search, 1, 0);
	ASSERT_NE(NULL, symbol);
	EXPECT_LT(strlen(symbol->name), MAX_USER_NAME);
	EXPECT_STREQ("g", jit_find(&map, &search, 1, 8)->name);
	jit_free(&map);

	mute_notices();
	EXPECT_EQ(NULL, jit_find(&map, &search, 2, 0));
	EXPECT_EQ(NULL, jit_find(&map, &search, 2, 0));
	fflush(stderr);
	EXPECT_HAS("has more than 1024 MiB", load(scratch("stderr"), &said));
	EXPECT_EQ(1, count_lines(said.data));
}

TEST_HARNESS_MAIN
