// SPDX-License-Identifier: GPL-2.0
/* Names and lines, against the values in a running program that plays the kernel. */
#include <limits.h>

#include "kselftest_harness.h"

#include "target/kallsyms.h"
#include "lib/probe.h"
#include "lib/run.h"
#include "record/record.h"
#include "util/error.h"

#define SOURCE "tests/samples/variables.c"
#define FLAGS \
	"-O2 -mno-sse -fPIE -fno-stack-protector -fno-asynchronous-unwind-tables"

static const char *root;

/* Makes a directory with the program, and its /proc and /sys. */
static void use(const char *name, const char *compiler)
{
	char source[PATH_MAX];

	root = scratch(name);
	if (!access(root, F_OK))
		return;
	if (!realpath(SOURCE, source) ||
	    run("mkdir -p %s/proc %s/sys/kernel/btf && cd %s && "
		"%s " FLAGS " -c %s -o a.o && %s " FLAGS
		" -DTWIN -c %s -o b.o && "
		"gcc -static-pie -nostdlib -Wl,--build-id,-e,_stext a.o b.o -o program && "
		"objcopy -O binary -j .note.gnu.build-id program sys/kernel/notes && "
		"nm -n program >symbols && if readelf -S a.o | grep -q BTF; then "
		"objcopy --dump-section .BTF=sys/kernel/btf/vmlinux a.o; "
		"else cp program vmlinux; fi",
		name, name, name, compiler, source, compiler, source)
		    ->status)
		abort();
}

static const char *in_root(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	return path;
}

/* The program is loaded at a random address, as a kernel is. */
static pid_t boot(void)
{
	struct buf linked = {}, running = {};
	char *line, *rest;
	u64 base;
	pid_t pid = probe_start(in_root("program"), &base);

	load(in_root("symbols"), &linked);
	for (rest = linked.data; *(line = strsep(&rest, "\n"));) {
		u64 address = strtoull(line, &line, 16);

		buf_printf(&running, "%llx%s\n", base + address, line);
	}
	save(in_root("proc/kallsyms"), running.data, running.size);
	buf_free(&linked);
	buf_free(&running);
	return pid;
}

static int describe(struct debug *debug, pid_t pid, const struct spot *spot,
		    const char *path, struct buf *text)
{
	struct value value = {};
	size_t i;
	int err;

	if (!path) {
		err = debug_list(debug, spot, text);
		for (i = 0; i < text->size; i++)
			text->data[i] = text->data[i] ?: '\n';
		return err;
	}
	err = debug_value(debug, spot, path, &value);
	if (!err)
		probe_read(pid, spot, &value, text);
	buf_free(&value.ops);
	return err;
}

/*
 * The value of @path at each match, or with no @path the list; or else the error. The
 * program must reach the matches in the order of their addresses.
 */
static const char *at(const char *where, const char *path)
{
	struct debug debug = { .live_root = root };
	struct buf targets = {};
	struct target *target = buf_extend(&targets, sizeof(*target));
	int err = target_parse(target, where, STK_HOOK_ENTRY, 0);
	const struct match *match;
	static struct buf text;
	pid_t pid = boot();

	if (!err && target->line)
		err = debug_find_line(&debug, target);
	err = err ?: kallsyms_find(in_root("proc/kallsyms"), &targets);
	text.size = 0;
	buf_for_each(match, &target->matches) {
		struct spot spot = { .function = match->name,
				     .module = record_module(match->name),
				     .address = match->address,
				     .offset = target->offset + match->offset,
				     .is_return = target->kind ==
						  STK_HOOK_RETURN };

		buf_add_str(&text, text.size ? " " : "");
		err = err ?: describe(&debug, pid, &spot, path, &text);
	}
	probe_end(pid);
	debug_free(&debug);
	target_free(target);
	buf_free(&targets);
	return err ? error_message() : buf_str(&text);
}

/* The target for the line with the comment @mark. */
static const char *line(const char *mark)
{
	static char target[64];
	struct buf text = {};

	*strstr(load(SOURCE, &text), mark) = '\0';
	snprintf(target, sizeof(target), "samples/variables.c:%u",
		 count_lines(text.data) + 1);
	buf_free(&text);
	return target;
}

