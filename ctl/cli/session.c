// SPDX-License-Identifier: GPL-2.0
/* Runs a capture: arms it, drains it into the stream, and ends it. */
#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/program.h"
#include "cli/trees.h"
#include "cli/window.h"
#include "target/app_event.h"
#include "module/landmarks.h"
#include "module/symbolizer.h"
#include "target/hook.h"
#include "module/mappings.h"
#include "util/progress.h"
#include "util/wait.h"

#define RING_PERIOD (100 * NSEC_PER_MSEC)
#define TABLE_PERIOD NSEC_PER_SEC
#define BLACK_BOX_PERIOD (3600 * NSEC_PER_SEC)
/* An event has its time a little before it is in the ring. A hypervisor can make that long. */
#define ROUND_SLACK (100 * NSEC_PER_MSEC)

struct session {
	struct job *job;
	struct capture capture;
	struct symbolizer symbolizer;
	struct mappings mappings;
	struct program program;
	struct window window;
	bool narrowed;
	s64 clock_offset; /* the clock of events is ahead of ours by at least this */
	struct buf totals; /* the latest that the stream has had */
	struct buf new_totals;
};

static int step(struct job *job, int (*function)(struct job *job))
{
	return function ? function(job) : 0;
}

static int arm(struct session *session)
{
	struct job *job = session->job;
	int err = job_connect(job);

	if (err)
		return err;
	err = step(job, job->command->connected);
	if (err)
		return err;
	if (job->spec.filter.offspring &&
	    info_needs(&job->info, STK_FEATURE_OFFSPRING))
		session->window.adopts = !prctl(PR_SET_CHILD_SUBREAPER, 1);
	err = capture_open(&session->capture, &job->nl, &job->info, &job->spec);
	if (err)
		return err;
	return job_hook(job, &session->capture);
}

/* User stacks and narrowing need a reader that is awake. */
static int choose_black_box(struct job *job)
{
	if (job_has(job, "user-stacks-only") || job_has(job, "narrow") ||
	    job->spec.sink != STK_SINK_RING)
		return fail_usage(
			"--black-box keeps single events with kernel stacks; leave out -U, --narrow and other modes");
	job->spec.is_black_box = true;
	return 0;
}

static int prepare(struct session *session)
{
	struct job *job = session->job;
	int err = job_check_sort(job, &job->settings);

	job->spec.filter.offspring = job->program && !job_has(job, "all");
	if (!err)
		err = job_check_stacks(job);
	if (!err && job_has(job, "black-box"))
		err = choose_black_box(job);
	if (!err && job->spec.sink)
		err = arm(session);
	if (err)
		return err;
	err = step(job, job->command->hooked);
	if (err)
		return err;

	symbolizer_prefer_names(&session->symbolizer, &job->targets);
	session->symbolizer.keeps_code = job->keeps_code;
	settings_set_number(&job->settings, "collected", job->spec.collect);
	settings_set_number(&job->settings, "hooks",
			    hook_count(&job->targets) +
				    hook_count(&job->user_targets) +
				    hook_count(&job->counters));
	err = job_open_stream(job);
	if (err)
		return err;
	return window_prepare(&session->window);
}

static int list_left_out(struct session *session, const struct buf *addresses)
{
	const u64 *address;

	buf_for_each(address, addresses) {
		const char *name;
		int err = symbolizer_name(&session->symbolizer, *address,
					  &name);

		if (err)
			return err;
		notice("skipped %s at 0x%llx: timed calls return through it",
		       name, *address);
	}
	return 0;
}

void job_print_notes(const struct job *job)
{
	size_t at;

	for (at = 0; at < job->notes.size;
	     at += strlen(job->notes.data + at) + 1)
		notice("%s", job->notes.data + at);
	if (!job_has(job, "debug")) {
		hook_report_skipped(&job->targets);
		hook_report_skipped(&job->user_targets);
		hook_report_skipped(&job->counters);
	}
}

/* An image of memory shows every address, so the landmarks are kept even where they are hidden. */
static void keep_for_recovery(struct session *session)
{
	struct job *job = session->job;
	struct settings __free(settings) settings = {};
	struct buf __free(buf) record = {};

	if (!job->spec.sink || !info_has(&job->info, STK_FEATURE_RECOVER))
		return;
	buf_add(&settings.strings, job->settings.strings.data,
		job->settings.strings.size);
	if (!job_has(job, "landmarks"))
		landmarks_describe(&job->nl, &settings);
	settings_to_record(&settings, &record);
	session->capture.is_kept = true;
	capture_keep(&session->capture, &record);
	capture_keep(&session->capture, &job->probe_spec.unkept);
}

