// SPDX-License-Identifier: GPL-2.0
/* Turns targets in user space into uprobes. */
#include "target/hook.h"
#include "target/user_hook.h"
#include "target/user/probe.h"
#include "util/error.h"

struct adder {
	struct capture *capture;
	const struct info *info;
	const struct target *target;
};

/* The module arms none of a function if it refuses one of its exits. */
static int add_exits(struct capture *capture, const struct source *source,
		     struct match *match, int fd, struct stk_hook *exits,
		     size_t count)
{
	int err = capture_add_hooks(capture, source, fd, exits, count);
	size_t i;

	for (i = 0; !err && i < count; i++) {
		if (exits[i].method)
			continue;
		match->method = STK_METHOD_NONE;
		if (exits[i].refusal == STK_REFUSAL_FILE_SYSTEM)
			match->refusal = STK_REFUSAL_FILE_SYSTEM;
		else
			match->reason =
				"a uprobe can't step over an instruction by which it begins or ends; trace a caller";
	}
	return err;
}

static bool never_seen_to_return(const struct stk_hook *hooks, size_t count)
{
	while (--count && hooks[count].kind == STK_HOOK_EXIT_UNKNOWN)
		;
	return hooks->kind == STK_HOOK_RETURN && !count;
}

static int add_uprobes(void *data, struct match *match, int fd,
		       struct buf *list)
{
	const struct adder *adder = data;
	struct capture *capture = adder->capture;
	struct stk_hook *hooks = (void *)list->data;
	size_t count = buf_count(list, *hooks);
	const struct source *source;
	int err;

	if (never_seen_to_return(hooks, count)) {
		match->reason =
			"it ends in a tail call to another file or through a pointer, where its return can't be probed safely; trace the callee or a caller";
		return 0;
	}
	err = probe_spec_compile(capture->probe_spec, adder->target, match,
				 &source);
	if (err || match->reason)
		return err;
	if (match->semaphore) {
		err = info_require(adder->info, STK_FEATURE_SEMAPHORE);
		if (err)
			return err;
	}
	err = capture_add_hooks(capture, source, fd, hooks, 1);
	match->method = hooks->method;
	match->refusal = hooks->refusal;
	if (err || !match->method || count == 1)
		return err;
	return add_exits(capture, source, match, fd, hooks + 1, count - 1);
}

int user_hook_targets(struct capture *capture, const struct info *info,
		      struct buf *targets, const struct filter *filter,
		      const char *program, bool debug)
{
	const struct probe_scope scope = { filter_ids(filter), program };
	struct target *target;

	buf_for_each(target, targets) {
		struct adder adder = { capture, info, target };
		int err = info_require(info, STK_FEATURE_UPROBE);

		if (!err)
			err = probe_each(target, &scope, add_uprobes, &adder);
		if (!err)
			err = hook_conclude(target, debug);
		if (err)
			return err;
	}
	return 0;
}
