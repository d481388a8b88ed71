// SPDX-License-Identifier: GPL-2.0
/* Lines and types of kernel functions, from files that play a vmlinux and a module. */
#include <limits.h>
#include <signal.h>

#include "kselftest_harness.h"

#include "debuginfo/debug.h"
#include "target/probe_spec.h"
#include "lib/make.h"
#include "lib/run.h"
#include "record/record.h"
#include "util/error.h"

#define SOURCE "tests/samples/driver.c"
#define ID "\x12\x34\x56\x78"

/* Makes vmlinux and demo.ko, and a /proc and /sys in which that vmlinux runs. */
static void make_files(void)
{
	char source[PATH_MAX];

	if (!realpath(SOURCE, source) ||
	    run("rm -rf proc sys && mkdir -p proc sys/kernel && "
		"gcc -g -O2 -fno-ipa-icf -fno-optimize-sibling-calls -fno-pie -fdebug-prefix-map=$(dirname %s)/= -c %s && "
		"ld -r --build-id=0x12345678 driver.o -o demo.ko && "
		"ld --build-id=0x12345678 -e _stext driver.o -o vmlinux && "
		"objcopy -O binary -j .note.gnu.build-id vmlinux sys/kernel/notes && "
		"nm -n vmlinux >proc/kallsyms",
		source, source)
		    ->status)
		abort();
}

static u64 linked(const char *name)
{
	return strtoull(run("nm vmlinux | grep ' %s$'", name)->out, NULL, 16);
}

/* Of the instruction after the first call in outer(). */
static u64 return_offset(void)
{
	return strtoull(
		       run("objdump -d --disassemble=outer vmlinux | grep -m1 -A1 call | tail -1")
			       ->out,
		       NULL, 16) -
	       linked("outer");
}

static void put_image(const char *module, const char *id, u16 flags)
{
	struct rec_image head = { .build_id_size = strlen(id) };
	struct buf record = {};

	buf_add(&record, &head, sizeof(head));
	buf_add_str(&record, id);
	buf_add(&record, module, strlen(module) + 1);
	record_seal(&record, REC_IMAGE);
	((struct stk_header *)record.data)->flags = flags;
	make_record((const void *)record.data);
	buf_free(&record);
}

/* The kernel has moved by whole pages. */
static u64 put_symbol_at(u64 start, const char *name, const char *module,
			 u64 offset, u32 epoch)
{
	struct stk_symbol head = { .start = TEXT + start,
				   .size = 0x100,
				   .epoch = epoch };
	struct buf record = {};

	head.address = head.start + offset;
	buf_add(&record, &head, sizeof(head));
	buf_add(&record, name, strlen(name) + 1);
	buf_add(&record, module, strlen(module) + 1);
	make_record(record_seal(&record, (int)STK_REC_SYMBOL));
	buf_free(&record);
	return head.address;
}

static u64 put_symbol(const char *name, const char *module, u64 offset,
		      u32 epoch)
{
	return put_symbol_at(linked(name), name, module, offset, epoch);
}

static void put_call_of_sink(const char *module, u32 epoch)
{
	u64 address = put_symbol("outer", module, return_offset() - 1, epoch);

	make_event(1)->epoch = epoch;
	make_who("app", 7, 7);
	make_stack(0, address + 1);
}

TEST(frames_get_lines_and_inlined_calls)
{
	static const char *const modules[] = { "", "demo" };

	make_files();
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		make_begin("a", "command=stackcount");
		put_image(modules[i], ID, 0);
		put_call_of_sink(modules[i], 0);
		make_end();
		EXPECT_HAS(
			"  inner at driver.c:7 (inlined)\n  outer at driver.c:13\n",
			run("stkctl report --lines --sysroot . a | sed 's,at .*/,at ,'")
				->out);
		EXPECT_STREQ("app;outer;inner 1\n",
			     run("stkctl report --lines --sysroot . --folded a")
				     ->out);
		EXPECT_STREQ("app;outer 1\n",
			     run("stkctl report --sysroot . --folded a")->out);
	}
}

