// SPDX-License-Identifier: GPL-2.0
/* --symbols: reading its files, naming recordings and logs, and refusing another kernel's. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"

#define MAP                                    \
	"0000000000000000 A zero\n"            \
	"                 U undefined\n"       \
	"ffffffff81000000 T _stext\n"          \
	"ffffffff81000100 T ret_from_fork\n"   \
	"ffffffff81000200 T __outer\n"         \
	"ffffffff81000200 T __section_start\n" \
	"ffffffff81000200 W weak\n"            \
	"ffffffff81000200 t outer\n"           \
	"ffffffff81000210 t $x\n"              \
	"ffffffff81000300 t schedule\n"        \
	"ffffffff81000400 T fput\n"            \
	"ffffffff81000500 T schedule\n"        \
	"ffffffff81000600 T _etext\n"          \
	"ffffffff81000700 D data\n"            \
	"ffffffff81000800 T _sinittext\n"      \
	"ffffffff81000800 t start_kernel\n"    \
	"ffffffff81000900 T _einittext\n"

#define NAMED "start_kernel;[unknown];outer;schedule 1\n"
#define KASLR 0x1e200000ULL

static void save_text(const char *name, const char *text)
{
	save(scratch(name), text, strlen(text));
}

/* A recording of MAP's kernel, which lies @shift higher. */
static void make_recording(const char *name, u64 shift, const char *more)
{
	const u64 frames[] = { IN(5, 8) + shift, IN(2, 0x20) + shift,
			       IN(7, 8) + shift, IN(8, 8) + shift };
	struct buf __free(buf) text = {};

	buf_printf(
		&text,
		"command=tasks nameless %s landmarks=fput:0x%llx,schedule:0x%llx",
		more, AT(4) + shift, AT(5) + shift);
	make_begin(name, buf_str(&text));
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		make_symbol(frames[i] - 1, "", "", 0);
	make_event(1);
	make_list(STK_PART_KSTACK, 0, frames, sizeof(frames));
	make_end();
}

static void expect_error(struct __test_metadata *_metadata, const char *command,
			 const char *part)
{
	const struct result *result = run("%s", command);

	EXPECT_EQ(1, result->status);
	EXPECT_STREQ("", result->out);
	EXPECT_HAS(part, result->err);
}

#define EXPECT_ERROR(command, part) expect_error(_metadata, command, part)
#define REPORT "stkctl report --folded --symbols "
#define FLAME "stkctl flame --folded --symbols "

TEST(a_recording_gets_the_names_that_kallsyms_would_give)
{
	const struct result *result;

	save_text("map", MAP);
	make_recording("plain", 0, "machine=x86_64");
	make_recording("moved", KASLR, "machine=x86_64");
	EXPECT_HAS(NAMED, run(REPORT "map plain")->out);
	EXPECT_HAS(NAMED, run(FLAME "map moved")->out);
	EXPECT_HAS("outer;schedule 2\n", run(REPORT "map plain moved")->out);
	result = run("stkctl report --symbols map moved");
	EXPECT_HAS(" schedule+0x8/0x100\n outer+0x20/0x100\n", result->out);
	EXPECT_EQ(NULL, strstr(result->err, "--symbols"));
	EXPECT_HAS("has no kallsyms", run("stkctl report plain")->err);
	EXPECT_HAS("has no kallsyms", run("stkctl flame --folded plain")->err);
}

/* nm gives a 32-bit MIPS kernel 64-bit addresses. */
TEST(addresses_with_their_sign_extended)
{
	save_text("map", MAP);
	make_recording("mips", -0xffffffff00000000, "machine=mips");
	EXPECT_HAS(NAMED, run(REPORT "map mips")->out);
}

TEST(a_map_as_people_save_it)
{
	static const char *const ways[] = {
		"sed 's/$/\\r/' map",
		"tr '\\n' '\\r' <map",
		"printf '\\357\\273\\277'; cat map",
		"printf '\\377\\376'; sed 's/$/\\r/' map | iconv -t UTF-16LE",
		"printf '\\376\\377'; iconv -t UTF-16BE map",
		"sed 's/^/  /; s/ /\\t/g; G' map",
		"tac map | head -c -1",
		"seq -f '%016g a padding' 9999; cat map",
	};

	save_text("map", MAP);
	make_recording("plain", 0, "machine=x86_64");
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		EXPECT_HAS(
			NAMED,
			run("(%s) | " REPORT "/dev/stdin plain", ways[i])->out);
}

