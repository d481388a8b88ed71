/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the two kinds of field that pprof needs of protocol buffers. */
#ifndef STKCTL_VIEW_EXPORT_PROTO_H
#define STKCTL_VIEW_EXPORT_PROTO_H

#include "util/buf.h"

enum proto_wire_type {
	PROTO_VARINT = 0,
	PROTO_BYTES = 2,
};

/* Alone, this is an item of a packed list. */
static inline void proto_varint(struct buf *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		buf_add_char(out, value | 0x80);
	buf_add_char(out, value);
}

static inline void proto_number(struct buf *out, u32 field, u64 value)
{
	proto_varint(out, field << 3 | PROTO_VARINT);
	proto_varint(out, value);
}

static inline void proto_bytes(struct buf *out, u32 field, const void *data,
			       size_t size)
{
	proto_varint(out, field << 3 | PROTO_BYTES);
	proto_varint(out, size);
	buf_add(out, data, size);
}

/* Adds the message or packed list in @inner, and empties that. */
static inline void proto_nest(struct buf *out, u32 field, struct buf *inner)
{
	proto_bytes(out, field, inner->data, inner->size);
	inner->size = 0;
}

#endif /* STKCTL_VIEW_EXPORT_PROTO_H */