TEST(a_locks_caller_is_no_inlined_call)
{
	const struct stk_lock_id lock = { .kind = STK_LOCK_MUTEX };
	const struct stk_span site = { .kind = STK_SPAN_SITE, .id = 9 };
	const struct stk_span wait = { .kind = STK_SPAN_BLOCKED, .site = 9 };

	make_files();
	make_begin("a", "command=lock");
	put_image("", ID, 0);
	put_call_of_sink("", 0);
	make_part(STK_PART_LOCK_ID, 0, &lock, sizeof(lock));
	make_part(STK_PART_SPAN, 0, &site, sizeof(site));
	make_event(1);
	make_part(STK_PART_SPAN, STK_SPAN_LAST, &wait, sizeof(wait));
	make_end();
	EXPECT_EQ(
		0,
		run("stkctl report --lines --sysroot . a | grep 'mutex  *outer+.*driver.c:13$'")
			->status);
}

TEST(another_build_of_a_module_gives_no_lines)
{
	const struct result *result;

	make_files();
	make_begin("a", "command=stackcount");
	put_image("demo", ID, 0);
	put_call_of_sink("demo", 0);
	put_image("demo", "else", 0);
	put_call_of_sink("demo", 1);
	put_image("demo", "", IMAGE_UNLOADED);
	put_call_of_sink("demo", 2);
	make_end();
	result = run("stkctl report --lines --sysroot . --folded a");
	EXPECT_STREQ("app;outer;inner 1\napp;outer 2\n", result->out);
	EXPECT_HAS("frames of demo have no lines: ./demo.ko is of another build",
		   result->err);
}

TEST(results_go_by_their_types)
{
	static const char *const names[] = { "status",	"outer",   "mask",
					     "pointer", "address", "truth",
					     "sink" };
	struct stk_call calls[ARRAY_SIZE(names)] = {};
	const struct result *result;

	make_files();
	make_begin("a", "command=funcgraph retval no-durations word-bits=64");
	put_image("", ID, 0);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		calls[i] = (struct stk_call){ .address = put_symbol(names[i],
								    "", 0, 0),
					      .retval = UINT32_MAX,
					      .depth = !!i };
	calls[0].retval = 0xdead0000fffffffe;
	calls[4].retval = -12;
	calls[5].retval = 0xffffff01;
	make_event(1);
	make_list(STK_PART_TREE, 0, calls, sizeof(calls));
	make_end();

	result = run("stkctl report --sysroot . a");
	EXPECT_HAS(" 0) status() {\n"
		   " 0)   outer();\n"
		   " 0)   mask(); /* = 0xffffffff */\n"
		   " 0)   pointer(); /* = 0xffffffff */\n"
		   " 0)   address(); /* = -12 (ENOMEM)? */\n"
		   " 0)   truth(); /* = 0x1 */\n"
		   " 0)   sink(); /* = -1 (EPERM)? */\n"
		   " 0) } /* status = -2 (ENOENT) */\n",
		   result->out);
	EXPECT_HAS("a result with '?' is a guess", result->err);
	EXPECT_STREQ("6 2\n",
		     run("stkctl report --sysroot . --format perfetto a >b && "
			 "echo $(grep -c retval b) $(grep -c guessed b)")
			     ->out);
}

TEST(namesakes_are_told_apart_by_their_addresses)
{
	struct stk_call calls[2] = { [1].depth = 1 };
	char *rest;

	make_files();
	ASSERT_EQ(
		0,
		run("echo 'static T twin(void) { return 0; } void *N = twin;' >twin.c && "
		    "gcc -g -DT=int -DN=a -c twin.c -o a.o && "
		    "gcc -g -DT=unsigned -DN=b -c twin.c -o b.o && "
		    "ld --build-id=0x12345678 -e _stext driver.o a.o b.o -o vmlinux")
			->status);
	rest = (char *)run("nm -n vmlinux | grep twin | cut -c-16")->out;
	make_begin("a", "command=funcgraph retval word-bits=64");
	put_image("", ID, 0);
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		calls[i].address = put_symbol_at(strtoull(rest, &rest, 16),
						 "twin", "", 0, 0);
		calls[i].retval = UINT32_MAX;
	}
	make_event(1);
	make_list(STK_PART_TREE, 0, calls, sizeof(calls));
	make_end();
	EXPECT_STREQ("= 0xffffffff */\n= -1 (EPERM) */\n",
		     run("stkctl report --sysroot . a | grep -o '= .*'")->out);
}

