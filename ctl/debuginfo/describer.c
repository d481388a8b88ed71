// SPDX-License-Identifier: GPL-2.0
/* Looks a stream's kernel symbols up in debug info. */
#include "debuginfo/describer.h"
#include "debuginfo/image.h"
#include "record/record.h"
#include "record/build_id.h"
#include "debuginfo/lines.h"
#include "util/error.h"

/* What the latest REC_IMAGE of a name has said. */
struct build {
	bool is_known;
	bool is_unloaded;
	bool has_complained;
};

struct describer {
	struct stage stage;
	struct debug debug;
	hides_kernel_fn *hides_kernel;
	bool is_live;
	const struct settings *options;
	/* Of the present recording. */
	char *release;
	bool finds_lines;
	bool finds_results;
	bool finds_parameters;
	bool insists; /* on lines, which some options only like to have */
	char *stepped; /* the patterns of --step */
	struct map
		functions; /* that have had their details, by start and epoch */
	bool has_lines; /* as far as there was DWARF when it was made */
	struct map builds; /* struct build, by the module's name */
	struct buf record;
};

static struct describer *to_describer(struct stage *stage)
{
	return container_of(stage, struct describer, stage);
}

static void forget(struct describer *describer)
{
	debug_free(&describer->debug);
	map_free(&describer->builds);
	map_free(&describer->functions);
	free(describer->release);
	free(describer->stepped);
}

static bool likes_lines(const struct settings *settings)
{
	return settings_has(settings, "lines") ||
	       settings_has(settings, "why") ||
	       settings_has(settings, "step") || settings_has(settings, "diff");
}

static void begin(struct describer *describer, const struct settings *settings)
{
	bool is_done = !describer->is_live &&
		       settings_has(settings, "described");
	bool repeats = !is_done || describer->debug.sysroot;
	const struct settings *options = describer->options;
	bool lines = likes_lines(settings);

	forget(describer);
	describer->release = xstrdup(settings_get(settings, "release"));
	describer->debug.release = describer->release;
	describer->has_lines = lines && is_done;
	describer->finds_lines = !settings_has(settings, "user-stacks-only") &&
				 !describer->hides_kernel(settings) &&
				 (likes_lines(options) || (lines && repeats));
	describer->insists = settings_has(options, "lines") ||
			     settings_has(settings, "lines");
	describer->finds_results = settings_has(options, "retval") ||
				   settings_has(options, "failing") ||
				   (settings_has(settings, "retval") &&
				    repeats);
	describer->finds_parameters = settings_has(settings, "args") && repeats;
	describer->stepped = xstrdup(settings_get(settings, "step"));
}

static struct build *get_build(struct describer *describer, const char *module)
{
	return map_get(&describer->builds, module, strlen(module),
		       sizeof(struct build));
}

static void take_image(struct describer *describer,
		       const struct rec_image *image)
{
	const char *module = record_image_name(image);
	struct build *build = get_build(describer, module);

	build->is_known = image->build_id_size;
	build->is_unloaded = image->header.flags & IMAGE_UNLOADED;
	if (build->is_known)
		debug_set_build_id(&describer->debug, module, image->data,
				   image->build_id_size);
}

/* With the reason that is the present error. */
static void complain(struct describer *describer, const char *module)
{
	struct build *build = get_build(describer, module);

	if (!build->has_complained && !describer->has_lines &&
	    (describer->insists ||
	     image_get(&describer->debug, module)->has_other_build))
		notice("frames of %s have no lines: %s",
		       *module ? module : "the kernel", error_message());
	build->has_complained = true;
}

static int open_dwarf(const struct describer *describer, struct image *image)
{
	return describer->insists ? image_need_dwarf(image) :
				    image_try_dwarf(image);
}

static void add_places(struct describer *describer, struct image *image,
		       u64 address)
{
	struct buf *record = &describer->record;
	struct buf __free(buf) places = {};
	const struct source_place *place;

	lines_in_dwarf(image->dwarf, address - image->shift, &places);
	buf_for_each(place, &places)
		buf_printf(record, "%s%c%s%c%u%c", place->function ?: "", 0,
			   place->file ?: "", 0, place->line, 0);

	if (image_check_file(image))
		complain(describer, image->module);
	else if (record->size <= MAX_DEBUG_SIZE &&
		 buf_count(&places, *place) <= MAX_PLACES)
		((struct rec_debug *)record->data)->nr_places =
			buf_count(&places, *place);
	if (!((struct rec_debug *)record->data)->nr_places)
		record->size = sizeof(struct rec_debug);
}

static struct spot spot_of(const struct stk_symbol *symbol, bool is_return)
{
	return (struct spot){ .function = symbol->text,
			      .module = record_module(symbol->text),
			      .address = symbol->start,
			      .size = symbol->size,
			      .is_return = is_return };
}

static int put_record(struct describer *describer, enum rec_type type)
{
	struct consumer *consumer = describer->stage.stream->consumer;

	return consumer->put(consumer, record_seal(&describer->record, type),
			     &(struct event){});
}

static int put_parameters(struct describer *describer,
			  const struct stk_symbol *symbol)
{
	struct rec_parameters head = { .address = symbol->address,
				       .epoch = symbol->epoch };
	const struct spot spot = spot_of(symbol, false);
	struct buf *record = &describer->record;

	record->size = 0;
	buf_extend(record, sizeof(head));
	head.count = debug_parameters(&describer->debug, &spot, record);
	memcpy(record->data, &head, sizeof(head));
	return head.count && record->size < MAX_PARAMETERS_SIZE ?
		       put_record(describer, REC_PARAMETERS) :
		       0;
}

