// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the task dumps in a kernel log, and the text of "stkctl tasks". Each task
 * counts once. Other messages are normal there, so they are only counted.
 */
#include "import/dump_line.h"
#include "import/log.h"
#include "import/symbol.h"

#define IN_USER_NOTE "[running in user space]"

/* Each task of a group gets its frames, so a short text could stand for billions. */
#define FREE_FRAMES (4 << 20)
#define FRAMES_PER_BYTE 16

/* After one of these, a frame is no longer the last task's. */
static const char *const endings[] = { "CPU: *PID: *",
				       "NMI backtrace *",
				       "*\\[ cut here ]*",
				       "Sched Debug *",
				       "cpu#[0-9]*",
				       "Showing *",
				       NULL };

static const char *const openings[] = { "*[Ss]ys[Rr]q*: Show *State", NULL };

struct sysrq {
	struct input *in;
	u64 nr_dumps;
	u64 nr_others, first_other; /* lines */
	u64 nr_frames; /* of all tasks so far */
	u64 nr_guessed; /* tasks that have only '?' frames */

	/* The stack that is open. */
	struct buf comms; /* u32, names; several with --group */
	u64 caller;
	bool is_group;
	bool has_trace;
	bool has_guess;
	bool in_user;
};

static bool sysrq_claims(char *line)
{
	char *text, *comm;
	u64 caller;

	text = log_message(line, &caller);
	return text != line || dump_parse_task(text, &comm);
}

static int end_stack(struct sysrq *dump)
{
	struct input *in = dump->in;
	size_t size = in->frames.size;
	const u32 *name;

	dump->nr_frames += (u64)input_depth(in) *
			   buf_count(&dump->comms, *name);
	if (dump->nr_frames > FREE_FRAMES + FRAMES_PER_BYTE * in->lines.bytes)
		return fail_line(
			&in->lines,
			"its groups have too many tasks for stacks so deep; draw a recording of them, or fewer tasks");
	dump->nr_guessed += dump->has_guess && !size;
	buf_for_each(name, &dump->comms) {
		struct input_frame task = { *name, KIND_TASK };

		/* A group's tasks share the frames, which a commit leaves in place. */
		in->frames.size = size;
		buf_add(&in->frames, &task, sizeof(task));
		if (input_commit(in, 1))
			return ERR_FAILED;
	}
	dump->comms.size = 0;
	dump->is_group = false;
	dump->has_trace = false;
	dump->has_guess = false;
	dump->in_user = false;
	return 0;
}

static int begin_task(struct sysrq *dump, const char *comm, const char *end,
		      u64 caller)
{
	u32 name = profile_name(dump->in->profile, comm, end - comm);

	if ((!dump->is_group || dump->has_trace) && end_stack(dump))
		return ERR_FAILED;
	buf_add(&dump->comms, &name, sizeof(name));
	dump->caller = caller;
	return 0;
}

static void add_frame(struct sysrq *dump, const struct dump_frame *frame)
{
	/* What unwinders leave at the end of a stack. */
	static const char *const fillers[] = { "", "0x0", "0xffffffff",
					       "0xffffffffffffffff", NULL };
	struct input *in = dump->in;

	dump->has_guess |= frame->is_guess;
	if (frame->callee && !input_depth(in))
		push_symbol(in, frame->callee, KIND_KERNEL);
	if (frame->is_guess || fits_any(frame->symbol, fillers))
		return;
	/* ARM goes on to the address in user space that made the system call. */
	if (!frame->callee || !begins(frame->symbol, "0x"))
		push_symbol(in, frame->symbol, KIND_KERNEL);
}

static void begin_user(struct sysrq *dump)
{
	struct input *in = dump->in;

	if (input_depth(in) == 1 && !strcmp(input_name(in, 0), IN_USER_NOTE))
		in->frames.size = 0;
	dump->in_user = true;
}

/* Returns whether @text is part of the open stack. */
static bool read_stack(struct sysrq *dump, char *text)
{
	char *start = after_blanks(text);
	struct dump_frame frame;

	if (begins(start, "[stack ") || begins(start, "[user stack ") ||
	    !strcmp(start, IN_USER_NOTE))
		push_symbol(dump->in, start, KIND_NOTE);
	else if (dump->in_user && start > text)
		push_symbol(dump->in, start, KIND_USER);
	else if (!strcmp(start, "[unknown]"))
		push_symbol(dump->in, start, KIND_KERNEL);
	else if (!strcmp(start, "User Trace:"))
		begin_user(dump);
	else if (dump_parse_frame(start, &frame))
		add_frame(dump, &frame);
	else
		return dump_is_detail(start);
	return true;
}

static int read_line(struct sysrq *dump, char *line)
{
	char *text, *comm, *end;
	bool is_ours;
	u64 caller;
	int err = 0;

	text = log_message(line, &caller);
	end = dump_parse_task(text, &comm);
	if (end)
		return begin_task(dump, comm, end, caller);

	is_ours = dump->comms.size && caller == dump->caller;
	if (is_ours && !strncasecmp(after_blanks(text), "Call Trace:", 11)) {
		/* A second one is some warning's. */
		if (!dump->has_trace && !input_depth(dump->in)) {
			dump->has_trace = true;
			text = strchr(text, ':') + 1;
		} else {
			is_ours = false;
			err = end_stack(dump);
		}
	}
	if (is_ours && !strcmp(after_blanks(text), "</TASK>"))
		return end_stack(dump);
	if (is_ours && read_stack(dump, text))
		return 0;

	if (fits_any(text, openings)) {
		dump->nr_dumps++;
		return end_stack(dump);
	}
	if (!fnmatch("[1-9]* tasks:", text, 0) || !strcmp(text, "1 task:")) {
		err = end_stack(dump);
		dump->is_group = true;
		return err;
	}
	if (is_ours && fits_any(text, endings))
		err = end_stack(dump);
	if (*text && !strstr(text, " pid father") && !dump->nr_others++)
		dump->first_other = dump->in->lines.number;
	return err;
}

static int describe(const struct sysrq *dump)
{
	struct input *in = dump->in;

	if (dump->nr_others)
		input_remark(
			in,
			"left out %llu of %llu lines, which are no part of a task's stack; the first is line %llu",
			dump->nr_others, in->lines.number, dump->first_other);
	if (dump->nr_dumps > 1)
		input_remark(in,
			     "added up %llu dumps; cut one out to see it alone",
			     dump->nr_dumps);
	if (dump->nr_guessed)
		input_remark(
			in,
			"tasks with only '?' frames, which are guesses: %llu; a kernel with frame pointers or ORC gives real ones",
			dump->nr_guessed);
	return input_describe(in, "Tasks", "threads");
}

static int sysrq_read(struct input *in)
{
	struct sysrq dump = { .in = in };
	char *line;
	int err = 0;

	/* A serial line or a crash leaves them in a log. */
	in->lines.allow_nul = true;
	while (!err && (line = lines_next(&in->lines)))
		err = read_line(&dump, line);
	err = err ?: in->lines.err ?: end_stack(&dump);
	buf_free(&dump.comms);
	return err || !in->nr_stacks ? err : describe(&dump);
}

const struct text_format sysrq_format = { sysrq_claims, sysrq_read };