/* The kinds and labels of the values, the hook's flags, or what went wrong. */
static const char *compile(const char *text, struct probe_spec probe_spec,
			   const char *argument)
{
	struct debug debug = { .live_root = scratch("") };
	const struct source *source;
	struct target target;
	struct match *match;
	static struct buf out;
	int err;

	if (target_parse(&target, text, STK_HOOK_ENTRY, 0))
		abort();
	match = target_add_match(&target, target.pattern,
				 linked(target.pattern));
	probe_spec.debug = &debug;
	probe_spec.kernel_word = sizeof(u64);
	probe_spec.describes = !probe_spec.failing;
	if (argument)
		buf_add(&probe_spec.arguments, &argument, sizeof(argument));
	err = probe_spec_compile(&probe_spec, &target, match, &source);

	out.size = 0;
	if (err || match->reason)
		buf_add_str(&out, match->reason ?: error_message());
	else if (probe_spec.failing)
		buf_add_dec(&out, match->hook_flags, 1);
	else if (((struct rec_source *)probe_spec.records.data)->nr_values)
		buf_add_str(&out, probe_spec.records.data +
					  sizeof(struct rec_source) + 2);
	probe_spec_free(&probe_spec);
	target_free(&target);
	debug_free(&debug);
	return buf_str(&out);
}

#define VALUE(target, argument) compile(target, (struct probe_spec){}, argument)
#define FILTER(target, test) \
	compile(target, (struct probe_spec){ .filter = test }, NULL)
#define FAILING(target) \
	compile(target, (struct probe_spec){ .failing = true }, NULL)

TEST(registers_have_their_types)
{
	make_files();
	EXPECT_STREQ("r$retval", VALUE("r:status", NULL));
	EXPECT_STREQ("u$retval", VALUE("r:mask", NULL));
	EXPECT_STREQ("", VALUE("r:outer", NULL));
	EXPECT_STREQ("s$arg2", VALUE("mask", "$arg2"));
	EXPECT_STREQ("x$arg3", VALUE("mask", "$arg3"));
	EXPECT_STREQ("x$arg4", VALUE("mask", "$arg4"));
	EXPECT_STREQ("u$arg1", VALUE("mask", "$arg1:u8"));
	EXPECT_STREQ("r$retval", FILTER("r:status", "$retval < 0"));

	EXPECT_HAS("outer is void", VALUE("r:outer", "$retval"));
	EXPECT_HAS("32 bits; leave out the type, or write :s32",
		   FILTER("r:status", "$retval:s64 < 0"));
	EXPECT_HAS("declared with 8 bits", VALUE("mask", "$arg2:u32"));
	EXPECT_HAS("never negative", FILTER("r:mask", "$retval < 0"));
}

TEST(a_root_fails_by_its_type)
{
	make_files();
	EXPECT_EQ(STK_HOOK_F_RESULT_INT, atoi(FAILING("status")));
	EXPECT_EQ(STK_HOOK_F_RESULT_LONG, atoi(FAILING("pointer")));
	EXPECT_EQ(STK_HOOK_F_RESULT_LONG, atoi(FAILING("address")));
	EXPECT_HAS("returns void", FAILING("outer"));
	EXPECT_HAS("returns unsigned int", FAILING("mask"));
}

static const char *list(struct debug *debug, const char *module, u64 address)
{
	const struct spot spot = { .function = "status",
				   .module = module,
				   .address = address };
	static struct buf lines;

	lines.size = 0;
	if (debug_list(debug, &spot, &lines))
		return error_message();
	return lines.data;
}

