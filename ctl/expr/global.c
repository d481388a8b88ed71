// SPDX-License-Identifier: GPL-2.0
/* Finds a global by DWARF, with its type, or else by kallsyms, as a word of memory. */
#include "expr/global.h"
#include "symbol/data.h"
#include "util/error.h"

/* A wildcard asks for each of its matches. */
static const struct buf *symbols_named(struct debug *debug, const char *name)
{
	struct buf *symbols = map_find(&debug->data_symbols, name,
				       strlen(name));
	struct buf __free(buf) path = {};

	if (symbols)
		return symbols;
	symbols = map_get(&debug->data_symbols, name, strlen(name),
			  sizeof(*symbols));
	buf_printf(&path, "%s" KALLSYMS_PATH, debug->live_root ?: "");
	data_find(buf_str(&path), name, symbols);
	return symbols;
}

static int find_untyped(struct debug *debug, const char *module,
			unsigned int word, const char *path,
			struct operand *operand)
{
	char *name __free(pointer) = xstrndup(path, strcspn(path, "-.["));
	const struct buf *symbols = symbols_named(debug, name);
	const struct data_symbol *symbol, *found = NULL;
	struct value *value = &operand->value;

	buf_for_each(symbol, symbols) {
		if (strcmp(symbol->module, module) ||
		    (!*module && symbol->is_static))
			continue;
		if (found)
			return fail(
				"%s has several variables '%s', which only DWARF tells apart",
				module, name);
		value->is_declared = true;
		found = symbol;
	}
	if (!found)
		return ERR_FAILED;
	if (found->is_per_cpu)
		return fail(
			"'%s' is per CPU, which stk can't read; take a variable that it is copied to",
			name);
	if (!found->address)
		return fail(
			"the address of '%s' is hidden; run as root, after 'sysctl kernel.kptr_restrict=1'",
			name);
	if (path[strlen(name)])
		return fail(
			"only DWARF has the type of '%s'; cast it, as in ((struct net *)&init_net)->ifindex, or use +8(&%s)",
			name, name);

	ops_add(&value->ops, (struct stk_op){ .code = STK_OP_CONSTANT,
					      .value = found->address });
	value->size = word;
	if (value->wanted == WANT_ADDRESS || value->wanted == WANT_BYTES)
		return 0;
	value->size = data_width(found->address, found->room, word);
	ops_add(&value->ops,
		(struct stk_op){ .code = STK_OP_LOAD, .size = value->size });
	operand->is_untyped = true;
	return 0;
}

static int find_in(struct debug *debug, const struct spot *spot,
		   const char *module, unsigned int word, const char *path,
		   struct operand *operand)
{
	int err = debug_global(debug, spot, module, path, &operand->value);

	if (!err || operand->value.is_declared)
		return err;
	return find_untyped(debug, module, word, path, operand);
}

int global_find(struct debug *debug, const struct spot *spot, unsigned int word,
		const char *path, struct operand *operand)
{
	int err = find_in(debug, spot, spot->module, word, path, operand);

	if (!err || operand->value.is_declared || !*spot->module)
		return err;
	return find_in(debug, spot, "", word, path, operand);
}
