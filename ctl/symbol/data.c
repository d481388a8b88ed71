// SPDX-License-Identifier: GPL-2.0
/* Finds a variable in kallsyms, which has neither sizes nor sections. */
#include <stdio.h>

#include "symbol/data.h"
#include "symbol/ksym.h"

/* The modules' per-CPU variables seem to follow the kernel's. This is more than they can take. */
#define MODULES_PER_CPU (64 << 10)

struct search {
	const char *name;
	struct buf *symbols;
	struct buf
		addresses; /* u64, of all symbols; those of modules are in no order */
	u64 per_cpu_start;
	u64 per_cpu_end;
};

static void visit(const struct ksym *symbol, void *context)
{
	struct search *search = context;
	struct data_symbol found = { .address = ksym_address(symbol) };

	buf_add(&search->addresses, &found.address, sizeof(found.address));
	if (!strcmp(symbol->name, "__per_cpu_start"))
		search->per_cpu_start = found.address;
	else if (!strcmp(symbol->name, "__per_cpu_end"))
		search->per_cpu_end = found.address;
	if (strcmp(symbol->name, search->name) || strchr("tTwW", symbol->type))
		return;
	snprintf(found.module, sizeof(found.module), "%s", symbol->module);
	found.is_static = symbol->type >= 'a';
	buf_add(search->symbols, &found, sizeof(found));
}

int data_find(const char *path, const char *name, struct buf *symbols)
{
	struct search search = { .name = name, .symbols = symbols };
	int err = kallsyms_scan(path, NULL, visit, &search);
	struct data_symbol *symbol;
	const u64 *other;

	buf_for_each(symbol, symbols) {
		symbol->room = UINT64_MAX;
		buf_for_each(other, &search.addresses) {
			if (*other > symbol->address)
				symbol->room = min_u64(
					symbol->room, *other - symbol->address);
		}
		symbol->is_per_cpu =
			search.per_cpu_end &&
			symbol->address >= search.per_cpu_start &&
			symbol->address <
				search.per_cpu_end +
					(*symbol->module ? MODULES_PER_CPU : 0);
	}
	buf_free(&search.addresses);
	return err;
}

unsigned int data_width(u64 address, u64 room, unsigned int word)
{
	while (word > 1 && (word > room || address % word))
		word /= 2;
	return word;
}
