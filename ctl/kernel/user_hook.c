// SPDX-License-Identifier: GPL-2.0
/* Turns targets in user space into uprobes. */
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/hook.h"
#include "kernel/user_hook.h"
#include "user/probe.h"
#include "util/error.h"
#include "util/file.h"

static int add_uprobes(struct capture *capture, const struct info *info,
		       struct target *target, int fd)
{
	const struct source *source;
	struct match *match;
	int err = 0;

	buf_for_each(match, &target->matches) {
		struct stk_hook hook = { .address = match->address,
					 .offset = match->semaphore,
					 .kind = match->kind ?: target->kind };

		if (err || match->reason)
			continue;
		err = recipe_compile(capture->recipe, target, match, &source);
		if (!err && match->semaphore)
			err = info_require(info, STK_FEATURE_SEMAPHORE);
		err = err ?: capture_add_hooks(capture, source, fd, &hook, 1);
		match->method = hook.method;
		match->refusal = hook.refusal;
	}
	return err;
}

static int hook_user_target(struct capture *capture, const struct info *info,
			    struct target *target, u32 pid)
{
	void *mapping = MAP_FAILED;
	int fd = -1, err = probe_find(target, pid, &fd);
	s64 changed;
	u64 size = 0;

	/* The module tries each instruction out in this mapping. */
	if (!err && file_version(fd, &size, &changed))
		mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (!err && mapping == MAP_FAILED)
		err = fail("cannot map %s: %m", target->file);
	err = err ?: add_uprobes(capture, info, target, fd);
	if (mapping != MAP_FAILED)
		munmap(mapping, size);
	if (fd >= 0)
		close(fd);
	return err;
}

int hook_user_targets(struct capture *capture, const struct info *info,
		      struct buf *targets, u32 pid, bool debug)
{
	struct target *target;
	int err = 0;

	buf_for_each(target, targets) {
		err = err					     ?:
			      info_require(info, STK_FEATURE_UPROBE) ?:
			      hook_user_target(capture, info, target, pid);
		if (!err)
			err = hook_conclude(target, debug);
	}
	return err;
}

int user_hook_targets(struct capture *capture, const struct info *info,
		      struct buf *targets, const struct filter *filter,
		      const char *program, bool debug)
{
	return hook_user_targets(capture, info, targets, filter_process(filter),
				 debug);
}
