// SPDX-License-Identifier: GPL-2.0
/*
 * top on a terminal: the hottest functions, and the callers or the instructions of one.
 *
 * The list is of the last interval. A function's own pages add up for as long as they are
 * open, since one interval has too few samples for those.
 */
#include "view/annotate/listing.h"
#include "view/screen/screen.h"
#include "view/screen/terminal.h"
#include "util/error.h"
#include "view/calls.h"

#define NR_TITLES 2

enum pane {
	PANE_LIST,
	PANE_CALLERS,
	PANE_CODE,
};

struct top {
	struct shares shares;
	struct insn_hist insn_hist;
	enum pane pane;
	bool is_stale; /* the next event begins another interval */
	const struct share *chosen; /* NULL to follow the hottest */
	size_t first; /* line */
	struct printer page;
};

static size_t place_of_chosen(const struct top *top, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++) {
		if (map_at(&top->shares.all, i) == top->chosen)
			return i;
	}
	return 0;
}

static void make_list(struct top *top, struct page *page)
{
	size_t count = shares_sort(&top->shares),
	       room = terminal_room(NR_TITLES), i;

	page->marked = place_of_chosen(top, count);
	page->help = "c: callers   a: annotate   up, down: choose   q: quit";
	top->first = max_u64(min_u64(top->first, page->marked),
			     sub_u64(page->marked + 1, room));
	shares_print_titles(&top->shares, &top->page);
	for (i = 0; i < min_u64(count, top->first + room); i++)
		shares_print_row(&top->shares, &top->page,
				 map_at(&top->shares.all, i));
}

static void make_code(struct top *top)
{
	bool any = false;
	size_t i;

	for (i = 0; i < map_count(&top->insn_hist.bodies); i++) {
		struct body *body = map_at(&top->insn_hist.bodies, i);

		if (body->function != top->chosen->function)
			continue;
		any = true;
		if (listing_print(&top->insn_hist, body, &top->page)) {
			print_string(&top->page, NULL, error_message(), 0);
			print_text(&top->page, "\n");
		}
	}
	if (!any)
		print_text(
			&top->page,
			"No sample so far is in this function itself, or it has no name.\n");
}

static size_t count_lines(const char *text)
{
	size_t count = 0;

	while ((text = strchr(text, '\n'))) {
		text++;
		count++;
	}
	return count;
}

static void draw(struct top *top)
{
	const struct calls_spec callers = { .callers = true,
					    .root = top->chosen };
	struct page page = {
		.nr_titles = NR_TITLES,
		.marked = SIZE_MAX,
		.help = "c: callers   a: annotate   up, down: scroll   Esc: back   q: quit"
	};

	top->page.buf.size = 0;
	shares_print_sum(&top->shares, &top->page);
	if (top->pane == PANE_LIST)
		make_list(top, &page);
	else if (top->pane == PANE_CODE)
		make_code(top);
	else
		calls_print(&top->shares, &callers, &top->page);
	page.text = buf_str(&top->page.buf);
	top->first = min_u64(top->first,
			     sub_u64(count_lines(page.text),
				     NR_TITLES + terminal_room(NR_TITLES)));
	page.first = top->first;
	terminal_draw(&page);
}

static void move_by(struct top *top, size_t lines, bool down)
{
	size_t count = shares_sort(&top->shares);
	size_t from = top->pane == PANE_LIST ? place_of_chosen(top, count) :
					       top->first;
	size_t to = down ? from + lines : sub_u64(from, lines);

	if (top->pane != PANE_LIST)
		top->first = to;
	else if (count)
		top->chosen = to ? map_at(&top->shares.all,
					  min_u64(to, count - 1)) :
				   NULL;
}

static void open_pane(struct top *top, enum pane pane)
{
	size_t count = shares_sort(&top->shares);

	if (top->pane == PANE_LIST && count)
		top->chosen = map_at(&top->shares.all,
				     place_of_chosen(top, count));
	if (top->pane != PANE_LIST || count)
		top->pane = pane == top->pane ? PANE_LIST : pane;
	top->first = 0;
}

static void take_key(struct top *top, int key)
{
	if (key == 'c' || key == '\n')
		open_pane(top, PANE_CALLERS);
	else if (key == 'a')
		open_pane(top, PANE_CODE);
	else if (key == KEY_OF_BACK && top->pane != PANE_LIST)
		open_pane(top, PANE_LIST);
	else if (key == KEY_OF_DOWN || key == KEY_OF_UP || key == 'j' ||
		 key == 'k')
		move_by(top, 1, key == KEY_OF_DOWN || key == 'j');
	else if (key == KEY_OF_PAGE_DOWN || key == KEY_OF_PAGE_UP || key == ' ')
		move_by(top, terminal_room(NR_TITLES), key != KEY_OF_PAGE_UP);
}

static int top_input(struct consumer *consumer)
{
	struct top *top = view_state(to_view(consumer));
	bool any = false;
	int key;

	while ((key = terminal_key()) != KEY_OF_NONE) {
		if (key == 'q')
			return 1;
		take_key(top, key);
		any = true;
	}
	if (any)
		draw(top);
	return 0;
}

static void top_begin(struct view *view)
{
	struct top *top = view_state(view);

	shares_begin(view);
	top->insn_hist.view = view;
	top->page.is_held = true;
	view->consumer.input = top_input;
	draw(top);
}

static void renew(struct top *top)
{
	if (top->is_stale && top->pane == PANE_LIST) {
		shares_clear(&top->shares);
		insn_hist_clear(&top->insn_hist);
	}
	top->is_stale = false;
}

static void top_path(struct view *view, const struct path *path)
{
	renew(view_state(view));
	shares_path(view, path);
}

static void top_event(struct view *view, const struct event *event)
{
	struct top *top = view_state(view);

	renew(top);
	insn_hist_add(&top->insn_hist, event);
}

static void top_record(struct view *view, const struct stk_header *record,
		       const struct event *event)
{
	struct top *top = view_state(view);

	insn_hist_record(&top->insn_hist, record);
}

static void top_interval(struct view *view)
{
	struct top *top = view_state(view);

	renew(top);
	draw(top);
	top->is_stale = true;
}

static void top_end(struct view *view)
{
	terminal_close();
}

static void top_free(struct view *view)
{
	struct top *top = view_state(view);

	terminal_close();
	insn_hist_free(&top->insn_hist);
	buf_free(&top->page.buf);
	shares_free(view);
}

static const struct view_ops screen_view = {
	.size = sizeof(struct top),
	.has_hits = true,
	.begin = top_begin,
	.event = top_event,
	.path = top_path,
	.record = top_record,
	.interval = top_interval,
	.end = top_end,
	.free = top_free,
};

int screen_choose(const struct view_ops **ops)
{
	int err = terminal_open();

	if (!err)
		*ops = &screen_view;
	return err;
}
