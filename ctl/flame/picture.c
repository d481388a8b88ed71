// SPDX-License-Identifier: GPL-2.0
/* Puts the picture together: header, legend, frames, data and script. */
#include <strings.h>
#include <unistd.h>

#include "flame/assets.h"
#include "flame/colour.h"
#include "flame/data.h"
#include "flame/picture.h"
#include "flame/still.h"
#include "util/error.h"
#include "util/progress.h"

#define TITLE_COLUMNS 105
#define LINE_COLUMNS 165
#define LINE_HEIGHT 17
#define LABEL_CHAR_WIDTH 6.5
#define SWATCH_SIZE 11

int picture_open(struct picture *picture, const char *path)
{
	const char *extension = strrchr(basename(path), '.');

	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return fail_usage(
			"a flame graph is no text for a terminal; redirect it, or name a file for it");
	picture->is_html = extension && (!strcasecmp(extension, ".html") ||
					 !strcasecmp(extension, ".htm"));
	/* This also saves an input that was taken for the option's value. */
	if (extension && !picture->is_html && strcasecmp(extension, ".svg"))
		return fail_usage(
			"a flame graph cannot be a %s file; name one that ends in .svg or .html",
			extension);
	return output_open(&picture->file, path);
}

static const char *title_of(const struct profile *profile)
{
	if (profile->title)
		return profile->title;
	return profile->is_diff ? "Differential flame graph" : "Flame graph";
}

static void begin_line(struct canvas *canvas, unsigned int *y, bool goes_on)
{
	*y += LINE_HEIGHT;
	canvas_add(canvas, "<text%s x=\"%u\" y=\"%u\">",
		   goes_on ? " class=\"part\"" : "", PAGE_MARGIN, *y);
}

/* SVG does not wrap text. The script joins the parts again. */
static void add_line(struct canvas *canvas, const char *text, unsigned int *y)
{
	struct buf __free(buf) part = {};

	while (*text) {
		size_t length = strnlen(text, LINE_COLUMNS);
		const char *space = memrchr(text, ' ', length);

		if (text[length] && space)
			length = space + 1 - text;
		while ((text[length] & 0xc0) == 0x80)
			length++;
		part.size = 0;
		buf_add(&part, text, length);
		text += length;

		begin_line(canvas, y, *text);
		canvas_text(canvas, buf_str(&part), SIZE_MAX);
		canvas_add(canvas, "</text>\n");
	}
}

static void add_totals(struct canvas *canvas, const struct profile *profile,
		       unsigned int *y)
{
	begin_line(canvas, y, false);
	if (profile->is_diff) {
		canvas_number(canvas, profile->total_before, profile->decimals);
		canvas_add(canvas, " before, ");
	}
	canvas_number(canvas, profile->total, profile->decimals);
	canvas_add(canvas, " <tspan id=\"unit\">");
	canvas_text(canvas, unit_of(profile), SIZE_MAX);
	canvas_add(canvas, "</tspan>");
	if (!profile->is_diff)
		canvas_add(canvas, " in all");
	else if (profile->scale == 1)
		canvas_add(canvas, " after. Widths are the mean of the two.");
	else
		canvas_add(
			canvas,
			" after. Normalised: before is multiplied by %.4g. Widths are the mean of the two.",
			profile->scale);
	canvas_add(canvas, "</text>\n");
}

static void add_legend(struct canvas *canvas, u32 used, unsigned int *y)
{
	unsigned int x = PAGE_WIDTH, i;

	for (i = 0; i < NR_COLOURS; i++) {
		unsigned int width = strlen(colours[i].label) *
					     LABEL_CHAR_WIDTH +
				     3 * SWATCH_SIZE;

		if (!(used & 1U << i))
			continue;
		if (x + width > PAGE_WIDTH) {
			x = PAGE_MARGIN;
			*y += LINE_HEIGHT + 6;
		}
		canvas_add(
			canvas,
			"<rect class=\"c%u\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\"/><text id=\"label%u\" x=\"%u\" y=\"%u\">%s</text>\n",
			i, x, *y + 1 - SWATCH_SIZE, SWATCH_SIZE, SWATCH_SIZE, i,
			x + SWATCH_SIZE + 4, *y, colours[i].label);
		x += width;
	}
}

/* Returns where the frames begin. */
static unsigned int add_header(struct canvas *canvas,
			       const struct profile *profile, bool is_empty)
{
	unsigned int y = 28;
	size_t at;

	canvas_add(canvas,
		   "<g id=\"header\"><text id=\"title\" x=\"%u\" y=\"%u\">",
		   PAGE_MARGIN, y);
	canvas_text(canvas, title_of(profile), TITLE_COLUMNS);
	canvas_add(canvas, "</text>\n");
	y += 4;
	for (at = 0; at < profile->lines.size;
	     at += strlen(profile->lines.data + at) + 1)
		add_line(canvas, profile->lines.data + at, &y);
	add_totals(canvas, profile, &y);
	if (!is_empty)
		add_legend(canvas, colours_in(profile) | 1U << COLOUR_NARROW,
			   &y);
	canvas_add(canvas, "</g>\n");
	return y + PAGE_MARGIN;
}

