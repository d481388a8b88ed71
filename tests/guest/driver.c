// SPDX-License-Identifier: GPL-2.0
/* A driver writer's loop, on a driver whose failures are known: init, values, --why and --step. */
/* guest-files: tests/fixture/stk_driver.c */
#define NO_SHORTCUTS
#include "lib/driver.h"

#define ONLY "--include 'drv_*' "
#define UNPREEMPTED "/sys/module/stk_driver/parameters/unpreempted"
#define GRAPH "funcgraph -D " ONLY
#define MODULE " \\[stk_driver\\]"

#define NEED_TYPES() \
	SKIP_UNLESS(has_full_build(), "the thin stkctl has no types")
#if defined(__x86_64__) || defined(__aarch64__)
#define NEED_FATES() NEED_TYPES()
#else
#define NEED_FATES() \
	SKIP(return, \
		   "stkctl reads what code does with a result only on x86-64 and arm64")
#endif

/* "FILE:LINE" of the line that has this comment. */
static char *line_of(const char *comment)
{
	char *source = read_file("/usr/share/stk/tests/fixture/stk_driver.c");
	char *at = strstr(source, format("/* %s */", comment));

	if (!at)
		die("no comment '%s'", comment);
	*at = '\0';
	return format("stk_driver.c:%d", count_of(source, "\n") + 1);
}

static const char *line_with(const char *text, const char *regex)
{
	return extract(text, format("^(.*%s.*)$", regex));
}

TEST(an_init_that_fails_keeps_its_names_and_lines)
{
	const char *out;

	NEED(PATTERN);
	NEED(TREE);
	driver_unload();
	out = stkctl(GRAPH "--why drv_init -- insmod " DRIVER_FILE
			   " init_rate=200")
		      ->out;
	ASSERT_FALSE(exists(DRIVER_CALL));
	ASSERT_MATCH(out, "drv_init" MODULE "\\(\\) \\{\n.*drv_config" MODULE
			  "\\(\\) \\{.*\n.*drv_check" MODULE
			  "\\(\\); .* = -22 \\(EINVAL\\)");
	ASSERT_NO_MATCH(out, "drv_unlock|unknown");
	if (has_full_build())
		ASSERT_MATCH(line_with(out, "drv_config"), line_of("starts"));
}

TEST(init_and_exit_are_roots_together)
{
	struct trees trees;

	NEED(PATTERN);
	NEED(TREE);
	driver_unload();
	trees = trees_of(
		stkctl("funcgraph " ONLY
		       "drv_init drv_exit -- sh -c 'insmod " DRIVER_FILE
		       "; rmmod stk_driver'"));
	ASSERT_EQ(
		1,
		count_shape(
			trees,
			"drv_init(drv_config(drv_check drv_unlock) drv_unlock)"));
	ASSERT_EQ(1, count_shape(trees, "drv_exit(drv_unlock)"));
}

TEST(why_follows_each_kind_of_failure)
{
	static const struct {
		const char *shape, *origin, *end;
	} truths[] = {
		[PLAIN] = { "drv_write(drv_config(drv_check))", "drv_check",
			    "-22 \\(EINVAL\\)" },
		[HANDLED] = { "drv_write(drv_handles)", "drv_handles",
			      "-22 \\(EINVAL\\)" },
		[POINTER] = { "drv_write(drv_open(drv_check))", "drv_check",
			      "-22 \\(EINVAL\\)" },
		[NO_MEMORY] = { "drv_write(drv_allocate)", "drv_allocate",
				"-12 \\(ENOMEM\\), turned from NULL" },
		[NOT_READY] = { "drv_write(drv_is_ready)", "drv_is_ready",
				"-16 \\(EBUSY\\), turned from false" },
		[TURNED] = { "drv_write(drv_config(drv_check))", "drv_check",
			     "-5 \\(EIO\\), turned from -22 \\(EINVAL\\)" },
		[CLEANUP] = { "drv_write(drv_cleans_up(drv_check))",
			      "drv_check", "-22 \\(EINVAL\\)" },
	};
	struct trees trees;
	struct run *run;

	NEED(ALL_CHILDREN);
	NEED_FATES();
	driver_load();
	run = capture("funcgraph -m3 --why drv_write");
	write_file(UNPREEMPTED, "1");
	driver_call(PLAIN, 1);
	for (int way = 0; way < COUNT_OF(truths); way++)
		driver_call(way, 200);
	driver_call(EITHER, 201);
	write_file(UNPREEMPTED, "0");
	trees = trees_of(stop(run));

	ASSERT_EQ(COUNT_OF(truths) + 1, trees.n);
	for (int way = 0; way < COUNT_OF(truths); way++) {
		ASSERT_THAT(!strcmp(truths[way].shape, trees.at[way].shape),
			    "%s", trees.at[way].shape);
		ASSERT_MATCH(call_of(trees.at[way], truths[way].origin).closing,
			     ", arose here");
		ASSERT_MATCH(trees.at[way].calls[0].closing,
			     format("= %s \\*/", truths[way].end));
	}
	ASSERT_MATCH(call_of(trees.at[PLAIN], "drv_check").closing,
		     line_of("checks"));
	ASSERT_STREQ("drv_write(drv_either(drv_check drv_optional))",
		     trees.at[EITHER].shape);
	ASSERT_MATCH(call_of(trees.at[EITHER], "drv_either").closing, "unsure");
	ASSERT_MATCH(call_of(trees.at[EITHER], "drv_optional").closing,
		     "a candidate");
}

