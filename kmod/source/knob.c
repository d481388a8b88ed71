// SPDX-License-Identifier: GPL-2.0
/* The kernel's functions that switch kprobes or ftrace off, and what their arguments mean. */

#include "program/read.h"
#include "source/knob.h"
#include "span/span.h"

/* Only a text that is sure to mean "on" is no loss. */
static bool stk_knob_text_is_on(const struct stk_origin *origin,
				unsigned int argument)
{
	u64 letter = 0;

	return stk_read_number(stk_span_argument(origin, argument), 1,
			       &letter) &&
	       (letter == '1' || letter == 'y' || letter == 'Y');
}

static bool stk_knob_file_stays_on(const struct stk_origin *origin)
{
	return stk_knob_text_is_on(origin, 1);
}

static bool stk_knob_attribute_stays_on(const struct stk_origin *origin)
{
	/* On 32 bits, the u64 takes two words, and these ABIs start it at an even one. */
	unsigned int first =
		IS_ENABLED(CONFIG_AEABI) || IS_ENABLED(CONFIG_MIPS) ? 2 : 1;

	if (IS_ENABLED(CONFIG_64BIT))
		return stk_span_argument(origin, 1);
	return stk_span_argument(origin, first) ||
	       stk_span_argument(origin, first + 1);
}

static bool stk_knob_sysctl_stays_on(const struct stk_origin *origin)
{
	int is_write = stk_span_argument(origin, 1);

	return !is_write || stk_knob_text_is_on(origin, 2);
}

/* These are static in the kernel, so the compiler can't be asked which it has. */
static const struct stk_knob_setter stk_kprobes_setters[] = {
	{ "write_enabled_file_bool", stk_knob_file_stays_on },
	{ "kprobes_enabled_set", stk_knob_attribute_stays_on },
	{}
};

static const struct stk_knob_setter stk_ftrace_setters[] = {
	{ "ftrace_enable_sysctl", stk_knob_sysctl_stays_on }, {}
};

const struct stk_knob_setter *stk_knob_setters(enum stk_knob knob)
{
	if (knob == STK_KNOB_FTRACE)
		return stk_ftrace_setters;
	return IS_ENABLED(CONFIG_DEBUG_FS) ? stk_kprobes_setters : NULL;
}
