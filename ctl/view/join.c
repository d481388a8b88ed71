// SPDX-License-Identifier: GPL-2.0
/* Puts the measures of spans together with their sites. */
#include "view/view.h"

/* The event that spans began with, kept for their measures. Records call its id their site. */
struct span_start {
	struct buf record; /* empty once all of its spans have ended */
	u64 open; /* spans */
	u64 bytes; /* that have not been freed */
};

static const struct stk_who interrupt = { .comm = "[interrupt]" };
static const char stack_lost[] = "[stack lost]";

static bool is_wall(const struct view *view)
{
	return !strcmp(settings_get(&view->settings, "mode"), "wall");
}

static enum phase phase_of(u32 kind)
{
	if (kind == STK_SPAN_ASLEEP)
		return PHASE_ASLEEP;
	return kind == STK_SPAN_WAITING ? PHASE_WAITING : PHASE_RUNNING;
}

static void show(struct view *view, struct event *event, u64 value)
{
	event->value = value;
	if (value)
		view_show(view, event);
}

static void show_span(struct view *view, const struct event *site,
		      const struct event *measure)
{
	if (view_wants(view, site))
		view->ops->span(view, site, measure);
}

static void add_site(struct join *join, const struct event *event)
{
	struct span_start *site = map_get(&join->sites, &event->span->id,
					  sizeof(u64), sizeof(*site));

	if (!site->record.size)
		buf_add(&site->record, event->head, event->head->header.size);
	site->open += event->head->count;
	site->bytes += event->span->total;
}

void join_add(struct view *view, const struct event *event)
{
	struct event whole = *event;

	if (event_is_measure(event)) {
		buf_add(&view->join.measures, event->head,
			event->head->header.size);
	} else if (event->span->kind == STK_SPAN_SAMPLE) {
		whole.phase = PHASE_RUNNING;
		show(view, &whole, event->span->total);
	} else if (view_has(view, "allocated")) {
		show(view, &whole, event->span->total);
	} else {
		add_site(&view->join, event);
		if (view->ops->span)
			show_span(view, event, NULL);
	}
}

static void load_site(const struct span_start *site, struct event *event)
{
	record_check((const void *)site->record.data, event);
	if (event->span->header.flags & STK_SPAN_IN_IRQ)
		event->who = &interrupt;
}

/* Fills in @event. A recording that was cut off can lack a site. */
static struct span_start *find_site(struct join *join, u64 id,
				    struct event *event)
{
	struct span_start *site = map_find(&join->sites, &id, sizeof(id));

	if (!site || !site->record.size)
		return NULL;
	load_site(site, event);
	return site;
}

static void end_spans(struct join *join, struct span_start *site, u64 count)
{
	if (!site || !site->record.size)
		return;
	site->open = sub_u64(site->open, count);
	if (site->open)
		return;
	buf_free(&site->record);
	join->nr_ended++;
}

static const char *note_for(const struct stk_span *span)
{
	if (span->kind == STK_SPAN_RUNNING ||
	    span->header.flags & STK_SPAN_UNSAMPLED)
		return "[not sampled]";
	return span->header.flags & STK_SPAN_NEW ? "[not yet started]" :
						   stack_lost;
}

static void take_measure(struct view *view, const struct event *measure,
			 bool has_phases)
{
	const struct stk_span *span = measure->span;
	struct event whole = *measure, woken_by;
	struct join *join = &view->join;
	struct span_start *site = find_site(join, span->site, &whole);
	struct span_start *waker = find_site(join, span->waker, &woken_by);

	if (!site)
		whole.note = note_for(span);
	if (has_phases)
		whole.phase = phase_of(span->kind);
	if (waker && span->kind == STK_SPAN_ASLEEP)
		whole.waker = &woken_by;

	if (site && view->ops->span)
		show_span(view, &whole, measure);
	else if (span->kind < STK_SPAN_FREED || span->kind == STK_SPAN_BLOCKED)
		show(view, &whole, span->total);
	else if (site && span->kind == STK_SPAN_FREED)
		site->bytes = sub_u64(site->bytes, span->total);

	if (span->header.flags & STK_SPAN_LAST)
		end_spans(join, site, measure->head->count);
	end_spans(join, waker, measure->head->count);
}

/* So that a long capture takes no more memory than its open spans need. */
static void forget_ended(struct join *join)
{
	struct map old = join->sites;
	size_t i;

	if (join->nr_ended <= map_count(&old) / 2)
		return;
	join->sites = (struct map){};
	join->nr_ended = 0;
	for (i = 0; i < map_count(&old); i++) {
		const struct span_start *site = map_at(&old, i);

		if (site->record.size)
			memcpy(map_get(&join->sites, map_key(site), sizeof(u64),
				       sizeof(*site)),
			       site, sizeof(*site));
	}
	map_free(&old);
}

/* A site must outlast all of its measures, which come in any order. */
static void take_measures(struct view *view, bool last_ones)
{
	struct cursor measures = cursor_of(&view->join.measures);
	bool has_phases = is_wall(view);
	const struct stk_header *record;

	while ((record = cursor_next(&measures))) {
		struct event measure;

		record_check(record, &measure);
		if (!!(measure.span->header.flags & STK_SPAN_LAST) == last_ones)
			take_measure(view, &measure, has_phases);
	}
}

void join_round(struct view *view)
{
	if (!view->join.measures.size)
		return;
	take_measures(view, false);
	take_measures(view, true);
	view->join.measures.size = 0;
	forget_ended(&view->join);
}

void join_end(struct view *view)
{
	struct join *join = &view->join;
	size_t i;

	join_round(view);
	for (i = 0; i < map_count(&join->sites); i++) {
		const struct span_start *site = map_at(&join->sites, i);
		struct event event;

		if (!site->record.size)
			continue;
		load_site(site, &event);
		show(view, &event, site->bytes);
	}
	join_free(join);
}

void join_free(struct join *join)
{
	/* A site starts with its buffer. */
	map_free_bufs(&join->sites);
	buf_free(&join->measures);
	join->nr_ended = 0;
}
