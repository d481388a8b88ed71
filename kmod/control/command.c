// SPDX-License-Identifier: GPL-2.0
/* What each command does, but for the task dump. */

#include <linux/file.h>

#include "app/listener.h"
#include "app/mark.h"
#include "control/command.h"
#include "control/feature.h"
#include "control/file.h"
#include "control/lifecycle.h"
#include "core/attr.h"
#include "crash/vmcore.h"
#include "source/clock.h"
#include "source/hook.h"
#include "span/span.h"
#include "symbol/landmarks.h"
#include "symbol/retired.h"
#include "symbol/symbol.h"
#include "trigger/trigger.h"
#include "user/peek.h"

/* Takes over @file, which may be an error pointer. */
static int stk_cmd_give(struct stk_request *req, struct file *file, int type)
{
	if (IS_ERR(file))
		return PTR_ERR(file);
	req->reply_file = file;
	req->reply_fd = get_unused_fd_flags(O_CLOEXEC);
	if (req->reply_fd < 0)
		return stk_refuse(req->extack, req->reply_fd,
				  "too many open files");
	return nla_put_u32(req->reply, type, req->reply_fd);
}

static int stk_cmd_info(struct stk_request *req)
{
	return stk_feature_report(req->reply);
}

static int stk_cmd_capture_new(struct stk_request *req)
{
	struct stk_capture *capture;
	struct nlattr *attr;
	struct file *file;
	int cpu, err;

	capture = stk_capture_create(req->attrs, req->extack);
	if (IS_ERR(capture))
		return PTR_ERR(capture);

	file = stk_file_create(capture);
	if (IS_ERR(file))
		stk_capture_destroy(capture);
	err = stk_cmd_give(req, file, STK_A_FD);
	if (err)
		return err;

	attr = nla_reserve(req->reply, STK_A_CPUS,
			   DIV_ROUND_UP(nr_cpu_ids, 32) * sizeof(u32));
	if (!attr ||
	    nla_put_u32(req->reply, STK_A_BUFFER_SIZE, capture->sink.size))
		return -EMSGSIZE;
	memset(nla_data(attr), 0, nla_len(attr));
	for_each_cpu(cpu, capture->sink.cpus)
		((u32 *)nla_data(attr))[cpu / 32] |= 1U << cpu % 32;
	return 0;
}

static int stk_cmd_hook_file(struct stk_source *source, const struct nlattr *fd,
			     struct stk_hook *hooks, int count,
			     struct netlink_ext_ack *extack)
{
	struct file *file = fget(nla_get_u32(fd));
	int err;

	if (!file)
		return stk_refuse_attr(extack, -EBADF, fd, "no such open file");
	err = stk_hooks_add_user(source, file, hooks, count, extack);
	fput(file);
	return err;
}

static int stk_cmd_hook_add(struct stk_request *req)
{
	const struct nlattr *attr = req->attrs[STK_A_HOOKS];
	struct stk_hook *hooks;
	int count, err;

	count = stk_attr_count(attr, sizeof(*hooks), STK_MAX_BATCH,
			       req->extack);
	if (count < 0)
		return count;

	/* Attributes are aligned to 4 bytes only. */
	hooks = kmemdup(nla_data(attr), nla_len(attr), GFP_KERNEL);
	if (!hooks)
		return -ENOMEM;
	if (req->attrs[STK_A_FILE] && !req->attrs[STK_A_TICKET])
		err = stk_cmd_hook_file(req->source, req->attrs[STK_A_FILE],
					hooks, count, req->extack);
	else
		err = stk_hooks_add(req->source, req->attrs[STK_A_TICKET],
				    hooks, count, req->extack);
	if (!err)
		err = nla_put(req->reply, STK_A_HOOKS, nla_len(attr), hooks);
	kfree(hooks);
	return err;
}

static int stk_cmd_counter_add(struct stk_request *req)
{
	const struct nlattr *attr = req->attrs[STK_A_COUNTER];
	struct stk_counter counter;
	int count = stk_attr_count(attr, sizeof(counter), 1, req->extack);

	if (count < 0)
		return count;
	nla_memcpy(&counter, attr, sizeof(counter));
	return stk_capture_add_counter(req->source, &counter, req->attrs,
				       req->extack);
}

