// SPDX-License-Identifier: GPL-2.0
/* In place of source/hook.c and its helpers, on a kernel that can hook nothing. */

#include "source/accepted.h"

int stk_hooks_create(struct stk_capture *capture)
{
	capture->hooks = kvzalloc(sizeof(*capture->hooks), GFP_KERNEL);
	if (!capture->hooks)
		return -ENOMEM;
	mutex_init(&capture->hooks->lock);
	return 0;
}

void stk_hooks_destroy(struct stk_hooks *hooks)
{
	kvfree(hooks);
}

int stk_hooks_add(struct stk_source *source, const struct nlattr *ticket,
		  struct stk_hook *requests, unsigned int count,
		  struct netlink_ext_ack *extack)
{
	while (count--) {
		requests[count].method = STK_METHOD_NONE;
		requests[count].refusal = STK_REFUSAL_UNSUPPORTED;
	}
	return 0;
}

int stk_hooks_add_user(struct stk_source *source, struct file *file,
		       struct stk_hook *requests, unsigned int count,
		       struct netlink_ext_ack *extack)
{
	return stk_hooks_add(source, NULL, requests, count, extack);
}

int stk_hooks_add_pattern(struct stk_source *source, const char *function,
			  const char *module, const struct stk_hook *like,
			  struct netlink_ext_ack *extack)
{
	return stk_refuse(extack, -EOPNOTSUPP, "patterns need CONFIG_KPROBES");
}

int stk_offer_describe(struct stk_hooks *hooks, unsigned int index,
		       struct sk_buff *reply)
{
	return 0;
}

int stk_offer_answer(struct stk_hooks *hooks, const struct nlattr *ticket,
		     unsigned int skipped, struct netlink_ext_ack *extack)
{
	return stk_refuse(extack, -ESTALE, "no module is on offer");
}

bool stk_offer_any(const struct stk_hooks *hooks)
{
	return false;
}

unsigned int stk_hooks_skipped(const struct stk_hooks *hooks)
{
	return 0;
}

bool stk_hooks_any(const struct stk_hooks *hooks)
{
	return false;
}

u16 stk_hooks_coverage(const struct stk_hooks *hooks)
{
	return STK_REJECTS_COMPLETE | STK_REJECTS_NO_HOOK;
}

int stk_hooks_arm(struct stk_capture *capture, struct netlink_ext_ack *extack)
{
	return 0;
}

void stk_hooks_disarm(struct stk_capture *capture)
{
}

void stk_hooks_welcome(struct module *mod)
{
}

void stk_hooks_retire(struct module *mod, bool going)
{
}

/* Only the removal of a hook is ever put off. */
void stk_hog_follow(struct stk_deferred *deferred,
		    void (*run)(struct stk_deferred *deferred))
{
	run(deferred);
}

void stk_hog_exit(void)
{
}

void stk_hooks_take_missed(struct stk_hooks *hooks, bool count)
{
}
