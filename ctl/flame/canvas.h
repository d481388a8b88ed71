/* SPDX-License-Identifier: GPL-2.0 */
/* Buffered markup, in which text can never become markup. */
#ifndef STKCTL_FLAME_CANVAS_H
#define STKCTL_FLAME_CANVAS_H

#include "flame/profile.h"
#include "util/output.h"

/* Zero it, and set @file, which must have begun. */
struct canvas {
	const struct output *file;
	struct buf buf;
	struct buf scratch;
	int err; /* the first write that failed */
};

/* For markup and numbers only. */
#define canvas_add(canvas, ...) buf_printf(&(canvas)->buf, __VA_ARGS__)

/* Adds at most @columns of @text, ending with ".." if it is cut. */
void canvas_text(struct canvas *canvas, const char *text, size_t columns);

/* As profile_format(), with commas: "1,234,567.5". */
void canvas_number(struct canvas *canvas, u64 value, unsigned int decimals);

/* Writes the buffer out, and returns the first error of any write. */
int canvas_flush(struct canvas *canvas);

void canvas_free(struct canvas *canvas);

#endif /* STKCTL_FLAME_CANVAS_H */
