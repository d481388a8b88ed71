// SPDX-License-Identifier: GPL-2.0
/* Finds the heaviest common subsequence, in a window that slides along both lists. */
#include "view/align.h"

#define WINDOW 1024

struct window {
	const struct align_item *a, *b;
	size_t rows, columns; /* the items of each that are in it */
	u16 *scores; /* the best that is left from each place */
};

static unsigned int weigh(const struct align_item *a,
			  const struct align_item *b)
{
	return a->name != b->name ? 0 : a->hash == b->hash ? 3 : 2;
}

static u16 *score(const struct window *window, size_t i, size_t j)
{
	return &window->scores[i * (window->columns + 1) + j];
}

static void fill(struct window *window)
{
	size_t i, j;

	window->scores = xzalloc((window->rows + 1) * (window->columns + 1) *
				 sizeof(u16));
	for (i = window->rows; i--;) {
		for (j = window->columns; j--;)
			*score(window, i, j) = max_u64(
				max_u64(*score(window, i + 1, j),
					*score(window, i, j + 1)),
				*score(window, i + 1, j + 1) +
					weigh(&window->a[i], &window->b[j]));
	}
}

static void add_pair(struct buf *pairs, const struct align_item *a,
		     const struct align_item *b)
{
	struct align_pair pair = { { a ? a->data : NULL, b ? b->data : NULL } };

	buf_add(pairs, &pair, sizeof(pair));
}

/* Moves the window on, by half of it if more lies behind. */
static void take(struct window *window, struct buf *pairs)
{
	size_t rows = window->rows == WINDOW ? WINDOW / 2 : window->rows, i = 0;
	size_t columns = window->columns == WINDOW ? WINDOW / 2 :
						     window->columns,
	       j = 0;

	fill(window);
	while (i < rows && j < columns) {
		unsigned int weight = weigh(&window->a[i], &window->b[j]);

		if (weight && *score(window, i, j) ==
				      *score(window, i + 1, j + 1) + weight)
			add_pair(pairs, &window->a[i++], &window->b[j++]);
		else if (*score(window, i, j) == *score(window, i + 1, j))
			add_pair(pairs, &window->a[i++], NULL);
		else
			add_pair(pairs, NULL, &window->b[j++]);
	}
	free(window->scores);
	window->a += i;
	window->b += j;
}

void align(const struct buf lists[2], struct buf *pairs)
{
	struct window window = { .a = (const void *)lists[0].data,
				 .b = (const void *)lists[1].data };
	size_t left[2] = { buf_count(&lists[0], *window.a),
			   buf_count(&lists[1], *window.b) };

	while (left[0] && left[1]) {
		const struct align_item *a = window.a, *b = window.b;

		window.rows = min_u64(left[0], WINDOW);
		window.columns = min_u64(left[1], WINDOW);
		if (a->hash == b->hash)
			add_pair(pairs, window.a++, window.b++);
		else
			take(&window, pairs);
		left[0] -= window.a - a;
		left[1] -= window.b - b;
	}
	while (left[0]--)
		add_pair(pairs, window.a++, NULL);
	while (left[1]--)
		add_pair(pairs, NULL, window.b++);
}