static int stk_cmd_pattern_add(struct stk_request *req)
{
	const struct nlattr *pattern = req->attrs[STK_A_PATTERN];
	const struct nlattr *module = req->attrs[STK_A_MODULE];
	const struct nlattr *hooks = req->attrs[STK_A_HOOKS];
	struct stk_hook like = { .kind = STK_HOOK_ENTRY };

	if (!pattern || !module)
		return stk_refuse(req->extack, -EINVAL,
				  "the command needs a pattern and a module");
	if (hooks && stk_attr_count(hooks, sizeof(like), 1, req->extack) < 0)
		return -EINVAL;
	if (hooks)
		nla_memcpy(&like, hooks, sizeof(like));
	return stk_hooks_add_pattern(req->source, nla_data(pattern),
				     nla_data(module),
				     req->attrs[STK_A_OFFER] ? NULL : &like,
				     req->extack);
}

static int stk_cmd_offer(struct stk_request *req)
{
	return stk_offer_describe(req->capture->hooks,
				  stk_attr_u32(req->attrs[STK_A_COUNT], 0),
				  req->reply);
}

static int stk_cmd_offer_answer(struct stk_request *req)
{
	return stk_offer_answer(req->capture->hooks, req->attrs[STK_A_TICKET],
				stk_attr_u32(req->attrs[STK_A_COUNT], 0),
				req->extack);
}

static int stk_cmd_app_events(struct stk_request *req)
{
	return stk_listener_next(req->capture, req->attrs, req->reply,
				 req->extack);
}

static int stk_cmd_app_add(struct stk_request *req)
{
	return stk_listener_answer(req->capture, req->attrs, req->extack);
}

static int stk_cmd_mark(struct stk_request *req)
{
	return stk_app_mark(req->attrs[STK_A_TEXT], req->reply, req->extack);
}

static int stk_cmd_start(struct stk_request *req)
{
	u64 duration = stk_attr_u64(req->attrs[STK_A_DURATION], 0);
	int err = stk_capture_start(req->capture, duration, req->extack);
	const struct stk_span_ops *ops = stk_span_ops(req->capture);

	if (err || !STK_HAS_PART(TREES) || !ops->report)
		return err;
	return ops->report(req->capture->span, req->reply);
}

static int stk_cmd_narrow(struct stk_request *req)
{
	const struct stk_span_ops *ops = stk_span_ops(req->capture);
	int left;

	if (!STK_HAS_PART(TREES) || !req->capture->live || !ops->narrow)
		return stk_refuse(
			req->extack, -EINVAL,
			"only a live capture of trees can be narrowed");
	left = ops->narrow(req->capture->span, req->extack);
	return left < 0 ? left : nla_put_u32(req->reply, STK_A_COUNT, left);
}

static int stk_cmd_skipped(struct stk_request *req)
{
	const struct stk_span_ops *ops = stk_span_ops(req->capture);

	if (STK_HAS_PART(TREES) && ops->tell_skipped)
		ops->tell_skipped(req->capture->span, req->reply);
	return 0;
}

static int stk_cmd_stop(struct stk_request *req)
{
	return stk_capture_stop(req->capture);
}

static int stk_cmd_keep(struct stk_request *req)
{
	if (!STK_HAS_PART(RECOVER))
		return -EOPNOTSUPP;
	return stk_vmcore_keep(req->capture, req->attrs[STK_A_DATA],
			       req->extack);
}

static int stk_cmd_rearm(struct stk_request *req)
{
	return stk_trigger_rearm(req->capture->trigger, req->extack);
}

/* A sample, a span or an application sees only some of what happens. */
static u16 stk_cmd_reject_flags(const struct stk_capture *capture)
{
	u16 flags = capture->filter.offspring ? STK_REJECTS_OFFSPRING : 0;

	if (capture->clock ||
	    (capture->span && !capture->span->ops->sees_all_hits) ||
	    capture->has_counters || stk_listener_any(capture->listener))
		return flags;
	return flags | stk_hooks_coverage(capture->hooks);
}

static int stk_cmd_put_resolution(struct stk_request *req)
{
	struct stk_resolution resolution = { { STK_REC_RESOLUTION, 0,
					       sizeof(resolution) } };
	const struct stk_span_ops *ops = stk_span_ops(req->capture);

	if (req->capture->clock)
		resolution.tick = stk_clock_tick_length();
	if (ops->resolution)
		ops->resolution(req->capture->span, &resolution);
	if (!resolution.tick && !resolution.mean)
		return 0;
	return nla_put(req->reply, STK_A_RESOLUTION, sizeof(resolution),
		       &resolution);
}

