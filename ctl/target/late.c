// SPDX-License-Identifier: GPL-2.0
/*
 * Makes targets follow their modules, from one load to the next.
 *
 * stk.ko has a pattern for each target, and hooks what matches while a module is being
 * loaded. Where a hook depends on how the module was built, it offers the module instead,
 * and holds it until the targets have been matched and compiled again here.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "target/hook.h"
#include "target/kallsyms.h"
#include "target/late.h"
#include "record/record.h"
#include "util/error.h"

/* The shortest KSYM_NAME_LEN of any kernel. */
#define MAX_PATTERN 128
/* So that a machine that never stops loading modules can't keep us from the events. */
#define OFFERS_PER_ROUND 64

struct offer {
	u32 ticket;
	char *module;
	struct buf build_id;
	struct buf symbols; /* struct stk_symbol */
	u32 skipped;
};

static bool follows(const struct target *target)
{
	return !(target->flags & (TARGET_OPTIONAL | TARGET_LISTED));
}

char *late_module_pattern(const char *module)
{
	char *pattern = xstrdup(module ?: "*"), *at;

	for (at = pattern; !strchr(pattern, '[') && (at = strchr(at, '-'));)
		*at = '_';
	return pattern;
}

static bool loads_modules(char **program)
{
	for (; program && *program; program++) {
		if (strstr(*program, "insmod") || strstr(*program, "modprobe"))
			return true;
	}
	return false;
}

void late_mark_waiting(const struct info *info, struct buf *targets,
		       char **program)
{
	struct target *target;
	char path[PATH_MAX];

	buf_for_each(target, targets) {
		char *module __free(pointer) =
			late_module_pattern(target->module);

		if (!follows(target) || !info_has(info, STK_FEATURE_PATTERN) ||
		    (target->is_counter &&
		     !(target->watchpoint.is_set && target->module)))
			continue;
		snprintf(path, sizeof(path), "/sys/module/%s", module);
		target->waits = (loads_modules(program) && !target->line) ||
				(target->module && access(path, F_OK));
	}
}

static bool has_wildcard(const struct target *target)
{
	return !target->regex && !target->line &&
	       strlen(target->pattern) < MAX_PATTERN;
}

/* For all targets or none, since the first hook on a function decides its kind. */
static bool needs_offers(const struct probe_spec *probe_spec,
			 const struct buf *targets)
{
	const struct target *target;

	if (probe_spec->filter || probe_spec->stack_if ||
	    probe_spec->arguments.size || probe_spec->failing)
		return true;
	buf_for_each(target, targets) {
		/* An event of a return shows the result, by its type. */
		if (!has_wildcard(target) || target->offset ||
		    (target->kind == STK_HOOK_RETURN && probe_spec->describes &&
		     !probe_spec->only_counts))
			return true;
	}
	return false;
}

/* With no @like, the module is offered. */
static int send_pattern(struct capture *capture, const char *function,
			const char *module, const struct stk_hook *like,
			const struct source *source)
{
	char *pattern __free(pointer) = late_module_pattern(module);
	struct netlink *nl = capture_request(capture, STK_CMD_PATTERN_ADD);

	request_put(nl, STK_A_PATTERN, function, strlen(function) + 1);
	request_put(nl, STK_A_MODULE, pattern, strlen(pattern) + 1);
	request_put_flag(nl, STK_A_OFFER, !like);
	if (like) {
		request_put(nl, STK_A_HOOKS, like, sizeof(*like));
		source_put(source, nl);
	}
	return netlink_call(nl, "add a pattern");
}

/* To search every module for a line would hold each while its DWARF is read. */
static int follow_line(struct capture *capture, const struct target *target)
{
	const struct match *match;
	int err = 0;

	buf_for_each(match, &target->matches) {
		if (!err && *record_module(match->name))
			err = send_pattern(capture, "*",
					   record_module(match->name), NULL,
					   NULL);
	}
	return err;
}

static int add_pattern(struct capture *capture, const struct target *target)
{
	const struct stk_hook like = { .kind = target->kind,
				       .flags = hook_flags(target) };
	const struct source *source = NULL;
	int err = 0;

	if (target->line && !target->module)
		return follow_line(capture, target);
	if (!capture->takes_offers || target->waits)
		err = probe_spec_compile(capture->probe_spec, target, NULL,
					 &source);
	if (!capture->takes_offers) {
		if (err)
			return err;
		return send_pattern(capture, target->pattern, target->module,
				    &like, source);
	}
	/* Any other error is for want of the module, which alone can explain a name. */
	if (err == ERR_USAGE)
		return err;
	return send_pattern(capture,
			    has_wildcard(target) ? target->pattern : "*",
			    target->module, NULL, NULL);
}

