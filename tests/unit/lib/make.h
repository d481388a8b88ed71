/* SPDX-License-Identifier: GPL-2.0 */
/* Makes up recordings, one at a time. Any failure aborts. */
#ifndef UNIT_MAKE_H
#define UNIT_MAKE_H

#include "record/stream.h"

#define TEXT 0xffffffff81000000ULL
#define FUNCTION_SIZE 0x100

/* The start of made-up function @n, and a return address in it. */
#define AT(n) (TEXT + FUNCTION_SIZE * (n))
#define IN(n, offset) (AT(n) + (offset))

/* @settings are "key=value" or "flag", separated by spaces. */
void make_begin(const char *name, const char *settings);

/* Names @address in @epoch. A function starts at each FUNCTION_SIZE bytes. */
void make_symbol(u64 address, const char *name, const char *module, u32 epoch);
void make_record(const struct stk_header *record);
void make_alias(u64 start, const char *name);

/* Starts an event, which the next record or make_end() puts. */
struct stk_event *make_event(u64 count);

/* Adds a part to it, filled in from @data but for the header. */
void make_part(u16 type, u16 flags, const void *data, size_t size);
void make_who(const char *comm, u32 tgid, u32 tid);
void make_list(u16 type, u16 flags, const void *items, size_t size);

#define make_stack(flags, ...)                                    \
	make_list(STK_PART_KSTACK, flags, (u64[]){ __VA_ARGS__ }, \
		  sizeof((u64[]){ __VA_ARGS__ }))

void make_totals(u64 events, enum stk_loss kind, u64 lost);
void make_interval(s64 seconds, s32 utc_offset);

/* Ends the block. */
void make_flush(void);
void make_end(void);

#endif /* UNIT_MAKE_H */
