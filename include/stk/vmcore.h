/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What stk.ko leaves in memory for "stkctl recover", which has no page tables and no debug info.
 *
 * Each open capture and each module's text has a *page list*: bytes in pages that are linked by their
 * physical addresses. A scan finds the first page by its magic, which is cleared before the page list
 * is freed. All numbers have the byte order of the traced machine.
 */
#ifndef STK_VMCORE_H
#define STK_VMCORE_H

#include <linux/types.h>

#define STK_VMCORE_MAGIC 0x89c0de53544b1a0aULL
/* It goes up with any change to this file, to struct stk_chunk or to struct stk_bucket. */
#define STK_VMCORE_VERSION 1
#define STK_VMCORE_MAX_PAGELIST (16U << 20)

struct stk_vmcore_page {
	__u64 magic; /* 0 in all pages but the first */
	__u64 self;
	__u64 next; /* or 0 */
	__u64 used; /* of the bytes that follow */
};

enum stk_vmcore_kind {
	STK_VMCORE_CAPTURE = 1,
	STK_VMCORE_TEXT = 2,
};

/* The start of each page list. */
struct stk_vmcore_head {
	__u64 version;
	__u64 kind;
	__u64 page_size;
	/*
	 * Tells one load of stk.ko from another. A reboot leaves most of the memory as it was, but
	 * not the word at the physical address @witness, which holds @load too.
	 */
	__u64 load;
	__u64 witness;
};

/* This follows the head, and items follow it. */
struct stk_vmcore_capture {
	__u64 sink; /* enum stk_sink_kind */
	__u64 is_black_box;
	__u64 owner; /* a pid */
	__u64 time; /* one moment near its start: CLOCK_MONOTONIC, and since 1970 */
	__u64 real_time;
	__u64 word_size;
	__u64 loss_kinds;
	/* Offsets in struct stk_slot. */
	__u64 slot_root;
	__u64 slot_notes;
	__u64 slot_first;
};

enum stk_vmcore_item_kind {
	STK_VMCORE_RECORDS = 1, /* @size bytes of STK_CMD_KEEP follow */
	/* For these, the physical address of each page that has some of the memory follows. */
	STK_VMCORE_RING = 2, /* with its control page */
	STK_VMCORE_COUNTERS = 3, /* the events, and then each kind of loss */
	STK_VMCORE_BUCKETS = 4,
	STK_VMCORE_CHUNKS = 5,
};

struct stk_vmcore_item {
	__u64 kind;
	__u64 cpu;
	__u64 address;
	__u64 size;
};

/* This follows the head. Then each function has a __u32 offset, a name and a NUL, unaligned. */
struct stk_vmcore_text {
	__u64 start;
	__u64 size;
	__u64 first_epoch;
	__u64 last_epoch; /* all ones while it is there */
	__u64 build_id_size;
	__u8 build_id[32];
	char module[64];
};

#endif /* STK_VMCORE_H */
