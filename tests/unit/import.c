// SPDX-License-Identifier: GPL-2.0
/* Reading other tools' text: samples, small cases, and what must be refused. */
#include <fcntl.h>
#include <glob.h>

#include "kselftest_harness.h"

#include "import/import.h"
#include "import/input.h"
#include "lib/run.h"

/* A row leaves out what it does not expect. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define SAMPLES "tests/samples/"
#define FOLD "stkctl flame --folded "

#define TASK "task:a state:S stack:0 pid:1 ppid:0 flags:0x0\n"
#define LOGGED(prefix) prefix TASK prefix "Call Trace:\n" prefix " f+0x1/0x9\n"

static const struct result *fold(const char *text)
{
	save(scratch("in"), text, strlen(text));
	return run(FOLD "in");
}

static int import(struct profile *profile, const char *path)
{
	int fd = open(path, O_RDONLY);
	int err = import_text(profile, fd, "in", &(struct buf){}, NULL);

	close(fd);
	return err;
}

TEST(each_sample_gives_its_stacks)
{
	struct buf expected = {};
	glob_t files;

	ASSERT_EQ(0, glob(SAMPLES "text/*.folded", 0, NULL, &files));
	EXPECT_LE(28, files.gl_pathc);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *path = files.gl_pathv[i];
		int stem = strlen(path) - strlen(".folded");

		EXPECT_STREQ(load(path, &expected),
			     run(FOLD "<\"$top/%.*s.txt\"", stem, path)->out);
	}
}

TEST(folded_files_as_people_save_them)
{
	struct buf clean = {};
	glob_t files;

	buf_add_str(&clean,
		    run("sort \"$top/" SAMPLES "folded/clean.txt\"")->out);
	ASSERT_EQ(0, glob(SAMPLES "folded/same-*.txt", 0, NULL, &files));
	EXPECT_EQ(6, files.gl_pathc);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const struct result *result = run(FOLD "\"$top/%s\" | sort",
						  files.gl_pathv[i]);

		EXPECT_STREQ(buf_str(&clean), result->out);
		EXPECT_STREQ("", result->err);
	}
	EXPECT_EQ(0, run("cp \"$top/" SAMPLES "folded/names.txt\" in; " FOLD
			 "in | sort >ours; sort in | cmp - ours")
			     ->status);
	EXPECT_HAS("broken.txt, line 3: ",
		   run(FOLD "\"$top/" SAMPLES "folded/broken.txt\"")->err);
}

TEST(own_text_gives_what_the_recording_does)
{
	static const char *const names[] = { "tasks", "armhf-tasks",
					     "armhf-stackcount" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_EQ(
			0,
			run("s=\"$top/" SAMPLES "%s\"; " FOLD "$s.txt >a; " FOLD
			    "$s.stk | sed 's/+0x[0-9a-f]*//g' | cmp - a && test -s a",
			    names[i])
				->status);
	}
}