static int start(struct session *session)
{
	struct job *job = session->job;
	bool has_banner = !job->output && !job_has(job, "format");
	bool owns_stdout = job->output ? !strcmp(job->output, "-") :
					 !has_banner && !job->picture.file.path;
	struct buf __free(buf) left_out = {};
	int err = 0;

	keep_for_recovery(session);
	if (job->spec.sink)
		err = capture_start(&session->capture, job->duration,
				    &session->symbolizer.records, &left_out);
	if (!err)
		err = perf_counters_start(&job->perf_counters,
					  &job->spec.filter);
	window_open(&session->window);
	if (!err)
		err = stream_put_settings(&job->stream, &job->settings);
	if (!err)
		err = step(job, job->command->started);
	if (!err && job_has(job, "debug"))
		err = list_left_out(session, &left_out);
	else if (!err && left_out.size)
		notice("skipped %zu functions that timed calls return through; --debug lists them",
		       buf_count(&left_out, u64));
	if (!err)
		err = job_name_skipped(job, &session->capture);
	if (err)
		return err;

	job_print_notes(job);
	if (!has_banner || job->command->has_no_banner)
		notice("tracing \"%s\"; Ctrl-C ends it",
		       settings_get(&job->settings, "targets"));
	/* The first flush replaces an old recording, so it comes after this. */
	if (job->program)
		err = program_start(&session->program, job->program,
				    &session->window.old_mask, owns_stdout);
	window_follow(&session->window, session->program.pid);
	if (err)
		return err;
	return job->stream.consumer->flush(job->stream.consumer);
}

/* Adds the totals to the symbolizer's records if they have changed. */
static void add_totals(struct session *session)
{
	struct buf *old = &session->totals, *new = &session->new_totals;

	if (old->size == new->size && !memcmp(old->data, new->data, new->size))
		return;
	old->size = 0;
	buf_add(old, new->data, new->size);
	buf_add(&session->symbolizer.records, new->data, new->size);
}

/* Tells views which events they may print, for as long as any can be held back. */
static int end_round(struct session *session, u64 began, u64 ended)
{
	struct rec_round round = { .header = { REC_ROUND, 0, sizeof(round) } };
	const struct capture_spec *spec = &session->job->spec;
	u64 last = session->symbolizer.last_time;

	if (!last || spec->sink != STK_SINK_RING || spec->tree.depth)
		return 0;
	/*
	 * Events have the kernel's own time, and a time namespace shifts ours. None can be from
	 * after it was read, which bounds the difference.
	 */
	if ((s64)(last - ended) > session->clock_offset)
		session->clock_offset = last - ended;
	round.time = sub_u64(began + session->clock_offset, ROUND_SLACK);
	if (round.time > last)
		session->symbolizer.last_time = 0;
	return stream_put(&session->job->stream, &round.header);
}

static int drain(struct session *session, bool is_last)
{
	struct job *job = session->job;
	struct capture *capture = &session->capture;
	struct buf *records = &session->symbolizer.records;
	u64 began = monotonic_now(), ended;
	int err = step(job, job->command->drain);

	if (!job->spec.sink) {
		capture->elapsed = (is_last ? session->window.closed : began) -
				   session->window.opened;
		return err;
	}
	/* A program that waits for the answer is still there to have its vDSO read. */
	if (!err && job_has(job, "user") && app_events_any(&job->counters))
		err = mappings_put(&session->mappings, capture, &job->stream);
	if (err)
		return err;
	err = job_answer(job, capture);
	if (err || (job->spec.is_black_box && !is_last))
		return err;

	/* Totals must never count an event that the stream has yet to get. */
	session->new_totals.size = 0;
	if (is_last) {
		err = capture_stop(capture, records);
		if (!err)
			err = capture_totals(capture, &session->new_totals);
	} else {
		err = capture_totals(capture, &session->new_totals);
		if (!err)
			err = capture_read(capture, records);
	}
	if (!err && job_has(job, "user"))
		err = mappings_put(&session->mappings, capture, &job->stream);
	if (err)
		return err;
	ended = monotonic_now();
	add_totals(session);
	if (is_last && capture->rejects.header.size == sizeof(capture->rejects))
		buf_add(records, &capture->rejects, sizeof(capture->rejects));
	err = symbolizer_put_sources(&session->symbolizer,
				     &job->probe_spec.records);
	if (err)
		return err;
	err = symbolizer_put(&session->symbolizer, job->spec.tree.depth);
	if (err)
		return err;
	return end_round(session, began, ended);
}

