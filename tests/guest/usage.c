// SPDX-License-Identifier: GPL-2.0
/* Bad input gets one line and arms nothing; and the commands that only inform. */
#include <sys/mount.h>
#include <sys/stat.h>
#include <stk/version.h>

#include "lib/guest.h"

enum {
	FAILED = 1,
	USAGE = 2
};

static void refused(struct __test_metadata *_metadata, int status,
		    const char *arguments, const char *cause)
{
	char *idle = armed_hooks();
	struct run *run = spawn("exec stkctl %s", arguments);

	ASSERT_FALSE(arms(run));
	ASSERT_EQ(status, run->status);
	ASSERT_STREQ("", run->out);
	ASSERT_EQ(1, count_of(run->err, "\n"));
	ASSERT_MATCH(run->err, format("^stkctl: .*(%s)", cause));
	ASSERT_STREQ(idle, armed_hooks());
}

#define REFUSED(...) refused(_metadata, __VA_ARGS__)

TEST(unknown_function)
{
	REFUSED(FAILED, "stackcount fx_laef", "fx_laef.*fx_leaf");
	REFUSED(FAILED, "stackcount fx_leaf 'fx_nothing*'", "fx_nothing");
	REFUSED(FAILED, "stackcount absent:mod:stk_fixture", "absent");
	REFUSED(FAILED, "list 'fx_nothing*'", "fx_nothing");
}

TEST(the_other_tools_letter_for_a_duration)
{
	REFUSED(USAGE, "funcgraph -D 2 fx_root", "other way round.* -d 2$");
	REFUSED(USAGE, "stackcount -d 2 fx_root", "other way round.* -D 2$");
}

TEST(unknown_root)
{
	NEED(TREE);
	REFUSED(FAILED, "funcgraph fx_rot", "fx_rot.*fx_root");
}

TEST(inlined_function)
{
	REFUSED(FAILED, "stackcount fx_site_inlined",
		"fx_site_inlined.*inlined");
}

TEST(unsafe_function)
{
	NEED(RETURN);
	REFUSED(FAILED, "stackcount r:pre_handler_kretprobe",
		"pre_handler_kretprobe");
	REFUSED(FAILED, "funcgraph pre_handler_kretprobe",
		"pre_handler_kretprobe");
}

TEST(bad_offset)
{
	NEED(OFFSET);
	REFUSED(FAILED,
		format("stackcount fx_branchy+%ld", fx(FX_BRANCH, 2, 0) - 1),
		"fx_branchy.*instruction");
	REFUSED(FAILED, "stackcount fx_branchy+0x10000", "fx_branchy");
}

TEST(bad_number)
{
	REFUSED(USAGE, "stackcount -p 12x fx_leaf", "12x");
	REFUSED(USAGE, "stackcount -p 99999999999 fx_leaf", "99999999999");
	REFUSED(USAGE, "stackcount --duration -1 fx_leaf", "-1");
	REFUSED(USAGE, "stackcount -i nan fx_leaf", "nan");
	REFUSED(USAGE, "stackcount --buffer 2G fx_leaf", "2G");
	REFUSED(USAGE, "stackcount --cpu 1-0 fx_leaf", "1-0");
	REFUSED(USAGE, "stackcount fx_leaf+0xzz", "0xzz");
	REFUSED(USAGE, "funcgraph -m deep fx_root", "deep");
	REFUSED(USAGE, "funcgraph --slower-than 5kg fx_root", "5kg");
	REFUSED(USAGE, "tasks --blocked-for soon", "soon");
}

