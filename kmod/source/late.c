// SPDX-License-Identifier: GPL-2.0
/* The hooks in modules that come or go during a capture. */

#include "source/accepted.h"
#include "source/ftrace.h"
#include "source/kprobe.h"
#include "source/pattern.h"
#include "source/safety.h"
#include "span/span.h"

static void stk_hook_retire_site(struct stk_hooks *hooks,
				 const struct stk_accepted *hook)
{
	const struct stk_span_ops *ops = stk_span_ops(hooks->capture);

	if (ops->drop_site)
		ops->drop_site(hooks->capture->span, hook->site);
	hook->source->unarmed -= !hook->armed;
	hooks->site_count--;
}

/* An address in an ftrace filter would hook whichever function is loaded there next. */
static void stk_hooks_retire_text(struct stk_hooks *hooks, struct module *mod,
				  bool init)
{
	const struct stk_span_ops *ops = stk_span_ops(hooks->capture);
	unsigned long start, size;
	struct stk_accepted *hook;
	struct stk_source *source;
	struct hlist_node *next;
	int bucket;

	stk_module_text(mod, init, &start, &size);
	hash_for_each_safe(hooks->accepted, bucket, next, hook, node) {
		if (hook->address - start >= size)
			continue;
		if (hook->site)
			stk_hook_retire_site(hooks, hook);
		else
			hooks->kprobe_count--;
		hash_del(&hook->node);
		kfree(hook);
	}
	list_for_each_entry(source, &hooks->capture->sources, node)
		stk_ftrace_drop(&source->ftrace, start, size);
	hooks->is_stuck |= !stk_kprobes_retire(&hooks->kprobes, start, size,
					       hooks->armed);
	if (ops->drop_text)
		ops->drop_text(hooks->capture->span, start, size);
}

void stk_hooks_retire(struct module *mod, bool going)
{
	struct stk_hooks *hooks;

	mutex_lock(&stk_hooks_list_lock);
	list_for_each_entry(hooks, &stk_hooks_list, node) {
		mutex_lock(&hooks->lock);
		stk_offers_retire(hooks, mod, going);
		/* A module whose init failed goes with its init text still there. */
		stk_hooks_retire_text(hooks, mod, true);
		if (going)
			stk_hooks_retire_text(hooks, mod, false);
		mutex_unlock(&hooks->lock);
	}
	mutex_unlock(&stk_hooks_list_lock);
}

int stk_hooks_add_pattern(struct stk_source *source, const char *function,
			  const char *module, const struct stk_hook *like,
			  struct netlink_ext_ack *extack)
{
	struct stk_pattern pattern = { .source = source,
				       .function = function,
				       .module = module };
	struct stk_hooks *hooks = source->capture->hooks;
	int err;

	if (like && (like->offset || !stk_hook_valid(source->capture, like)))
		return stk_refuse(
			extack, -EINVAL,
			"a pattern's kind or flags do not suit this capture");
	if (like) {
		pattern.kind = like->kind;
		pattern.flags = like->flags;
	}
	mutex_lock(&hooks->lock);
	err = stk_pattern_add(&hooks->patterns, &pattern, extack);
	mutex_unlock(&hooks->lock);
	return err;
}

static void stk_hooks_apply(struct stk_hooks *hooks,
			    const struct stk_pattern *pattern,
			    struct module *mod, bool with_init)
{
	unsigned int share = hooks->kprobe_count, index = 0;
	struct stk_hook request = { .kind = pattern->kind,
				    .flags = pattern->flags };
	struct netlink_ext_ack unheard = {};

	while (stk_pattern_next(pattern, mod, with_init, &index))
		share++;
	index = 0;
	while ((request.address = stk_pattern_next(pattern, mod, with_init,
						   &index))) {
		if (stk_hook_add(pattern->source, &request, share, &unheard) ||
		    (request.refusal &&
		     request.refusal != STK_REFUSAL_DUPLICATE &&
		     request.refusal != STK_REFUSAL_NOT_FUNCTION))
			hooks->skipped++;
	}
}

void stk_hooks_apply_patterns(struct stk_hooks *hooks, struct module *mod,
			      bool with_init)
{
	struct stk_pattern *pattern;

	list_for_each_entry(pattern, &hooks->patterns, node) {
		if (pattern->kind)
			stk_hooks_apply(hooks, pattern, mod, with_init);
	}
	stk_hooks_arm_late(hooks);
}

static bool stk_hooks_want_offer(struct stk_hooks *hooks, struct module *mod)
{
	struct stk_pattern *pattern;

	list_for_each_entry(pattern, &hooks->patterns, node) {
		unsigned int index = 0;

		if (!pattern->kind &&
		    stk_pattern_next(pattern, mod, true, &index))
			return true;
	}
	return false;
}

/* ftrace has hooked all of the module by now, also what a tree must not time. */
static void stk_hooks_vet_children(struct stk_hooks *hooks, struct module *mod)
{
	const struct mod_kallsyms *kallsyms = stk_module_symbols(mod, true);
	bool has_unsafe = false;
	unsigned int i;

	for (i = 0; kallsyms && i < kallsyms->num_symtab; i++) {
		const char *name = stk_module_function(mod, true, i);

		has_unsafe |= name && stk_safety_forbids_child(name);
	}
	stk_ftrace_refresh(hooks->capture->plain.ftrace, has_unsafe);
}

void stk_hooks_welcome(struct module *mod)
{
	struct stk_hooks *hooks;

	mutex_lock(&stk_hooks_list_lock);
	list_for_each_entry(hooks, &stk_hooks_list, node) {
		mutex_lock(&hooks->lock);
		if (hooks->capture->plain.ftrace &&
		    stk_span_hooks_all(hooks->capture))
			stk_hooks_vet_children(hooks, mod);
		/* The first hook on a function decides, so the others await the answer. */
		if (stk_hooks_want_offer(hooks, mod))
			stk_offer_make(hooks, mod);
		else
			stk_hooks_apply_patterns(hooks, mod, true);
		mutex_unlock(&hooks->lock);
	}
	mutex_unlock(&stk_hooks_list_lock);
	stk_offers_await(mod);
}

unsigned int stk_hooks_skipped(const struct stk_hooks *hooks)
{
	return READ_ONCE(hooks->skipped);
}