static int stk_cmd_totals(struct stk_request *req)
{
	struct {
		struct stk_header header;
		u64 events;
		u64 lost[STK_LOSS_KINDS];
	} totals = { { .type = STK_REC_TOTALS, .size = sizeof(totals) } };
	struct stk_rejects rejects = { { STK_REC_REJECTS,
					 stk_cmd_reject_flags(req->capture),
					 sizeof(rejects) } };
	u64 elapsed = stk_capture_elapsed(req->capture);
	struct stk_counters sum;

	stk_capture_totals(req->capture, &sum);
	totals.events = sum.events;
	memcpy(totals.lost, sum.lost, sizeof(totals.lost));
	memcpy(rejects.hits, sum.rejected, sizeof(rejects.hits));
	if (nla_put(req->reply, STK_A_RECORDS, sizeof(totals), &totals) ||
	    nla_put(req->reply, STK_A_REJECTS, sizeof(rejects), &rejects) ||
	    nla_put(req->reply, STK_A_DURATION, sizeof(elapsed), &elapsed) ||
	    stk_cmd_put_resolution(req))
		return -EMSGSIZE;
	return nla_put_u32(req->reply, STK_A_COUNT,
			   stk_hooks_skipped(req->capture->hooks));
}

static int stk_cmd_mappings(struct stk_request *req)
{
	struct stk_spaces *spaces = req->capture->collector.spaces;
	int err = nla_put_u32(req->reply, STK_A_COUNT,
			      stk_spaces_serve(spaces));
	struct nlattr *records = nla_reserve(req->reply, STK_A_RECORDS, 0);

	if (err || !records)
		return -EMSGSIZE;
	err = stk_mappings_hand_out(&spaces->mappings, req->reply);
	nla_nest_end(req->reply, records);
	return err;
}

static int stk_cmd_open(struct stk_request *req)
{
	struct stk_spaces *spaces = req->capture->collector.spaces;
	const struct nlattr *ticket = req->attrs[STK_A_TICKET];

	if (!ticket)
		return stk_refuse(req->extack, -EINVAL,
				  "the command needs a ticket");
	return stk_cmd_give(
		req, stk_mappings_open(&spaces->mappings, nla_get_u32(ticket)),
		STK_A_FILE);
}

static int stk_cmd_peek(struct stk_request *req)
{
	u32 size = stk_attr_u32(req->attrs[STK_A_COUNT], 0);
	ssize_t done;
	void *data;

	if (!req->attrs[STK_A_TID] || !req->attrs[STK_A_ADDRESS] || !size ||
	    size > STK_MAX_PEEK)
		return stk_refuse(
			req->extack, -EINVAL,
			"the command needs a thread, an address and a size of up to 16 KiB");
	if (!capable(CAP_SYS_PTRACE))
		return stk_refuse(
			req->extack, -EPERM,
			"reading a process's memory needs CAP_SYS_PTRACE");
	data = kvmalloc(size, GFP_KERNEL);
	if (!data)
		return -ENOMEM;
	done = stk_peek_thread(nla_get_u32(req->attrs[STK_A_TID]), data,
			       nla_get_u64(req->attrs[STK_A_ADDRESS]), size);
	if (done == -EBUSY)
		NL_SET_ERR_MSG(
			req->extack,
			"its mmap lock is held; try again, or see what holds it with 'stkctl tasks'");
	else if (done == -EACCES)
		NL_SET_ERR_MSG(req->extack,
			       "the kernel's ptrace access check forbids it");
	else if (done < 0)
		NL_SET_ERR_MSG(req->extack, "the thread has exited");
	else
		done = nla_put(req->reply, STK_A_DATA, done, data);
	kvfree(data);
	return done;
}

static int stk_cmd_symbols(struct stk_request *req)
{
	const struct nlattr *addresses = req->attrs[STK_A_ADDRESSES];
	struct stk_symbol *symbol;
	struct nlattr *records;
	int count, i;

	if (!req->attrs[STK_A_EPOCH])
		return stk_refuse(req->extack, -EINVAL,
				  "addresses need their epoch");
	count = stk_attr_count(addresses, sizeof(u64), STK_MAX_BATCH,
			       req->extack);
	if (count < 0)
		return count;

	records = nla_reserve(req->reply, STK_A_RECORDS, 0);
	if (!records)
		return -EMSGSIZE;
	symbol = kmalloc(STK_SYMBOL_MAX, GFP_KERNEL);
	if (!symbol)
		return -ENOMEM;

	for (i = 0; i < count; i++) {
		u64 address;

		memcpy(&address, (u64 *)nla_data(addresses) + i, sizeof(u64));
		stk_symbol_describe(symbol, address,
				    nla_get_u32(req->attrs[STK_A_EPOCH]));
		if (nla_append(req->reply, symbol->header.size, symbol))
			break;
		cond_resched();
	}
	nla_nest_end(req->reply, records);
	kfree(symbol);
	return 0;
}