TEST(wrong_usage)
{
	REFUSED(USAGE, "frobnicate", "frobnicate");
	REFUSED(USAGE, "stackcount", "target|TARGET");
	REFUSED(USAGE, "stackcount --frobnicate fx_leaf", "frobnicate");
	REFUSED(USAGE, "stackcount -K -U fx_leaf", "-K|-U");
	REFUSED(USAGE, "stackcount -r 'fx_('", "fx_\\(");
	REFUSED(USAGE, "tasks --state Q", "Q");
	REFUSED(USAGE, "tasks --chains --group", "--group");
	REFUSED(USAGE, "sched", "latency");
	REFUSED(USAGE, "sched replay", "replay.*latency");
	REFUSED(USAGE, "sched latency --sort size", "size.*worst");
	REFUSED(USAGE, "lock --kind mutex,futex", "futex.*rwsem");
	REFUSED(USAGE, "kmem --sort x", "live-bytes");
	REFUSED(USAGE, "stat --folded", "stackcount");
	REFUSED(USAGE, "stat --comm sh -e hw:cycles", "hw:cycles.*--comm");
	REFUSED(USAGE, "top -E 0", "'0'");
}

TEST(unknown_tracepoint_or_line)
{
	REFUSED(FAILED, "stackcount t:sched:absent", "tracepoint|CONFIG_");
	REFUSED(FAILED, "stackcount fs/absent.c:470", "fs/absent.c");
}

TEST(things_that_are_not_there)
{
	REFUSED(FAILED, "stackcount -p 4000000 fx_leaf", "4000000");
	REFUSED(FAILED, "stackcount --cgroup /absent fx_leaf",
		has_feature(STK_FEATURE_CGROUP) ? "absent" : "CONFIG_CGROUPS");
	REFUSED(FAILED, "tasks -o /absent/file", "/absent/file");
	REFUSED(FAILED, "report /absent", "/absent");
	REFUSED(FAILED, "report /bin/sh", "recording");
}

TEST(recording_that_cannot_be_made)
{
	NEED(ENTRY);
	REFUSED(FAILED, "stackcount -o /absent/file fx_leaf", "/absent/file");
}

TEST(program_that_is_not_there)
{
	struct run *run;

	NEED(OFFSPRING);
	run = stkctl_try("profile -K -- /absent");
	ASSERT_EQ(FAILED, run->status);
	ASSERT_MATCH(run->err, "^stkctl: .*/absent");
	ASSERT_EQ(0, module_references("stk"));
}

TEST(no_module)
{
	static const char *const commands[] = { "stackcount fx_leaf",
						"funcgraph fx_root", "tasks",
						"list" };
	struct run *runs[COUNT_OF(commands)], *doctor;

	/* The checks come later, so that a failure leaves stk loaded. */
	unload_module("stk");
	doctor = stkctl_try("doctor");
	for (int i = 0; i < COUNT_OF(commands); i++)
		runs[i] = stkctl_try("%s", commands[i]);
	load_module("stk");
	for (int i = 0; i < COUNT_OF(commands); i++) {
		ASSERT_EQ(FAILED, runs[i]->status);
		ASSERT_EQ(1, count_of(runs[i]->err, "\n"));
		ASSERT_MATCH(runs[i]->err, "not loaded.*stk-dkms.*insmod");
	}
	ASSERT_EQ(FAILED, doctor->status);
	ASSERT_MATCH(doctor->out, "^no .*insmod");
}

TEST(no_privilege)
{
	MUST(setuid(NOBODY));
	REFUSED(FAILED, "stackcount fx_leaf", "root");
	REFUSED(FAILED, "funcgraph fx_root", "root");
	REFUSED(FAILED, "tasks", "root");
}

TEST(full_disk)
{
	REFUSED(FAILED, "tasks -o /dev/full", "No space");
	REFUSED(FAILED, "tasks >/dev/full", "No space");
}

TEST(disk_that_fills_up_ends_a_capture)
{
	struct run *run;

	NEED(TREE);
	mkdir("small", 0700);
	MUST(mount("tmpfs", "small", "tmpfs", 0, "size=64k"));
	run = capture("funcgraph " FX_ONLY " -o small/file fx_caller_a");
	WAIT_UNTIL(fx(FX_CALLERS, 100, 0) || has_ended(run));
	MUST(umount("small"));
	ASSERT_EQ(FAILED, run->status);
	ASSERT_EQ(1, count_of(run->err, "No space"));
	ASSERT_MATCH(run->err, "small/file");
	ASSERT_EQ(0, module_references("stk"));
}

