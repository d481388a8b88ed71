// SPDX-License-Identifier: GPL-2.0
/* The views that are made of shares: the table and the trees of report, and top as text. */
#include "util/error.h"
#include "view/calls.h"

#define DEFAULT_LEAST 5000 /* millionths */
#define DEFAULT_TOP_ROWS 20

/* False if a pattern matches nothing. */
static bool print_table(struct shares *shares, size_t limit,
			const char *pattern)
{
	size_t count = shares_sort(shares), shown = 0, i;
	struct printer *out = &shares->view.out;

	shares_print_titles(shares, out);
	for (i = 0; i < min_u64(count, limit); i++) {
		const struct share *share = map_at(&shares->all, i);

		if (pattern && !share_matches(pattern, share))
			continue;
		shares_print_row(shares, out, share);
		shown++;
	}
	if (count <= limit)
		return shown;
	json_begin(out, "more");
	print_uint_in(out, "# and ", "count", count - limit, " more\n");
	json_end(out);
	return true;
}

static void breakdown_end(struct view *view)
{
	const struct settings *settings = &view->settings;
	struct shares *shares = view_state(view);
	const struct calls_spec spec = {
		.callers = view_has(view, "callers"),
		.pattern = view_has(view, "function") ?
				   settings_get(settings, "function") :
				   NULL,
		.least = view_has(view, "min") ?
				 settings_number(settings, "min") :
				 DEFAULT_LEAST,
	};
	bool found;

	shares_print_sum(shares, &view->out);
	if (spec.callers || view_has(view, "callees"))
		found = calls_print(shares, &spec, &view->out);
	else
		found = print_table(shares, SIZE_MAX, spec.pattern);
	if (!found && spec.pattern)
		view->out.err = fail(
			"no stack has '%s'; see what there is without --function",
			spec.pattern);
}

const struct view_ops shares_view = {
	.size = sizeof(struct shares),
	.has_hits = true,
	.begin = shares_begin,
	.path = shares_path,
	.end = breakdown_end,
	.free = shares_free,
};

static void top_interval(struct view *view)
{
	struct shares *shares = view_state(view);

	shares_print_sum(shares, &view->out);
	print_table(shares,
		    settings_number(&view->settings, "entries") ?:
			    DEFAULT_TOP_ROWS,
		    NULL);
	print_text(&view->out, "\n");
	shares_clear(shares);
}

static const struct view_ops top_view = {
	.size = sizeof(struct shares),
	.has_hits = true,
	.begin = shares_begin,
	.path = shares_path,
	.interval = top_interval,
	.end = top_interval,
	.free = shares_free,
};

const struct analysis top_analysis = {
	.views = { { .ops = &top_view } },
	.modes = {
		{ .option = "event", .meaning = { "Events", "events", 1 } },
		{ .meaning = { "On-CPU profile", "samples", 1 } },
	},
	.names_files = true,
};
