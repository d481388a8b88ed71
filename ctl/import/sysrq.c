// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the task dumps in a kernel log, and the text of "stkctl tasks". Each task
 * counts once.
 */
#include "import/dump_line.h"
#include "import/log.h"
#include "import/nameless.h"
#include "import/symbol.h"

#define IN_USER_NOTE "[running in user space]"

/* Each task of a group gets its frames, so a short text could stand for billions. */
#define FREE_FRAMES (4 << 20)
#define FRAMES_PER_BYTE 16

/* After one of these, a frame is no longer the last task's. */
static const char *const endings[] = {
	"CPU: *PID: *",	     "INFO: task *",
	"NMI backtrace *",   "*\\[ cut here ]*",
	"* lock* held by *", "Last Breaking-Event-Address:",
	"Sched Debug *",     "cpu#[0-9]*",
	"Showing *",	     NULL
};

static const char *const openings[] = { "*[Ss]ys[Rr]q*: Show *State", NULL };

/* As a console, journald and rsyslog say it. */
static const char *const drops[] = { "*printk messages dropped*",
				     "*Missed * kernel messages*",
				     "* messages lost*", NULL };

struct sysrq {
	struct input *in;
	u64 nr_dumps;
	u64 nr_drops, first_drop;
	u64 nr_frames; /* of all tasks so far */
	u64 nr_guessed; /* tasks that have only '?' frames */
	bool has_orphans; /* frames that are no task's */
	bool is_other; /* the latest message is no part of a dump */
	struct nameless nameless; /* with --symbols */

	/* The stack that is open. */
	struct buf comms; /* u32, names; several with --group */
	struct buf margin; /* what an unknown logger has put before "task:" */
	u64 caller;
	u64 gap; /* a line that shows a loss since the latest frame; or 0 */
	size_t user_indent; /* of "User Trace:" */
	bool is_group;
	bool has_prefix; /* its first line has a logger's */
	bool has_trace;
	bool has_guess;
	bool in_task; /* "</TASK>" is still to come */
	bool in_user;
	bool lacks_caller; /* ARM's latest was left out, but may go on */
};

/* One message of the log. */
struct message {
	char *text; /* from its first word on */
	size_t indent;
	u64 caller;
	bool has_prefix;
	bool after_other; /* the one before was no part of a dump */
};

static bool sysrq_claims(char *line)
{
	u64 caller;
	char *comm;

	return dump_parse_task(
		log_message(log_find_stamp(line) ?: line, &caller), &comm);
}

static bool sysrq_hints(char *line)
{
	return !fnmatch("*+0x*/0x*", line, 0);
}

static bool is_complete(const struct input *in)
{
	size_t depth = input_depth(in);

	return depth && is_kernel_entry(input_name(in, depth - 1));
}

static int end_stack(struct sysrq *dump)
{
	struct input *in = dump->in;
	const u32 *name;
	size_t size;

	if ((dump->gap || dump->in_task) && !is_complete(in))
		input_push_gap(in, GAP_NOTE, dump->gap ?: in->lines.number);
	size = in->frames.size;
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
		if (in->ksyms)
			nameless_hold(&dump->nameless, in);
		else if (input_commit(in, 1))
			return ERR_FAILED;
	}
	dump->comms.size = 0;
	dump->gap = 0;
	dump->is_group = false;
	dump->has_trace = false;
	dump->has_guess = false;
	dump->in_task = false;
	dump->in_user = false;
	dump->lacks_caller = false;
	return 0;
}

static int begin_task(struct sysrq *dump, const char *comm, const char *end,
		      const struct message *message)
{
	u32 name = profile_name(dump->in->profile, comm, end - comm);

	if ((!dump->is_group || dump->has_trace) && end_stack(dump))
		return ERR_FAILED;
	nameless_begin_task(&dump->nameless);
	buf_add(&dump->comms, &name, sizeof(name));
	dump->margin.size = 0;
	if (comm > message->text)
		buf_add(&dump->margin, message->text,
			trim_end(message->text, comm - strlen("task:")) -
				message->text);
	dump->caller = message->caller;
	dump->has_prefix = message->has_prefix;
	return 0;
}

