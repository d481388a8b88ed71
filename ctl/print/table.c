// SPDX-License-Identifier: GPL-2.0
/* Sorts and prints the columns of a table. */
#include "util/error.h"
#include "print/table.h"

static const struct column *find(const struct column *column, const char *name)
{
	while (column->name && strcmp(column->name, name))
		column++;
	return column->name ? column : NULL;
}

int table_check_sort(const struct column *columns, const char *name)
{
	struct buf __free(buf) names = {};

	if (!*name || find(columns, name))
		return 0;
	for (; columns->name; columns++)
		buf_printf(&names, "%s%s", names.size ? ", " : "",
			   columns->name);
	return fail_usage("'%s' is not a column to sort by; choose from %s",
			  name, buf_str(&names));
}

static int largest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return compare_u64(b->rank, a->rank);
}

void table_sort(struct map *rows, const struct column *columns,
		const char *name, size_t usual)
{
	const struct column *column = find(columns, name) ?: columns + usual;
	size_t i;

	for (i = 0; i < map_count(rows); i++) {
		struct row *row = map_at(rows, i);

		row->rank = row->values[column - columns];
	}
	map_sort(rows, largest_first);
}

void table_print_titles(struct printer *out, const struct column *columns)
{
	for (; columns->name && !is_json(out); columns++) {
		print_string(out, NULL, columns->title, columns->width);
		print_text(out, " ");
	}
}

void table_print_row(struct printer *out, const struct column *column,
		     const struct row *row)
{
	const u64 *value;

	for (value = row->values; column->name; column++, value++) {
		if (column->unit == COLUMN_NUMBER)
			print_uint(out, column->key, *value, column->width);
		else if (column->unit == COLUMN_PERCENT)
			print_percent(out, column->key, *value, 10000,
				      column->width);
		else
			print_time(out, column->key, *value,
				   column->unit == COLUMN_US ? NSEC_PER_USEC :
							       NSEC_PER_MSEC,
				   column->width);
		print_text(out, " ");
	}
}