static const struct {
	const char *text;
	const char *stacks;
	const char *remark;
} accepted[] = {
	{ "a;b 1\ra;c 2\r", "a;b 1\na;c 2\n" },
	{ "$ profile -f 5\n^C\033[31ma\033[m;b 1\n", "a;b 1\n" },
	{ "a\\x3bb;c_[k];d\xc2\xa0x 1\n", "a\\x3bb;c_[k];d\xc2\xa0x 1\n" },
	{ "[ld-2.31.so];kernel::f 1\n", "[ld-2.31.so];kernel::f 1\n" },
	{ " 4\na 18446744073709551611\n",
	  "[unknown] 4\na 18446744073709551611\n" },
	{ "a 1 2\nb 3 4\n", "a 1 2\nb 3 4\n", "two numbers" },
	{ "WARNING: 3 stack traces lost\na 1\n", "a 1\n",
	  "3 stack traces lost" },
	{ "\xc2\xa0 a;b\302\2403\n", "a;b 3\n" },
	{ "This is from Linux 6.1\na;b 1\nIO thread 2 3\n",
	  "IO thread 2 3\na;b 1\n", "left out 1 of 3" },
	{ "main;work 1.5\n", "main;work 1.5\n" },
	{ "a 0.1\na .2\nb 7\nb 1.25e+03\nc 5e-9\nd 3.0\n",
	  "a 0.3\nb 1257\nc 0.000000005\nd 3\n" },
	{ "a 0.30000000000000004\n", "a 0.3\n", "rounded to nine decimals" },
	{ "a 123456789012345.678\n", "a 123456789012345.7\n",
	  "rounded to 1 decimals" },
	{ "a;b 1\n[ 1.000000] perf: lowering the rate to 7\na;b 2\n", "a;b 3\n",
	  "left out 1 of 3" },

	/* perf script */
	{ "tmux: server 12/13 [001] 1.5: 7 cycles:P:\n"
	  "\t10 Lfoo;::run+0x1 (/tmp/perf-12.map)\n"
	  "\t20 f(int, void (*)(int)) (/bin/a (deleted))\n",
	  "tmux: server;f(int, void (*)(int));Lfoo\\x3b::run 7\n" },
	{ "worker 2\n\t              10 f(int)\n\n", "worker 2;f(int) 1\n" },
	{ "tmux: server    12 cycles:\n\t              10 f\n",
	  "tmux: server;f 1\n" },
	{ "a 1 1.5: 2 cpu_core/cycles/:\n\t10 f\n\na 1 1.6: 3 cpu_atom/cycles/:\n\t10 f\n",
	  "a;f 5\n" },
	{ "a 1 1.5: e:\n        ffffffff81000000 f ([kernel.kallsyms])\n",
	  "a;f 1\n" },
	{ "              dd 1 [000] 1.5: wq:run: work ffff888000000000 of 3\n",
	  "dd 1\n" },
	{ "           52b920 f\n           52b924 f\n", "f 2\n" },
	{ "\n\t              10 f\n\t              20 g\n\n", "g;f 1\n" },
	{ "a 1 1.4: PERF_RECORD_LOST lost 9\na 1 1.5: e:\n\t10 f\n", "a;f 1\n",
	  "perf lost samples: 9;" },
	{ "a 1 1.5: e:\n\t10 f\n\na 1 1.6: x:y:\n\t10 f\n", "a;f 1\n",
	  "only e, and not 1 of x:y" },
	{ "a 1 1.5: e:\n\tffffffffc0001010 bpf_prog_f+0x10 (bpf_prog_f)\n\n"
	  "a 1 1.6: e:\n\tffffffffc0001020 bpf_prog_f (bpf_prog_f)\n",
	  "a;bpf_prog_f 2\n" },
	{ "a 1 1.5: e:\n\t10 f+0x1 (libf.so.1)\n\t20 run (init.lua:3)\n",
	  "a;run (init.lua:3);f 1\n" },
	{ "a 1 1.5: 401000 main (/bin/a)\n", "a;main 1\n" },
	{ "a 1 1.5: e:\n\t10 f+0x1 (/bin/a)login:\n\t20 g+0x1 (/bi",
	  "a;[stack line lost];g;f 1\n", "has lost lines" },
	{ "java 3244 cycles:\nffffffff81000000 f ([kernel.kallsyms])\n",
	  "java;f 1\n" },
	{ "a 1 1.5: e:\n\t10 f\n\t   garbage\n", "a;[stack line lost];f 1\n",
	  "has lost lines" },
	{ "dd 1 1.5: e:\n10 f\ndd 1 1.6: e:\n10 f\n", "dd;f 2\n" },
	{ "                      10 f\n                      20 g\n\n"
	  "                      10 f\n",
	  "f 1\ng;f 1\n" },
	{ "a 1 1.5: e:\n\t10 f\nlogin: \t20 g (/bin/a)\n\t30 h\n",
	  "a;h;[stack line lost];f 1\n",
	  "has lost lines, each marked in it: 1" },
	{ "a\n\t              10 f\n\nhello\n", "a;f 1\n",
	  "the first is line 4" },

	/* SystemTap, BCC and bpftrace */
	{ " 0x10 : f+0x1/0x9 [kernel]\n\n 0x10 : f+0x2/0x9 [kernel]\n",
	  "f 2\n" },
	{ "f+0x1 [a]\nmain+0x2 [a]\n\t3\n", "main;f 3\n" },
	{ "\xc2\xa0 f\n\xc2\xa0 g\n\xc2\xa0   3\n", "g;f 3\n" },
	{ "  f\n  g\n    a [1/2]\n    asleep\n    woken by\n  h\n  i\n    b [3/4]\n    5\n",
	  "a/2;[asleep];g;f;--;h;i;b/4 5\n" },
	{ "f\n  g\n    3\n\n  h\n    1\n", "g;f 3\nh 1\n" },
	{ "    f\n    -                dd (12)\n        3\n", "dd;f 3\n" },
	{ "  f\nlogin:   g\n  h\n    3\n", "h;[stack line lost];f 3\n",
	  "has lost lines" },
	{ "Results (first run)\n\n  f\n    3\n", "f 3\n", "left out 1 of 4" },
	{ "42\nhello\n\n  f\n    3\n", "f 3\n", "left out 2 of 5" },
	{ "@[]: 2\n@[\n    f+1\n]: 3\n", "[unknown] 2\nf 3\n" },
	{ "@[, a b]: 2\n@x[c]: 9\n", "a b 2\n", "has no stack: 1" },
	{ "@[c, 7,\n    g+1\n    main+2\n,\n    f+3\n]: 3\n",
	  "c;7;main;g;f 3\n" },
	{ "@[\n\t4000 g+1 (/bin/a)\n,\n\tffffffff81000000 f+3\n]: 3\n",
	  "g;f 3\n" },
	{ "@a[\n    f+1\n]: 3\n@b[\n    f+1\n]: 4\n", "f 3\n",
	  "only @a, and not 1 of @b" },

	/* Logs */
	{ LOGGED("Mar  3 04:05:06 box kern.info kernel: [ 1.5] "), "a;f 1\n" },
	{ LOGGED("[    1.500000] box kernel: "), "a;f 1\n" },
	{ LOGGED("kern  :info  : 2026-03-03T04:05:06,637624+00:00 "),
	  "a;f 1\n" },
	{ "[ 1.000000] app.1           D23984 10244   4352 0x80000004\n[ 1.000001]  f+0x1/0x9\n",
	  "app.1;f 1\n" },
	{ "task:x\ny state:D stack:0 pid:1 ppid:0 flags:0x0\n f+0x1/0x9\n",
	  "y;f 1\n", "left out 1" },
	{ TASK "Call Trace:\n<Same stack as pid 3>\n",
	  "a;<Same stack as pid 3> 1\n" },
	{ LOGGED("node1 | "), "a;f 1\n" },
	{ LOGGED("[    1.500000] (0)[12:sh]"), "a;f 1\n" },
	{ LOGGED("6,512,1500000,-;"), "a;f 1\n" },
	{ LOGGED("\033[32m[  +0.000012] \033[0m"), "a;f 1\n" },
	{ LOGGED("") "eth0: up\n g+0x1/0x9 (P)\n", "a;g;f 1\n",
	  "left out 1 of 5 lines, which are no part of a stack; the first is line 4" },
	{ TASK
	  "[ 1.000000] Call Trace: [ 1.000001]  f+0x1/0x9 [ 1.000002]  g+0x1/0x9\n",
	  "a;g;f 1\n" },
	{ LOGGED("[ 1.000000] ") "other text[ 1.000001]  g+0x1/0x9eth0: up\n",
	  "a;g;f 1\n" },
	{ LOGGED("") "login: g+0x1/0x9\n h+0x1/0x9\n",
	  "a;h;[stack line lost];f 1\n",
	  "has lost lines, each marked in it: 1; the first is at line 4" },
	{ LOGGED("[ 1.000000] ") "[ 1.000001]  midother text\ndle+0x1/0x9\n",
	  "a;[stack line lost];f 1\n", "has lost lines" },
	{ LOGGED("") "** 9 printk messages dropped **\n g+0x1/0x9\n",
	  "a;[stack line lost];f 1\n", "perhaps whole tasks: 1" },
	{ TASK "Call Trace:\n <TASK>\n f+0x1/0x9\n",
	  "a;[stack line lost];f 1\n", "has lost lines" },
	{ LOGGED("") " ret_from_fork+0x1/0x9\ncalling  g+0x0/0x9 @ 1\n",
	  "a;ret_from_fork;f 1\n", "left out 1 of 5" },
	{ TASK " ? f+0x1/0x9\n", "a 1\n", "only '?' frames" },
	{ "sysrq: Show State\n" TASK "sysrq: Show Blocked State\n" TASK,
	  "a 2\n", "added up 2 dumps" },
};

