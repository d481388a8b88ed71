// SPDX-License-Identifier: GPL-2.0
/* Picks a view, keeps its symbols, and hands it the events. */
#include <stdlib.h>
#include <unistd.h>

#include "view/export/export.h"
#include "util/error.h"
#include "view/view.h"

int view_parse_format(const char *name, enum format *format)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text",	  [FORMAT_FOLDED] = "folded",
		[FORMAT_JSON] = "json",	  [FORMAT_FLAME] = "flame",
		[FORMAT_PPROF] = "pprof", [FORMAT_PERFETTO] = "perfetto",
	};

	for (*format = 0; *format < ARRAY_SIZE(names); ++*format) {
		if (!*name || !strcmp(name, names[*format]))
			return 0;
	}
	return fail_usage(
		"unknown format '%s'; use text, folded, json, flame, pprof or perfetto",
		name);
}

int view_check_merge(const struct settings *first, const struct settings *other)
{
	const char *command = settings_get(first, "command");
	const char *option = analysis_of(first)->merge_option;

	if (strcmp(command, settings_get(other, "command")))
		return fail("one is of %s and one of %s", command,
			    settings_get(other, "command"));
	if (strcmp(settings_get(first, "mode"), settings_get(other, "mode")))
		return fail("one is of --mode %s and one of --mode %s",
			    settings_get(first, "mode"),
			    settings_get(other, "mode"));
	if (meaning_of(first) != meaning_of(other))
		return fail("one is '%s' and one '%s'",
			    meaning_of(first)->title, meaning_of(other)->title);
	if (option &&
	    settings_has(first, option) != settings_has(other, option))
		return fail("only one was made with --%s", option);
	return 0;
}

bool view_wants(const struct view *view, const struct event *event)
{
	return !view->only ||
	       filter_passes(view->only, event->head, event->who) ||
	       (event->change &&
		filter_passes(view->only, event->head, &event->change->next));
}

static void show(struct view *view, const struct event *event)
{
	if (view->ops->path)
		paths_add(&view->paths, event);
	if (view->ops->event)
		view->ops->event(view, event);
}

void view_show(struct view *view, const struct event *event)
{
	if (!view_wants(view, event))
		return;
	if (event->tree)
		tree_load(view, event);
	if (event->tree && view->cut.is_active)
		cut_show(view, event, show);
	else
		show(view, event);
}

void view_print_rows(struct view *view,
		     int (*compare)(const void *a, const void *b),
		     void (*print)(struct view *view, const void *row))
{
	size_t i;

	if (compare)
		map_sort(&view->rows, compare);
	for (i = 0; i < map_count(&view->rows); i++)
		print(view, map_at(&view->rows, i));
}

static void call(struct view *view, void (*op)(struct view *view))
{
	if (op)
		op(view);
}

static void end_recording(struct view *view)
{
	join_end(view);
	queue_release(view, UINT64_MAX);
}

static void begin_recording(struct view *view, const struct stk_header *record)
{
	struct settings __free(settings) settings = {};

	end_recording(view);
	settings_from_record(&settings, record);
	view->word_bits = settings_number(&settings, "word-bits");
	view->is_mips = !strncmp(settings_get(&settings, "machine"), "mips",
				 strlen("mips"));

	symtab_reset(&view->symbols);
	memset(&view->time, 0, sizeof(view->time));
	if (!view->recording++) {
		call(view, view->ops->begin);
		if (view->is_nested)
			view->out.buf.size = 0;
		print_flush(&view->out);
	}
}

