// SPDX-License-Identifier: GPL-2.0
/* mark: a note in every running trace. */
#include "cli/command.h"

static int send_mark(struct netlink *nl, const char *text)
{
	u32 count = 0;
	int err;

	request_begin(nl, STK_CMD_MARK);
	request_put(nl, STK_A_TEXT, text, strlen(text) + 1);
	err = netlink_call(nl, "put a mark");
	if (!err)
		err = reply_u32(nl, STK_A_COUNT, &count);
	/* No failure: a script marks its steps whether or not it is traced. */
	if (!err && !count)
		notice("no trace is running, so the mark went nowhere");
	return err;
}

static int run(struct job *job)
{
	int err, i;
	struct buf __free(buf) text = {};

	for (i = 0; i < job->nr_operands; i++) {
		buf_add_str(&text, i ? " " : "");
		buf_add_str(&text, job->operands[i]);
	}
	if (text.size >= STK_MAX_MARK)
		return fail_usage("a mark has at most %d bytes; shorten it",
				  STK_MAX_MARK - 1);
	err = netlink_open(&job->nl);
	if (err)
		return err;
	return send_mark(&job->nl, buf_str(&text));
}

const struct command mark_command = {
	.name = "mark",
	.summary = "Put a note into every running trace",
	.operands = "TEXT...",
	.examples = "  stkctl mark backup starts\n",
	.run = run,
};
