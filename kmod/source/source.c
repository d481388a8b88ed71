// SPDX-License-Identifier: GPL-2.0
/* What the hooks or the counter of one request have in common. */

#include <linux/slab.h>

#include "source/accepted.h"
#include "span/span.h"

/* One for each uprobe and each tracepoint that a capture can have. */
#define STK_MAX_SOURCES 32768

static const struct nla_policy stk_source_policy[STK_SOURCE_A_MAX + 1] = {
	[STK_SOURCE_A_ID] = { .type = NLA_U32 },
	[STK_SOURCE_A_FILTER] = { .type = NLA_BINARY },
	[STK_SOURCE_A_VALUES] = { .type = NLA_BINARY },
	[STK_SOURCE_A_CONSTANTS] = { .type = NLA_BINARY },
	[STK_SOURCE_A_NAME] = { .type = NLA_NUL_STRING },
	[STK_SOURCE_A_ENTRY] = { .type = NLA_BINARY },
};

void stk_sources_init(struct stk_capture *capture)
{
	INIT_LIST_HEAD(&capture->sources);
	capture->plain.capture = capture;
	list_add(&capture->plain.node, &capture->sources);
}

static void stk_source_free(struct stk_source *source)
{
	stk_program_destroy(&source->entry);
	stk_program_destroy(&source->filter);
	stk_program_destroy(&source->values);
	kfree(source);
}

void stk_sources_destroy(struct stk_capture *capture)
{
	struct stk_source *source, *next;

	list_del(&capture->plain.node);
	list_for_each_entry_safe(source, next, &capture->sources, node)
		stk_source_free(source);
}

static struct stk_source *stk_source_create(struct stk_capture *capture,
					    struct nlattr **tb,
					    struct netlink_ext_ack *extack)
{
	const struct nlattr *constants = tb[STK_SOURCE_A_CONSTANTS];
	struct stk_source *source;
	int err;

	if (capture->source_count == STK_MAX_SOURCES)
		return ERR_PTR(
			stk_refuse(extack, -E2BIG,
				   "too many sources; use a narrower pattern"));
	source = kzalloc(sizeof(*source), GFP_KERNEL);
	if (!source)
		return ERR_PTR(-ENOMEM);
	source->capture = capture;
	source->has_values = true;
	source->id = nla_get_u32(tb[STK_SOURCE_A_ID]);

	err = stk_program_init(&source->filter, tb[STK_SOURCE_A_FILTER],
			       constants, true, extack);
	if (!err)
		err = stk_program_init(&source->values, tb[STK_SOURCE_A_VALUES],
				       constants, false, extack);
	if (!err)
		err = stk_program_init(&source->entry, tb[STK_SOURCE_A_ENTRY],
				       constants, false, extack);
	if (err) {
		stk_source_free(source);
		return ERR_PTR(err);
	}
	if (tb[STK_SOURCE_A_NAME])
		nla_memcpy(source->name, tb[STK_SOURCE_A_NAME],
			   sizeof(source->name));
	source->saves = source->entry.count || source->filter.is_timed ||
			source->values.is_timed;
	mutex_lock(&capture->hooks->lock);
	/* A crash reads the list without the lock. */
	list_add_tail_rcu(&source->node, &capture->sources);
	mutex_unlock(&capture->hooks->lock);
	capture->source_count++;
	return source;
}

struct stk_source *stk_source_get(struct stk_capture *capture,
				  struct nlattr **attrs,
				  struct netlink_ext_ack *extack)
{
	struct nlattr *tb[STK_SOURCE_A_MAX + 1];
	struct stk_source *source;
	int err;

	if (!attrs[STK_A_SOURCE])
		return &capture->plain;
	err = nla_parse_nested(tb, STK_SOURCE_A_MAX, attrs[STK_A_SOURCE],
			       stk_source_policy, extack);
	if (err)
		return ERR_PTR(err);
	if ((capture->span && !capture->span->ops->takes_sources) ||
	    !stk_attr_u32(tb[STK_SOURCE_A_ID], 0))
		return ERR_PTR(stk_refuse(
			extack, -EINVAL,
			"a source needs an id, and a capture without a span, or of trees"));
	/* A module that comes again and again must not use up the sources. */
	list_for_each_entry_reverse(source, &capture->sources, node) {
		if (source->id == nla_get_u32(tb[STK_SOURCE_A_ID]))
			return source;
		if (!attrs[STK_A_TICKET])
			break;
	}
	return stk_source_create(capture, tb, extack);
}
