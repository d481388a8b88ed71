// SPDX-License-Identifier: GPL-2.0
/* annotate puts the samples of known loops on their instructions and their lines. */
/* guest-programs: native */
/* guest-packages: libcapstone4 */
#include "lib/guest.h"
#include "lib/native.h"

#define HIT "\"instruction\".*\"value\":[1-9]"

/* What report counts for the function itself. */
static long self_of(const char *file, const char *function)
{
	return json_number(
		json_lines(stkctl("report --json --by function --function %s %s",
				  function, file)
				   ->out,
			   "\"share\""),
		"self");
}

static char *check_listing(struct __test_metadata *_metadata, const char *file,
			   const char *function)
{
	char *out = stkctl("annotate --json %s %s", file, function)->out;

	check_json_lines(out);
	ASSERT_GT(self_of(file, function), 0);
	ASSERT_EQ(self_of(file, function),
		  (long)json_sum(out, "\"instruction\"", "value"));
	ASSERT_NO_MATCH(json_lines(out, HIT), "\\.byte");
	return out;
}

/* All of its time is in a loop, which ends with the one branch that goes back. */
TEST(user_code)
{
	long from = -1, to = -1, inside = 0;
	char *out;

	NEED(EVENT_USTACK);
	stkctl("profile -F 499 -D 1.5 -o user.stk -- " NATIVE "work split");
	out = check_listing(_metadata, "user.stk", "work_spin");
	for_each_line(line, json_lines(out, "<\\+0x")) {
		long target = strtol(extract(line, "<\\+(0x[0-9a-f]+)>"), NULL,
				     16);

		if (target <= json_number(line, "offset")) {
			from = target;
			to = json_number(line, "offset");
		}
	}
	for_each_line(line, json_lines(out, HIT))
		if (json_number(line, "offset") >= from &&
		    json_number(line, "offset") <= to)
			inside += json_number(line, "value");
	ASSERT_GT(inside, 0.95 * json_number(out, "value"));
	ASSERT_MATCH(json_lines(out, HIT),
		     "\"file\":\"[^\"]*work\\.c\",\"line\":(3[89]|40),");
	ASSERT_MATCH(
		stkctl("annotate user.stk 'work_sp*'")->out,
		"^# work_spin \\[" NATIVE
		"work\\] at [0-9a-f]+: [0-9]+ samples\n +.*work\\.c:[0-9]+$");
	ASSERT_MATCH(stkctl_try("annotate user.stk absent")->err,
		     "'absent'.*work_spin");
}

TEST(a_missing_program_is_named)
{
	struct run *run;

	NEED(EVENT_USTACK);
	succeed(spawn("mkdir kept && cp " NATIVE "work gone"));
	stkctl("profile -F 199 -D 1 -o gone.stk -- ./gone split");
	MUST(rename("gone", "kept/gone"));
	run = stkctl_try("annotate gone.stk work_spin");
	ASSERT_EQ(1, run->status);
	ASSERT_EQ(1, count_of(run->err, "\n"));
	ASSERT_MATCH(run->err, format("needs /tmp/gone .*%s.*--sysroot",
				      build_id_of("kept/gone")));
	ASSERT_MATCH(stkctl("annotate --sysroot kept gone.stk work_spin")->out,
		     "\\+0x0 ");
}

static void work_in_the_kernel(double seconds)
{
	int fd = MUST(open("/dev/urandom", O_RDONLY));
	static char bytes[1 << 16];

	for (double end = now() + seconds; now() < end;)
		MUST(read(fd, bytes, sizeof(bytes)));
	close(fd);
}

/* Which it is depends on the kernel, and on where an emulator takes interrupts. */
static char *busiest_built_in(const char *file)
{
	return extract(stkctl("report --json --by function %s", file)->out,
		       "\"function\":\"([^\"]+)\",\"object\":\"\\[kernel]");
}

/* The recording has the code, so it may be the thin build's, and the module may be gone. */
TEST(the_kernel_and_a_module)
{
	struct run *run;
	char *out;

	NEED(CLOCK);
	run = wait_armed(
		spawn("exec stkctl-thin profile -K -F 997 -p %d -o kernel.stk",
		      getpid()));
	fx(FX_TREE, 1500000, 0);
	work_in_the_kernel(1);
	stop_lossy(run);
	fx_close();
	unload_module("stk_fixture");
	unload_module("stk");

	out = check_listing(_metadata, "kernel.stk", "fx_spin");
	ASSERT_MATCH(out,
		     "\"function\":\"fx_spin\",\"module\":\"stk_fixture\"");
	ASSERT_MATCH(out, "\"file\":\"[^\"]*tree\\.c\",\"line\":16,");
	ASSERT_MATCH(out, "\"text\":\"(call|bl)");

	out = check_listing(_metadata, "kernel.stk",
			    busiest_built_in("kernel.stk"));
	ASSERT_MATCH(out, "\"no_lines\":\"they are in vmlinux, .*--sysroot");
	ASSERT_MATCH(out, "\"text\":\"(ret|pop|jmp|bx|ldm)");
	load_module("stk");
	load_module("stk_fixture");
}

TEST_HARNESS_MAIN