TEST(without_types_or_code_why_still_finds_the_way)
{
	struct run *run;

	NEED(TREE);
	driver_load();
	run = wait_armed(spawn("exec stkctl-thin " GRAPH
			       "--why --arg 'n=$arg3:s32' drv_write"));
	driver_call(PLAIN, 200);
	ASSERT_MATCH(stop(run)->out, "drv_write" MODULE "\\(n=200\\)");
	ASSERT_MATCH(run->out,
		     "drv_check.* = -22 \\(EINVAL\\)\\?.*(arose|arisen) here");
}

TEST(steps_show_the_test_that_failed)
{
	static const char *const roots[] = { "=200)", "=13)", "=1)" };
	struct run *run;

	NEED(STEPS);
	NEED_TYPES();
	NEED_PARAMETERS();
	driver_load();
	run = capture(
		GRAPH
		"--step drv_check --step drv_config --arg number drv_write");
	driver_call(PLAIN, 200);
	driver_call(PLAIN, 13);
	driver_call(PLAIN, 1);
	stop(run);

	for (int i = 0; i < 3; i++) {
		const char *tree = strstr(run->out, roots[i]);
		const char *steps = extract(tree, "drv_check.*\n(.*)$");

		ASSERT_MATCH(steps, line_of("too fast"));
		ASSERT_THAT(matches(steps, line_of("unlucky")) == (i > 0), "%s",
			    steps);
		ASSERT_THAT(matches(steps, line_of("accepted")) == (i > 1),
			    "%s", steps);
	}
	ASSERT_MATCH(run->out,
		     format("%s \\*/\n.*drv_check", line_of("checks")));
}

/* The kernel reads it when it calls write_null() through a pointer, or hooks it. */
TEST(the_data_before_a_function_gets_no_probe)
{
	bool has_hash = symbol_address("report_cfi_failure") &&
			!symbol_address("__cfi_write_null");
	long size = (has_hash ? sizeof(uint32_t) : 0) +
		    (symbol_address("ftrace_ops_nop_func") ? sizeof(long) : 0);
	struct run *run;
	char *before;

	NEED(STEPS);
	SKIP_UNLESS(
		size,
		"no symbol ends in a hash of kCFI or a pointer of ftrace here");
	before = extract(read_file(KALLSYMS),
			 " ([^ ]+)\n[0-9a-f]+ t write_null$");
	run = capture("funcgraph --include write_null --step %s %s write_null",
		      before, before);
	write_file("/dev/null", "text");
	ASSERT_MATCH(stop(run)->out, "write_null\\(\\)");
	run = stkctl_try("trace -D 1 %s+%ld", before,
			 (long)(symbol_address("write_null") -
				symbol_address(before) - size));
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "past its end");
}

TEST(without_dwarf_steps_are_offsets)
{
	struct run *run;

	NEED(STEPS);
	driver_load();
	run = wait_armed(
		spawn("exec stkctl-thin " GRAPH "--step drv_check drv_write"));
	driver_call(PLAIN, 13);
	ASSERT_MATCH(stop(run)->out,
		     "drv_check.*\n.*/\\* \\+0x[0-9a-f]+, \\+0x[0-9a-f]+");
}

TEST(a_root_has_values_and_a_filter)
{
	struct run *slow, *failed, *rows;

	NEED(TREE);
	NEED_TYPES();
	NEED_PARAMETERS();
	driver_load();
	slow = capture(
		GRAPH
		"--arg number --arg 'device->way' --filter '$duration > 400ms' drv_write");
	failed = capture(
		GRAPH
		"--args --filter '$retval == -ERANGE && way == DRV_PLAIN' drv_write");
	rows = capture(
		"funcgraph -m1 --summary --arg way --filter 'number < 100' drv_write");
	driver_call(PLAIN, 1);
	driver_call(PLAIN, 13);
	driver_call(TURNED, 200);
	driver_call(SLEEP, 500);

	/* The driver has changed that member by the return. */
	ASSERT_MATCH(stop(slow)->out,
		     "\\(number=500, device->way=0 \\(DRV_PLAIN\\)\\)");
	ASSERT_EQ(1, stop(failed)->events);
	ASSERT_MATCH(
		failed->out,
		"drv_write" MODULE
		"\\(device=0x[0-9a-f]+, way=0 \\(DRV_PLAIN\\), number=13\\)");
	ASSERT_MATCH(failed->out, "drv_check" MODULE "\\(rate=13\\)");
	ASSERT_MATCH(stop(rows)->out,
		     "^ +2 .*drv_write.*\\(way=0 \\(DRV_PLAIN\\)\\)$");
	ASSERT_EQ(2, rows->events);
}