TEST(small_cases)
{
	for (size_t i = 0; i < ARRAY_SIZE(accepted); i++) {
		const struct result *result = fold(accepted[i].text);

		EXPECT_STREQ(accepted[i].stacks, result->out);
		if (accepted[i].remark) {
			EXPECT_HAS(accepted[i].remark, result->err);
		} else {
			EXPECT_STREQ("", result->err);
		}
	}
}

static const struct {
	const char *text;
	const char *says;
} refused[] = {
	{ "[ 1.5] eth0: up\n", "holds no stacks" },
	{ "Call Trace:\n f+0x1/0x9\n", "no task's line" },
	{ "[  246.780435] RAX: ffffffffffffffda RBX: 0000000000000003 RCX: 0000000000452f3a\n",
	  "holds no stacks" },
	{ "CPU: 1 PID: 27130 Comm: a Not tainted\n f+0x1/0x9\n",
	  "no task's line" },
	{ "PERFILE2", "perf script" },
	{ "\x1f\x8b\x08", "zcat" },
	{ "\xff\xfeodd", "damaged UTF-16" },
	{ "hello\n", "line 1: there is no count" },
	{ "a 1\nb 2.5.1\n", "line 2: '2.5.1' is no count" },
	{ "a 1e30\n", "line 1: 1e30 is more" },
	{ "  f\n    1.200\n\n  g\n    1\n", "line 2: '1.200' is no count" },
	{ "a 1,000\n", "line 1: '1,000' is no count" },
	{ "a -1\n", "line 1: '-1' is no count" },
	{ "a 18446744073709551616\n", "line 1: 18446744073709551616 is more" },
	{ "a 18446744073709551615\nb 1\n", "line 2: the values add up" },
	{ "a 1 1.5: e:\n\t10 f\na 1 1.6:\n", "line 3: this is no sample" },
	{ "a 1 1.5: e:\n\t10 f\n\n\t10 g\n", "line 4: this frame belongs" },
	{ "a 1 1.5: 9 e:\n\t10 f\n\na 1 1.6: e:\n",
	  "line 4: this sample has no period" },
	{ " 0x10 : f+0x1/0x9\n\t3\n 0x10 : g+0x1/0x9\n",
	  "from line 3 has no count" },
	{ "  f\n    3\n\n  g\n\n  h\n    1\n", "from line 4 has no count" },
	{ "    f+1\n]: 3\n@[\n    f+1\n]: 3\n", "line 2: this ends an entry" },
	{ "@[\n    f+1\n]: 3\n@[\n    g+1\n", "from line 4 has no ']: value'" },
	{ "@[\n    f+1\n]:\n[2, 4) 3 |@|\n", "line 3: @ has no single value" },
};

