// SPDX-License-Identifier: GPL-2.0
/* Which symbols of a made-up kallsyms each target finds. */
#include "kselftest_harness.h"

#include "target/kallsyms.h"
#include "lib/run.h"
#include "util/error.h"

static const char symbols[] = "c0001000 t __pfx_foo\n"
			      "c0001010 T foo\n"
			      "c0001100 t foo.part.0\n"
			      "c0001200 t foo.cold\n"
			      "c0001300 t foo.isra.0.constprop.1\n"
			      "c0001380 t foo.isra.0.cold\n"
			      "c0001400 t foobar.llvm.123456\n"
			      "c0001500 t split.part.0.isra.0\n"
			      "c0001600 T alias_a\n"
			      "c0001600 W alias_b\n"
			      "c0001700 t twin\n"
			      "c0001800 t twin\n"
			      "c0002000 D jiffies\n"
			      "c0003000 T early_setup\n"
			      "c0003000 T _sinittext\n"
			      "c0004000 T _einittext\n"
			      "bf000000 t foo\t[snd_pcm]\n"
			      "bf001000 t foo.part.1\t[other]\n";

/* The names that @text matches in order of address, or the error. */
static const char *find_in(const char *kallsyms, const char *text,
			   unsigned int flags)
{
	static struct buf names;
	struct buf targets = {};
	struct target *target = buf_extend(&targets, sizeof(*target));
	const struct match *match;
	int err;

	save(scratch("kallsyms"), kallsyms, strlen(kallsyms));
	err = target_parse(target, text, STK_HOOK_ENTRY, flags) ?:
		      kallsyms_find(scratch("kallsyms"), &targets);
	names.size = 0;
	buf_for_each(match, &target->matches) {
		if (names.size)
			buf_add_char(&names, match->is_alias ? '=' : ',');
		buf_add_str(&names, match->name);
	}
	target_free(target);
	buf_free(&targets);
	return err ? error_message() : buf_str(&names);
}

static const char *find(const char *text)
{
	return find_in(symbols, text, 0);
}

#define EXPECT_SAYS(words, text) EXPECT_NE(NULL, strstr(text, words))

TEST(a_name_finds_clones_but_no_cold_part_or_padding)
{
	EXPECT_STREQ("foo,foo.part.1,foo,foo.isra.0.constprop.1", find("foo"));
	EXPECT_STREQ("foobar.llvm.123456", find("foobar"));
	EXPECT_STREQ("foobar.llvm.123456", find("r:*bar"));
	EXPECT_STREQ("foo,foo.part.1,foo,foo.isra.0.constprop.1", find("*foo"));
	EXPECT_STREQ("twin,twin", find("twin"));
	EXPECT_STREQ("alias_a=alias_b", find("alias_?"));
}

TEST(a_part_counts_only_without_its_function)
{
	EXPECT_STREQ("split.part.0.isra.0", find("split"));
	EXPECT_STREQ("foo.part.0", find("foo.part.0"));
	EXPECT_SAYS("foo.part.0", find_in(symbols, "foo", TARGET_PARTS));
}

TEST(modules_and_expressions)
{
	EXPECT_STREQ("foo", find("*:mod:snd-pcm"));
	EXPECT_STREQ("foo,foo.part.1", find(":mod:*"));
	EXPECT_STREQ("twin,twin",
		     find_in(symbols, "tw[[:alpha:]]+$", TARGET_REGEX));
	EXPECT_SAYS("from the start", find_in(symbols, "win", TARGET_REGEX));
	EXPECT_SAYS("not a regular", find_in(symbols, "(", TARGET_REGEX));
}

TEST(an_offset_needs_one_function)
{
	EXPECT_STREQ("foobar.llvm.123456", find("foobar+0x10"));
	EXPECT_STREQ("foo", find("foo+4:mod:snd_pcm"));
	EXPECT_SAYS("ambiguous", find("twin+4"));
	EXPECT_SAYS("bad offset", find("foo+zz"));
	EXPECT_SAYS("plain name", find("foo*+4"));
	EXPECT_SAYS("plain name", find("r:foo+4"));
}

TEST(errors_give_the_cause)
{
	EXPECT_SAYS("cold part", find("foo.cold"));
	EXPECT_SAYS("padding", find("__pfx_foo"));
	EXPECT_SAYS("not a function", find("jiffies"));
	EXPECT_SAYS("init code", find("early_setup"));
	EXPECT_SAYS("inlined, misspelt", find("foobaz"));
	EXPECT_SAYS("did you mean foobar?", find("foobaz"));
	EXPECT_SAYS("did you mean alias_a, alias_b?", find("alias"));
	EXPECT_SAYS("is no line", find("fs/read_write.c:0"));
	EXPECT_SAYS("is no line", find("r:fs/read_write.c:470"));
	EXPECT_SAYS("lacks a name", find(""));
	EXPECT_SAYS("kernel.kptr_restrict",
		    find_in("00000000 T foo\n", "foo", 0));
}

/* The file, the provider and the name of a target in user space, or the error. */
static const char *fields_of(const char *text)
{
	static struct buf fields;
	struct target target;

	fields.size = 0;
	if (target_parse(&target, text, STK_HOOK_ENTRY, 0))
		buf_add_str(&fields, error_message());
	else
		buf_printf(&fields, "%s %s %s", target.file,
			   target.provider ?: "-", target.pattern);
	target_free(&target);
	return buf_str(&fields);
}

TEST(a_path_may_have_colons)
{
	EXPECT_STREQ("./12:30+1/app - f", fields_of("./12:30+1/app:f"));
	EXPECT_STREQ("./a:b - f", fields_of("r:./a:b:f"));
	EXPECT_STREQ("./a:b - shop::take", fields_of("./a:b:shop::take"));
	EXPECT_STREQ("/a:mod:b[1]/c - f", fields_of("/a:mod:b[1]/c:f"));
	EXPECT_STREQ("./a - n::operator/", fields_of("./a:n::operator/"));
	EXPECT_STREQ("./a - f[[:digit:]]", fields_of("./a:f[[:digit:]]"));
	EXPECT_STREQ("./a:b p n", fields_of("u:./a:b:p:n"));
	EXPECT_STREQ("./a:b/c - n", fields_of("u:./a:b/c:n"));
	EXPECT_STREQ("node p n", fields_of("u:node:p:n"));
	EXPECT_STREQ("c - malloc", fields_of("p:c:malloc"));
}

TEST(lines_may_straddle_reads)
{
	struct buf big = {};

	for (int i = 1; i <= 20000; i++) {
		buf_add_hex(&big, i, 16);
		buf_add_str(&big, " t f\n");
	}
	EXPECT_EQ(2 * 20000 - 1, strlen(find_in(buf_str(&big), "f", 0)));
	buf_free(&big);
}

TEST_HARNESS_MAIN
