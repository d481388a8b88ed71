// SPDX-License-Identifier: GPL-2.0
/* Reads the type of a cast, and applies it. C's own types need no debug info. */
#include <ctype.h>
#include <stdio.h>

#include "expr/operand.h"
#include "util/error.h"

#define MAX_POINTERS 8

bool scan_is_at_cast(const struct scanner *scanner)
{
	const char *inside = scanner->at + 1 + strspn(scanner->at + 1, " ");
	const char *end = inside + strspn(inside, WORD_CHARACTERS " *"), *next;

	if (*end != ')' || (!isalpha((u8)*inside) && *inside != '_'))
		return false;
	next = end + 1 + strspn(end + 1, " ");
	/* A name alone in parentheses is a value, unless one follows. */
	return inside + strspn(inside, WORD_CHARACTERS) + 1 < end ||
	       end[-1] == '*' || (*next && strchr(WORD_CHARACTERS "$(", *next));
}

static bool take_word(struct scanner *scanner, const char *word)
{
	scan_take(scanner, "");
	return strspn(scanner->at, WORD_CHARACTERS) == strlen(word) &&
	       scan_take(scanner, word);
}

/* Sets the size and sign of one of C's integers. */
static bool scan_integer(struct scanner *scanner, struct cast *cast)
{
	bool is_unsigned = take_word(scanner, "unsigned");
	bool has_sign = is_unsigned || take_word(scanner, "signed");

	cast->is_text = take_word(scanner, "char");
	if (cast->is_text)
		cast->size = 1;
	else if (take_word(scanner, "short"))
		cast->size = sizeof(u16);
	else if (take_word(scanner, "long"))
		cast->size = take_word(scanner, "long") ? sizeof(u64) :
							  cast->word;
	if (take_word(scanner, "int") || has_sign)
		cast->size = cast->size ?: sizeof(int);
	cast->is_text &= !has_sign;
	cast->is_signed = !is_unsigned;
	return cast->size;
}

/* The same for the kernel's u8 to s64. */
static bool scan_sized(struct scanner *scanner, struct cast *cast)
{
	char name[sizeof("u64")];
	unsigned int size, sign;

	for (size = 1; size <= sizeof(u64); size *= 2) {
		for (sign = 0; sign < 2; sign++) {
			snprintf(name, sizeof(name), "%c%u", "us"[sign],
				 size * 8 % 100);
			if (!take_word(scanner, name))
				continue;
			cast->size = size;
			cast->is_signed = sign;
			return true;
		}
	}
	return false;
}

static int scan_named(struct scanner *scanner, struct cast *cast)
{
	size_t length;

	if (take_word(scanner, "struct"))
		cast->keyword = CAST_STRUCT;
	else if (take_word(scanner, "union"))
		cast->keyword = CAST_UNION;
	else
		take_word(scanner, "enum");
	scan_take(scanner, "");
	length = strspn(scanner->at, WORD_CHARACTERS);
	if (!length || length >= sizeof(cast->name))
		return scan_fail(scanner, "expected the name of a type");
	memcpy(cast->name, scanner->at, length);
	scanner->at += length;
	return 0;
}

int scan_cast(struct scanner *scanner, struct cast *cast)
{
	int err = 0;

	*cast = (struct cast){ .text = scanner->at++,
			       .word = scan_word_size(scanner) };
	take_word(scanner, "const");
	if (!take_word(scanner, "void") && !scan_integer(scanner, cast) &&
	    !scan_sized(scanner, cast))
		err = scan_named(scanner, cast);
	if (err)
		return err;
	while (cast->pointers < MAX_POINTERS && scan_take(scanner, "*"))
		cast->pointers++;
	if (!cast->pointers && !cast->size && (cast->keyword || !*cast->name))
		return scan_fail(scanner, "expected '*'");
	return scan_take(scanner, ")") ? 0 : scan_fail(scanner, "expected ')'");
}

static int cast_plainly(struct scanner *scanner, const struct cast *cast,
			struct value *value)
{
	if (cast->members < cast->end) {
		scanner->at = cast->members;
		return scan_fail(
			scanner,
			"that type has no members; use an offset, as in +8($arg1):u16");
	}
	if (cast->pointers == 1 && cast->is_text && !value->wanted) {
		value->kind = VALUE_STRING;
	} else if (cast->pointers) {
		value->size = cast->word;
	} else {
		ops_cut(&value->ops, cast->size, cast->is_signed);
		value->kind = cast->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
		value->size = cast->size;
	}
	return 0;
}

int operand_cast(struct scanner *scanner, struct operand *operand,
		 const struct cast *cast, enum value_wanted wanted)
{
	struct names *names = scanner->names;
	int err;

	if (!names)
		return 0;
	if (operand_sets_string(operand) || !names->cast) {
		scanner->at = cast->text;
		return scan_fail(scanner, "that value can't be cast");
	}
	*operand = (struct operand){ .value = { .ops = operand->value.ops,
						.wanted = wanted },
				     .is_early = operand->is_early };
	if (!*cast->name)
		return cast_plainly(scanner, cast, &operand->value);
	err = names->cast(names, cast, &operand->value);
	return scan_blame(scanner, cast->text, err);
}