static void check_members(struct __test_metadata *_metadata)
{
	EXPECT_STREQ("-3", at("take", "small"));
	EXPECT_STREQ("alice", at("take", "order->customer"));
	EXPECT_STREQ("108", at("take", "order->customer[1]"));
	EXPECT_STREQ("tea", at("take", "order->item"));
	EXPECT_STREQ("80", at("take", "order->to"));
	EXPECT_STREQ("5", at("take", "order->priority"));
	EXPECT_STREQ("-20", at("take", "order->balance"));
	EXPECT_STREQ("1", at("take", "order->paid"));
	EXPECT_STREQ("-1", at("take", "order->mood"));
	EXPECT_STREQ("3", at("take", "order->users"));
	EXPECT_STREQ("-77", at("take", "order->tight.across"));
	EXPECT_STREQ("123456789", at("take", "order->tight.wide"));
	EXPECT_STREQ("0x0", at("take", "order[0].done"));
	EXPECT_STREQ("9", at("take", "$arg1->next->balance"));
	EXPECT_STREQ("9", at("r:take", "$retval->balance"));
}

static void check_calling_convention(struct __test_metadata *_metadata)
{
	EXPECT_STREQ("1", at("spill", "a"));
	EXPECT_STREQ("-6", at("spill", "pair.high"));
	EXPECT_STREQ("8", at("spill", "after"));
	EXPECT_STREQ("11", at("spill", "big.words[2]"));
	EXPECT_STREQ("-12", at("spill", "last"));
	EXPECT_STREQ("-2", at("wide", "pair.high"));
	EXPECT_STREQ("3", at("wide", "pair.rest"));
	EXPECT_HAS("from 1 to 8 bytes", at("wide", "huge"));
	EXPECT_HAS("general register", at("r:spill", "$retval.words[0]"));
}

static void check_mistakes(struct __test_metadata *_metadata)
{
	EXPECT_HAS("did you mean order?", at("take", "ordr"));
	EXPECT_HAS("it has order, small", at("take", "zzz"));
	EXPECT_HAS("struct order has no member 'prio'; did you mean priority?",
		   at("take", "order->prio"));
	EXPECT_HAS("write -> before", at("take", "order.paid"));
	EXPECT_HAS("write . before", at("take", "order->tight->low"));
	EXPECT_HAS("it has first, across", at("take", "order->tight"));
	EXPECT_HAS("past its end", at("take", "order->item[8]"));
	EXPECT_HAS("followed only by", at("take", "order->item[1"));
	EXPECT_HAS("followed only by", at("take", "order->"));
	EXPECT_HAS("use an offset", at("take", "order->done[0]"));
	EXPECT_HAS("only at a return", at("take", "$retval->paid"));
	EXPECT_HAS("gone when", at("r:take", "small"));
	EXPECT_HAS("no parameter is known", at("spill", "$arg1->words"));
}

static void check_list(struct __test_metadata *_metadata)
{
	EXPECT_STREQ("parameter  struct order *order\n"
		     "parameter  signed char small\n"
		     "result     struct order *$retval\n",
		     at("take", NULL));
}

static void check_any(struct __test_metadata *_metadata)
{
	check_members(_metadata);
	check_calling_convention(_metadata);
	check_mistakes(_metadata);
	check_list(_metadata);
}

TEST(btf)
{
	if (run("gcc -gbtf -S -x c /dev/null")->status)
		SKIP(return, "GCC writes BTF from version 12");
	use("btf", "gcc -gbtf");
	check_any(_metadata);
	EXPECT_HAS("can't tell the functions named twin apart",
		   at("twin", "shared"));
	EXPECT_HAS("the clone cloned.", at("cloned", "real"));
	EXPECT_HAS("$argN works anyway", at("cloned", "real"));
	EXPECT_HAS("no known definition", at("take", "order->hidden->secret"));
	EXPECT_HAS("no DWARF for the kernel; install", at(line("BODY"), "x"));
}