static int stk_cmd_landmarks(struct stk_request *req)
{
	return stk_landmarks_report(req->reply);
}

static int stk_cmd_unloaded(struct stk_request *req)
{
	const struct nlattr *module = req->attrs[STK_A_MODULE];

	if (!module)
		return stk_refuse(req->extack, -EINVAL,
				  "the command needs a module");
	return stk_retired_put_build_id(req->reply, nla_data(module),
					stk_attr_u32(req->attrs[STK_A_EPOCH],
						     0));
}

static int stk_cmd_module_symbols(struct stk_request *req)
{
	struct nlattr *records = nla_reserve(req->reply, STK_A_RECORDS, 0);
	int err;

	if (!req->attrs[STK_A_PREFIX])
		return stk_refuse(req->extack, -EINVAL,
				  "the command needs a prefix");
	if (!records)
		return -EMSGSIZE;
	err = stk_symbol_search_modules(nla_data(req->attrs[STK_A_PREFIX]),
					req->reply);
	if (err)
		NL_SET_ERR_MSG(req->extack, "look in /proc/kallsyms for these");
	nla_nest_end(req->reply, records);
	return err;
}

static int stk_cmd_code(struct stk_request *req)
{
	u32 size = stk_attr_u32(req->attrs[STK_A_COUNT], 0);
	struct nlattr *data;
	int err;

	if (!req->attrs[STK_A_ADDRESS] || !req->attrs[STK_A_EPOCH] || !size ||
	    size > STK_MAX_PEEK)
		return stk_refuse(
			req->extack, -EINVAL,
			"the command needs an address, its epoch and a size of up to 16 KiB");
	if (IS_ENABLED(CONFIG_THUMB2_KERNEL) &&
	    nla_put_flag(req->reply, STK_A_THUMB))
		return -EMSGSIZE;
	data = nla_reserve(req->reply, STK_A_DATA, size);
	if (!data)
		return -EMSGSIZE;
	err = stk_symbol_read_code(nla_data(data),
				   nla_get_u64(req->attrs[STK_A_ADDRESS]), size,
				   nla_get_u32(req->attrs[STK_A_EPOCH]));
	if (err == -ENOENT)
		NL_SET_ERR_MSG(req->extack,
			       "no symbol is there, or not any more");
	return err;
}

enum stk_need {
	STK_NEEDS_NOTHING,
	STK_NEEDS_CAPTURE,
	STK_NEEDS_SOURCE, /* of a capture that has not started */
	STK_NEEDS_SOURCE_OR_OFFER,
	STK_NEEDS_SPACES, /* a capture with user stacks */
};

/* Room for a full batch of hooks. */
#define STK_LARGE_REPLY (STK_MAX_BATCH * sizeof(struct stk_hook) + 256)
#define STK_SMALL_REPLY GENLMSG_DEFAULT_SIZE