TEST(a_return_knows_its_entry)
{
	struct run *run;

	NEED(RETURN);
	driver_load();
	run = capture(
		"trace --arg 'n=$arg3:s32' --arg '$duration' --filter '$arg2:s32 == 8 && $duration > 20ms' --json r:drv_write");
	driver_call(PLAIN, 30);
	driver_call(SLEEP, 30);
	ASSERT_EQ(1, check_json_lines(stop(run)->out));
	ASSERT_MATCH(run->out, "\"n\":30");
	ASSERT_LE(30e6, json_number(run->out, "\\$duration"));
}

TEST(expressions_have_globals_casts_and_addresses)
{
	struct run *run;

	NEED(ENTRY);
	NEED_TYPES();
	NEED_PARAMETERS();
	driver_load();
	run = capture(
		"trace --arg drv_level --arg drv_device.name --arg 'p=((struct drv_device *)$arg1)->port:be16' "
		"--arg 'a=device->address:ipv4' --arg 'b=device->address6:ipv6' --arg 'h=device->hook:symbol' "
		"--arg 'w=(enum drv_way)$arg2' --arg 'c=(u8)number' --arg 'l=+0(&drv_level):s32' "
		"--filter '(device->address:ipv4 == 192.0.2.7 && (u8)number == 44) && device->address6:ipv6 == fe80::1 && "
		"((struct drv_device *)device)->port:be16 == 8080 && current != NULL' drv_write");
	driver_call(HANDLED, 300);
	driver_call(HANDLED, 301);
	ASSERT_EQ(1, stop(run)->events);
	ASSERT_MATCH(
		run->out,
		" drv_level=-3 drv_device.name=\"drv0\" p=8080 a=192.0.2.7 b=fe80::1 h=fx_leaf w=1 \\(DRV_HANDLED\\) c=44 l=-3$");
}

TEST(current_and_jiffies_are_the_kernels)
{
	struct run *run;

	NEED(ENTRY);
	NEED_TYPES();
	SKIP_UNLESS(exists("/sys/kernel/btf/vmlinux"),
		    "this kernel has no BTF");
	driver_load();
	run = capture(
		"trace --json --arg 'me=current->pid' --arg jiffies drv_write");
	driver_call(SLEEP, 30);
	driver_call(PLAIN, 1);
	ASSERT_EQ(gettid(), json_number(stop(run)->out, "me"));
	ASSERT_LT(json_number(run->out, "jiffies"),
		  json_number(strchr(run->out, '\n'), "jiffies"));
}

TEST(mistakes_are_pointed_at)
{
	static const char *const mistakes[][2] = {
		{ "--filter 'way == 1 && device->rat > 2'",
		  "column 13: .*did you mean rate" },
		{ "--filter 'way == DRV_PLANE'", "column 8, .*enum" },
		{ "--arg '((struct drv_devise *)device)->rate'",
		  "column 1: .*'drv_devise'" },
		{ "--arg 'drv_levle'", "no parameter 'drv_levle'" },
		{ "--arg '&number'", "no address" },
		{ "--filter '$duration > soon'", "column 13, .*time" },
	};

	NEED(TREE);
	NEED_TYPES();
	NEED_PARAMETERS();
	driver_load();
	for (int i = 0; i < COUNT_OF(mistakes); i++)
		ASSERT_MATCH(stkctl_try("funcgraph -m1 -d 0.1 %s drv_write",
					mistakes[i][0])
				     ->err,
			     mistakes[i][1]);
}

TEST(a_recording_is_asked_again_and_compared)
{
	NEED(TREE);
	driver_load();
	for (int i = 0; i < 2; i++) {
		struct run *run = capture("funcgraph " ONLY
					  "--retval -o %s drv_write",
					  i ? "bad" : "good");

		driver_call(PLAIN, i ? 200 : 1);
		stop(run);
	}
	ASSERT_STREQ(
		"drv_config(drv_check)",
		only_tree(stkctl("report --why --root drv_config bad")).shape);
	ASSERT_MATCH(
		stkctl("report --diff good bad")->out,
		"^First difference: drv_write > drv_config > drv_check .*-22 \\(EINVAL\\)\\?? after$");
}

TEST_HARNESS_MAIN