static void check_dwarf(struct __test_metadata *_metadata)
{
	check_any(_metadata);
	EXPECT_STREQ("-6", at("take", "order->grid[1][2]"));
	EXPECT_HAS("type short", at("take", "order->grid[1]"));
	EXPECT_STREQ("1234", at("take", "order->hidden->secret"));
	EXPECT_STREQ("22", at("cloned", "real"));
	EXPECT_HAS("only inside the function", at("locals", "shifted"));

	EXPECT_STREQ("11", at(line("BODY"), "number"));
	EXPECT_STREQ("-11", at(line("BODY"), "on_stack[1]"));
	EXPECT_STREQ("-42", at(line("BODY"), "fixed"));
	EXPECT_STREQ("7", at(line("BODY"), "calls"));
	EXPECT_HAS("'early' is ", at(line("BODY"), "early"));
	EXPECT_HAS("no variable 'i'", at(line("BODY"), "i"));
	EXPECT_STREQ("55 77", at(line("INLINED"), "number"));
	EXPECT_STREQ("11", at(line("CALL"), "number"));
	EXPECT_STREQ("11", at(line("OPENING"), "pair.rest"));
	EXPECT_STREQ("11", at(line("LATER"), "pair.rest"));
	EXPECT_HAS("no statement begins", at(line("EMPTY"), "number"));
	EXPECT_HAS("no code of les/variables.c", at("les/variables.c:9", "x"));
	EXPECT_HAS("local      const int fixed\n", at(line("BODY"), NULL));
}

TEST(dwarf_of_gcc)
{
	use("dwarf5", "gcc -gdwarf-5");
	check_dwarf(_metadata);
	EXPECT_STREQ("111", at(line("BODY"), "shifted"));
	EXPECT_STREQ("11", at(line("LOOP"), "number"));
	EXPECT_STREQ("5", at("cloned", "fixed"));
	EXPECT_HAS("optimised out", at("cloned", "unused"));
	EXPECT_HAS("no longer kept", at(line("BODY"), "early"));
	use("dwarf4", "gcc -gdwarf-4");
	check_dwarf(_metadata);
}

TEST(an_offset_means_the_names_of_its_function)
{
	char *target;

	use("dwarf5", "gcc -gdwarf-5");
	target = xstrdup(at(line("INLINED"), "?"));
	*strchr(target, ',') = '\0';
	EXPECT_STREQ("11", at(target + strlen("in "), "number"));
	free(target);
}

TEST(one_location_does_not_hold_in_the_prologue)
{
	use("untracked", "gcc -g -fno-var-tracking");
	EXPECT_HAS("not in its place yet", at("escapes+4", "pair.rest"));
	EXPECT_STREQ("11", at(line("LATER"), "pair.rest"));
}

TEST(dwarf_of_clang)
{
	if (run("clang --version")->status)
		SKIP(return, "there is no clang");
	use("clang", "clang -gdwarf-5");
	check_dwarf(_metadata);
	use("clang-ftrace", "clang -gdwarf-5 -fpatchable-function-entry=5");
	check_dwarf(_metadata);
}

TEST(dwarf_tells_namesakes_apart)
{
	use("dwarf5", "gcc -gdwarf-5");
	EXPECT_HAS("shared\n parameter  long int other\n", at("twin", NULL));
}

TEST(another_build_is_refused)
{
	use("dwarf4", "gcc -gdwarf-4");
	use("stale", "gcc -g -fno-inline");
	ASSERT_EQ(0, run("cp dwarf4/vmlinux stale")->status);
	EXPECT_HAS("stale/vmlinux is of another build", at("take", "small"));
	ASSERT_EQ(0, run("echo junk >stale/vmlinux")->status);
	EXPECT_HAS("the kernel has no BTF, and there is no DWARF",
		   at("take", "small"));
	ASSERT_EQ(
		0,
		run("mkdir stale/boot && xz <stale/program >stale/boot/vmlinux-$(uname -r)")
			->status);
	EXPECT_STREQ("-3", at("take", "small"));
}

TEST_HARNESS_MAIN