static void push(struct sysrq *dump, char *symbol, enum frame_kind kind)
{
	if (dump->gap)
		input_push_gap(dump->in, GAP_NOTE, dump->gap);
	dump->gap = 0;
	push_symbol(dump->in, symbol, kind);
}

/* What unwinders leave at the end of a stack. */
static bool is_filler(const char *symbol)
{
	return !*symbol || (begins(symbol, "0x") && (is_all(symbol + 2, "0") ||
						     is_all(symbol + 2, "f")));
}

static void add_frame(struct sysrq *dump, const struct dump_frame *frame)
{
	dump->has_guess |= frame->is_guess;
	dump->nameless.is_arm |= !!frame->callee;
	if (frame->is_exact)
		nameless_mark_exact(&dump->nameless, frame->symbol);
	if (frame->callee &&
	    (!input_depth(dump->in) || dump->lacks_caller || dump->gap))
		push(dump, frame->callee, KIND_KERNEL);
	dump->lacks_caller = frame->may_be_user && begins(frame->symbol, "0x");
	if (!frame->is_guess && !dump->lacks_caller &&
	    !is_filler(frame->symbol))
		push(dump, frame->symbol, KIND_KERNEL);
}

static void begin_user(struct sysrq *dump, size_t indent)
{
	struct input *in = dump->in;

	if (input_depth(in) == 1 && !strcmp(input_name(in, 0), IN_USER_NOTE))
		in->frames.size = 0;
	dump->in_user = true;
	dump->user_indent = indent;
}

static bool is_user_frame(const struct sysrq *dump,
			  const struct message *message)
{
	static const char *const frames[] = { "*+0x*", "*]", "* at *:[0-9]*",
					      "* (inlined)", NULL };

	return dump->in_user && *message->text &&
	       (message->indent > dump->user_indent ||
		fits_any(message->text, frames));
}

/* Returns whether @text is part of the open stack. */
static bool read_stack(struct sysrq *dump, const struct message *message,
		       char *text)
{
	struct dump_frame frame;

	if (begins(text, "[stack ") || begins(text, "[user stack ") ||
	    !strcmp(text, IN_USER_NOTE) ||
	    begins(text, "<Same stack as pid ")) /* Android's */
		push(dump, text, KIND_NOTE);
	else if (is_user_frame(dump, message))
		push(dump, text, KIND_USER);
	else if (!strcmp(text, "[unknown]"))
		push(dump, text, KIND_KERNEL);
	else if (!strcmp(text, "User Trace:"))
		begin_user(dump, message->indent);
	else if (!strcmp(text, "<TASK>"))
		dump->in_task = true;
	else if (!dump_parse_frame(text, &frame))
		return dump_is_detail(text);
	/* Other text has broken its line, perhaps inside the name. */
	else if (dump->has_prefix && !message->has_prefix &&
		 message->after_other)
		dump->gap = dump->in->lines.number;
	else
		add_frame(dump, &frame);
	return true;
}

static int read_drop(struct sysrq *dump, const char *text)
{
	if (!dump->nr_drops++)
		dump->first_drop = dump->in->lines.number;
	if (!dump->comms.size)
		return 0;
	dump->gap = dump->in->lines.number;
	/* After more than one, the next frames may be another task's. */
	if (strstr(text, "** 1 printk") && !is_complete(dump->in))
		return 0;
	return end_stack(dump);
}

