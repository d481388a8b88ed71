// SPDX-License-Identifier: GPL-2.0
/* Arms a trigger, and saves its firings. Between those, the process never wakes. */
#include <errno.h>
#include <unistd.h>

#include "cli/window.h"
#include "target/hook.h"
#include "record/tally.h"
#include "util/file.h"
#include "util/wait.h"
#include "watch/firing.h"
#include "watch/notice.h"
#include "watch/watcher.h"

/* The events of --on start first, and must outlast the history that they fire. */
#define EVENTS_MARGIN NSEC_PER_SEC

struct watcher {
	struct job *job;
	const struct watch_spec *spec;
	struct capture history;
	struct capture events;
	struct spool spool;
	struct firing firing;
	struct window window;
	u64 saved;
	u64 lost;
};

static int prepare(struct watcher *watcher)
{
	const struct stk_counter clock = {
		.type = STK_COUNTER_CLOCK,
		.period = NSEC_PER_SEC / watcher->spec->frequency,
	};
	struct job *job = watcher->job;
	int err;

	err = capture_open(&watcher->history, &job->nl, &job->info,
			   &watcher->spec->history);
	if (!err)
		err = capture_add_counter(&watcher->history, NULL, &clock);
	if (!err && job->spec.sink) {
		job->spec.pulls = &watcher->history;
		err = capture_open(&watcher->events, &job->nl, &job->info,
				   &job->spec);
		if (!err)
			err = job_hook(job, &watcher->events);
		job->spec.pulls = NULL;
	}
	job_describe(job);
	if (err)
		return err;
	err = spool_open(&watcher->spool);
	if (err)
		return err;
	return window_prepare(&watcher->window);
}

/* The trigger is armed last, so that patching the hooks does not fire it. */
static int start(struct watcher *watcher)
{
	struct job *job = watcher->job;
	struct buf __free(buf) unused = {};
	int err = 0;

	if (watcher->events.fd >= 0)
		err = capture_start(&watcher->events,
				    job->duration ?
					    job->duration + EVENTS_MARGIN :
					    0,
				    &unused, &unused);
	if (!err)
		err = capture_start(&watcher->history, job->duration, &unused,
				    &unused);
	window_open(&watcher->window);
	if (err)
		return err;
	if (notice_can_write(STDERR_FILENO))
		job_print_notes(job);
	notice_nowait("watching for \"%s\"; Ctrl-C ends it",
		      settings_get(&job->settings,
				   job_has(job, "on") ? "on" : "when"));
	return 0;
}

/* Nobody need be reading: the file is what counts. */
static void print_path(struct watcher *watcher)
{
	struct buf __free(buf) line = {};

	if (!notice_can_write(STDOUT_FILENO))
		return;
	buf_printf(&line, "%s\n", buf_str(&watcher->spool.path));
	if (file_write(STDOUT_FILENO, "the output", &line) == ERR_FAILED)
		notice_nowait("%s", error_message());
}

static bool has_enough(const struct watcher *watcher)
{
	return watcher->spec->count && watcher->saved >= watcher->spec->count;
}

/* The module goes on first, since the disk may be the very thing that hangs. */
static int serve(struct watcher *watcher)
{
	int err = firing_take(&watcher->firing, &watcher->history,
			      &watcher->events);
	char *refusal __free(pointer) = NULL;

	if (err <= 0)
		return err;
	err = capture_rearm(&watcher->history);
	/* The firing is saved all the same, which may leave another message. */
	refusal = err ? xstrdup(error_message()) : NULL;
	if (firing_save(&watcher->firing, watcher->job, &watcher->spool)) {
		notice_nowait("a firing is lost: %s", error_message());
		watcher->lost++;
	} else {
		print_path(watcher);
		watcher->saved++;
	}
	firing_free(&watcher->firing);
	if (refusal)
		error_set("%s", refusal);
	return err;
}

static int follow(struct watcher *watcher)
{
	while (!has_enough(watcher)) {
		struct pollfd fds[] = {
			{ .fd = watcher->window.over, .events = POLLIN },
			{ .fd = watcher->history.fd, .events = POLLIN },
			{ .fd = watcher->events.fd, .events = POLLPRI },
		};
		int err;

		if (poll(fds, ARRAY_SIZE(fds), -1) < 0 && errno != EINTR)
			return fail("cannot wait for a firing: %m");
		if (fds[0].revents)
			break;
		err = fds[1].revents ? serve(watcher) : 0;
		if (!err && fds[2].revents)
			err = job_answer(watcher->job, &watcher->events);
		if (err)
			return err;
	}
	return 0;
}

/* An event that --on lost might have fired. Returns true if there is none for sure. */
static bool report_missed(struct watcher *watcher)
{
	struct tally tally = {};
	struct buf __free(buf) lines = {};
	bool is_whole;
	size_t at;

	if (firing_add_losses(&watcher->events, tally.lost)) {
		notice_nowait("cannot tell whether --on lost events: %s",
			      error_message());
		return false;
	}
	if (watcher->events.skipped)
		notice_nowait(
			"--on: skipped %u functions that cannot be traced, in modules that were loaded later",
			watcher->events.skipped);
	if (!watcher->saved && !watcher->lost)
		tally_add(&tally, &watcher->events.rejects.header, NULL);
	is_whole = tally_describe(&tally, &lines);
	/* The first line has the sums, and the others the causes. */
	for (at = strlen(lines.data) + 1; at < lines.size;
	     at += strlen(lines.data + at) + 1)
		notice_nowait("--on: %s", lines.data + at);
	return is_whole;
}

/* A firing may have come just before the end. */
static int finish(struct watcher *watcher)
{
	bool is_whole;
	int err;

	if (!has_enough(watcher)) {
		err = capture_disarm(&watcher->history, &watcher->job->nl);
		if (err)
			return err;
		err = serve(watcher);
		if (err)
			return err;
	}
	notice_nowait("%llu events, %llu lost", watcher->saved, watcher->lost);
	is_whole = report_missed(watcher) && !watcher->lost;
	if (notice_nr_dropped())
		notice_nowait(
			"%llu lines not printed: the output was stalled; keep reading it, or send it to a file",
			notice_nr_dropped());
	return !is_whole && job_has(watcher->job, "strict") ? ERR_LOST : 0;
}

int watcher_run(struct job *job, const struct watch_spec *spec)
{
	struct watcher watcher = {
		.job = job,
		.spec = spec,
		.history.fd = -1,
		.events.fd = -1,
		.spool = { .dir = spec->dir, .max_size = spec->max_size },
		.window = { .job = job,
			    .captures = { &watcher.history, &watcher.events } },
	};
	int err = prepare(&watcher);

	if (!err)
		err = start(&watcher);
	if (!err)
		err = follow(&watcher);
	window_close(&watcher.window);
	if (!err)
		err = finish(&watcher);

	capture_close(&watcher.events);
	capture_close(&watcher.history);
	firing_free(&watcher.firing);
	spool_free(&watcher.spool);
	return err;
}
