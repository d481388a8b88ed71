// SPDX-License-Identifier: GPL-2.0
/* Asks stk.ko for the names of addresses, and for the functions of other modules. */
#include "module/symbols.h"

int module_symbols_at(struct netlink *nl, const u64 *addresses, size_t count,
		      u32 epoch, struct buf *symbols)
{
	int err;

	request_begin(nl, STK_CMD_SYMBOLS);
	request_put(nl, STK_A_ADDRESSES, addresses, count * sizeof(*addresses));
	request_put_u32(nl, STK_A_EPOCH, epoch);
	err = netlink_call(nl, "look up names");
	if (!err)
		reply_collect(nl, STK_A_RECORDS, symbols);
	return err;
}

bool module_symbols_offer(struct netlink *nl, struct target *target)
{
	struct buf __free(buf) text = {};

	buf_add(&text, target->pattern, target->prefix);
	buf_add_char(&text, '\0');
	request_begin(nl, STK_CMD_MODULE_SYMBOLS);
	request_put(nl, STK_A_PREFIX, text.data, text.size);
	if (netlink_call(nl, "search the modules"))
		return false;
	text.size = 0;
	reply_collect(nl, STK_A_RECORDS, &text);
	return target_offer_records(&text, target);
}

bool module_symbols_have(struct netlink *nl, const char *name, u64 address)
{
	struct target target = { .pattern = xstrdup(name),
				 .prefix = strlen(name),
				 .is_exact = true };
	const struct match *match;
	bool found = false;

	module_symbols_offer(nl, &target);
	buf_for_each(match, &target.matches)
		found |= match->address == address;
	target_forget_matches(&target);
	free(target.pattern);
	return found;
}
