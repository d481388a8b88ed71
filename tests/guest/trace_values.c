// SPDX-License-Identifier: GPL-2.0
/* trace on functions: lines, values, filters and stacks. */
/* guest-programs: native */
#include <sys/mman.h>

#include "lib/guest.h"
#include "lib/native.h"

#define LINE "^ *[^ ]+-[0-9]+ +\\[[0-9]{3}\\] +[0-9]+\\.[0-9]{6}: "

/* Ten calls of fx_receive(), with the numbers -3 to 6. */
static struct run *received(const char *options, const void *pointer)
{
	struct run *run = capture("trace -p %d %s", getpid(), options);

	fx(FX_EVENTS, 10, (long)pointer);
	return stop(run);
}

/* The numbers of the calls that pass, each followed by a space. */
static char *passing(const char *filter)
{
	char *numbers = strdup("");
	struct run *run = received(
		format("--arg 'n=$arg1:s32' --filter '%s' fx_receive", filter),
		NULL);

	for_each_line(line, run->out)
		numbers = format("%s%s ", numbers,
				 extract(line, " n=(-?[0-9]+)$"));
	return numbers;
}

TEST(functions_with_their_callers)
{
	struct run *run = capture("trace 'fx_caller_*' fx_leaf");

	fx(FX_CALLERS, 2, 1);
	stop(run);
	ASSERT_EQ(5, run->events);
	ASSERT_EQ(5, count_of(run->out, "\n"));
	ASSERT_MATCH(run->out, format("^ *trace_values-%d +\\[", getpid()));
	ASSERT_MATCH(
		run->out, LINE
		"fx_caller_a <-fx_run_callers\n.*: fx_leaf <-fx_caller_a\n.*: fx_leaf <-fx_caller_a\n"
		".*: fx_caller_b <-fx_run_callers\n.*: fx_leaf <-fx_caller_b$");
}

TEST(the_caller_behind_a_trampoline)
{
	struct run *returns, *run;

	NEED(RETURN);
	returns = capture("stackcount -K r:fx_tail_from r:fx_tail_root");
	run = capture("trace fx_tail_to fx_tail_from r:fx_tail_to");
	fx(FX_TAIL, 0, 0);
	stop(run);
	stop(returns);
	ASSERT_EQ(3, count_of(run->out, " <-fx_tail_root"));
}

TEST(in_order_across_cpus)
{
	struct fx_thread *threads[2];
	double last = 0;
	struct run *run = capture("trace --buffer 8M fx_receive");

	for (int cpu = 0; cpu < 2; cpu++) {
		pin(0, cpu);
		threads[cpu] = fx_start(1, FX_EVENTS, 3000);
	}
	unpin();
	fx_join(threads[0], 1);
	fx_join(threads[1], 1);
	stop(run);
	ASSERT_EQ(3000, count_of(run->out, "[000]"));
	ASSERT_EQ(3000, count_of(run->out, "[001]"));
	for_each_line(line, run->out) {
		double time = atof(strchr(line, ']') + 1);

		ASSERT_THAT(time >= last, "out of order: %s", line);
		last = time;
	}
}

TEST(lines_come_while_it_runs)
{
	struct run *run = capture("trace fx_leaf");

	fx(FX_CALLERS, 1, 0);
	WAIT_UNTIL(strstr(peek(run), "fx_leaf <-fx_caller_a\n"));
	stop(run);
}

TEST(arguments_offsets_and_strings)
{
	struct run *run = received(
		"--arg '$arg1:s32' --arg 'id=+0($arg2):x64' --arg 'age=+8($arg2):u32' "
		"--arg 'delta=+12($arg2):s16' --arg 'name=+16($arg2):string' "
		"--arg 'again=+8(+32($arg2)):u32' --arg 'text=$arg3:string' --arg '$comm' fx_receive",
		NULL);

	ASSERT_MATCH(
		run->out, LINE
		"fx_receive <-fx_run_events \\$arg1=-2 id=0x1122334455667788 age=1 delta=-1 "
		"name=\"parcel\" again=1 text=\"beta\" \\$comm=\"trace_values\"$");
}

TEST(return_values)
{
	NEED(RETURN);
	ASSERT_MATCH(received("r:fx_receive", NULL)->out,
		     LINE "fx_receive <-fx_run_events \\$retval=(0x)?3$");
	ASSERT_MATCH(
		received(
			"--arg '$retval:s32' --filter '$retval:s32 < -5' r:fx_receive",
			NULL)
			->out,
		"^[^\n]* \\$retval=-6 \\(ENXIO\\)\n$");
}

