// SPDX-License-Identifier: GPL-2.0
/* Compresses with zlib, which the full build has for ELF files anyway. */
#include <zlib.h>

#include "view/export/gzip.h"
#include "util/error.h"

#define GZIP_FRAMING 16 /* added to the window's bits */
#define MEMORY_LEVEL 8
#define STEP (64 << 10)

void print_gzip(struct printer *out, const struct buf *data)
{
	z_stream stream = { .next_in = (u8 *)data->data };
	size_t left = data->size;
	int status;

	status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
			      MAX_WBITS + GZIP_FRAMING, MEMORY_LEVEL,
			      Z_DEFAULT_STRATEGY);
	while (status == Z_OK && !out->err) {
		if (!stream.avail_in) {
			stream.avail_in = min_u64(left, STEP);
			left -= stream.avail_in;
		}
		stream.next_out = buf_extend(&out->buf, STEP);
		stream.avail_out = STEP;
		status = deflate(&stream, left ? Z_NO_FLUSH : Z_FINISH);
		out->buf.size -= stream.avail_out;
		print_spill(out);
	}
	if (status != Z_STREAM_END && !out->err)
		out->err = fail("cannot compress the output: %s",
				zError(status));
	deflateEnd(&stream);
}