/* Takes what is neither a task's line nor a part of its stack. */
static int read_rest(struct sysrq *dump, char *text, bool is_ours)
{
	int err;

	if (fits_any(text, openings)) {
		dump->nr_dumps++;
		return end_stack(dump);
	}
	if (!fnmatch("[1-9]* tasks:", text, 0) || !strcmp(text, "1 task:")) {
		err = end_stack(dump);
		dump->is_group = true;
		return err;
	}
	if (fits_any(text, drops))
		return read_drop(dump, text);
	if (is_banner(text) || strstr(text, " pid father"))
		return 0;

	dump->is_other = true;
	if (is_ours && fits_any(text, endings))
		return end_stack(dump);
	dump->has_orphans |= !!strstr(text, "/0x");
	if (is_ours &&
	    (dump_is_damaged(text) || strstr(text, "message repeated")))
		dump->gap = dump->gap ?: dump->in->lines.number;
	return 0;
}

static int read_message(struct sysrq *dump, const struct message *message)
{
	char *text = message->text, *comm, *end = dump_parse_task(text, &comm);
	bool is_ours = dump->comms.size &&
		       (!message->caller || message->caller == dump->caller);

	if (end)
		return begin_task(dump, comm, end, message);
	if (dump->margin.size && skip(&text, buf_str(&dump->margin)))
		text = after_blanks(text);
	squeeze(text);
	if (dump->in->ksyms)
		nameless_note(&dump->nameless, text);
	if (is_ours && !strncasecmp(text, "Call Trace:", 11)) {
		/* A second one is some warning's. */
		is_ours = !dump->has_trace && !input_depth(dump->in);
		if (is_ours) {
			dump->has_trace = true;
			text = after_blanks(strchr(text, ':') + 1);
		} else if (end_stack(dump)) {
			return ERR_FAILED;
		}
	}
	if (is_ours && !strcmp(text, "</TASK>")) {
		dump->in_task = false;
		return end_stack(dump);
	}
	if (is_ours && read_stack(dump, message, text))
		return 0;
	return read_rest(dump, text, is_ours);
}

/* A console mixes messages with other text, and a paste may join them. */
static int read_line(struct sysrq *dump, char *line)
{
	bool is_used = false, is_other = false;
	char *next;

	for (; line; line = next) {
		struct message message;
		char *text;

		next = *line ? log_find_stamp(line + 1) : NULL;
		if (next) {
			*next = '\0';
			*trim_end(line, next) = '\0';
		}
		text = log_message(line, &message.caller);
		message.has_prefix = text != after_blanks(line);
		message.indent = indent_of(message.has_prefix ? text : line);
		message.text = after_blanks(text);
		message.after_other = dump->is_other;
		if (*message.text) {
			dump->is_other = false;
			if (read_message(dump, &message))
				return ERR_FAILED;
			is_other |= dump->is_other;
			is_used |= !dump->is_other;
		}
		if (next)
			*next = '[';
	}
	if (is_other && !is_used)
		input_note_other(dump->in, dump->in->lines.number);
	return 0;
}

static int describe(const struct sysrq *dump)
{
	struct input *in = dump->in;

	if (dump->nr_drops) {
		input_remark(
			in,
			"places where the log has lost messages, and so perhaps whole tasks: %llu; the first is line %llu; boot with a larger log_buf_len, and use dmesg",
			dump->nr_drops, dump->first_drop);
		in->profile->has_losses = true;
	}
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
	if (!err)
		err = in->lines.err;
	if (!err)
		err = end_stack(&dump);
	if (!err && in->ksyms)
		err = nameless_commit(&dump.nameless, in);
	nameless_free(&dump.nameless);
	buf_free(&dump.comms);
	buf_free(&dump.margin);
	if (!err && !in->nr_stacks && dump.has_orphans)
		return fail(
			"%s has frames, but no task's line before them; give a log of sysrq-t, sysrq-w or hung tasks, not of an oops",
			in->lines.name);
	return err || !in->nr_stacks ? err : describe(&dump);
}

const struct text_format sysrq_format = {
	.claims = sysrq_claims,
	.hints = sysrq_hints,
	.read = sysrq_read,
};
