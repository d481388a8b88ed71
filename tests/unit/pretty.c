// SPDX-License-Identifier: GPL-2.0
/* Tracepoints' formats and records, sound and damaged, on their way to libtraceevent. */
#include "kselftest_harness.h"

#include "print/tp_format.h"

#define REFUSED "(refused)"
#define FIELD(declaration, offset, size)                             \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size \
	";\tsigned:0;\n"
#define PRINTS(text, printing) EXPECT_STREQ(text, printed("", printing))
#define REFUSES(printing) PRINTS(REFUSED, printing)
#define REFUSES_FIELD(field, printing) \
	EXPECT_STREQ(REFUSED, printed(field, printing))

static const struct {
	u32 common[2], two, zero, huge, minus;
	u8 buf[4];
	u32 place;
	char name[4];
} payload = { {}, 2, 0, 1 << 30, -1, { 1, 2, 3, 4 }, 4 << 16 | 32, "abc" };

/* Their addresses are the values of the fields. */
static const char strings[] =
	"0x2 : \"x\"\n\nnone\n0xffffffff40000000 : \"\"\n0x4000000000000000 : \"line\\n\"";

static const char *printed(const char *field, const char *printing)
{
	static const char *const lines[] = {
		"name: test\nID: 7\nformat:\n",
		FIELD("unsigned short common_type", 0, 2),
		"\n",
		FIELD("u32 two", 8, 4),
		FIELD("u32 zero", 12, 4),
		FIELD("u32 huge", 16, 4),
		FIELD("int minus", 20, 4),
		FIELD("u8 buf[4]", 24, 4),
		FIELD("__data_loc char[] name", 28, 4),
	};
	static char text[256];
	struct stk_raw *raw = xzalloc(sizeof(*raw) + sizeof(payload));
	struct symtab symbols = {};
	struct buf format = {};
	struct tp_format *tp_format;

	for (size_t i = 0; i < sizeof(lines) / sizeof(*lines); i++)
		buf_add_str(&format, lines[i]);
	buf_printf(&format, "%s\nprint fmt: %s\n", field, printing);
	raw->size = sizeof(payload);
	memcpy(raw->data, &payload, sizeof(payload));
	tp_format = tp_format_create(buf_str(&format), strings, 64);
	snprintf(
		text, sizeof(text), "%s",
		(tp_format ? tp_format_print(tp_format, raw, &symbols, 0) : NULL) ?:
			REFUSED);
	tp_format_free(tp_format);
	symtab_free(&symbols);
	buf_free(&format);
	free(raw);
	return text;
}

TEST(what_the_kernel_writes_is_printed)
{
	PRINTS("abc 002 0x00000002 5%",
	       "\"%s %03d 0x%08lx 5%%\", __get_str(name), REC->two, ((unsigned long)(REC->two))");
	PRINTS("1024,2",
	       "\"%d,%d\", ((unsigned int) ((REC->huge) >> 20)), ((unsigned int) ((REC->two) & ((1U << 20) - 1)))");
	PRINTS("B+",
	       "\"%s%s\", (REC->two & 3) ? __print_flags(REC->two & 3, \"|\", { 1, \"A\" }, { 2, \"B\" }) : \"R\", REC->two & 2 ? \"+\" : \"\"");
	PRINTS("B",
	       "\"%s\", __print_symbolic(REC->two, { 1, \"A\" }, { 2, \"B\" })");
	PRINTS("1.2.3.4 61 62",
	       "\"%pI4 %*ph\", REC->buf, REC->two, __get_dynamic_array(name)");
	PRINTS("2 2 0X2 2 2 2 2",
	       "\"%o %i %#X %zu %zu %llu %-2hhu\", REC->two, REC->two, REC->two, REC->two, REC->two, REC->two, REC->two");
}

TEST(parentheses_hold)
{
	PRINTS("4", "\"%u\", 12 / (REC->two + 1)");
	PRINTS("2", "\"%u\", REC->huge / (REC->huge / 2 - 1)");
	PRINTS("7", "\"%u\", REC->two * (REC->two + 1) + 1");
	PRINTS("0", "\"%u\", REC->two & (1 | 4)");
	PRINTS("1", "\"%u\", !(REC->two & 4)");
	PRINTS("*(1 + 2) A",
	       "\"*(1 + 2) %s\", __print_symbolic(REC->two, { 3 & (2 | 4), \"A\" })");
}