TEST(bad_input_gets_one_line)
{
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		const struct result *result = fold(refused[i].text);

		EXPECT_EQ(1, result->status);
		EXPECT_STREQ("", result->out);
		EXPECT_EQ(1, count_lines(result->err));
		EXPECT_HAS(refused[i].says, result->err);
	}
	EXPECT_HAS("line 2: it holds a NUL",
		   run("printf 'a 1\\nb\\0c 1\\n' | " FOLD)->err);
}

TEST(strict_fails_on_a_loss_but_not_on_other_text)
{
	fold(LOGGED("") "eth0: up\n");
	EXPECT_EQ(0, run(FOLD "--strict in")->status);
	fold(LOGGED("") "login: g+0x1/0x9\n");
	EXPECT_EQ(3, run(FOLD "--strict in")->status);
}

TEST(limits)
{
#define DEEP "{ yes 'f;' | head -n %d | tr -d '\\n'; echo g 1; } | " FOLD
#define LONG "{ head -c %d /dev/zero | tr '\\0' f; echo ' 1'; } | " FOLD
	EXPECT_EQ(2 * MAX_FRAMES + 2, strlen(run(DEEP, MAX_FRAMES - 1)->out));
	EXPECT_HAS("more than 65536 frames", run(DEEP, MAX_FRAMES)->err);
	EXPECT_HAS(
		"more than 65536 frames",
		run("{ echo 'a 1 1.5: e:'; yes '\t10 f' | head -n %d; } | " FOLD,
		    MAX_FRAMES)
			->err);
	EXPECT_EQ(0, run(LONG, (MAX_LINE_MIB << 20) - 2)->status);
	EXPECT_HAS("longer than 16 MiB", run(LONG, MAX_LINE_MIB << 20)->err);
}

TEST(input_of_many_windows)
{
	/* Odd lengths, so that windows end inside lines and inside characters. */
	EXPECT_STREQ(
		"a;\xf0\x9f\x94\xa5 100000\n",
		run("yes 'a;\xf0\x9f\x94\xa5 1' | head -n 100000 | iconv -f UTF-8 -t UTF-16 | " FOLD)
			->out);
	EXPECT_STREQ(
		"a;f 1\n",
		run("{ yes 'usb 1-1: new device' | head -n 20000; printf '\\0\\n" LOGGED(
			    "") "'; } | " FOLD)
			->out);
}

/* A letter for each frame of the first stack, outermost first. */
static const char *kinds_of(const struct profile *profile)
{
	static char letters[64];
	u32 node = 0;

	do {
		letters[node] =
			"?tkujnRWA"[profile_at(profile, node + 1)->kind];
	} while (!profile_at(profile, ++node)->sides);
	letters[node] = '\0';
	return letters;
}