TEST(values_equal_those_of_a_kprobe_event)
{
	const char *ours;

	SKIP_UNLESS(has_kprobe_events() &&
			    strstr(read_file(TRACEFS "README"), "$arg<N>"),
		    "tracefs has no kprobe events with $argN");
	start_kprobe_event(
		"fx_receive a=$arg1:s32 b=+12($arg2):s16 c=+0($arg3):string");
	write_file(TRACEFS "events/kprobes/witness/filter",
		   "a <= 1 || c ~ \"g*\"");
	write_file(TRACEFS "trace", "");
	write_file(TRACEFS "tracing_on", "1");
	ours = received(
		       "--arg 'a=$arg1:s32' --arg 'b=+12($arg2):s16' --arg 'c=+0($arg3):string' "
		       "--filter '$arg1:s32 <= 1 || +0($arg3):string ~ \"g*\"' fx_receive",
		       NULL)
		       ->out;
	write_file(TRACEFS "tracing_on", "0");
	ASSERT_EQ(7, count_of(ours, "\n"));
	ASSERT_EQ(7, count_of(read_file(TRACEFS "trace"), " a="));
	for_each_line(line, read_file(TRACEFS "trace")) {
		if (*line != '#')
			ASSERT_THAT(strstr(ours,
					   format("%s\n", strstr(line, " a="))),
				    "no %s", line);
	}
	stop_kprobe_event();
}

TEST(the_grammar_of_filters)
{
	ASSERT_STREQ("-3 -2 -1 5 6 ",
		     passing("$arg1:s32 <= -1 || $arg1:s32 >= 5"));
	ASSERT_STREQ("-2 ", passing("$arg1:s32 == 0xfffffffe"));
	ASSERT_STREQ("-3 1 3 5 ",
		     passing("$arg1:s32 == -3 || $arg1:s32 > 0 && $arg1 & 1"));
	ASSERT_STREQ(
		"0 2 ",
		passing("!($arg1:u32 > 3 || $arg1:u8 & 0x1) && +8($arg2):u32 != 07"));
	ASSERT_STREQ(
		"-2 1 4 ",
		passing("$arg3:string == beta && comm ~ \"trace_?al[t-v]*\""));
	ASSERT_STREQ(
		"-1 2 5 ",
		passing("$arg3:string != \"alpha\" && $arg3:string ~ \"!*et*\""));
	ASSERT_STREQ(
		"6 ",
		passing(format(
			"common_pid == %d && cpu < 99 && +12($arg2):s16 < -8",
			getpid())));
}

