/* SPDX-License-Identifier: GPL-2.0 */
/* Module text that has been freed, and the names that it had. */
#ifndef STK_SYMBOL_RETIRED_H
#define STK_SYMBOL_RETIRED_H

#include <linux/compiler.h>
#include <linux/types.h>

struct module;
struct sk_buff;
struct stk_name;

extern u32 stk_epoch;

/* Goes up whenever module text is about to be freed. Any context. */
static __always_inline u32 stk_epoch_now(void)
{
	return READ_ONCE(stk_epoch);
}

/* The rest may sleep. */

/* For the module notifier: @mod has reached @state, which begins a new epoch. */
void stk_retired_note(struct module *mod, unsigned long state);
/* Forgets everything, once the notifier is gone. */
void stk_retired_exit(void);

/* Names are kept only between these; otherwise just the range is. */
void stk_retired_hold(void);
void stk_retired_release(void);
/* Adds to the number of those for whom the code is kept too. */
void stk_retired_keep_code(int users);

/*
 * Given what is at @address now (@name, if @found), changes that to what was
 * there in @epoch. Returns whether the address has a name.
 */
bool stk_retired_correct(struct stk_name *name, bool found,
			 unsigned long address, u32 epoch);

/* False unless those bytes of @epoch have been freed, and kept. */
bool stk_retired_read(void *to, unsigned long address, u32 size, u32 epoch);

/* Whether the text at @address has been freed, or is about to be. */
bool stk_retired_is_freed(unsigned long address);

/* Whether a module of that name has been unloaded in @epoch or later. */
bool stk_retired_unloaded(const char *module, u32 epoch);
/* STK_CMD_UNLOADED. */
int stk_retired_put_build_id(struct sk_buff *reply, const char *module,
			     u32 epoch);

#endif /* STK_SYMBOL_RETIRED_H */
