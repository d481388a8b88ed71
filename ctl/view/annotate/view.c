// SPDX-License-Identifier: GPL-2.0
/* annotate's view: the listing of each function that has the name, hottest first. */
#include "view/annotate/listing.h"
#include "util/error.h"
#include "view/shares.h"

#define MAX_SUGGESTED 3

struct annotation {
	struct view view;
	struct insn_hist insn_hist;
};

static struct insn_hist *insn_hist_of(struct view *view)
{
	struct insn_hist *insn_hist =
		&container_of(view, struct annotation, view)->insn_hist;

	insn_hist->view = view;
	return insn_hist;
}

static void annotate_event(struct view *view, const struct event *event)
{
	insn_hist_add(insn_hist_of(view), event);
}

static void annotate_record(struct view *view, const struct stk_header *record,
			    const struct event *event)
{
	insn_hist_record(insn_hist_of(view), record);
}

static int hottest_first(const void *left, const void *right)
{
	const struct body *a = left, *b = right;

	return compare_u64(b->sum, a->sum);
}

static int refuse_name(const struct map *bodies, const char *pattern)
{
	struct buf __free(buf) names = {};
	size_t i;

	for (i = 0; i < min_u64(map_count(bodies), MAX_SUGGESTED); i++)
		buf_printf(&names, "%s%s", i ? ", " : "",
			   ((const struct body *)map_at(bodies, i))
				   ->function->name);
	if (names.size)
		return fail("no sample is in '%s' itself; the most are in %s",
			    pattern, buf_str(&names));
	return fail(
		"no sample is in a function that has a name; record with 'stkctl profile -o FILE', or bring the binaries with --sysroot");
}

/* One function that can't be shown must not hide the others. */
static void annotate_end(struct view *view)
{
	const char *pattern = settings_get(&view->settings, "function");
	struct insn_hist *insn_hist = insn_hist_of(view);
	size_t shown = 0, failed = 0, i;

	map_sort(&insn_hist->bodies, hottest_first);
	for (i = 0; i < map_count(&insn_hist->bodies); i++) {
		struct body *body = map_at(&insn_hist->bodies, i);

		if (!function_matches(pattern, body->function->name))
			continue;
		if (listing_print(insn_hist, body, &view->out)) {
			failed++;
		} else {
			shown++;
			print_text(&view->out, "\n");
		}
	}
	if (shown && failed)
		notice("left out %zu of %zu functions; for the last, %s",
		       failed, shown + failed, error_message());
	else if (!shown)
		view->out.err = failed ? ERR_FAILED :
					 refuse_name(&insn_hist->bodies,
						     pattern);
}

static void annotate_free(struct view *view)
{
	insn_hist_free(insn_hist_of(view));
}

const struct view_ops annotate_view = {
	.size = sizeof(struct annotation),
	.event = annotate_event,
	.record = annotate_record,
	.end = annotate_end,
	.free = annotate_free,
};
