// SPDX-License-Identifier: GPL-2.0
/*
 * What lockdown and kptr_restrict forbid. A module could ignore both, but that is not what the
 * machine's owner wants.
 *
 * Lockdown's confidentiality keeps even root out of the kernel, so it ends all tracing.
 * kptr_restrict hides what /proc/kallsyms would tell. As with perf and tracefs, it leaves the
 * addresses in the records of a privileged reader; stkctl keeps those out of its output.
 */

#include <linux/cred.h>
#include <linux/security.h>

#include "control/lifecycle.h"
#include "control/lockdown.h"

#define STK_LOCKDOWN_PERIOD HZ

int stk_lockdown_check(void)
{
	return security_locked_down(LOCKDOWN_KPROBES);
}

/* Neither the sysctl nor kallsyms_show_value() is exported, but %pK obeys the first. */
static bool stk_lockdown_hides_symbols(void)
{
	char text[2 * sizeof(void *) + 1];

	snprintf(text, sizeof(text), "%pK", THIS_MODULE);
	return !text[strspn(text, "0")] || !capable(CAP_SYSLOG);
}

int stk_lockdown_permit(enum stk_cmd cmd, struct netlink_ext_ack *extack)
{
	int err;

	if (cmd == STK_CMD_INFO || cmd == STK_CMD_MARK || cmd == STK_CMD_STOP)
		return 0;
	err = stk_lockdown_check();
	if (err)
		return stk_refuse(
			extack, err,
			"lockdown forbids tracing; boot without lockdown=confidentiality");
	if ((cmd == STK_CMD_MODULE_SYMBOLS || cmd == STK_CMD_OFFER ||
	     cmd == STK_CMD_CODE) &&
	    stk_lockdown_hides_symbols())
		return stk_refuse(
			extack, -EPERM,
			"the kernel's addresses take CAP_SYSLOG, and kernel.kptr_restrict below 2");
	return 0;
}

/* Nothing announces lockdown, and a ring that is mapped is read without asking us. */
static void stk_lockdown_poll_work(struct work_struct *work)
{
	struct stk_lockdown_poll *poll =
		container_of(work, struct stk_lockdown_poll, work.work);
	struct stk_capture *capture = poll->file->private_data;
	/* SELinux can decide by who asks. */
	const struct cred *own = override_creds(poll->file->f_cred);
	int err = stk_lockdown_check();

	revert_creds(own);
	if (!err || !mutex_trylock(&capture->lock)) {
		queue_delayed_work(system_dfl_wq, &poll->work,
				   STK_LOCKDOWN_PERIOD);
		return;
	}
	stk_capture_stop(capture);
	mutex_unlock(&capture->lock);
	WRITE_ONCE(poll->stopped, true);
	wake_up_interruptible(&capture->sink.readers);
}

void stk_lockdown_poll_start(struct stk_lockdown_poll *poll, struct file *file)
{
	poll->file = file;
	INIT_DELAYED_WORK(&poll->work, stk_lockdown_poll_work);
	if (IS_ENABLED(CONFIG_SECURITY_LOCKDOWN_LSM))
		queue_delayed_work(system_dfl_wq, &poll->work,
				   STK_LOCKDOWN_PERIOD);
}

void stk_lockdown_poll_stop(struct stk_lockdown_poll *poll)
{
	cancel_delayed_work_sync(&poll->work);
}
