/* SPDX-License-Identifier: GPL-2.0 */
/* A target as the user wrote it, and the functions that it matches. */
#ifndef STKCTL_SYMBOL_MATCH_H
#define STKCTL_SYMBOL_MATCH_H

#include <regex.h>
#include <stk/netlink.h>

#include "symbol/ksym.h"
#include "util/buf.h"

enum target_flags {
	TARGET_REGEX = 1 << 0,
	TARGET_FUNCTION = 1 << 1, /* neither "r:" nor an offset is allowed */
	TARGET_KERNEL = 1 << 4, /* not in user space */
	TARGET_ALLOCATOR =
		1 << 5, /* all the functions of the allocator in @file */
	TARGET_LISTED =
		1 << 7, /* never to be armed, so only what is there now counts */
	TARGET_BUILT_IN = 1 << 8, /* in no module */
	TARGET_PARTS = 1 << 2, /* foo.part.N matches even beside foo */
	TARGET_OPTIONAL = 1
			  << 3, /* ours: may be missing or refused, silently */
};

struct match {
	u64 address;
	char *name; /* followed by the module's, as in struct stk_symbol */
	size_t serial;
	u32 semaphore; /* in user space, where @address is an offset in the file too */
	u32 offset; /* in the function, for a target that is a line */
	char *format; /* of a tracepoint's record; or NULL */
	u32 counter_type; /* of a counter, whose config is in @address */
	const char *reason; /* why stkctl itself will not hook it, or NULL */
	bool is_part;
	bool is_clone; /* matched without its suffix */
	bool is_alias; /* has the address of the match before it */
	u8 kind; /* of its hook, if that is not the target's */
	u8 hook_flags; /* STK_HOOK_F_*, beside those that its name implies */
	u8 method; /* these two once it has been hooked */
	u8 refusal;
};

struct watchpoint {
	bool is_set;
	bool has_reads;
	u8 length; /* 0 to suit the variable */
	u32 offset;
};

struct target {
	const char *text;
	enum stk_hook_kind kind;
	unsigned int flags;
	bool is_exact;
	bool has_offset;
	u32 offset;
	u32 line; /* of the source file in @pattern, or 0 */
	char *pattern;
	size_t prefix; /* bytes at the start of @pattern that are literal */
	char *module; /* a wildcard, or NULL */
	char *file; /* a program or library; NULL for the kernel */
	char *provider; /* of a USDT probe: a wildcard, or NULL */
	bool is_usdt;
	bool is_counter; /* or a tracepoint, or one of the next two */
	bool is_app_event;
	struct watchpoint watchpoint;
	bool waits; /* the module has its pattern, so it need not match yet */
	bool is_freed; /* it has matched init code of a module, which is gone */
	regex_t *regex;
	const char *rejected; /* why a symbol of this very name does not do */
	struct buf matches; /* struct match; by address once settled */
};

/* These add a match, with or without a module. It lasts until the next is added. */
struct match *target_add_symbol(struct target *target, const char *name,
				const char *module, u64 address);
#define target_add_match(target, name, address) \
	target_add_symbol(target, name, "", address)
void target_forget_matches(struct target *target);

bool target_name_matches(const struct target *target, const char *name);
bool target_module_matches(const struct target *target, const char *module);

/* Adds @symbol to the matches if it is one. */
void target_offer(struct target *target, const struct ksym *symbol);

/* Offers each struct stk_symbol of @records to @target. False if they are malformed. */
bool target_offer_records(const struct buf *records, struct target *target);

/* After the last offer: drops what would count twice, and freed init text. */
void target_settle(struct target *target, u64 init_start, u64 init_end);

#endif /* STKCTL_SYMBOL_MATCH_H */
