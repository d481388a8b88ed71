// SPDX-License-Identifier: GPL-2.0
/*
 * Writes any stream as pprof's profile.proto.
 *
 * A message's fields may come in any order. So each string, mapping, function and
 * location is written when it is first met, and the summed samples at the end.
 */
#include <unistd.h>

#include "view/export/export.h"
#include "view/export/gzip.h"
#include "view/export/proto.h"
#include "util/error.h"
#include "util/escape.h"

/* The numbers of the fields. An id is always field 1. */
enum {
	ID = 1,

	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DURATION = 10,
	PROFILE_COMMENT = 13,

	TYPE_NAME = 1,
	TYPE_UNIT = 2,

	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,

	LABEL_KEY = 1,
	LABEL_STRING = 2,
	LABEL_NUMBER = 3,

	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,

	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,

	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,

	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

/* pprof scales units itself, so values stay as exact as they were recorded. */
static const struct sample_type {
	const char *command_unit;
	const char *option;
	const char *name; /* NULL for the profile's mode */
	const char *unit;
} sample_types[] = {
	{ "nanoseconds", NULL, "time", "nanoseconds" },
	{ "microseconds", NULL, NULL, "nanoseconds" },
	{ "bytes", "allocated", "alloc_space", "bytes" },
	{ "bytes", NULL, "inuse_space", "bytes" },
};

/* The view's rows. */
struct sample {
	u64 value;
	size_t size; /* of its key: its other fields, encoded */
};

struct pprof {
	struct view view;
	u64 total;
	u64 duration;
	struct map strings, mappings, functions,
		locations; /* u64, ids from 1 */
	struct buf profile;
	struct buf
		ids; /* u64: the location of each step of the latest path, or 0 */
	struct buf message, inner, text;
};

/* Returns whether @key is new. */
static bool get_id(struct map *map, const void *key, size_t size, u64 *id)
{
	u64 *known = map_get(map, key, size, sizeof(*known));
	bool is_new = !*known;

	if (is_new)
		*known = map_count(map);
	*id = *known;
	return is_new;
}

static u64 string_index(struct pprof *pprof, const char *text)
{
	u64 id;

	if (get_id(&pprof->strings, text, strlen(text), &id)) {
		/* The format allows only UTF-8. */
		escape(&pprof->text, text, ESCAPE_TEXT);
		proto_nest(&pprof->profile, PROFILE_STRING, &pprof->text);
	}
	return id - 1;
}

static u64 mapping_id(struct pprof *pprof, const struct step *step)
{
	const char *file = step->function ? step->function->module : "";
	struct buf *message = &pprof->message;
	u64 id;

	if (!*file)
		file = step->kind == KIND_KERNEL ? "[kernel]" : UNKNOWN_NAME;
	if (get_id(&pprof->mappings, file, strlen(file), &id)) {
		proto_number(message, ID, id);
		proto_number(message, MAPPING_FILE, string_index(pprof, file));
		/* Or pprof would look for the file, to name the frames itself. */
		proto_number(message, MAPPING_HAS_FUNCTIONS, true);
		proto_nest(&pprof->profile, PROFILE_MAPPING, message);
	}
	return id;
}

static u64 function_id(struct pprof *pprof, const char *name, const char *file)
{
	u64 key[2], id;

	key[0] = string_index(pprof, name);
	key[1] = string_index(pprof, file);
	if (get_id(&pprof->functions, key, sizeof(key), &id)) {
		proto_number(&pprof->message, ID, id);
		proto_number(&pprof->message, FUNCTION_NAME, key[0]);
		proto_number(&pprof->message, FUNCTION_FILE, key[1]);
		proto_nest(&pprof->profile, PROFILE_FUNCTION, &pprof->message);
	}
	return id;
}

static u64 location_id(struct pprof *pprof, const struct step *step)
{
	const char *source = step->frame ? step->frame->source : NULL;
	struct {
		u64 mapping, function, line;
	} key;
	u64 id;

	key.mapping = mapping_id(pprof, step);
	key.function = function_id(pprof, paths_label(&pprof->view.paths, step),
				   source ?: "");
	key.line = source ? step->frame->line : 0;
	if (get_id(&pprof->locations, &key, sizeof(key), &id)) {
		proto_number(&pprof->inner, LINE_FUNCTION, key.function);
		proto_number(&pprof->inner, LINE_NUMBER, key.line);
		proto_number(&pprof->message, ID, id);
		proto_number(&pprof->message, LOCATION_MAPPING, key.mapping);
		proto_nest(&pprof->message, LOCATION_LINE, &pprof->inner);
		proto_nest(&pprof->profile, PROFILE_LOCATION, &pprof->message);
	}
	return id;
}

static void add_label(struct pprof *pprof, const char *key, u32 field,
		      u64 value)
{
	proto_number(&pprof->inner, LABEL_KEY, string_index(pprof, key));
	proto_number(&pprof->inner, field, value);
	proto_nest(&pprof->message, SAMPLE_LABEL, &pprof->inner);
}

static void add_labels(struct pprof *pprof, const struct event *event)
{
	if (event->who && *event->who->comm)
		add_label(pprof, "comm", LABEL_STRING,
			  string_index(pprof, event->who->comm));
	if (event->who && pprof->view.paths.per_thread)
		add_label(pprof, "tid", LABEL_NUMBER, event->who->tid);
	if (event->phase)
		add_label(pprof, "phase", LABEL_STRING,
			  string_index(pprof, phase_name(event->phase)));
}

/* The task is a label, and the delimiter of -d would take a leaf's place. */
static bool is_location(const struct path *path, size_t i)
{
	const struct step *step = &path->steps[i];

	return (i || step->kind != KIND_TASK) &&
	       (step->kind != KIND_NOTE || strcmp(step->name, "-"));
}

static void add_locations(struct pprof *pprof, const struct path *path)
{
	static const struct step nowhere = { .name = UNKNOWN_NAME };
	const u64 *ids;
	size_t i;

	pprof->ids.size = path->nr_kept * sizeof(*ids);
	for (i = path->nr_kept; i < path->nr_steps; i++) {
		u64 id = 0;

		if (is_location(path, i))
			id = location_id(pprof, &path->steps[i]);
		buf_add(&pprof->ids, &id, sizeof(id));
	}
	for (ids = (const void *)pprof->ids.data; i--;) {
		if (ids[i])
			proto_varint(&pprof->inner, ids[i]);
	}
	/* pprof would not show a sample without frames. */
	if (!pprof->inner.size)
		proto_varint(&pprof->inner, location_id(pprof, &nowhere));
	proto_nest(&pprof->message, SAMPLE_LOCATIONS, &pprof->inner);
}

static void count_path(struct view *view, const struct path *path)
{
	struct pprof *pprof = view_state(view);
	struct buf *message = &pprof->message;
	struct sample *sample;

	if (path->value > INT64_MAX - pprof->total) {
		view->out.err = fail(
			"the values add up to more than pprof holds; export fewer recordings at once");
		return;
	}
	pprof->total += path->value;

	add_locations(pprof, path);
	add_labels(pprof, view->paths.event);
	sample = map_get(&view->rows, message->data, message->size,
			 sizeof(*sample));
	sample->value += path->value;
	sample->size = message->size;
	message->size = 0;
}

static void add_sample_type(struct pprof *pprof)
{
	const struct settings *settings = &pprof->view.settings;
	const char *name = meaning_of(settings)->unit, *unit = "count";
	const struct sample_type *type;

	for (type = sample_types;
	     type < sample_types + ARRAY_SIZE(sample_types); type++) {
		if (strcmp(type->command_unit, name) ||
		    (type->option && !settings_has(settings, type->option)))
			continue;
		name = type->name ?: settings_get(settings, "mode");
		unit = type->unit;
		break;
	}
	proto_number(&pprof->message, TYPE_NAME, string_index(pprof, name));
	proto_number(&pprof->message, TYPE_UNIT, string_index(pprof, unit));
	proto_nest(&pprof->profile, PROFILE_SAMPLE_TYPE, &pprof->message);
}

static void pprof_begin(struct view *view)
{
	struct pprof *pprof = view_state(view);

	string_index(pprof, ""); /* must be the first */
	add_sample_type(pprof);
	proto_number(&pprof->profile, PROFILE_COMMENT,
		     string_index(pprof, view->meaning->title));
}

static void pprof_record(struct view *view, const struct stk_header *record,
			 const struct event *event)
{
	struct pprof *pprof = view_state(view);

	if (record->type == REC_END)
		pprof->duration += view->time.elapsed;
}

static void pprof_end(struct view *view)
{
	struct pprof *pprof = view_state(view);
	const struct rec_time *time = &view->time;
	size_t i;

	for (i = 0; i < map_count(&view->rows); i++) {
		const struct sample *sample = map_at(&view->rows, i);

		buf_add(&pprof->message, map_key(sample), sample->size);
		proto_number(&pprof->message, SAMPLE_VALUE, sample->value);
		proto_nest(&pprof->profile, PROFILE_SAMPLE, &pprof->message);
	}
	proto_number(&pprof->profile, PROFILE_TIME,
		     sub_u64(time->seconds * NSEC_PER_SEC, time->elapsed));
	proto_number(&pprof->profile, PROFILE_DURATION, pprof->duration);
	print_gzip(&view->out, &pprof->profile);
}

static void pprof_free(struct view *view)
{
	struct pprof *pprof = view_state(view);

	map_free(&pprof->strings);
	map_free(&pprof->mappings);
	map_free(&pprof->functions);
	map_free(&pprof->locations);
	buf_free(&pprof->profile);
	buf_free(&pprof->ids);
	buf_free(&pprof->message);
	buf_free(&pprof->inner);
	buf_free(&pprof->text);
}

static const struct view_ops pprof_view = {
	.size = sizeof(struct pprof),
	.begin = pprof_begin,
	.path = count_path,
	.record = pprof_record,
	.end = pprof_end,
	.free = pprof_free,
};

int export_pprof(const struct settings *settings, const struct view_ops **ops)
{
	if (isatty(STDOUT_FILENO))
		return fail_usage(
			"pprof's format is binary, and stdout is a terminal; add '> profile.pb.gz'");
	*ops = &pprof_view;
	return 0;
}