TEST(division)
{
	PRINTS("1073741 824", "\"%u %u\", REC->huge / 1000, REC->huge % 1000");
	PRINTS("4", "\"%u\", 8 / REC->two");
	PRINTS("0", "\"%u\", REC->zero ? (REC->two / REC->zero) : 0");
	REFUSES("\"%u\", REC->two / REC->zero");
	REFUSES("\"%u\", REC->two % REC->zero");
	REFUSES("\"%u\", REC->two / 0");
	REFUSES("\"%u\", REC->two / UNKNOWN");
	REFUSES("\"%u\", REC->two / (u8)256");
	REFUSES("\"%s\", __print_symbolic(REC->two / REC->zero, { 1, \"A\" })");
}

TEST(lengths_and_indexes)
{
	PRINTS("01 02", "\"%s\", __print_hex(REC->buf, REC->two)");
	PRINTS("61626300",
	       "\"%s\", __print_hex_str(__get_dynamic_array(name), __get_dynamic_array_len(name))");
	PRINTS("4", "\"%u\", REC->buf[3]");
	EXPECT_STRNE(REFUSED,
		     printed("", "\"%s\", __print_array(REC->buf, 2, 2)"));
	REFUSES("\"%s\", __print_hex(REC->buf, 5)");
	REFUSES("\"%s\", __print_hex(REC->buf, REC->huge)");
	REFUSES("\"%s\", __print_hex_str(__get_dynamic_array(name), REC->minus)");
	REFUSES("\"%s\", __print_hex(1, 1)");
	REFUSES("\"%s\", __print_array(REC->buf, REC->huge, 4)");
	REFUSES("\"%s\", __print_array(REC->buf, 2, 4)");
	REFUSES("\"%s\", __print_array(REC->buf, 1000, 0)");
	REFUSES("\"%u\", REC->buf[4]");
	REFUSES("\"%u\", REC->buf[REC->minus]");
}

TEST(conversions)
{
	PRINTS("ab", "\"%.*s\", REC->two, __get_str(name)");
	REFUSES("\"%*s\", REC->minus, __get_str(name)");
	REFUSES("\"%*d\", REC->huge, REC->two");
	REFUSES("\"%*ph\", REC->huge, __get_dynamic_array(name)");
	REFUSES("\"%1000000000d\", REC->two");
	REFUSES("\"%ls\", REC->buf");
	REFUSES("\"%n\", REC->two");
	REFUSES("\"%c %*s\", REC->minus, REC->two, __get_str(name)");
	REFUSES("\"%d %d\", REC->two");
	REFUSES("\"%p\", __get_dynamic_array(name)");
}

TEST(fields)
{
	REFUSES_FIELD(FIELD("char far[8]", 8192, 8), "\"%s\", REC->far");
	REFUSES_FIELD(FIELD("char far[8]", 4294967000, 8), "\"%s\", REC->far");
	REFUSES_FIELD(FIELD("char wide[9000]", 8, 9000), "\"%s\", REC->wide");
	REFUSES_FIELD(FIELD("__data_loc char[] wild", 20, 4),
		      "\"%s\", __get_str(wild)");
	REFUSES_FIELD(
		FIELD("__rel_loc u8[] bytes", 12, 4),
		"\"%s\", __print_hex(__get_rel_dynamic_array(bytes), __get_rel_dynamic_array_len(bytes))");
	REFUSES_FIELD(FIELD("__rel_loc u8[] bytes", 12, 4),
		      "\"%s\", __get_rel_str(bytes)");
	REFUSES("\"%s\", __get_str(huge)");
	REFUSES("\"%s\", __get_cpumask(missing)");
	REFUSES("\"%u\", REC->missing");
}

TEST(constant_strings_of_any_length)
{
	EXPECT_STREQ("x",
		     printed(FIELD("char * text", 8, 8), "\"%s\", REC->text"));
	EXPECT_STREQ("line",
		     printed(FIELD("char * text", 12, 8), "\"%s\", REC->text"));
	EXPECT_STREQ("<>", printed(FIELD("char * text", 16, 8),
				   "\"<%s>\", REC->text"));
}

TEST(no_sizeof_reaches_the_parser)
{
	PRINTS("4 8", "\"%d %d\", sizeof(int), sizeof(unsigned long)");
	REFUSES("\"%d\", sizeof(REC->two, 1");
	REFUSES("\"%d\", sizeof(REC");
	PRINTS("01020304",
	       "\"%s\", __print_hex_str(REC->buf, sizeof(REC->buf))");
}

TEST(the_parser_may_die)
{
	REFUSES("\"%s\", __print_symbolic(REC->two, { 1 / 0, \"A\" })");
	REFUSES("\"%s\", __print_flags(REC->two, \"|\", { 1 % 0, \"A\" })");
}

TEST(sigchld_may_be_ignored)
{
	signal(SIGCHLD, SIG_IGN);
	PRINTS("2", "\"%u\", REC->two");
}

TEST_HARNESS_MAIN