int late_add_patterns(struct capture *capture, const struct info *info,
		      const struct buf *targets)
{
	const struct target *target;
	int err = 0;

	if (!targets->size || !info_has(info, STK_FEATURE_PATTERN))
		return 0;
	/* The other half is for the modules that --narrow sees. */
	if (buf_count(targets, *target) > STK_MAX_PATTERNS / 2) {
		capture->takes_offers = true;
		return send_pattern(capture, "*", "*", NULL, NULL);
	}
	capture->takes_offers = needs_offers(capture->probe_spec, targets);
	buf_for_each(target, targets) {
		if (!err && follows(target))
			err = add_pattern(capture, target);
	}
	return err;
}

static void offer_free(struct offer *offer)
{
	free(offer->module);
	buf_free(&offer->build_id);
	buf_free(&offer->symbols);
	*offer = (struct offer){};
}

/* Leaves @offer->module NULL if there is none, or if it has ended meanwhile. */
static int take_offer(struct capture *capture, struct offer *offer)
{
	struct netlink *nl = capture->nl;
	u32 index = 0, ticket;

	do {
		const char *module;
		int err;

		capture_request(capture, STK_CMD_OFFER);
		request_put_u32(nl, STK_A_COUNT, index);
		err = netlink_call(nl, "ask for a module that is being loaded");
		if (err)
			return err;
		module = attr_string(reply_find(nl, STK_A_MODULE));
		if (module && (reply_u32(nl, STK_A_TICKET, &ticket) ||
			       reply_u32(nl, STK_A_COUNT, &index)))
			return reply_malformed();
		if (!module || (offer->module && ticket != offer->ticket)) {
			offer_free(offer);
			return 0;
		}
		if (!offer->module) {
			offer->module = xstrdup(module);
			offer->ticket = ticket;
			reply_collect(nl, STK_A_DATA, &offer->build_id);
		}
		reply_collect(nl, STK_A_RECORDS, &offer->symbols);
	} while (index);
	return 0;
}

static bool was_in(const struct target *target, const char *module)
{
	const struct match *match;

	buf_for_each(match, &target->matches) {
		if (!strcmp(record_module(match->name), module))
			return true;
	}
	return false;
}

/* Fills in the matches of @copy, which are those of @target in this module. */
static int match_offer(struct capture *capture, const struct offer *offer,
		       const struct target *target, struct target *copy)
{
	if (!target_module_matches(target, offer->module))
		return 0;
	if (target->line) {
		copy->module = offer->module;
		return target->module || was_in(target, offer->module) ?
			       debug_find_line(capture->probe_spec->debug,
					       copy) :
			       0;
	}
	if (!target_offer_records(&offer->symbols, copy))
		return reply_malformed();
	target_settle(copy, 0, 0);
	return kallsyms_check_ambiguous(copy);
}

/* What a new build no longer has must not cost the results so far. */
static int hook_offer(struct capture *capture, struct offer *offer,
		      const struct target *target, bool debug)
{
	struct target copy = *target;
	int err;

	copy.matches = (struct buf){};
	capture->nl->refusal = 0;
	err = match_offer(capture, offer, target, &copy);
	if (!err)
		err = hook_matches(capture, &copy);
	if (!err && copy.matches.size)
		err = hook_conclude(&copy, debug);
	if (err && capture->nl->refusal != ESTALE) {
		notice("in %s as it is loaded now: %s", offer->module,
		       error_message());
		offer->skipped += max_u64(hook_count_skipped(&copy), 1);
		err = 0;
	} else {
		offer->skipped += hook_count_skipped(&copy);
	}
	target_forget_matches(&copy);
	return err;
}

static int answer(struct capture *capture, struct offer *offer,
		  const struct buf *targets, bool debug)
{
	struct netlink *nl = capture->nl;
	const struct target *target;
	int err = 0;

	debug_forget_module(capture->probe_spec->debug, offer->module);
	if (offer->build_id.size)
		debug_set_build_id(capture->probe_spec->debug, offer->module,
				   offer->build_id.data, offer->build_id.size);
	capture->ticket = &offer->ticket;
	buf_for_each(target, targets) {
		if (!err && follows(target))
			err = hook_offer(capture, offer, target, debug);
	}
	capture->ticket = NULL;

	if (!err) {
		capture_keep(capture, &capture->probe_spec->unkept);
		capture_request(capture, STK_CMD_OFFER_ANSWER);
		request_put_u32(nl, STK_A_TICKET, offer->ticket);
		request_put_u32(nl, STK_A_COUNT, offer->skipped);
		err = netlink_call(nl, "let a module run");
	}
	/* The module has gone, or is on offer again without its init code. */
	return nl->refusal == ESTALE ? 0 : err;
}

int late_answer(struct capture *capture, const struct buf *targets, bool debug)
{
	int left = capture->takes_offers ? OFFERS_PER_ROUND : 0, err = 0;

	while (!err && left--) {
		struct offer __free(offer) offer = {};

		err = take_offer(capture, &offer);
		if (!err && offer.module)
			err = answer(capture, &offer, targets, debug);
		else
			left = 0;
	}
	return err;
}
