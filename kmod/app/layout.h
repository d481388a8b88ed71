/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of an application's event. Its record is laid out like a tracepoint's. */
#ifndef STK_APP_LAYOUT_H
#define STK_APP_LAYOUT_H

#include <linux/types.h>

struct stk_app_common {
	u16 type;
	u8 flags;
	u8 preempt_count;
	s32 pid;
};

#define STK_FIELD_NUMBER BIT(0)
#define STK_FIELD_TEXT BIT(1)
#define STK_FIELD_DYNAMIC BIT(2)
#define STK_FIELD_RELATIVE BIT(3)

struct stk_app_field {
	const char *type;
	const char *name;
	u16 offset; /* in the record */
	u16 size;
	u8 flags;
};

struct stk_app_layout {
	unsigned int count;
	unsigned int size; /* of a record without dynamic data */
	bool has_dynamic;
	struct stk_app_field fields[];
};

/* May sleep. Cuts up @text, which may be NULL, and points into it. For kfree(). */
struct stk_app_layout *stk_app_layout_parse(char *text);

/* The rest may run in any context. */
bool stk_app_layout_same(const struct stk_app_layout *a,
			 const struct stk_app_layout *b);

/* Whether the dynamic fields are sound, in a record that has the fixed ones. */
bool stk_app_layout_check(const struct stk_app_layout *layout, const u8 *record,
			  size_t size);

#endif /* STK_APP_LAYOUT_H */
