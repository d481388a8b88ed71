// SPDX-License-Identifier: GPL-2.0
/* Escapes control characters and invalid UTF-8. */
#include "util/escape.h"

/* Returns the length of the character at @s, or 0 if it is not valid UTF-8. */
static unsigned int decode(const u8 *s, u32 *code)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned int length, i;

	*code = *s;
	if (*s < 0x80)
		return 1;
	if (*s < 0xc0 || *s >= 0xf8)
		return 0;

	length = 2 + (*s >= 0xe0) + (*s >= 0xf0);
	*code &= 0x7f >> length;
	for (i = 1; i < length; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool is_plain(u8 c)
{
	return c >= ' ' && c < 0x7f && c != '"' && c != '\\' && c != ';';
}

static bool is_control(u32 code)
{
	return code < ' ' || (code >= 0x7f && code < 0xa0);
}

/* Returns the number of bytes consumed. */
static unsigned int escape_one(struct buf *out, const u8 *s,
			       enum escape_style style)
{
	bool json = style == ESCAPE_JSON;
	unsigned int length;
	u32 code;

	length = decode(s, &code);
	if (length && json && is_control(code)) {
		buf_add_str(out, "\\u");
		buf_add_hex(out, code, 4);
		return length;
	}
	if (!length || is_control(code) ||
	    (code == ';' && style == ESCAPE_FOLDED)) {
		buf_add_str(out, json ? "\\\\x" : "\\x");
		buf_add_hex(out, *s, 2);
		return 1;
	}
	if (json && (code == '"' || code == '\\'))
		buf_add_char(out, '\\');
	buf_add(out, s, length);
	return length;
}

void escape(struct buf *out, const char *name, enum escape_style style)
{
	const u8 *s = (const u8 *)name;

	while (*s) {
		const u8 *start = s;

		while (is_plain(*s))
			s++;
		buf_add(out, start, s - start);
		if (*s)
			s += escape_one(out, s, style);
	}
}
