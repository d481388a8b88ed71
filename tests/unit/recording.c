// SPDX-License-Identifier: GPL-2.0
/* The recording as a file: cut, damaged, malformed and replaced. */
#include <sys/stat.h>

#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"
#include "record/reader.h"
#include "record/writer.h"
#include "util/error.h"

#define NR_EVENTS 6

static const char *make_good(void)
{
	make_begin("good", "command=stackcount targets=f hooks=1");
	make_symbol(AT(1), "f", "", 0);
	for (int i = 0; i < NR_EVENTS; i++) {
		make_event(1);
		make_stack(0, STK_MARK_EXACT, AT(1));
		if (i % 2)
			make_flush();
	}
	make_end();
	return scratch("good");
}

/* Replays these bytes into a writer of /dev/null. */
static int replay(const void *data, size_t size, struct tally *tally)
{
	struct stream stream = {};
	struct reader reader;
	int err;

	save(scratch("copy"), data, size);
	err = reader_open(&reader, scratch("copy"))		 ?:
		      writer_open("/dev/null", &stream.consumer) ?:
		      reader_replay(&reader, &stream);
	*tally = stream.tally;
	stream_free(&stream);
	reader_close(&reader);
	return err;
}

TEST(every_cut_is_a_cut_and_keeps_what_came_before)
{
	struct buf file = {};
	struct tally tally;
	u64 events = 0;

	mute_notices();
	load(make_good(), &file);
	for (size_t size = 0; size < file.size; size++) {
		if (replay(file.data, size, &tally)) {
			ASSERT_NE(NULL, strstr(error_message(), "cut off"));
			ASSERT_EQ(0, events);
			continue;
		}
		ASSERT_EQ(1, tally.unended);
		ASSERT_LE(tally.events - events, 1);
		events = tally.events;
	}
	EXPECT_EQ(NR_EVENTS, events);
	EXPECT_EQ(0, replay(file.data, file.size, &tally));
	EXPECT_EQ(0, tally.unended);
	buf_free(&file);
}

TEST(every_flipped_bit_is_an_error_and_no_cut)
{
	struct buf file = {};
	struct tally tally;

	load(make_good(), &file);
	for (size_t bit = 0; bit < file.size * 8; bit++) {
		file.data[bit / 8] ^= 1 << bit % 8;
		ASSERT_EQ(ERR_FAILED, replay(file.data, file.size, &tally));
		ASSERT_EQ(NULL, strstr(error_message(), "cut off"));
		file.data[bit / 8] ^= 1 << bit % 8;
	}
	buf_add_char(&file, 0);
	EXPECT_EQ(ERR_FAILED, replay(file.data, file.size, &tally));
	buf_free(&file);
}

static void make_bad_part(int which)
{
	struct stk_call calls[2] = { {}, { .depth = 2 } };
	static const u64 frames[STK_MAX_FRAMES + 1];
	struct stk_state state = {};

	switch (which) {
	case 0:
		return make_list(STK_PART_TREE, 0, calls, sizeof(calls));
	case 1:
		return make_list(STK_PART_TREE, 0, calls, 0);
	case 2:
		return make_list(STK_PART_TREE, 0, calls, sizeof(*calls) + 8);
	case 3:
		return make_list(STK_PART_KSTACK, 0, frames, sizeof(frames));
	case 4:
		return make_who("sixteen-bytes-no-end", 1, 1);
	case 5:
		return make_part(STK_PART_STATE, 0, &state, sizeof(state));
	case 6:
		return make_list(STK_PART_LOCK, 0, frames, 16);
	default:
		return make_list(STK_PART_WORK, 0, frames, 8);
	}
}

TEST(a_right_checksum_does_not_excuse_a_bad_record)
{
	for (int which = 0; which < 8; which++) {
		const struct result *result;

		make_begin("bad", "command=funcgraph");
		make_event(1);
		make_bad_part(which);
		make_end();
		result = run("stkctl report bad");
		EXPECT_EQ(1, result->status);
		EXPECT_EQ(1, count_lines(result->err));
		EXPECT_NE(NULL, strstr(result->err, "bad is damaged"));
	}
}

TEST(report_shows_a_cut_recording_from_a_pipe)
{
	const struct result *result;

	make_good();
	result = run("head -c -49 good | stkctl report --folded -");
	EXPECT_EQ(0, result->status);
	EXPECT_STREQ("[unknown];f 5\n", result->out);
	EXPECT_NE(NULL, strstr(result->err, "was cut off"));
	EXPECT_EQ(3, run("head -c -8 good | stkctl report --strict -")->status);
	EXPECT_EQ(0, run("stkctl report --strict good")->status);
}

TEST(a_full_disk_is_an_error_and_a_closed_pipe_is_not)
{
	const struct result *result;

	make_good();
	result = run("stkctl report good >/dev/full");
	EXPECT_EQ(1, result->status);
	EXPECT_EQ(1, count_lines(result->err));
	EXPECT_EQ(1, run("stkctl --help >/dev/full")->status);

	result = run(
		"mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; stkctl report good >&4");
	EXPECT_EQ(0, result->status);
	EXPECT_STREQ("", result->err);
}

TEST(a_failed_start_changes_no_file)
{
	struct buf text = {};
	struct stat status;
	struct consumer *consumer;

	ASSERT_EQ(0, writer_open(scratch("new"), &consumer));
	consumer->free(consumer);
	EXPECT_NE(0, stat(scratch("new"), &status));

	save(scratch("old"), "precious", 8);
	ASSERT_EQ(0, writer_open(scratch("old"), &consumer));
	consumer->free(consumer);
	EXPECT_STREQ("precious", load(scratch("old"), &text));
	buf_free(&text);
}

TEST(a_recording_is_private_also_over_an_old_file)
{
	ASSERT_EQ(0, run("seq 9999 >good; chmod 666 good")->status);
	make_good();
	EXPECT_STREQ("600\n", run("stat -c %%a good")->out);
	EXPECT_EQ(0, run("stkctl report good")->status);
}

TEST_HARNESS_MAIN
