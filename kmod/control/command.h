/* SPDX-License-Identifier: GPL-2.0 */
/* What each command does. @cmd is any but STK_CMD_TASKS, from a sender with privilege. */
#ifndef STK_CONTROL_COMMAND_H
#define STK_CONTROL_COMMAND_H

#include "capture/capture.h"

struct stk_request {
	struct nlattr **attrs;
	struct netlink_ext_ack *extack;
	struct sk_buff *reply;
	/* For a command that needs them. */
	struct stk_capture *capture;
	struct stk_source *source;
	/*
	 * A file for the sender, and its reserved number or an error. The caller installs it
	 * once the reply has told that number, or else lets go of both.
	 */
	struct file *reply_file;
	int reply_fd;
};

/* 0 if there is none but the ack. */
size_t stk_command_reply_size(enum stk_cmd cmd);

/* May sleep. */
int stk_command_run(enum stk_cmd cmd, struct stk_request *req);

#endif /* STK_CONTROL_COMMAND_H */
