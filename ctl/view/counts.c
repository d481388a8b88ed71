// SPDX-License-Identifier: GPL-2.0
/* stat: a count and a rate for each target. */
#include "view/view.h"

#define COUNT_WIDTH 16

/* Its key is its name. */
struct count {
	u64 value;
	u64 enabled;
	u64 running;
	u64 elapsed; /* of the recordings that counted it */
	unsigned int recording; /* the latest of those */
	u16 flags; /* COUNT_* */
	bool is_declared;
	u16 bounds; /* the flags that any of its records had */
};

struct counts {
	struct view view;
	u64 elapsed; /* of the recordings that have ended */
	unsigned int nr_ended;
	u64 printed_at;
	u64 interval;
};

static struct count *count_named(struct view *view, const char *name)
{
	return map_get(&view->rows, name, strlen(name), sizeof(struct count));
}

static void counts_event(struct view *view, const struct event *event)
{
	struct count *count = count_named(view, hits_name(view, event) ?:
							UNKNOWN_NAME);

	count->value += event->head->count;
	count->recording = view->recording;
}

static void end_recording(struct counts *counts)
{
	size_t i;

	counts->elapsed += counts->view.time.elapsed;
	counts->nr_ended++;
	for (i = 0; i < map_count(&counts->view.rows); i++) {
		struct count *count = map_at(&counts->view.rows, i);

		if (count->recording == counts->view.recording)
			count->elapsed += counts->view.time.elapsed;
	}
}

static void counts_record(struct view *view, const struct stk_header *record,
			  const struct event *event)
{
	const struct rec_count *new = (const void *)record;
	struct count *count;

	if (record->type == REC_END)
		end_recording(view_state(view));
	if (record->type != REC_COUNT)
		return;
	count = count_named(view, new->name);
	count->value += new->value;
	count->enabled += new->enabled;
	count->running += new->running;
	if (!(record->flags & COUNT_UNSUPPORTED))
		count->recording = view->recording;
	/* One that is named is shown, even if a pattern has it too. */
	count->flags = record->flags &
		       (count->is_declared ? count->flags : UINT16_MAX);
	count->is_declared = true;
	count->bounds |= record->flags;
}

/* In place of the count and the rate. */
static void print_absence(struct printer *out, const char *text,
			  const char *key)
{
	if (!is_json(out))
		buf_printf(&out->buf, "%*s %*s", COUNT_WIDTH, text, COUNT_WIDTH,
			   "-");
	json_null(out, "count");
	json_flag(out, key, true);
}

/* A recording that was cut off does not say how long it ran. */
static void print_rate(struct printer *out, u64 value, u64 length)
{
	struct buf __free(buf) rate = {};

	if (length)
		buf_printf(&rate, "%.3f",
			   (double)value * NSEC_PER_SEC / length);
	else
		buf_add_str(&rate, is_json(out) ? "null" : "-");
	buf_pad(&rate, 0, is_json(out) ? 0 : COUNT_WIDTH);
	print_text(out, " ");
	print_decimal(out, "per_second", buf_str(&rate));
}

static void print_count(struct counts *counts, const struct count *count,
			u64 length)
{
	struct printer *out = &counts->view.out;

	json_begin(out, "count");
	if (counts->interval)
		json_uint(out, "interval", counts->interval);
	if (count->flags & COUNT_UNSUPPORTED) {
		print_absence(out, "<not supported>", "not_supported");
	} else if (count->enabled && !count->running) {
		print_absence(out, "<not counted>", "not_counted");
	} else {
		print_uint(out, "count", count->value, COUNT_WIDTH);
		print_rate(out, count->value,
			   length && counts->view.merging ? count->elapsed :
							    length);
	}
	print_text(out, "  ");
	print_string(out, "target", map_key(count), 0);
	if (count->flags & COUNT_TIME) {
		print_text(out, "  (nanoseconds)");
		json_string(out, "unit", "nanoseconds");
	}
	if (count->running && count->running < count->enabled) {
		print_text(out, "  (scaled from ");
		json_flag(out, "scaled", true);
		print_percent(out, "counted_percent", count->running,
			      count->enabled, 0);
		print_text(out, " of the time)");
	}
	print_remark(out, "  (at most: with new children)", "at_most",
		     count->bounds & COUNT_AT_MOST);
	print_remark(out, "  (at least: a CPU came online)", "at_least",
		     count->bounds & COUNT_AT_LEAST);
	print_end(out);
}

static void print_counts(struct counts *counts, u64 until)
{
	u64 length = sub_u64(until, counts->printed_at), hidden = 0;
	struct printer *out = &counts->view.out;
	size_t i;

	counts->interval += view_has(&counts->view, "interval") &&
			    !counts->view.merging;
	print_text(out, counts->interval > 1 ? "\n" : "");
	print_text(out, "           COUNT       PER SECOND  TARGET\n");
	for (i = 0; i < map_count(&counts->view.rows); i++) {
		struct count *count = map_at(&counts->view.rows, i);

		if (count->value || !(count->flags & COUNT_OF_PATTERN) ||
		    view_has(&counts->view, "zeros"))
			print_count(counts, count, length);
		else
			hidden++;
		count->value = 0;
		count->enabled = 0;
		count->running = 0;
		count->bounds = 0;
	}

	json_begin(out, "period");
	if (counts->interval)
		json_uint(out, "interval", counts->interval);
	print_text(out, "# ");
	if (until)
		print_moment(out, "length_ns", length, 0);
	print_text(out, until ? " seconds" : "The length is not known");
	if (until && counts->interval) {
		print_text(out, ", up to ");
		print_moment(out, "end_ns", until, 0);
	}
	if (hidden)
		print_uint_in(out, "; ", "zeros", hidden,
			      " more matches counted 0");
	print_end(out);
	counts->printed_at = until;
}

static void counts_interval(struct view *view)
{
	print_counts(view_state(view), view->time.elapsed);
}

static void counts_end(struct view *view)
{
	struct counts *counts = view_state(view);

	print_counts(counts,
		     counts->nr_ended == view->recording ? counts->elapsed : 0);
}

static const struct view_ops counts_view = {
	.size = sizeof(struct counts),
	.has_hits = true,
	.event = counts_event,
	.record = counts_record,
	.interval = counts_interval,
	.end = counts_end,
};

const struct analysis stat_analysis = {
	.views = { { .ops = &counts_view } },
	.sums_cpus = true,
	.has_only_counts = true,
};