static const struct {
	const char *input; /* text, or a sample's name */
	const char *kinds;
	const char *unit;
} described[] = {
	{ "a;b_[j];c_[k];d 1\n", "?jk?" },
	{ "a;[asleep];b;-;c 1\n", "tAunk" },
	{ "a 1 1.5: 9 cycles:\n\tc0008000 f ([kernel.kallsyms])\n\t10 g (/tmp/perf-1.map)\n",
	  "tjk", "cycles" },
	{ "@[\n    f+1\n    ret_from_fork+2\n,\n    g+1\n, a]: 1\n", "tukk" },
	{ "perf-inlined", "tuuuuuu", "nanoseconds" },
	{ "perf-fields", "tuuukkkkkkkk", "samples" },
	{ "made-stap", "uukkk" },
	{ "bcc-stackcount", "tuuunkkkkkkkk", "calls" },
	{ "bcc-offcputime", "tkkkkkkkkkk", "microseconds" },
	{ "sysrq-armhf", "tkkkkkk", "threads" },
};

TEST(kinds_and_units)
{
	mute_notices();
	for (size_t i = 0; i < ARRAY_SIZE(described); i++) {
		const char *input = described[i].input;
		struct profile profile = {};
		char path[64];

		snprintf(path, sizeof(path), SAMPLES "text/%s.txt", input);
		save(scratch("in"), input, strlen(input));
		ASSERT_EQ(0,
			  import(&profile,
				 strchr(input, '\n') ? scratch("in") : path));
		EXPECT_STREQ(described[i].kinds, kinds_of(&profile));
		EXPECT_STREQ(described[i].unit ?: "", profile.unit ?: "");
		profile_free(&profile);
	}
}

/* What editors, mail, chats and consoles do to a text, as scripts for sed. */
static const char *const pastes[] = {
	"s/^/    /",
	"s/^/\\t/",
	"s/^/> > /",
	"s/^[ \\t]*//",
	"s/[ \\t]\\+/ /g",
	"s/\\t/        /g",
	"s/  \\+/\\t/g",
	"G",
	"1s/^[ \\t]*//",
	"1i Here is what I get:\n1i ```\n$a ```\n$a Any ideas about it?",
	"3~4i [  123.456789] pci 0000:00:01.0: link is up at 1000",
};

static const char *fold_here(const char *path, struct buf *out)
{
	int fd = open(scratch("out"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
	struct profile profile = {};
	int err = import(&profile, path);

	if (!err)
		err = profile_write_folded(&profile, fd, "out");
	close(fd);
	profile_free(&profile);
	return err ? error_message() : load(scratch("out"), out);
}

TEST(each_sample_as_people_paste_it)
{
	struct buf clean = {}, pasted = {};
	glob_t files;

	mute_notices();
	ASSERT_EQ(0, glob(SAMPLES "text/*.txt", 0, NULL, &files));
	ASSERT_EQ(0,
		  glob(SAMPLES "folded/clean.txt", GLOB_APPEND, NULL, &files));
	for (size_t i = 0; i < ARRAY_SIZE(pastes); i++) {
		ASSERT_EQ(
			0,
			run("s=\"$top/" SAMPLES
			    "\"; cp \"$s\"text/*.txt \"$s\"folded/clean.txt . && sed -i '%s' *.txt",
			    pastes[i])
				->status);
		for (size_t j = 0; j < files.gl_pathc; j++) {
			const char *path = files.gl_pathv[j];
			const char *expected = fold_here(path, &clean);
			const char *got = fold_here(scratch(basename(path)),
						    &pasted);

			if (strcmp(expected, got))
				printf("# %s, after %s:\n%s", path, pastes[i],
				       got);
			EXPECT_STREQ(expected, got);
		}
	}
}

/* Under the sanitizers: each sample cut at many places, and with a byte changed. */
TEST(damage_gives_stacks_or_an_error)
{
	static const char bytes[] = " \t\n[](),:;+@<0";
	struct buf text = {};
	glob_t files;

	mute_notices();
	ASSERT_EQ(0, glob(SAMPLES "text/*.txt", 0, NULL, &files));
	for (size_t i = 0; i < 100 * files.gl_pathc; i++) {
		struct profile profile = {};

		load(files.gl_pathv[i % files.gl_pathc], &text);
		text.size = 1 + random() % text.size;
		text.data[random() % text.size] =
			bytes[random() % strlen(bytes)];
		save(scratch("in"), text.data, text.size);
		error_set("none");
		if (import(&profile, scratch("in"))) {
			ASSERT_EQ(0, strncmp(error_message(), "in", 2));
		} else {
			ASSERT_LT(1, profile_size(&profile));
		}
		profile_free(&profile);
	}
}

TEST_HARNESS_MAIN