/* Waits for @deadline or a filling buffer. Returns 1 if the capture is over. */
static int wait_until(struct session *session, u64 deadline)
{
	struct consumer *consumer = session->job->stream.consumer;
	struct pollfd fds[] = {
		{ .fd = consumer->fd },
		{ .fd = session->window.over, .events = POLLIN },
		{ .fd = session->capture.fd, .events = POLLIN | POLLPRI },
		{ .fd = consumer->input ? STDIN_FILENO : -1, .events = POLLIN },
	};
	int ready;

	do {
		ready = poll_until(fds, ARRAY_SIZE(fds), deadline);
		if (ready < 0 && errno != EINTR)
			return fail("cannot wait for events: %m");
		if (ready > 0 &&
		    (fds[0].revents | fds[3].revents) & (POLLERR | POLLHUP))
			return ERR_DONE;
		/* A terminal that is resized tells so by a signal. */
		if (consumer->input && consumer->input(consumer))
			return 1;
	} while (ready < 0 || (ready == 1 && fds[3].revents));
	return !!fds[1].revents;
}

static int narrow(struct session *session)
{
	u32 count = 0;
	int err;

	if (!session->job->spec.tree.narrow || session->narrowed)
		return 0;
	err = capture_narrow(&session->capture, &count);
	if (err)
		return err < 0 ? err : 0;
	session->narrowed = true;
	notice("narrowed to %u functions; a rare child may be missed from now on",
	       count);
	return 0;
}

/* Events that are printed as they come are their own progress. */
static void show_progress(const struct session *session)
{
	const struct job *job = session->job;
	u64 seconds = session->capture.elapsed / NSEC_PER_SEC;

	if ((job->spec.sink == STK_SINK_RING && !job->output &&
	     !job_has(job, "flame")) ||
	    job->stream.consumer->input)
		return;
	if (job->duration)
		progress_show("%llu of %llu seconds, %llu events", seconds,
			      ALIGN(job->duration, NSEC_PER_SEC) / NSEC_PER_SEC,
			      job->stream.tally.events);
	else
		progress_show("%llu seconds, %llu events", seconds,
			      job->stream.tally.events);
}

static int follow(struct session *session)
{
	struct job *job = session->job;
	u64 period = job->spec.sink == STK_SINK_RING ? RING_PERIOD :
						       TABLE_PERIOD;
	u64 end = deadline_after(session->window.opened, job->duration);
	u64 report = deadline_after(session->window.opened, job->interval);

	if (job->spec.is_black_box)
		period = BLACK_BOX_PERIOD;
	for (;;) {
		u64 time;
		int err;

		err = wait_until(session, min_u64(monotonic_now() + period,
						  min_u64(report, end)));
		time = monotonic_now();
		if (err || time >= end)
			return err < 0 ? err : 0;

		err = drain(session, false);
		if (!err)
			err = narrow(session);
		if (!err && time >= report) {
			/* Skip the intervals that slow output has made us miss. */
			report += ALIGN(time - report + 1, job->interval);
			err = stream_put_time(&job->stream, REC_INTERVAL,
					      session->capture.elapsed);
		}
		if (err)
			return err;
		err = job->stream.consumer->flush(job->stream.consumer);
		if (err)
			return err;
		show_progress(session);
	}
}

int job_capture(struct job *job)
{
	struct session session = {
		.job = job,
		.capture.fd = -1,
		.symbolizer = { .nl = &job->nl, .stream = &job->stream },
		.window = { .job = job, .captures = { &session.capture } },
		.clock_offset = INT64_MIN,
	};
	int err;

	err = prepare(&session);
	if (!err)
		err = start(&session);
	if (!err)
		err = follow(&session);
	window_close(&session.window);
	program_reap(&session.program);
	if (!err)
		err = drain(&session, true);
	if (!err)
		err = job_name_skipped(job, &session.capture);

	if (session.capture.skipped)
		notice("skipped %u functions that cannot be traced, in modules that were loaded later",
		       session.capture.skipped);
	job->elapsed = session.capture.elapsed;
	capture_close(&session.capture);
	program_terminate(&session.program);
	symbolizer_free(&session.symbolizer);
	mappings_free(&session.mappings);
	buf_free(&session.totals);
	buf_free(&session.new_totals);
	if (err)
		return err;
	return job_end_stream(job);
}
