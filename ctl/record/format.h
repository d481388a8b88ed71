/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What stkctl adds to the module's records, and the file that holds them.
 * docs/recording.md describes both.
 */
#ifndef STKCTL_RECORD_FORMAT_H
#define STKCTL_RECORD_FORMAT_H

#include <stk/record.h>

#include "util/util.h"

enum rec_type {
	REC_SETTINGS = STK_REC_TOOL, /* first: "key=value" strings */
	REC_ALIAS, /* struct rec_alias */
	REC_INTERVAL, /* struct rec_time */
	REC_END, /* last: struct rec_time */
	REC_FILE, /* struct rec_file */
	REC_FRAME, /* struct rec_frame */
	REC_SOURCE, /* struct rec_source */
	REC_STRINGS, /* the text of tracefs's printk_formats, and a NUL */
	REC_ROUND, /* struct rec_round */
	REC_COUNT, /* struct rec_count */
	REC_CODE, /* struct rec_code */
	REC_IMAGE, /* struct rec_image, in debug.h */
	REC_DEBUG, /* struct rec_debug, in debug.h */
	REC_PARAMETERS, /* these three are in debug.h too */
	REC_LINES,
	REC_FATE,
};

/*
 * The name that the user knows the function at @start by. @text is laid out as
 * in struct stk_symbol, and renames later symbols of that module and start.
 */
struct rec_alias {
	struct stk_header header;
	u64 start;
	char text[];
};

struct rec_time {
	struct stk_header header;
	s64 seconds; /* since 1970, UTC */
	s32 utc_offset; /* of the traced machine's zone, in seconds */
	u32 reserved;
	u64 elapsed; /* nanoseconds that the capture ran; 0 or absent if not known */
};

/*
 * A file that is mapped. In a stream, the @file of a struct stk_mapping is this @id.
 * @data has the build id, then the contents if it is a vDSO, then the path and a NUL.
 */
struct rec_file {
	struct stk_header header;
	u64 size;
	s64 changed; /* nanoseconds since 1970 */
	u32 id;
	u32 build_id_size;
	u32 image_size;
	u32 head_sum; /* without a build id: elf_head_sum(); 0 if not known */
	char data[];
};

/*
 * A frame in user space. @text has strings, each with a NUL: the file's path, and for
 * each place its function, its source file and its line. All places but the last were
 * inlined into the next. What is not known is empty, or 0.
 */
struct rec_frame {
	struct stk_header header;
	u64 address;
	u64 in_file; /* the same, as an offset */
	u32 id;
	u32 file;
	u32 offset; /* in the function; without one, the address as it was linked */
	u32 size; /* of the function */
	u32 nr_places;
	u32 reserved;
	char text[];
};

#define FRAME_RETURN (1U << 0)
#define FRAME_SIGNAL (1U << 1)
#define FRAME_PROGRAM (1U << 2)
#define FRAME_JIT (1U << 3)

#define MAX_PLACES 128
#define SIGNAL_FRAME_NAME "<signal handler called>"

/*
 * What a struct stk_hit with this @id is of. @text has strings, each with a NUL: the name, or
 * none for functions of the kernel; the format of its record, or none; and for each value one
 * of VALUE_LETTERS and its label.
 */
struct rec_source {
	struct stk_header header;
	u32 id;
	u32 nr_values;
	char text[];
};

#define SOURCE_RETURN (1U << 0)
#define SOURCE_OFFSET (1U << 1) /* an instruction inside a function */

enum value_kind {
	VALUE_HEX, /* also a pointer */
	VALUE_UNSIGNED,
	VALUE_SIGNED,
	VALUE_STRING,
	VALUE_IPV4, /* a number */
	VALUE_IPV6, /* a string of 32 hexadecimal digits */
	VALUE_SYMBOL, /* an address of the kernel */
	VALUE_TIME, /* in nanoseconds */
	VALUE_SIGNED_RESULT, /* these two may be errors */
	VALUE_HEX_RESULT,
};

#define VALUE_LETTERS "xust46ydrp"

/* The label of an enum begins with its names, as in ",0=NEW,-1=DEAD,;state". */
#define MAX_ENUMERATORS_SIZE (8 << 10)

#define WATCHPOINT_PREFIX "mem:"

/* All events up to @time have come. */
struct rec_round {
	struct stk_header header;
	u64 time;
};

/*
 * What one of perf's counters has counted since its last such record. For a target whose hits
 * are events, it is 0 and only gives the name. @value has been scaled up to @enabled.
 */
struct rec_count {
	struct stk_header header;
	u64 value;
	u64 enabled; /* ns */
	u64 running; /* the part of that in which it had the hardware */
	char name[];
};

#define COUNT_UNSUPPORTED (1U << 0)
#define COUNT_TIME (1U << 1) /* @value is in nanoseconds */
#define COUNT_OF_PATTERN (1U << 2) /* not worth showing if it is 0 */
#define COUNT_AT_LEAST (1U << 3) /* a CPU that came online was counted late */
#define COUNT_AT_MOST (1U << 4) /* it has the children of the processes too */

/*
 * A function of the kernel or a module, as it was in memory. @data has the build id of that,
 * then the code, then the names as in struct stk_symbol.
 */
struct rec_code {
	struct stk_header header;
	u64 start;
	u32 size;
	u32 build_id_size;
	char data[];
};

#define CODE_THUMB (1U << 0) /* of a kernel that is built as Thumb-2 */

/* A flag of the event that made a trigger fire. */
#define EVENT_CAUSE (1U << 15)

#define PART_USTACK STK_PART_TOOL

/* What an event's STK_PART_UREGS and its words become: ids, innermost first. */
struct part_ustack {
	struct stk_header header;
	u64 thread_pointer;
	u32 word_size;
	u32 nr_frames;
	u32 frames[];
};

#define USTACK_CUT (1U << 0)
/* Reasons for that. */
#define USTACK_LOCKED (1U << 1)
#define USTACK_PAGED_OUT (1U << 2)
#define USTACK_DENIED (1U << 3)
#define USTACK_UNMAPPED (1U << 4) /* a page was missing, and not for swap */
#define USTACK_GENERATED (1U << 5) /* in anonymous code */
#define USTACK_NO_FILE (1U << 6) /* in a file that could not be read */
/* Apart from a cut: a frame pointer in generated code led past what may be a return address. */
#define USTACK_MAY_SKIP (1U << 7)

#define MAX_USER_FRAMES 65536

#define FILE_MAGIC "\x89STK\r\n\x1a\n"
#define FILE_BYTE_ORDER 0x01020304
#define FILE_VERSION 1

struct file_header {
	char magic[8];
	u32 byte_order;
	u32 version;
};

/* No record is larger than the buffer that it came through. */
#define BLOCK_MAX_SIZE (1U << 30)

/* Followed by @size bytes of whole records. */
struct block_header {
	u32 size;
	u32 not_size; /* ~@size: tells a damaged size from a file that is cut */
	u64 checksum; /* of the records, going on from the previous block's */
};

#define CHECKSUM_SEED 1

/* Each step can be undone, so a change within one word always shows. */
static inline u64 block_checksum(u64 sum, const void *records, size_t size)
{
	const u64 *word = records;

#if __GNUC__ >= 8
#pragma GCC unroll 8
#endif
	for (; size; size -= sizeof(*word)) {
		sum ^= *word++;
		sum = (sum << 29 | sum >> 35) * 0x9e3779b97f4a7c15ULL;
	}
	return sum;
}

#endif /* STKCTL_RECORD_FORMAT_H */
