// SPDX-License-Identifier: GPL-2.0
/* Escapes text for XML, which serves HTML too. */
#include "flame/canvas.h"
#include "util/escape.h"
#include "util/file.h"

#define ELLIPSIS ".."

/* By its first byte in UTF-8. From U+3000 on, most characters are wide. */
static unsigned int columns_of(u8 byte)
{
	if ((byte & 0xc0) == 0x80)
		return 0;
	return byte >= 0xe3 ? 2 : 1;
}

/* The number of bytes of @text that fit. */
static size_t fit(const char *text, size_t columns)
{
	size_t i, used = 0;

	for (i = 0; text[i]; i++) {
		used += columns_of(text[i]);
		if (used > columns)
			break;
	}
	return i;
}

static void add_escaped(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '<') {
			buf_add_str(out, "&lt;");
		} else if (*text == '>') {
			buf_add_str(out, "&gt;");
		} else if (*text == '&') {
			buf_add_str(out, "&amp;");
		} else if (*text == '\xef' && text[1] == '\xbf' &&
			   (u8)text[2] >= 0xbe) {
			/* U+FFFE and U+FFFF are valid UTF-8, but not XML. */
			buf_add_str(out, "\\xef\\xbf\\x");
			text += 2;
			buf_add_hex(out, (u8)*text, 2);
		} else {
			buf_add_char(out, *text);
		}
	}
}

void canvas_text(struct canvas *canvas, const char *text, size_t columns)
{
	struct buf *plain = &canvas->scratch;

	plain->size = 0;
	escape(plain, text, ESCAPE_TEXT);
	if (plain->size > columns / 2 &&
	    fit(buf_str(plain), columns) < plain->size) {
		plain->size = fit(plain->data, columns - strlen(ELLIPSIS));
		buf_add_str(plain, ELLIPSIS);
	}
	add_escaped(&canvas->buf, buf_str(plain));
}

void canvas_number(struct canvas *canvas, u64 value, unsigned int decimals)
{
	struct buf *out = &canvas->buf;
	const char *number;
	size_t digits, i;

	canvas->scratch.size = 0;
	profile_format(&canvas->scratch, value, decimals);
	number = buf_str(&canvas->scratch);
	digits = strcspn(number, ".");
	for (i = 0; i < digits; i++) {
		if (i && (digits - i) % 3 == 0)
			buf_add_char(out, ',');
		buf_add_char(out, number[i]);
	}
	buf_add_str(out, number + digits);
}

int canvas_flush(struct canvas *canvas)
{
	if (!canvas->err)
		canvas->err = file_write(canvas->file->fd, canvas->file->name,
					 &canvas->buf);
	canvas->buf.size = 0;
	return canvas->err;
}

void canvas_free(struct canvas *canvas)
{
	buf_free(&canvas->buf);
	buf_free(&canvas->scratch);
}
