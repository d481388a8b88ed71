// SPDX-License-Identifier: GPL-2.0
/* Numbers, escapes, the hash map and the histogram. */
#include "kselftest_harness.h"

#include "util/escape.h"
#include "util/map.h"
#include "util/parse.h"
#include "util/errno_name.h"
#include "print/histogram.h"

static s64 parsed(bool (*parse)(const char *, u64 *), const char *text)
{
	u64 value;

	return parse(text, &value) ? (s64)value : -1;
}

TEST(times_are_exact)
{
	EXPECT_EQ(10000000000, parsed(parse_time, "10"));
	EXPECT_EQ(500000000, parsed(parse_time, ".5"));
	EXPECT_EQ(290000000, parsed(parse_time, "0.29s"));
	EXPECT_EQ(250000000, parsed(parse_time, "250ms"));
	EXPECT_EQ(1500, parsed(parse_time, "1.5us"));
	EXPECT_EQ(120000000000, parsed(parse_time, "2m"));
	EXPECT_EQ(1536, parsed(parse_size, "1.5k"));
	EXPECT_EQ(1 << 30, parsed(parse_size, "1GiB"));
	EXPECT_EQ(44, parsed(parse_number, "0x2c"));
	EXPECT_EQ(10, parsed(parse_number, "010"));
}

TEST(bad_numbers_are_refused)
{
	static const char *const bad[] = {
		"",
		".",
		"-1",
		"+1",
		" 1",
		"1 ",
		"1x",
		"1e3",
		"nan",
		"ms",
		"1..2",
		"0x",
		"99999999999999999999",
		"9999999999h",
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-1, parsed(parse_time, bad[i]));
		EXPECT_EQ(-1, parsed(parse_size, bad[i]));
		EXPECT_EQ(-1, parsed(parse_number, bad[i]));
	}
}

TEST(names_are_escaped)
{
	/* The name, then as text, folded and JSON. */
	static const char *const cases[][4] = {
		{ "a;b c", "a;b c", "a\\x3bb c", "a;b c" },
		{ "\033[\n", "\\x1b[\\x0a", "\\x1b[\\x0a", "\\u001b[\\u000a" },
		{ "\"\\", "\"\\", "\"\\", "\\\"\\\\" },
		{ "\u00e9\U0001f600", "\u00e9\U0001f600", "\u00e9\U0001f600",
		  "\u00e9\U0001f600" },
		{ "\xc2\x9b", "\\xc2\\x9b", "\\xc2\\x9b", "\\u009b" },
		{ "\xe2\x82", "\\xe2\\x82", "\\xe2\\x82", "\\\\xe2\\\\x82" },
		{ "\xc0\xaf", "\\xc0\\xaf", "\\xc0\\xaf", "\\\\xc0\\\\xaf" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80",
		  "\\\\xed\\\\xa0\\\\x80" },
	};
	struct buf out = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (int style = ESCAPE_TEXT; style <= ESCAPE_JSON; style++) {
			out.size = 0;
			escape(&out, cases[i][0], style);
			EXPECT_STREQ(cases[i][1 + style], buf_str(&out));
		}
	}
	buf_free(&out);
}

static int compare_parity(const void *a, const void *b)
{
	return *(const int *)a % 2 - *(const int *)b % 2;
}

TEST(map_keeps_keys_apart_and_sorts_stably)
{
	const int count = 50000;
	struct map map = {};

	for (int i = 0; i < count; i++)
		*(int *)map_get(&map, &i, sizeof(i), sizeof(i)) = i;
	ASSERT_EQ(count, map_count(&map));
	EXPECT_EQ(NULL, map_find(&map, &count, sizeof(count)));

	map_sort(&map, compare_parity);
	for (int i = 0; i < count; i++) {
		ASSERT_EQ(i, *(int *)map_find(&map, &i, sizeof(i)));
		ASSERT_EQ(i, *(int *)map_at(&map, i / 2 + i % 2 * count / 2));
	}
	map_free(&map);
}

TEST(percentiles_are_within_their_error)
{
	for (u64 step = 1; step < 1ULL << 52; step = step * 7 + 1) {
		struct histogram histogram = {};
		u64 in_octaves = 0;

		/* From the middle outwards, so that it grows at both ends. */
		for (u64 i = 0; i < 500; i++) {
			histogram_add(&histogram, (500 - i) * step);
			histogram_add(&histogram, (501 + i) * step);
		}
		for (unsigned int percent = 1; percent <= 100; percent++) {
			u64 got = histogram_percentile(&histogram, percent);
			u64 truth = percent * 10 * step;

			ASSERT_LE(got, truth + truth / 64);
			ASSERT_GE(got, truth - truth / 64);
		}
		for (unsigned int power = 0; power < 64; power++)
			in_octaves += histogram_octave(&histogram, power);
		EXPECT_EQ(1000, in_octaves);
		if (step == 1)
			EXPECT_EQ(256, histogram_octave(&histogram, 8));
		histogram_free(&histogram);
	}
}

TEST(errors_have_names)
{
	EXPECT_STREQ("EPERM", errno_name(1));
	EXPECT_STREQ("EHWPOISON", errno_name(133));
	EXPECT_STREQ("EPROBE_DEFER", errno_name(517));
	EXPECT_EQ(NULL, errno_name(134));
	EXPECT_EQ(NULL, errno_name(4095));
}

TEST_HARNESS_MAIN

static int compare_keys(const void *a, const void *b)
{
	return *(const int *)a / 10000 - *(const int *)b / 10000;
}

TEST(sorting_keeps_the_order_of_equal_items)
{
	int count, i;

	for (count = 0; count < 300; count++) {
		struct buf __free(buf) buf = {};
		int *items = buf_extend(&buf, count * sizeof(*items)), sum = 0;

		for (i = 0; i < count; i++) {
			items[i] = (i * 37 + count) % 11 * 10000 + i;
			sum += items[i];
		}
		buf_sort(&buf, sizeof(*items), compare_keys);
		for (i = 0; i < count; i++) {
			EXPECT_TRUE(!i || items[i - 1] < items[i]);
			sum -= items[i];
		}
		EXPECT_EQ(0, sum);
	}
}