static const struct stk_command {
	int (*run)(struct stk_request *req);
	enum stk_need need;
	size_t reply_size;
} stk_commands[__STK_CMD_END] = {
	[STK_CMD_INFO] = { stk_cmd_info, STK_NEEDS_NOTHING,
			   2 * STK_SMALL_REPLY },
	[STK_CMD_CAPTURE_NEW] = { stk_cmd_capture_new, STK_NEEDS_NOTHING,
				  STK_SMALL_REPLY },
	[STK_CMD_HOOK_ADD] = { stk_cmd_hook_add, STK_NEEDS_SOURCE_OR_OFFER,
			       STK_LARGE_REPLY },
	[STK_CMD_PATTERN_ADD] = { stk_cmd_pattern_add, STK_NEEDS_SOURCE },
	[STK_CMD_OFFER] = { stk_cmd_offer, STK_NEEDS_CAPTURE, STK_LARGE_REPLY },
	[STK_CMD_OFFER_ANSWER] = { stk_cmd_offer_answer, STK_NEEDS_CAPTURE },
	[STK_CMD_COUNTER_ADD] = { stk_cmd_counter_add, STK_NEEDS_SOURCE },
	[STK_CMD_APP_EVENTS] = { stk_cmd_app_events, STK_NEEDS_CAPTURE,
				 STK_LARGE_REPLY },
	[STK_CMD_APP_ADD] = { stk_cmd_app_add, STK_NEEDS_CAPTURE },
	[STK_CMD_MARK] = { stk_cmd_mark, STK_NEEDS_NOTHING, STK_SMALL_REPLY },
	[STK_CMD_START] = { stk_cmd_start, STK_NEEDS_CAPTURE, STK_SMALL_REPLY },
	[STK_CMD_NARROW] = { stk_cmd_narrow, STK_NEEDS_CAPTURE,
			     STK_SMALL_REPLY },
	[STK_CMD_SKIPPED] = { stk_cmd_skipped, STK_NEEDS_CAPTURE,
			      STK_SMALL_REPLY },
	[STK_CMD_STOP] = { stk_cmd_stop, STK_NEEDS_CAPTURE },
	[STK_CMD_KEEP] = { stk_cmd_keep, STK_NEEDS_CAPTURE },
	[STK_CMD_REARM] = { stk_cmd_rearm, STK_NEEDS_CAPTURE },
	[STK_CMD_TOTALS] = { stk_cmd_totals, STK_NEEDS_CAPTURE,
			     STK_SMALL_REPLY },
	[STK_CMD_SYMBOLS] = { stk_cmd_symbols, STK_NEEDS_NOTHING,
			      STK_LARGE_REPLY },
	[STK_CMD_LANDMARKS] = { stk_cmd_landmarks, STK_NEEDS_NOTHING,
				STK_SMALL_REPLY },
	[STK_CMD_UNLOADED] = { stk_cmd_unloaded, STK_NEEDS_NOTHING,
			       STK_SMALL_REPLY },
	[STK_CMD_MODULE_SYMBOLS] = { stk_cmd_module_symbols, STK_NEEDS_NOTHING,
				     STK_SMALL_REPLY },
	[STK_CMD_CODE] = { stk_cmd_code, STK_NEEDS_NOTHING, STK_LARGE_REPLY },
	[STK_CMD_MAPPINGS] = { stk_cmd_mappings, STK_NEEDS_SPACES,
			       STK_LARGE_REPLY },
	[STK_CMD_OPEN] = { stk_cmd_open, STK_NEEDS_SPACES, STK_SMALL_REPLY },
	[STK_CMD_PEEK] = { stk_cmd_peek, STK_NEEDS_SPACES, STK_LARGE_REPLY },
};

size_t stk_command_reply_size(enum stk_cmd cmd)
{
	return stk_commands[cmd].reply_size;
}

static int stk_command_prepare(struct stk_request *req, enum stk_need need)
{
	if (need == STK_NEEDS_SPACES && !req->capture->collector.spaces)
		return stk_refuse(
			req->extack, -EINVAL,
			"the command needs a capture with user stacks");
	if (need != STK_NEEDS_SOURCE && need != STK_NEEDS_SOURCE_OR_OFFER)
		return 0;
	if (req->capture->state != STK_CAPTURE_NEW &&
	    (need == STK_NEEDS_SOURCE || !req->attrs[STK_A_TICKET]))
		return stk_refuse(req->extack, -EBUSY,
				  "add hooks and counters before the start");
	req->source = stk_source_get(req->capture, req->attrs, req->extack);
	return PTR_ERR_OR_ZERO(req->source);
}

int stk_command_run(enum stk_cmd cmd, struct stk_request *req)
{
	const struct stk_command *command = &stk_commands[cmd];
	struct file *file = NULL;
	int err;

	if (command->need == STK_NEEDS_NOTHING)
		return command->run(req);

	if (req->attrs[STK_A_FD])
		file = stk_file_get(nla_get_u32(req->attrs[STK_A_FD]));
	if (!file)
		return stk_refuse(req->extack, -EBADF,
				  "the command needs the file of a capture");
	req->capture = file->private_data;

	/* Another may be disarming thousands of probes, which is no hung task. */
	err = mutex_lock_killable(&req->capture->lock);
	if (!err) {
		err = stk_command_prepare(req, command->need);
		if (!err)
			err = command->run(req);
		mutex_unlock(&req->capture->lock);
	}

	fput(file);
	return err;
}
