// SPDX-License-Identifier: GPL-2.0
/* The demo, and each example of --help and of the README, runs and ends well. */
/* guest-programs: native go java */
/* guest-packages: linux-perf:amd64 libcapstone4 */
/* guest-files: README.md scripts/in-guest/demo tests/fuzz/seeds/vmcore/big-32 */
#include "lib/guest.h"
#include "lib/native.h"

#define NEED_DEBIAN()                                            \
	SKIP_UNLESS(                                             \
		matches(read_file("/proc/sys/kernel/osrelease"), \
			"^6\\.1\\..*-amd64$"),                   \
		"the examples name functions and types of Debian's 6.1 for x86-64")

/* A sed script: what a reader would put in. set_the_scene() makes the rest of what they name. */
static char *stand_ins;

static void start_programs(void)
{
	struct run *go = spawn("exec gofix");
	struct run *jvm = spawn(
		"exec /usr/lib/jvm/java-17-*/bin/java -Xint -XX:+UseSerialGC -Xmx32m -cp /usr/share/javafix Fixture");

	WAIT_UNTIL(matches(peek(go), "^ready$") &&
		   matches(peek(jvm), "^ready$"));
	stand_ins = format(
		"s/4711/%d/; t; s/1234/%d/; t; s/4242/%d/; t; /report/s/ext4_fill_super/fx_root/; s/ext4/stk_fixture/; "
		"/annotate/s/\\(tcp_sendmsg\\|parse_\\*\\)/fx_spin/; s/function memcpy/function fx_spin/",
		start_ready(NATIVE "known threads 2"), go->pid, jvm->pid);
}

static void set_the_scene(void)
{
	struct run *run;

	start_programs();
	write_file("/usr/bin/ssh", "#!/bin/sh\nshift; exec \"$@\"\n");
	write_file("/usr/bin/make",
		   "#!/bin/sh\nexec " NATIVE "known call 100\n");
	run = capture("profile -o model.stk");
	fx(FX_TREE, 300000, 0);
	stop(run);
	run = capture("funcgraph --why -o bad.stk fx_root");
	fx(FX_TREE, 0, 0);
	stop(run);
	succeed(spawn("cp bad.stk good.stk"));
	/* Each piece of that seed is the start of a page. */
	succeed(spawn(
		"for page in 0 1 2 3 4; do dd if=/usr/share/stk/tests/fuzz/seeds/vmcore/big-32 "
		"bs=768 skip=$page count=1 | dd bs=4096 conv=sync; done >vmcore && cp vmcore guest.mem"));
	run = capture("watch --on fx_root --count 1 --dir spikes");
	fx(FX_TREE, 0, 0);
	succeed(run);
	succeed(spawn(
		"chmod +x /usr/bin/ssh /usr/bin/make && mkdir -p board && cp /usr/bin/make test && "
		"cp " NATIVE "known server && echo 'a;b 1' >before.txt && "
		"perf record -g -- sha1sum /usr/bin/stkctl"));
}

static bool is_waiting_for_ctrl_c(struct run *run)
{
	return matches(peek(run), "^Tracing ") ||
	       matches(peek_errors(run), "^stkctl: (tracing|watching)");
}

static void run_example(struct __test_metadata *_metadata, const char *example)
{
	struct run *run;

	write_file("example", example);
	succeed(spawn(
		"sed -i '%s' example && for name in run old new a b night; do cp model.stk $name.stk; done",
		stand_ins));
	run = spawn("set -o pipefail; . ./example </dev/null");
	WAIT_UNTIL(has_ended(run) || is_waiting_for_ctrl_c(run));
	if (!strstr(example, " -- ") && !has_ended(run)) {
		fx(FX_TREE, 50000, 0);
		/* The first of a pipe is the one that captures. */
		finish(spawn(
			"kill -INT $(pidof stkctl | tr ' ' '\\n' | sort -n | head -n 1)"));
	}
	if (finish(run)->status)
		TH_LOG("%s: %s", example, run->err);
	EXPECT_EQ(0, run->status);
}

static const char *examples_of_help(void)
{
	const char *examples = "";
	char *help;

	help = succeed(spawn("stkctl --help; for c in $(stkctl --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'); "
			     "do stkctl $c --help; done"))
		       ->out;
	for_each_line(line, help) {
		if (!matches(line, "^  (stkctl|ssh|perf) "))
			continue;
		/* What it is for follows a gap. */
		line += 2;
		if (strstr(line, "  "))
			*strstr(line, "  ") = '\0';
		examples = format("%s%s\n", examples, line);
	}
	return examples;
}

/* After a prompt, or whole in a table's last cell. */
static char *examples_of_the_readme(void)
{
	return succeed(spawn("sed -n 's/\\\\|/|/g; s/^# \\(stkctl .*\\)/\\1/p; s/^|.* | `\\([^`]*stkctl [^`]*\\)` |$/\\1/p' "
			     "/usr/share/stk/README.md"))
		->out;
}

TEST(the_demo_has_whole_stacks_with_names)
{
	char *out;

	NEED_DEBIAN();
	out = succeed(spawn("/usr/share/stk/scripts/in-guest/demo"))->out;
	ASSERT_MATCH(
		out,
		"^  send\n  place_order\n  main\n(  .*\n)*  _start\n    3$");
	ASSERT_MATCH(out, "<title>median_offer ");
	ASSERT_NO_MATCH(stkctl("report --folded shop.stk")->out,
			"\\[unknown\\]");
	ASSERT_NO_MATCH(
		out, "^  \\[(unknown|stack cut)\\]|^stkctl: .*user stacks cut");
}

TEST(of_help_and_the_readme)
{
	const char *help, *readme, *done = "\n";

	NEED_DEBIAN();
	help = examples_of_help();
	readme = examples_of_the_readme();
	ASSERT_GT(count_of(help, "\n"), 60);
	ASSERT_GT(count_of(readme, "\n"), 10);

	set_the_scene();
	for_each_line(line, format("%s%s", help, readme)) {
		if (strstr(done, format("\n%s\n", line)))
			continue;
		run_example(_metadata, line);
		done = format("%s%s\n", done, line);
	}
}

TEST_HARNESS_MAIN
