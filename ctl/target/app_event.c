// SPDX-License-Identifier: GPL-2.0
/* Finds applications' events, now and as they are registered, and subscribes to them. */
#include <errno.h>
#include <stdio.h>
#include <stk/events.h>

#include "target/app_event.h"
#include "util/error.h"

#define KIND "e:"

/* One format of many is NAME.ID, and NAME means them all. */
static bool matches(const struct target *target, const char *name, u32 id)
{
	const char *dot = strrchr(name, '.');
	char suffix[16], *stem __free(pointer) = NULL;

	if (target_name_matches(target, name))
		return true;
	snprintf(suffix, sizeof(suffix), ".%x", id);
	if (!dot || strcmp(dot, suffix))
		return false;
	stem = xstrndup(name, dot - name);
	return target_name_matches(target, stem);
}

/* The first target that can take the event does. Sets *@taken if there is one. */
static int choose(struct capture *capture, struct buf *targets, u32 id,
		  const char *name, const char *format, bool is_late,
		  const struct source **source, bool *taken)
{
	struct target *target;
	struct match *match;
	int err;

	buf_for_each(target, targets) {
		if (!target->is_app_event || !matches(target, name, id))
			continue;
		match = target_add_match(target, name, id);
		if (*taken) {
			match->refusal = STK_REFUSAL_DUPLICATE;
			continue;
		}
		match->format = xstrdup(format);
		err = probe_spec_compile(capture->probe_spec, target, match,
					 source);
		if (err)
			return err;
		*taken = !match->reason;
		if (*taken)
			match->method = STK_METHOD_APP_EVENT;
		else if (is_late)
			notice("skipped %s: %s", name, match->reason);
	}
	return 0;
}

/* Answers the offer in the latest reply. */
static int answer(struct capture *capture, struct buf *targets, bool is_late)
{
	struct netlink *nl = capture->nl;
	const char *title = attr_string(reply_find(nl, STK_A_APP_NAME));
	const char *format = attr_string(reply_find(nl, STK_A_APP_FORMAT));
	const struct source *source = NULL;
	struct buf __free(buf) name = {};
	bool taken = false;
	u32 id;
	int err;

	if (!title || !format || reply_u32(nl, STK_A_APP_EVENT, &id))
		return reply_malformed();
	buf_printf(&name, KIND "%s", title);
	err = choose(capture, targets, id, buf_str(&name), format, is_late,
		     &source, &taken);
	if (err)
		return err;

	capture_keep(capture, &capture->probe_spec->unkept);
	capture_request(capture, STK_CMD_APP_ADD);
	request_put_u32(nl, STK_A_APP_EVENT, id);
	request_put_flag(nl, STK_A_DECLINE, !taken);
	source_put(taken ? source : NULL, nl);
	err = netlink_call(nl, "subscribe to an application's event");
	/* A capture that has just ended has withdrawn its offers. */
	return is_late && nl->refusal == ENOENT ? 0 : err;
}

/* With a @target, has the module offer all that may match it. */
static int ask(struct capture *capture, const struct target *target)
{
	struct netlink *nl = capture_request(capture, STK_CMD_APP_EVENTS);

	if (target) {
		char *prefix __free(pointer) =
			xstrndup(target->pattern + strlen(KIND),
				 sub_u64(target->prefix, strlen(KIND)));

		request_put(nl, STK_A_PREFIX, prefix, strlen(prefix) + 1);
	}
	return netlink_call(nl, "list applications' events");
}

/* Bounded, so that a program that never stops registering can't keep us here. */
static int answer_all(struct capture *capture, struct buf *targets,
		      bool is_late)
{
	int left = app_events_any(targets) ? STK_MAX_APP_EVENTS : 0;
	int err = 0;

	while (!err && left--) {
		err = ask(capture, NULL);
		if (err || !reply_find(capture->nl, STK_A_APP_EVENT))
			break;
		err = answer(capture, targets, is_late);
	}
	return err;
}

int app_events_hook(struct capture *capture, struct buf *targets)
{
	struct target *target;
	int err = 0;

	buf_for_each(target, targets) {
		if (!err && target->is_app_event)
			err = ask(capture, target);
	}
	if (!err)
		err = answer_all(capture, targets, false);
	buf_for_each(target, targets) {
		if (err || !target->is_app_event)
			continue;
		/* A list is of what is there now. */
		target->waits = !(target->flags & TARGET_LISTED);
		if (!target->waits && !target->matches.size)
			err = fail(
				"no application's event matches '%s'; start the program that registers it",
				target->text);
	}
	return err;
}

int app_events_answer(struct capture *capture, struct buf *targets)
{
	return answer_all(capture, targets, true);
}

bool app_events_any(const struct buf *targets)
{
	const struct target *target;

	buf_for_each(target, targets) {
		if (target->is_app_event)
			return true;
	}
	return false;
}
