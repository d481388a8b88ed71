// SPDX-License-Identifier: GPL-2.0
/* Sums a stream's stacks, and tells in the header where they came from. */
#include <time.h>

#include "view/flame.h"
#include "view/view.h"

#define MAX_DESCRIBED 4 /* recordings */

struct flame {
	struct view view;
	struct picture *picture; /* or NULL */
	struct profile *result;
	struct profile own; /* the result, if there is a picture */
	struct profile sums; /* not yet scaled */
	struct tally tally;
	struct buf source; /* the line for the present recording */
};

/* The view's key holds the nodes of the latest path, as u32. */
static void count_path(struct view *view, const struct path *path)
{
	struct flame *flame = view_state(view);
	size_t i = path->nr_kept;
	u32 node = i ? ((u32 *)view->key.data)[i - 1] : PROFILE_ROOT;

	view->key.size = i * sizeof(node);
	for (; i < path->nr_steps; i++) {
		const char *name = paths_label(&view->paths, &path->steps[i]);

		node = profile_step(&flame->sums, node, name, strlen(name),
				    path->steps[i].kind);
		buf_add(&view->key, &node, sizeof(node));
	}
	profile_at(&flame->sums, node)->self += path->value;
	/* A call was made, even if no time is left once the cost is taken off. */
	if (path->value || view->paths.takes_unfinished)
		profile_at(&flame->sums, node)->sides = SIDE_AFTER;
}

static void describe_start(struct buf *line, const struct stk_header *record)
{
	static const char *const options[] = {
		"mode", "event",  "frequency", "pid",  "tid", "comm",
		"cpu",	"cgroup", "state",     "when", "on",
	};
	struct settings __free(settings) settings = {};
	size_t i;

	settings_from_record(&settings, record);
	buf_printf(line, "stkctl %s", settings_get(&settings, "command"));
	for (i = 0; i < ARRAY_SIZE(options); i++) {
		if (settings_has(&settings, options[i]))
			buf_printf(line, " --%s %s", options[i],
				   settings_get(&settings, options[i]));
	}
	/* A profile's options have said it all. */
	if (settings_has(&settings, "targets") &&
	    !settings_has(&settings, "mode") &&
	    !settings_has(&settings, "on") && !settings_has(&settings, "when"))
		buf_printf(line, " %s", settings_get(&settings, "targets"));
	if (settings_has(&settings, "release"))
		buf_printf(line, ", on Linux %s (%s, CPUs: %s)",
			   settings_get(&settings, "release"),
			   settings_get(&settings, "machine"),
			   settings_get(&settings, "cpus"));
}

static void describe_end(struct buf *line, const struct rec_time *end)
{
	time_t local = (u64)end->seconds + end->utc_offset;
	struct tm at;

	if (end->elapsed)
		buf_printf(line, ", for %.3f s",
			   (double)end->elapsed / NSEC_PER_SEC);
	if (end->seconds && gmtime_r(&local, &at))
		buf_printf(line, ", %s %lld-%02d-%02d %02d:%02d:%02d",
			   end->elapsed ? "until" : "at", at.tm_year + 1900LL,
			   at.tm_mon + 1, at.tm_mday, at.tm_hour, at.tm_min,
			   at.tm_sec);
}

static void end_source(struct flame *flame)
{
	if (flame->source.size)
		profile_add_line(flame->result, "%s", buf_str(&flame->source));
	flame->source.size = 0;
}

static void flame_record(struct view *view, const struct stk_header *record,
			 const struct event *event)
{
	struct flame *flame = view_state(view);

	tally_add(&flame->tally, record, event);
	if (record->type == REC_SETTINGS)
		end_source(flame);
	if (view->recording > MAX_DESCRIBED)
		return;
	if (record->type == REC_SETTINGS)
		describe_start(&flame->source, record);
	else if (record->type == REC_END)
		describe_end(&flame->source, &view->time);
}

static void describe_losses(struct flame *flame)
{
	struct buf __free(buf) lines = {};
	size_t at;

	tally_describe(&flame->tally, &lines);
	for (at = 0; at < lines.size; at += strlen(lines.data + at) + 1)
		profile_add_line(flame->result, "%s", lines.data + at);
	if (flame->tally.unended)
		profile_add_line(flame->result,
				 "Recordings that were cut off: %u",
				 flame->tally.unended);
}

static void flame_end(struct view *view)
{
	const struct meaning *meaning = view->meaning;
	struct flame *flame = view_state(view);
	struct profile *result = flame->result;

	end_source(flame);
	if (view->recording > MAX_DESCRIBED)
		profile_add_line(result, "and %u more",
				 view->recording - MAX_DESCRIBED);
	describe_losses(flame);
	profile_set_title(result, meaning->title);

	view->out.err = profile_add_scaled(result, &flame->sums, meaning);
	profile_free(&flame->sums);
	if (flame->picture && !view->out.err)
		view->out.err = profile_set_unit(result, meaning->unit);
	if (flame->picture && !view->out.err)
		view->out.err = picture_write(flame->picture, result);
}

static void flame_free(struct view *view)
{
	struct flame *flame = view_state(view);

	profile_free(&flame->own);
	profile_free(&flame->sums);
	buf_free(&flame->source);
}

static const struct view_ops flame_view = {
	.size = sizeof(struct flame),
	.path = count_path,
	.record = flame_record,
	.end = flame_end,
	.free = flame_free,
};

struct consumer *flame_view_create(const struct settings *settings,
				   bool merging, struct picture *picture,
				   struct profile *profile)
{
	struct view *view = view_create(&flame_view, settings, merging);
	struct flame *flame = view_state(view);

	view->paths.takes_unfinished = view->analysis->has_trees;
	flame->picture = picture;
	flame->result = profile ?: &flame->own;
	if (picture && picture->file.path)
		view->consumer.fd = picture->file.fd;
	return &view->consumer;
}