/* Returns where the page ends. */
static unsigned int add_frames(struct canvas *canvas,
			       const struct picture *picture,
			       const struct sums *sums, unsigned int y)
{
	struct still still = {};

	canvas_add(canvas, "<g id=\"frames\">\n");
	still_draw(&still, sums, canvas, y, picture->icicle);
	canvas_add(canvas, "</g>\n<g id=\"footer\">");
	y += still.nr_rows * ROW_HEIGHT;
	if (picture->reverse)
		add_line(canvas,
			 "Reversed: each frame is followed by its callers.",
			 &y);
	if (still.nr_hidden) {
		begin_line(canvas, &y, false);
		canvas_add(canvas, "Frames too narrow or too deep to draw: ");
		canvas_number(canvas, still.nr_hidden, 0);
		canvas_add(
			canvas,
			". Open this file in a browser to zoom in on them and to search.</text>");
	}
	canvas_add(canvas, "</g>\n");
	return y + PAGE_MARGIN;
}

static unsigned int add_reversed(struct canvas *canvas,
				 const struct picture *picture,
				 const struct profile *profile, unsigned int y)
{
	struct profile __free(profile) reversed = {};
	struct sums __free(sums) sums;

	profile_reverse(&reversed, profile);
	sums_init(&sums, &reversed);
	return add_frames(canvas, picture, &sums, y);
}

static unsigned int add_nothing(struct canvas *canvas, unsigned int y)
{
	canvas_add(
		canvas,
		"<text id=\"empty\" x=\"%u\" y=\"%u\">Nothing to draw: the profile has no samples</text>\n",
		PAGE_WIDTH / 2, y + 2 * LINE_HEIGHT);
	return y + 5 * LINE_HEIGHT;
}

static void begin_page(struct canvas *canvas, const struct picture *picture,
		       const struct profile *profile, unsigned int height)
{
	unsigned int i;

	if (picture->is_html) {
		canvas_add(
			canvas,
			"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>");
		canvas_text(canvas, title_of(profile), SIZE_MAX);
		canvas_add(canvas, "</title></head><body>\n");
	} else {
		canvas_add(canvas,
			   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	}
	canvas_add(
		canvas,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" id=\"flame\" width=\"%u\" height=\"%u\" viewBox=\"0 0 %u %u\" data-decimals=\"%u\" data-scale=\"%.17g\" data-reverse=\"%d\" data-icicle=\"%d\">\n<style>\n%s",
		PAGE_WIDTH, height, PAGE_WIDTH, height, profile->decimals,
		profile->is_diff ? profile->scale : 0, picture->reverse,
		picture->icicle, flame_style);
	for (i = 0; i < NR_COLOURS; i++)
		canvas_add(canvas, ".c%u{fill:#%06x}", i, colours[i].rgb);
	canvas_add(
		canvas,
		"\n</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n");
}

static void draw(struct canvas *canvas, const struct picture *picture,
		 const struct sums *sums)
{
	const struct profile *profile = sums->profile;
	bool is_empty = !sums_weight(sums, PROFILE_ROOT);
	/* Held back until its height is known. */
	struct canvas __free(canvas) body = {};
	unsigned int top = add_header(&body, profile, is_empty), height;

	if (is_empty)
		height = add_nothing(&body, top);
	else if (picture->reverse)
		height = add_reversed(&body, picture, profile, top);
	else
		height = add_frames(&body, picture, sums, top);
	begin_page(canvas, picture, profile, height);
	buf_add(&canvas->buf, body.buf.data, body.buf.size);

	if (!is_empty) {
		data_write(canvas, &sums->order);
		canvas_add(canvas, "<script><![CDATA[\n%s]]></script>\n",
			   flame_script);
	}
	canvas_add(canvas, "</svg>\n%s",
		   picture->is_html ? "</body></html>\n" : "");
}

int picture_write(struct picture *picture, const struct profile *profile)
{
	struct canvas canvas = { .file = &picture->file };
	int err = output_begin(&picture->file);
	struct sums sums;

	if (err)
		return err;
	progress_show("drawing");
	sums_init(&sums, profile);
	draw(&canvas, picture, &sums);
	err = canvas_flush(&canvas);
	sums_free(&sums);
	canvas_free(&canvas);
	return output_end(&picture->file, err);
}