static void check_closed_pipe(struct __test_metadata *_metadata,
			      const char *arguments)
{
	struct run *run = spawn("(stkctl %s; echo status $? >&2) | head -n 1",
				arguments);

	WAIT_UNTIL(fx(FX_CALLERS, 10, 0) || has_ended(run));
	ASSERT_EQ(1, count_of(run->out, "\n"));
	ASSERT_MATCH(run->err, "^status 0$");
	for_each_line(line, run->err)
		ASSERT_MATCH(line, "^status|^stkctl: [0-9]+ events, 0 lost$");
	ASSERT_EQ(0, module_references("stk"));
}

TEST(closed_pipe)
{
	/* A board would refuse to fork with so many stacks. */
	write_file("/proc/sys/vm/overcommit_memory", "1");
	fx_park(500, 'S');
	check_closed_pipe(_metadata, "tasks");
	write_file("/proc/sys/vm/overcommit_memory", "0");
}

TEST(closed_pipe_ends_a_capture)
{
	NEED(ENTRY);
	check_closed_pipe(_metadata, "stackcount -i 0.1 fx_leaf");
	NEED(TREE);
	check_closed_pipe(_metadata,
			  "funcgraph --raw-times --include fx_leaf fx_caller_a");
}

TEST(list)
{
	char *all;

	NEED(ENTRY);
	all = stkctl("list")->out;
	ASSERT_STREQ("fx_caller_a\nfx_caller_b\n",
		     stkctl("list 'fx_caller*'")->out);
	ASSERT_STREQ("fx_leaf:mod:stk_fixture\n",
		     stkctl("list 'fx_le*:mod:stk_*'")->out);
	ASSERT_TRUE(strstr(all, "\nip_rcv\n"));
	ASSERT_NULL(strstr(all, ".cold\n"));
	ASSERT_NULL(strstr(all, "\n__pfx_"));
}

/* Whatever it lists, the other commands take. */
TEST(list_has_every_kind)
{
	char *all, *json;

	NEED(ENTRY);
	stkctl("list -o all");
	all = read_file("all");
	ASSERT_TRUE(strstr(all, "\nsw:page-faults\n"));
	ASSERT_EQ(has_feature(STK_FEATURE_TRACEPOINT),
		  !!strstr(all, "\nt:sched:sched_switch\n"));
	ASSERT_STREQ("r:fx_caller_a\nr:fx_caller_b\n",
		     stkctl("list 'r:fx_caller*'")->out);
	json = stkctl("list --json 'fx_caller*'")->out;
	ASSERT_EQ(2, check_json_lines(json));
	ASSERT_MATCH(
		json,
		"\"target\":\"fx_caller_a\",\"kind\":\"function\",\"module\":\"stk_fixture\"");
	ASSERT_MATCH(
		stkctl("stat -D 0.1 $(stkctl list 'r:fx_le*:mod:stk_*') $(stkctl list 'sw:page*')")
			->out,
		"sw:page-faults\n.* r:fx_leaf$");
}

TEST(doctor)
{
	char *out = stkctl("doctor")->out;
	int missing = 0;

	for_each_line(line, out)
		ASSERT_MATCH(line, "^(ok|part|no) +[^:]+: .");
	for (int id = STK_FEATURE_ENTRY; id <= STK_FEATURE_RECOVER; id++)
		missing += !has_feature(id);
	ASSERT_EQ(missing, count_of(out, "\nno "));
}

/* A feature that was wrongly off would only turn its tests into skips. */
TEST(features_are_those_of_the_kernel)
{
	bool kprobes = symbol_address("register_kretprobe");

	ASSERT_TRUE(has_feature(STK_FEATURE_KSTACK));
	ASSERT_TRUE(has_feature(STK_FEATURE_TASKS));
	ASSERT_EQ(kprobes || has_ftrace(), has_feature(STK_FEATURE_ENTRY));
	ASSERT_EQ(kprobes, has_feature(STK_FEATURE_OFFSET));
	ASSERT_EQ(kprobes, has_feature(STK_FEATURE_RETURN));
	ASSERT_EQ(kprobes, has_feature(STK_FEATURE_TREE));
	ASSERT_EQ(!!symbol_address("tracepoint_probe_register"),
		  has_feature(STK_FEATURE_OFF_CPU));
	ASSERT_EQ(exists("/proc/lockdep"), has_feature(STK_FEATURE_LOCKS));
	ASSERT_EQ(exists("/proc/self/cgroup"), has_feature(STK_FEATURE_CGROUP));
}