static int put_lines(struct describer *describer,
		     const struct stk_symbol *symbol)
{
	struct image *image = image_get(&describer->debug,
					record_module(symbol->text));
	struct rec_lines head = { .address = symbol->address,
				  .epoch = symbol->epoch };
	struct buf *record = &describer->record;
	const struct image_symbol *found;

	if (open_dwarf(describer, image)) {
		if (!describer->has_lines && !describer->insists &&
		    !image->has_other_build)
			notice("the steps of %s are offsets: %s", symbol->text,
			       error_message());
		return 0;
	}
	found = image_find_symbol(image, symbol->text, symbol->start,
				  symbol->size);
	if (!found)
		return 0;
	record->size = 0;
	buf_extend(record, sizeof(head));
	lines_of_statements(image->dwarf, found->address, found->size,
			    found->address + min_u64(image->abi->entry_padding,
						     found->size - 1),
			    record);
	head.count = (record->size - sizeof(head)) / sizeof(struct statement);
	memcpy(record->data, &head, sizeof(head));
	return head.count && head.count <= MAX_STATEMENTS &&
			       !image_check_file(image) ?
		       put_record(describer, REC_LINES) :
		       0;
}

static int describe_function(struct describer *describer,
			     const struct stk_symbol *symbol)
{
	const u64 key[] = { symbol->start,
			    symbol->header.flags & STK_SYMBOL_PERMANENT ?
				    0 :
				    symbol->epoch };
	int err = 0;

	if (!(describer->finds_parameters || *describer->stepped) ||
	    map_find(&describer->functions, key, sizeof(key)))
		return 0;
	map_get(&describer->functions, key, sizeof(key), 0);
	if (describer->finds_parameters)
		err = put_parameters(describer, symbol);
	if (!err && describer->finds_lines &&
	    ksym_is_among(describer->stepped, symbol->text,
			  record_module(symbol->text)))
		err = put_lines(describer, symbol);
	return err;
}

static int describe(struct describer *describer,
		    const struct stk_symbol *symbol)
{
	const struct spot spot = spot_of(symbol, true);
	struct image *image = image_get(&describer->debug, spot.module);
	struct rec_debug head = { .address = symbol->address,
				  .epoch = symbol->epoch };
	struct buf *record = &describer->record;
	int err = 0;

	if (describer->finds_results)
		debug_type(&describer->debug, &spot, RESULT_NAME, &head.result,
			   NULL);
	record->size = 0;
	buf_add(record, &head, sizeof(head));

	if (describer->finds_lines && open_dwarf(describer, image))
		complain(describer, spot.module);
	else if (describer->finds_lines &&
		 image_find_symbol(image, spot.function, spot.address,
				   spot.size))
		add_places(describer, image, symbol->address);
	if (head.result.kind || record->size > sizeof(head))
		err = put_record(describer, REC_DEBUG);
	if (err)
		return err;
	return describe_function(describer, symbol);
}

static bool is_busy(const struct describer *describer)
{
	return describer->finds_lines || describer->finds_results ||
	       describer->finds_parameters;
}

static int take_symbol(struct describer *describer,
		       const struct stk_symbol *symbol)
{
	const char *module = record_module(symbol->text);
	const struct build *build;

	if (!symbol->size || !is_busy(describer))
		return 0;
	build = get_build(describer, module);
	if (build->is_known)
		return describe(describer, symbol);

	/* Other text that has no build id, such as a BPF program, has no file either. */
	if (describer->finds_lines && (build->is_unloaded || !*module)) {
		error_set(
			build->is_unloaded ?
				"some are of a load that ended before its build id was read" :
				"its build id was not recorded; record again, with /sys mounted");
		complain(describer, module);
	}
	return 0;
}

/* Puts what is to follow @record. */
static int take(struct describer *describer, const struct stk_header *record)
{
	struct settings __free(settings) settings = {};

	if (record->type == STK_REC_SYMBOL)
		return take_symbol(describer, (const void *)record);
	if (record->type == REC_IMAGE)
		take_image(describer, (const void *)record);
	if (record->type == REC_SETTINGS && !describer->is_live) {
		settings_from_record(&settings, record);
		begin(describer, &settings);
	}
	return 0;
}

static int describer_put(struct stage *stage, const struct stk_header *record,
			 const struct event *event)
{
	struct consumer *consumer = stage->stream->consumer;
	int err = consumer->put(consumer, record, event);

	return err ?: take(to_describer(stage), record);
}

static void prepare(struct describer *describer)
{
	struct buf __free(buf) id = {};
	struct image *kernel;

	build_id_of_running("", "", &id);
	debug_set_build_id(&describer->debug, "", id.data, id.size);
	kernel = image_get(&describer->debug, "");
	if (describer->finds_lines)
		open_dwarf(describer, kernel);
	if (describer->finds_results || describer->finds_parameters) {
		btf_prepare(kernel);
		image_try_dwarf(kernel);
	}
}

static void describer_free(struct stage *stage)
{
	struct describer *describer = to_describer(stage);

	forget(describer);
	buf_free(&describer->record);
	free(describer);
}

static const struct stage_ops describer_ops = {
	.put = describer_put,
	.free = describer_free,
};

struct stage *describer_create(struct stream *stream, struct settings *options,
			       const struct debug *like, bool is_live,
			       hides_kernel_fn *hides_kernel)
{
	struct describer *describer = xzalloc(sizeof(*describer));

	describer->stage = (struct stage){ &describer_ops, stream };
	describer->debug.sysroot = like->sysroot;
	describer->debug.program = like->program;
	describer->hides_kernel = hides_kernel;
	describer->is_live = is_live;
	describer->options = options;
	if (is_live)
		begin(describer, options);
	if (is_busy(describer)) {
		settings_set(options, "described", "1");
		prepare(describer);
	}
	return &describer->stage;
}