TEST(what_is_no_map_is_refused)
{
	save_text("map", MAP);
	make_recording("plain", 0, "machine=x86_64");
	EXPECT_ERROR(REPORT "missing plain", "cannot open missing");
	EXPECT_ERROR(REPORT ". plain", "cannot read .");
	EXPECT_ERROR(REPORT "/dev/zero plain",
		     "neither a System.map nor a vmlinux");
	EXPECT_ERROR("gzip <map >packed; " REPORT "packed plain",
		     "neither a System.map nor a vmlinux");
	EXPECT_ERROR(REPORT "/dev/null plain", "give a whole System.map");
	EXPECT_ERROR("head -12 map >cut; " REPORT "cut plain",
		     "give a whole System.map");
	EXPECT_ERROR("sed '8s/0200/020/' map >bad; " REPORT "bad plain",
		     "bad is damaged at line 8");
	EXPECT_ERROR("sed '8{N;s/\\n//}' map >bad; " REPORT "bad plain",
		     "bad is damaged at line 8");
	EXPECT_ERROR("printf '\\177ELF' >short; " REPORT "short plain",
		     "give a whole vmlinux");
	EXPECT_EQ(2, run(REPORT "map --symbols map plain")->status);
}

TEST(the_map_of_another_kernel_is_refused)
{
	save_text("map", MAP);
	make_recording("plain", 0, "machine=x86_64");
	EXPECT_ERROR(
		"sed s/0500/0504/ map >other; " REPORT "other plain",
		"other is not of the kernel that made plain: it would put schedule at 0xffffffff81000504, not at 0xffffffff81000500");
	EXPECT_ERROR("sed s/fput/fget/ map >other; " FLAME "other plain",
		     "it has no function fput");

	/* KASLR moves by whole pages, and 32-bit ARM has none. */
	make_recording("grown", 0x40, "machine=x86_64");
	EXPECT_ERROR(REPORT "map plain grown",
		     "not of the kernel that made grown");
	make_recording("arm", KASLR, "machine=armv7l");
	EXPECT_ERROR(REPORT "map arm", "it would put fput");
	EXPECT_ERROR(REPORT "map \"$top\"/tests/samples/tasks.stk",
		     "nothing tells whether map is of");
}

/* It has MAP's layout, and a call ends 8 and 0x20 bytes into each function. */
static void make_vmlinux(void)
{
	save_text(
		"kernel.s",
		".macro function name\n"
		".balign 0x100, 0x90; .type \\name, @function; \\name:\n"
		".fill 3, 1, 0x90; call _stext; .fill 19, 1, 0x90; call _stext; nop\n"
		".endm\n"
		".globl _stext, fput, schedule; _stext: nop\n"
		".irp name, ret_from_fork, outer, other, fput, schedule\n"
		"function \\name\n"
		".endr\n"
		".balign 0x100; _etext: .fill 0x200; _sinittext:\n"
		"function start_kernel\n"
		"_einittext: nop\n"
		".data; linux_banner: .asciz \"Linux version 6.1.0 #1 Mon Jan  1\\n\"\n");
	if (run("gcc -nostdlib -static -no-pie -Wl,-Ttext-segment=0xffffffff80000000,-Ttext=0xffffffff81000000,-e_stext,--build-id=0xabcdef01 kernel.s -o vmlinux")
		    ->status)
		abort();
}

TEST(a_vmlinux_must_have_the_build_id_too)
{
	make_vmlinux();
	make_recording("same", KASLR, "build-id=abcdef01");
	make_recording("other", KASLR, "build-id=abcdef02");
	make_recording("none", KASLR, "machine=x86_64");
	EXPECT_HAS(NAMED, run(REPORT "vmlinux same")->out);
	EXPECT_HAS(NAMED, run(REPORT "vmlinux none")->out);
	EXPECT_ERROR(REPORT "vmlinux other",
		     "its build id is abcdef01, not abcdef02");
	EXPECT_ERROR("strip -o bare vmlinux; " REPORT "bare same",
		     "not stripped");
}