/* @arguments need the feature, or are NULL if no command fails for lack of it. */
static void check_feature(struct __test_metadata *_metadata, const char *doctor,
			  enum stk_feature id, const char *options,
			  const char *arguments)
{
	struct feature feature = feature_of(id);
	char *option = format("CONFIG_(%s)", options);

	if (feature.method) {
		ASSERT_MATCH(doctor, format("^(ok|part) +%s: ", feature.name));
		return;
	}
	ASSERT_MATCH(doctor, format("^no +%s: .*%s", feature.name, option));
	if (arguments)
		REFUSED(FAILED, arguments, option);
}

#define CHECK_FEATURE(id, ...) \
	check_feature(_metadata, doctor, STK_FEATURE_##id, __VA_ARGS__)

TEST(missing_features_name_their_options)
{
	const char *doctor = stkctl("doctor")->out;

	CHECK_FEATURE(ENTRY, "KPROBES|DYNAMIC_FTRACE", "stackcount fx_leaf");
	CHECK_FEATURE(OFFSET, "KPROBES", "stackcount fx_branchy+4");
	CHECK_FEATURE(RETURN, "KPROBES", "stackcount r:fx_leaf");
	CHECK_FEATURE(TREE, "KPROBES", "funcgraph fx_root");
	CHECK_FEATURE(ALL_CHILDREN, "KPROBES|DYNAMIC_FTRACE", NULL);
	CHECK_FEATURE(COST, "KPROBES|DYNAMIC_FTRACE", NULL);
	/* Without trees, the error is about those. */
	CHECK_FEATURE(OFF_CPU, "TRACEPOINTS",
		      has_feature(STK_FEATURE_TREE) ?
			      "funcgraph -C -m 1 fx_root" :
			      NULL);
	CHECK_FEATURE(LOCKS, "PROVE_LOCKING", NULL);
	CHECK_FEATURE(CGROUP, "CGROUPS", "tasks --cgroup /");
	CHECK_FEATURE(OFFSPRING, "TRACEPOINTS|KPROBES",
		      "stackcount fx_leaf -- true");
	CHECK_FEATURE(EVENT_USTACK, "KPROBES|PERF_EVENTS", NULL);
	CHECK_FEATURE(SLEEP, "TRACEPOINTS", "sched latency");
	CHECK_FEATURE(SLEEP, "TRACEPOINTS", "sched script");
	CHECK_FEATURE(SLAB, "TRACEPOINTS", "kmem");
	CHECK_FEATURE(CONTENTION, "TRACEPOINTS", "lock");
	CHECK_FEATURE(SPIN_WAITS, "QUEUED_SPINLOCKS", NULL);
	CHECK_FEATURE(UPROBE, "UPROBE_EVENTS", NULL);
	CHECK_FEATURE(SEMAPHORE, "UPROBE_EVENTS", NULL);
}

TEST(version)
{
	ASSERT_STREQ("stkctl " STK_VERSION "\n", stkctl("--version")->out);
}

TEST(help_has_examples)
{
	static const char *const commands[] = {
		"stackcount", "funcgraph", "tasks", "pstack",  "gostack",
		"jstack",     "report",	   "list",  "stat",    "top",
		"sched",      "lock",	   "kmem",  "annotate"
	};
	char *overview = stkctl("--help")->out;

	for (int i = 0; i < COUNT_OF(commands); i++) {
		ASSERT_MATCH(overview, commands[i]);
		ASSERT_MATCH(stkctl("%s --help", commands[i])->out,
			     format("[Ee]xamples:?\n(.*\n)* +stkctl %s",
				    commands[i]));
	}
	ASSERT_STREQ(stkctl("funcgraph --help")->out,
		     stkctl("funcgraph -h")->out);
}

TEST_HARNESS_MAIN