TEST(a_bad_pointer_is_a_fault)
{
	char *pages = mmap(NULL, 3 * 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const void *bad[] = { NULL, (void *)-1,
			      (void *)(sizeof(long) == 8 ? 0xdead000000000100 :
							   0x100),
			      pages + 8192 };
	struct run *run;

	memset(pages, 'x', 8192);
	munmap(pages + 8192, 4096);
	run = capture(
		"trace -p %d --arg 'n=+0($arg4):u8' --arg 's=$arg4:string' fx_receive",
		getpid());
	for (int i = 0; i < COUNT_OF(bad); i++)
		fx(FX_EVENTS, 1, (long)bad[i]);
	fx(FX_EVENTS, 1, (long)pages + 8190);
	fx(FX_EVENTS, 1, (long)pages);
	strcpy(pages + 4090, "across\033[a page");
	fx(FX_EVENTS, 1, (long)pages + 4090);
	stop(run);
	ASSERT_EQ(4, count_of(run->out, " n=(fault) s=(fault)\n"));
	ASSERT_EQ(1, count_of(run->out, " n=120 s=(fault)\n"));
	ASSERT_EQ(1, count_of(run->out, "xxx[cut]\"\n"));
	ASSERT_EQ(1, count_of(run->out, " s=\"across\\x1b[a page\"\n"));

	ASSERT_STREQ(
		"",
		passing("+0($arg4):u32 == 0 || +0($arg4):u32 != 0 || $arg4:string ~ \"*\""));
}

/* QEMU's I/O APIC, or its serial port. */
#if defined(__x86_64__) || defined(__i386__)
#define DEVICE 0xfec00000
#else
#define DEVICE 0x09000000
#endif

TEST(a_device_is_not_read)
{
	struct run *run = capture(
		"trace -p %d --arg 'n=+0($arg4):u32' --arg 's=$arg4:string' fx_receive",
		getpid());

	fx(FX_EVENT_AT_DEVICE, DEVICE, 0);
	ASSERT_MATCH(stop(run)->out, " n=\\(fault\\) s=\\(fault\\)$");
}

TEST(a_fault_in_a_kprobe_is_no_lost_event)
{
	struct run *run;

	NEED(RETURN);
	run = received("--arg 'n=+0($retval):u8' r:fx_receive", NULL);
	ASSERT_EQ(10, count_of(run->out, " n=(fault)\n"));
	ASSERT_EQ(0, run->lost);
}

TEST(stacks_only_where_asked_for)
{
	struct run *run = received("--stack-if '$arg1:s32 == 4' -K fx_receive",
				   NULL);

	ASSERT_EQ(10, run->events);
	ASSERT_EQ(1,
		  count_of(run->out,
			   " => fx_receive\n => fx_run_events\n => fx_serve\n"));
	ASSERT_EQ(10, count_of(received("--stack fx_receive", NULL)->out,
			       " => fx_serve\n"));
}

TEST(filters_in_stackcount)
{
	struct run *run =
		capture("stackcount -K --filter '$arg1:s32 < 0' fx_receive");

	fx(FX_EVENTS, 10, 0);
	ASSERT_EQ(3, stop(run)->events);
}

TEST(a_module_that_is_loaded_later)
{
	struct run *run;

	NEED(PATTERN);
	run = capture("trace --arg '$arg1:string' '*:mod:stk_plug_*'");
	use_plug("stk_plug_a", 2);
	use_plug("stk_plug_b", 3);
	use_plug("stk_plug_a", 1);
	stop(run);
	ASSERT_MATCH(run->err, "nothing matches .* yet");
	ASSERT_EQ(6, count_of(run->out, " $arg1=\"1\"\n"));
	ASSERT_EQ(3, count_of(run->out, "plug_b"));
	ASSERT_EQ(1, stkctl_try("trace nothing:mod:stk_fixture")->status);
}

TEST(parts_count_once_whenever_their_module_comes)
{
	struct run *runs[3];

	NEED(PATTERN);
	unload_module("stk_fixture");
	runs[0] = capture("trace 'fx_spli*:mod:stk_fixture'");
	runs[1] = capture(
		"trace fx_split:mod:stk_fixture fx_splinter:mod:stk_fixture");
	load_module("stk_fixture");
	runs[2] = capture("trace 'fx_spli*:mod:stk_fixture'");
	fx(FX_PARTS, 0, 0);
	for (int i = 0; i < COUNT_OF(runs); i++) {
		ASSERT_EQ(2, stop(runs[i])->events);
		ASSERT_MATCH(runs[i]->out, ": fx_split .*\n.*: fx_splinter");
	}
}

TEST(in_user_space)
{
	struct run *run;

	NEED(UPROBE);
	run = stkctl("trace --arg '$arg1:s32' --filter '$arg1:s32 < 3' " NATIVE
		     "known:main -- " NATIVE "known call");
	ASSERT_MATCH(run->out, LINE "main \\$arg1=2$");
	run = stkctl("trace --stack --arg 'mode=+0(+%zu($arg2)):string' " NATIVE
		     "known:main -- " NATIVE "known call",
		     sizeof(long));
	ASSERT_MATCH(run->out, "main mode=\"call\"\n => main\n");
}

TEST(json_and_recordings)
{
	char *line;

	received(
		"-o trace.stk --arg 'n=$arg1:s32' --arg '+0($arg4)' --arg '$arg3:string' --stack-if '$arg1 == 0' fx_receive",
		NULL);
	ASSERT_EQ(10, count_of(stkctl("report trace.stk")->out,
			       ": fx_receive <-fx_run_events n="));
	line = stkctl("report --json trace.stk")->out;
	ASSERT_EQ(10, check_json_lines(line));
	ASSERT_MATCH(
		line,
		"\"function\":\"fx_receive\",\"module\":\"stk_fixture\",\"caller\":\"fx_run_events\","
		"\"values\":\\{\"n\":0,\"\\+0\\(\\$arg4\\)\":null,\"\\$arg3\":\"alpha\"\\},\"stack\":");
}

TEST(a_full_ring_is_counted)
{
	struct run *run = capture("trace --buffer 4K fx_receive");

	send_signal(run, SIGSTOP);
	fx(FX_EVENTS, 1000, 0);
	send_signal(run, SIGCONT);
	stop_lossy(run);
	ASSERT_GT(run->lost, 0);
	ASSERT_EQ(1000, run->events + run->lost);
	ASSERT_EQ(run->events, count_of(run->out, "\n"));
}

static void check_refused(struct __test_metadata *_metadata, const char *words,
			  const char *cause)
{
	struct run *run = stkctl_try("trace %s -- true", words);

	ASSERT_NE(0, run->status);
	ASSERT_EQ(1, count_of(run->err, "\n"));
	ASSERT_MATCH(run->err, cause);
}

TEST(what_would_be_wrong_is_refused)
{
	check_refused(_metadata, "--filter '$arg2 < 0' fx_receive",
		      "column 9.*never negative.*:s32");
	check_refused(_metadata, "--filter '$arg3 == \"beta\"' fx_receive",
		      ":string");
	check_refused(_metadata, "--filter '$arg1:u8 == 256' fx_receive",
		      "does not fit");
	check_refused(_metadata,
		      format("--filter 'comm ~ \"*%s\"' fx_receive",
			     "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["),
		      "too long.*close each");
	check_refused(_metadata, "--arg '$retval' fx_receive", "put r: before");
	check_refused(_metadata, "--arg '$arg0' fx_receive", "from \\$arg1");
}

TEST_HARNESS_MAIN
