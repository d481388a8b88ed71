/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of numbers that a table's rows begin with. */
#ifndef STKCTL_PRINT_TABLE_H
#define STKCTL_PRINT_TABLE_H

#include "util/map.h"
#include "print/print.h"

#define MAX_COLUMNS_OF_TABLE 8

enum column_unit {
	COLUMN_NUMBER,
	COLUMN_US, /* these two hold nanoseconds */
	COLUMN_MS,
	COLUMN_PERCENT, /* holds hundredths */
};

/* A list of them ends with {}. */
struct column {
	const char *name; /* for --sort */
	const char *key; /* in JSON */
	const char *title;
	enum column_unit unit;
	int width;
};

/* The first member of each row. */
struct row {
	u64 values[MAX_COLUMNS_OF_TABLE];
	u64 rank;
};

/* Fails unless @name is empty, or that of a column. */
int table_check_sort(const struct column *columns, const char *name);

/* Largest first, by the column of that @name, or else by column @usual. */
void table_sort(struct map *rows, const struct column *columns,
		const char *name, size_t usual);

void table_print_titles(struct printer *out, const struct column *columns);
void table_print_row(struct printer *out, const struct column *columns,
		     const struct row *row);

/* @part of @whole, for COLUMN_PERCENT. */
static inline u64 table_percent(u64 part, u64 whole)
{
	return whole ? 10000.0 * min_u64(part, whole) / whole + 0.5 : 0;
}

#endif /* STKCTL_PRINT_TABLE_H */
