// SPDX-License-Identifier: GPL-2.0
/* jstack: a JVM's own thread dump, or else its native stacks. */
#include <unistd.h>

#include "cli/options.h"
#include "runtime/java/dump.h"
#include "util/escape.h"
#include "util/file.h"

#define DEFAULT_TIMEOUT (4 * NSEC_PER_SEC)

static const struct opt options[] = {
	OPT_FLAG('l', "locks", "Also list the java.util.concurrent locks held"),
	{ 0, "timeout", "TIME", "Wait this long for the JVM (default 4s)",
	  opt_set_time },
	{}
};

/* The program names its threads, and could so command a terminal. */
static int print_dump(struct buf *dump)
{
	struct buf __free(buf) out = {};
	size_t at = 0;

	buf_str(dump);
	while (at < dump->size) {
		char *text = dump->data + at;
		size_t length = strcspn(text, "\n\t");
		char end = text[length];

		text[length] = '\0';
		escape(&out, text, ESCAPE_TEXT);
		at += length + 1;
		if (end)
			buf_add_char(&out, end);
		else if (at <= dump->size)
			buf_add_str(&out, "\\x00");
	}
	return file_write(STDOUT_FILENO, "the output", &out);
}

static int fall_back(struct job *job, u32 pid)
{
	notice("no Java stacks from process %u: %s", pid, error_message());
	if (job_pstack(job, pid) == ERR_FAILED)
		return fail("no native stacks either: %s", error_message());
	return fail("printed the native stacks instead");
}

static int run(struct job *job)
{
	u64 timeout = settings_number(&job->settings, "timeout");
	struct buf __free(buf) dump = {};
	struct jvm jvm;
	u32 pid;
	int err = job_pid_operand(job, &pid);

	if (err)
		return err;
	err = jvm_open(&jvm, pid);
	if (err)
		return err;
	err = java_dump_threads(&jvm, job_has(job, "locks"),
				timeout ?: DEFAULT_TIMEOUT, &dump);
	jvm_close(&jvm);
	return err ? fall_back(job, jvm.pid) : print_dump(&dump);
}

const struct command jstack_command = {
	.name = "jstack",
	.summary = "Print the Java stacks of a running JVM",
	.operands = "PID",
	.examples =
		"  stkctl jstack 4242                 every Java thread\n"
		"  stkctl jstack -l 4242              with the locks that each holds\n"
		"  stkctl jstack --timeout 30 4242    a JVM in a long pause\n",
	.options = { options },
	.run = run,
};
