// SPDX-License-Identifier: GPL-2.0
/* Reads the reply to STK_CMD_INFO. */
#include "module/info.h"
#include "util/error.h"

static int add_feature(struct info *info, struct nlattr *nest)
{
	struct nlattr *attrs[STK_FEATURE_A_MAX + 1];
	struct feature feature;

	if (nla_parse_nested(attrs, STK_FEATURE_A_MAX, nest, NULL) ||
	    !attrs[STK_FEATURE_A_ID] ||
	    nla_len(attrs[STK_FEATURE_A_ID]) != sizeof(u32))
		return reply_malformed();

	feature.id = nla_get_u32(attrs[STK_FEATURE_A_ID]);
	feature.name = attr_string(attrs[STK_FEATURE_A_NAME]);
	feature.method = attr_string(attrs[STK_FEATURE_A_METHOD]);
	feature.needs = attr_string(attrs[STK_FEATURE_A_NEEDS]);
	if (!feature.name)
		return reply_malformed();
	buf_add(&info->features, &feature, sizeof(feature));
	return 0;
}

int info_query(struct netlink *nl, struct info *info)
{
	struct nlattr *attr;
	int left, err;

	request_begin(nl, STK_CMD_INFO);
	err = netlink_call(nl, "ask stk.ko for its features");
	if (err)
		return err;

	info->version = attr_string(reply_find(nl, STK_A_VERSION));
	nla_for_each_attr(attr, reply_first(nl), nl->reply.size, left) {
		if (!err && nla_type(attr) == STK_A_FEATURE)
			err = add_feature(info, attr);
	}
	/* The strings point into the reply, so take it over. */
	info->attributes = nl->reply;
	nl->reply = (struct buf){};
	return info->version ? err : reply_malformed();
}

void info_free(struct info *info)
{
	buf_free(&info->features);
	buf_free(&info->attributes);
}

static const struct feature *find(const struct info *info, enum stk_feature id)
{
	const struct feature *feature;

	buf_for_each(feature, &info->features) {
		if (feature->id == id)
			return feature;
	}
	return NULL;
}

bool info_has(const struct info *info, enum stk_feature id)
{
	const struct feature *feature = find(info, id);

	return feature && feature->method;
}

const char *info_needs(const struct info *info, enum stk_feature id)
{
	const struct feature *feature = find(info, id);

	return feature ? feature->needs : "a newer stk.ko";
}

int info_require(const struct info *info, enum stk_feature id)
{
	const struct feature *feature = find(info, id);

	if (!feature)
		return fail(
			"stk.ko %s is too old for this; load the one that was built with stkctl",
			info->version);
	if (!feature->method)
		return fail("this kernel does not support %s; it needs %s",
			    feature->name, feature->needs ?: "another build");
	return 0;
}