TEST(a_vmlinux_that_is_rewritten_is_given_up)
{
	struct debug debug = { .live_root = scratch("") };
	u64 address;
	int status;

	make_files();
	address = linked("status");
	EXPECT_HAS("int code", list(&debug, "", address));
	ASSERT_EQ(0, run(": >vmlinux")->status);
	EXPECT_HAS("vmlinux has been rewritten", list(&debug, "", address));
	debug_free(&debug);

	/* As if it had happened between two checks. */
	if (!fork()) {
		mute_notices();
		raise(SIGBUS);
		_exit(0);
	}
	wait(&status);
	EXPECT_EQ(W_EXITCODE(1, 0), status);
}

/* As it is just before its init runs: in kallsyms, and not in /sys. */
static u64 load_module(struct debug *debug, u64 base)
{
	run("nm -n demo.ko | while read at type name; do "
	    "printf '%%x %%s %%s\\t[demo]\\n' $((0x$at + %llu)) $type $name; done >proc/kallsyms",
	    base);
	debug_forget_module(debug, "demo");
	debug_set_build_id(debug, "demo", ID, strlen(ID));
	return strtoull(run("grep status proc/kallsyms")->out, NULL, 16);
}

TEST(a_module_keeps_its_old_contents_until_it_is_loaded_again)
{
	struct debug debug = { .live_root = scratch("") };
	u64 address;

	make_files();
	address = load_module(&debug, 0x7000);
	EXPECT_HAS("int code", list(&debug, "demo", address));
	ASSERT_EQ(0, run("cp demo.ko copy && : >demo.ko")->status);
	EXPECT_HAS("int code", list(&debug, "demo", address));

	ASSERT_EQ(0, run("cp copy demo.ko")->status);
	address = load_module(&debug, 0x9000);
	EXPECT_HAS("int code", list(&debug, "demo", address));
	debug_free(&debug);
}

TEST(an_out_of_tree_module_is_in_no_debug_package)
{
	struct debug debug = { .live_root = scratch("") };
	u64 address;

	make_files();
	address = load_module(&debug, 0x7000);
	ASSERT_EQ(0, run("strip -g demo.ko && mkdir -p sys/module/demo && "
			 "echo OE >sys/module/demo/taint")
			     ->status);
	EXPECT_HAS(
		"out-of-tree module; build it with -g, and name the directory of the unstripped demo.ko",
		list(&debug, "demo", address));
	debug_free(&debug);
}

TEST(a_line_that_was_duplicated_is_a_lower_bound)
{
	struct debug debug = { .live_root = scratch("") };
	struct target target;

	make_files();
	mute_notices();
	ASSERT_EQ(0, target_parse(&target, "driver.c:45", STK_HOOK_ENTRY, 0));
	ASSERT_EQ(0, debug_find_line(&debug, &target));
	fflush(stderr);
	EXPECT_HAS(
		"lower bound, unless it is a macro: it also begins at drain+0x",
		run("cat stderr")->out);
	target_free(&target);
	debug_free(&debug);
}

TEST(a_thumb_kernel_is_disassembled_as_such)
{
	const struct {
		struct rec_code head;
		u8 code[FUNCTION_SIZE];
		char names[8];
	} record = {
		{ { REC_CODE, CODE_THUMB, sizeof(record) },
		  0x8000,
		  FUNCTION_SIZE,
		  0 },
		{ 0x10, 0xb5, 0x01, 0x20, 0x10, 0xbd },
		"hot",
	};

	make_begin("a", "command=profile machine=armv7l word-bits=32");
	make_symbol(0x8002, "hot", "", 0);
	make_record(&record.head.header);
	make_event(1);
	make_stack(0, STK_MARK_EXACT, 0x8002);
	make_end();
	EXPECT_HAS("push    {r4, lr}\n100.0",
		   run("stkctl annotate a hot")->out);
}

TEST_HARNESS_MAIN
