// SPDX-License-Identifier: GPL-2.0
/* Command lines that are settled before stkctl asks the kernel anything. */
#include <stk/version.h>

#include "kselftest_harness.h"

#include "lib/run.h"

static const struct {
	const char *words;
	int status;
	const char *says;
} refused[] = {
	{ "", 2, "name a command" },
	{ "frob", 2, "unknown command 'frob'" },
	{ "stackcount", 2, "needs TARGET" },
	{ "stackcount -Tz f", 2, "no option '-z'" },
	{ "stackcount f -p", 2, "--pid takes LIST" },
	{ "stackcount --json=1 f", 2, "--json takes no value" },
	{ "stackcount -p 1,,2 f", 2, "'' is not a process id" },
	{ "stackcount -p 4294967297 f", 2, "not a process id" },
	{ "stackcount -p $(seq -s, 65) f", 2, "at most 64" },
	{ "stackcount -c 3-1 f", 2, "not a CPU" },
	{ "stackcount -D 0 f", 2, "not a time for --duration" },
	{ "stackcount -i 1x f", 2, "not a time for --interval" },
	{ "stackcount --buffer 2G f", 2, "4K to 1G" },
	{ "stackcount -f --json f", 2, "both folded and json" },
	{ "stackcount -KU f", 2, "exclude each other" },
	{ "stackcount --all f", 2, "PROGRAM" },
	{ "stackcount f --", 2, "name a program" },
	{ "stackcount -K c:malloc", 2, "no kernel stack" },
	{ "stackcount c:malloc+4", 2, "offset" },
	{ "stackcount u:probe", 2, "lacks a file" },
	{ "stackcount --stack-size 1G f", 2, "from 1K to 8M" },
	{ "funcgraph c:malloc", 2, "user space" },
	{ "stackcount --flame /absent/x.svg f", 1, "cannot write /absent" },
	{ "stackcount --flame x.png f", 2, ".svg or .html" },
	{ "tasks --flame x.svg -o x.stk", 2, "in place of the flame graph" },
	{ "tasks --flame x.svg --json", 2, "both flame and json" },
	{ "flame --diff -", 2, "only once" },
	{ "profile --mode hot", 2, "not a mode" },
	{ "profile -F 0", 2, "from 1 to 10000" },
	{ "profile --waker", 2, "use --mode off-cpu" },
	{ "profile --mode wall -e hw:cycles", 2, "use --mode on-cpu" },
	{ "profile --mode memory -K", 2, "no kernel stack" },
	{ "profile --period 5", 2, "goes with -e" },
	{ "profile -e vfs_read -F 5", 2, "every call" },
	{ "profile 4711", 2, "does not expect" },
	{ "funcgraph sw:faults", 2, "is a counter" },
	{ "trace", 2, "needs TARGET" },
	{ "trace --filter 'age <= ' f", 2,
	  "column 8, at the end: expected a number" },
	{ "trace --filter 'a == 1 or b == 2' f", 2,
	  "column 8, at 'or b == 2'" },
	{ "trace --filter '(a == 1' f", 2, "column 8" },
	{ "trace --filter 'a = 1' f", 2, "column 3" },
	{ "trace --stack-if 'a ~ \"x' f", 2, "column 5" },
	{ "trace --arg '+8($arg1):u31' f", 2, "column 11" },
	{ "trace --arg 'a b' f", 2, "column 3" },
	{ "trace --filter \"$(printf '(%.0s' $(seq 99))\" f", 2, "too deeply" },
	{ "stackcount --filter a==1 --filter b==1 f", 2, "once" },
	{ "trace --stack --stack-if a==1 f", 2, "exclude each other" },
	{ "pstack 1 g", 2, "does not expect 'g'" },
	{ "funcgraph --step 'f*' f", 2, "one function" },
	{ "funcgraph mem:x", 2, "watchpoint" },
	{ "trace mem:x/3", 2, "bad length" },
	{ "trace mem:x:r", 2, "kind of access" },
	{ "trace --arg '((struct a)p)->b' f", 2, "column 11" },
	{ "funcgraph -m -1 f", 2, "not a depth" },
	{ "funcgraph r:f", 2, "not a whole function" },
	{ "funcgraph --summary --stack f", 2, "--summary" },
	{ "tasks --state Q", 2, "not a list of states" },
	{ "tasks --duration 1", 2, "no option '--duration'" },
	{ "tasks -- true", 2, "does not expect 'true'" },
	{ "pstack 12x", 2, "not a process id" },
	{ "report --sysroot /absent f", 1, "no directory" },
	{ "report --format pprof --json f", 2, "both pprof and json" },
	{ "report --format xml f", 2, "unknown format" },
	{ "report \"$(printf 'a\\nb')\"", 1, "cannot open a\\x0ab" },
	{ "report .", 1, "cannot read" },
	{ "report \"$STKCTL\"", 1, "not a recording" },
};

TEST(a_refusal_is_one_line)
{
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		const struct result *result = run("stkctl %s",
						  refused[i].words);

		EXPECT_EQ(refused[i].status, result->status);
		EXPECT_EQ(1, count_lines(result->err));
		EXPECT_STREQ("", result->out);
		EXPECT_NE(NULL, strstr(result->err, refused[i].says))
		{
			TH_LOG("%s: %s", refused[i].words, result->err);
		}
	}
}

TEST(help_and_version)
{
	static const char *const commands[] = {
		"",	   "stackcount", "funcgraph", "tasks",	"report",
		"profile", "flame",	 "list",      "doctor", "watch",
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const struct result *result = run("stkctl %s --help",
						  commands[i]);

		EXPECT_EQ(0, result->status);
		EXPECT_NE(NULL, strstr(result->out, "\nExamples:\n  stkctl "));
	}
	EXPECT_STREQ("stkctl " STK_VERSION "\n", run("stkctl --version")->out);
	EXPECT_NE(NULL,
		  strstr(run("ln -s \"$STKCTL\" funcgraph; ./funcgraph -h")->out,
			 "-L, --tid LIST"));
}

TEST_HARNESS_MAIN