static int view_put(struct consumer *consumer, const struct stk_header *record,
		    const struct event *event)
{
	struct view *view = to_view(consumer);

	switch (record->type) {
	case STK_REC_EVENT:
		if (view->samples_only && !event_is_sample(event))
			break;
		if (event->span)
			join_add(view, event);
		else if (view->ops->in_order)
			queue_add(&view->queue, event->head);
		else if (!event->mark) /* which only a timeline has a place for */
			view_show(view, event);
		print_spill(&view->out);
		break;
	case REC_ROUND:
		queue_release(view, ((const struct rec_round *)record)->time);
		break;
	case STK_REC_TOTALS:
		join_round(view);
		break;
	case STK_REC_SYMBOL:
		symtab_add(&view->symbols, (const void *)record);
		break;
	case REC_FRAME:
		symtab_add_frame(&view->symbols, (const void *)record);
		break;
	case REC_DEBUG:
		symtab_add_debug(&view->symbols, (const void *)record);
		break;
	case REC_PARAMETERS ... REC_FATE:
		symtab_add_detail(&view->symbols, record);
		break;
	case REC_SETTINGS:
		begin_recording(view, record);
		break;
	case REC_ALIAS:
		symtab_add_alias(&view->symbols, (const void *)record);
		break;
	case REC_INTERVAL:
		if (view->merging)
			break;
		view->time = record_time(record);
		call(view, view->ops->interval);
		memset(&view->time, 0, sizeof(view->time));
		break;
	case REC_END:
		view->time = record_time(record);
		break;
	}
	if (view->ops->has_hits)
		hits_record(&view->hits, record);
	if (view->ops->record)
		view->ops->record(view, record, event);
	return view->out.err;
}

static int view_flush(struct consumer *consumer)
{
	return print_flush(&to_view(consumer)->out);
}

static int view_finish(struct consumer *consumer)
{
	struct view *view = to_view(consumer);

	end_recording(view);
	call(view, view->ops->end);
	print_flush(&view->out);
	cut_report(&view->cut);
	return view->out.err;
}

static void view_free(struct consumer *consumer)
{
	struct view *view = to_view(consumer);

	call(view, view->ops->free);
	join_free(&view->join);
	queue_free(&view->queue);
	hits_free(&view->hits);
	paths_free(&view->paths);
	tree_free(&view->tree);
	cut_free(&view->cut);
	map_free(&view->rows);
	map_free(&view->side_rows);
	buf_free(&view->key);
	buf_free(&view->list);
	symtab_free(&view->symbols);
	settings_free(&view->settings);
	buf_free(&view->out.buf);
	free(view);
}

struct view *view_create(const struct view_ops *ops,
			 const struct settings *settings, bool merging)
{
	struct view *view = xzalloc(ops->size ?: sizeof(*view));

	view->consumer = (struct consumer){
		.put = view_put,
		.flush = view_flush,
		.finish = view_finish,
		.free = view_free,
		.fd = STDOUT_FILENO,
	};
	view->ops = ops;
	view->merging = merging;
	view->analysis = analysis_of(settings);
	view->meaning = meaning_of(settings);
	view->samples_only = view->analysis->has_firings &&
			     ops != view->analysis->views[0].ops;
	buf_add(&view->settings.strings, settings->strings.data,
		settings->strings.size);
	view->tree.on_cpu = view_has(view, "on-cpu");
	view->tree.raw_times = view_has(view, "raw-times");
	paths_init(&view->paths, view);
	cut_init(view);
	return view;
}

int view_open(const struct view_ops *ops, const struct settings *settings,
	      bool merging, struct consumer **consumer)
{
	const struct view_ops *own = analysis_view(settings);
	enum format format;
	struct view *view;
	int err = 0;

	if (!own)
		return fail("this stkctl has no view for '%s'; use a newer one",
			    settings_get(settings, "command"));
	if (view_parse_format(settings_get(settings, "format"), &format))
		return ERR_FAILED;

	if (format == FORMAT_PPROF)
		err = export_pprof(settings, &ops);
	else if (format == FORMAT_PERFETTO)
		err = export_perfetto(settings, &ops);
	else if (format == FORMAT_FOLDED)
		ops = &folded_view;
	else if (!ops)
		ops = own;
	if (err)
		return err;

	view = view_create(ops, settings, merging);
	view->out.format = format;
	*consumer = &view->consumer;
	return 0;
}