/* Appends the dump of some tasks, as x86 prints it, from a kernel that lies @shift higher. */
static void add_tasks(struct buf *log, int count, u64 shift)
{
	while (count--)
		buf_printf(
			log,
			"[    9.000001] task:sleep           state:S stack:0     pid:7     ppid:1      flags:0x00000000\n"
			"[    9.000002] Call Trace:\n"
			"[    9.000003]  0x%llx\n"
			"[    9.000004]  ? 0x%llx\n"
			"[    9.000005]  0x%llx\n"
			"[    9.000006]  0x%llx\n",
			IN(5, 8) + shift, IN(4, 1) + shift, IN(2, 0x20) + shift,
			IN(1, 1) + shift);
}

static void make_log(const char *before, u64 shift, const char *after)
{
	struct buf __free(buf) log = {};

	buf_add_str(&log, before);
	add_tasks(&log, 4, shift);
	buf_add_str(&log, after);
	save_text("log", buf_str(&log));
}

#define LOGGED "sleep;ret_from_fork;outer;schedule 4\n"

TEST(a_log_gets_names_wherever_the_kernel_lies)
{
	save_text("map", MAP);
	make_log("", 0, "");
	EXPECT_STREQ(LOGGED, run(FLAME "map log")->out);
	make_log("", KASLR, "");
	EXPECT_STREQ(LOGGED, run(FLAME "map log")->out);

	/* A call may end its function, and an interrupt may come at a function's start. */
	make_log(
		"", 0,
		"task:busy state:R stack:0 pid:8 ppid:1 flags:0x0\nCall Trace:\n"
		"RIP: 0010:0xffffffff81000400\n 0xffffffff81000300\n 0xffffffffc0001000\n");
	EXPECT_HAS("busy;0xffffffffc0001000;outer;fput 1\n",
		   run(FLAME "map log")->out);
}

/* ARM prints both ends of each call, and has no KASLR. */
TEST(a_log_of_32_bit_arm)
{
	save_text("map", MAP);
	save_text(
		"log",
		"task:init            state:S stack:0     pid:1     ppid:0      flags:0x00000000\n"
		"Function entered at [<c1000408>] from [<c1000508>]\n"
		"Function entered at [<c1000508>] from [<c1000200>]\n");
	EXPECT_STREQ("init;outer;schedule;fput 1\n",
		     run("sed s/ffffffff8/c/ map >arm; " FLAME "arm log")->out);
	EXPECT_ERROR("sed s/ffffffff8/d/ map >arm; " FLAME "arm log",
		     "only 0 of 1 tasks");
}

TEST(a_log_must_fit)
{
	struct buf __free(buf) boot = {};

	save_text("map", MAP);
	make_log("", 0x100, "");
	EXPECT_ERROR(
		FLAME "map log",
		"map is not of the kernel that wrote log: with it, only 0 of 4 tasks would be in schedule()");
	make_log("", 0, "Workqueue: events 0xffffffff81000400\n");
	EXPECT_STREQ(LOGGED, run(FLAME "map log")->out);
	make_log("", 0x10, "Workqueue: events 0xffffffff81000410\n");
	EXPECT_ERROR(FLAME "map log",
		     "no function would begin at 0xffffffff81000410");
	add_tasks(&boot, 3, KASLR);
	make_log(buf_str(&boot), 0, "");
	EXPECT_ERROR(FLAME "map log", "several boots");
}

TEST(a_vmlinux_is_held_to_the_banner_and_the_calls_of_a_log)
{
	make_vmlinux();
	make_log("Linux version 6.1.0 #1 Mon Jan 1\n", KASLR,
		 "Linux version 6.2.0 #1\n");
	EXPECT_STREQ(LOGGED, run(FLAME "vmlinux log")->out);
	make_log("Linux version 6.1.0 #2 Mon Jan  1\n", KASLR, "");
	EXPECT_ERROR(FLAME "vmlinux log",
		     "the log is of \"Linux version 6.1.0 #2");
	make_log("", KASLR + 4, "");
	EXPECT_ERROR(FLAME "vmlinux log", "return addresses follow no call");
}

TEST(a_log_with_names_is_left_as_it_is)
{
	struct buf __free(buf) folded = {};
	const struct result *result;

	save_text("map", MAP);
	result = run(FLAME "map \"$top\"/tests/samples/text/sysrq-x86.txt");
	EXPECT_STREQ(load("tests/samples/text/sysrq-x86.folded", &folded),
		     result->out);
	EXPECT_HAS("map was not used", result->err);
}

TEST_HARNESS_MAIN
