// SPDX-License-Identifier: GPL-2.0
/* Asks stk.ko where some exported functions are, and /sys for the kernel's build id. */
#include "module/landmarks.h"
#include "record/build_id.h"

static void describe_build(struct settings *settings)
{
	struct buf __free(buf) id = {}, text = {};
	const u8 *byte;

	build_id_of_running("", "", &id);
	buf_for_each(byte, &id)
		buf_add_hex(&text, *byte, 2);
	settings_set(settings, "build-id", buf_str(&text));
}

int landmarks_describe(struct netlink *nl, struct settings *settings)
{
	struct buf __free(buf) records = {}, text = {};
	struct cursor cursor;
	int err;

	request_begin(nl, STK_CMD_LANDMARKS);
	err = netlink_call(nl, "ask where the kernel's functions are");
	if (err)
		return err;
	reply_collect(nl, STK_A_RECORDS, &records);

	for (cursor = cursor_of(&records); cursor.left;) {
		const struct stk_header *record = cursor_next(&cursor);
		const struct stk_symbol *symbol = (const void *)record;
		struct event none;

		if (!record || record->type != STK_REC_SYMBOL ||
		    record_check(record, &none))
			return reply_malformed();
		buf_printf(&text, "%s%s:0x%llx", text.size ? "," : "",
			   symbol->text, symbol->address);
	}
	settings_set(settings, "landmarks", buf_str(&text));
	describe_build(settings);
	return 0;
}
