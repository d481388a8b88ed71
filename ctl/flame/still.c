// SPDX-License-Identifier: GPL-2.0
/* Lays out and draws the widest frames of a profile. */
#include "flame/colour.h"
#include "flame/still.h"

/* These keep the file small, whatever the profile. */
#define MAX_BOXES 2500
#define MAX_ROWS 200
#define MAX_TITLE_COLUMNS 300

#define CHAR_WIDTH 6.7
#define TEXT_INSET 3
#define MIN_COLUMNS 3
#define PIECE_WIDTH 3

struct box {
	double x, width;
	u32 node; /* for a run, the parent of those that it stands for */
	u16 row;
	u8 colour;
	u8 phase;
	bool is_run; /* of frames that are not drawn */
};

/* Neighbours in a run, until they are wide enough to show a colour. */
struct piece {
	double x, width;
	double before, after;
	unsigned int sides;
};

static void add_box(struct still *still, const struct box *box)
{
	buf_add(&still->boxes, box, sizeof(*box));
	still->nr_rows = max_u64(still->nr_rows, box->row + 1);
}

static void paint(const struct sums *sums, struct box *box,
		  enum frame_kind kind)
{
	box->phase = phase_above(box->phase, kind);
	if (sums->before)
		box->colour = colour_of_change(sums_before(sums, box->node),
					       sums->after[box->node],
					       sums->sides[box->node]);
	else
		box->colour = colour_of_kind(kind, box->phase);
}

/* Without it, frames that are left out would look like their parent's own time. */
static void end_run(struct still *still, struct box *run, double least)
{
	if (run->width >= least)
		add_box(still, run);
	run->width = 0;
}

/* A run is split where its change has another colour, so that growth shows. */
static void end_piece(struct still *still, struct box *run, struct piece *piece,
		      double least)
{
	unsigned int colour = COLOUR_SAME;

	if (!piece->width) {
		piece->sides = 0;
		return;
	}
	if (still->sums->before)
		colour = colour_of_change(piece->before, piece->after,
					  piece->sides);
	colour = colour == COLOUR_SAME ? COLOUR_NARROW : colour;
	if (colour != run->colour)
		end_run(still, run, least);
	run->colour = colour;
	run->x = run->width ? run->x : piece->x;
	run->width += piece->width;
	*piece = (struct piece){};
}

static void add_to_piece(struct piece *piece, const struct sums *sums,
			 const struct box *box)
{
	piece->x = piece->width ? piece->x : box->x;
	piece->width += box->width;
	piece->before += sums_before(sums, box->node);
	piece->after += sums->after[box->node];
	piece->sides |= sums->sides ? sums->sides[box->node] : 0;
}

static void add_children(struct still *still, struct box parent, double scale,
			 double least)
{
	const struct sums *sums = still->sums;
	struct box run = { .node = parent.node,
			   .row = parent.row + 1,
			   .is_run = true };
	struct piece piece = {};
	double x = parent.x;
	u32 node;

	for (node = sums->order.links[parent.node].child; node;
	     node = sums->order.links[node].sibling) {
		struct box box = { .x = x,
				   .width = sums_weight(sums, node) * scale,
				   .node = node,
				   .row = run.row,
				   .phase = parent.phase };

		x += box.width;
		if (box.width < least || box.row == MAX_ROWS) {
			add_to_piece(&piece, sums, &box);
			if (piece.width >= PIECE_WIDTH + least)
				end_piece(still, &run, &piece, least);
			continue;
		}
		end_piece(still, &run, &piece, least);
		end_run(still, &run, least);
		paint(sums, &box, profile_at(sums->profile, node)->kind);
		add_box(still, &box);
		still->nr_hidden--;
	}
	end_piece(still, &run, &piece, least);
	end_run(still, &run, least);
}

/* False if frames of @least pixels and more are too many. */
static bool try_layout(struct still *still, u32 nr_frames, double least)
{
	struct box root = { .x = PAGE_MARGIN,
			    .width = PAGE_WIDTH - 2 * PAGE_MARGIN };
	double scale = root.width / sums_weight(still->sums, PROFILE_ROOT);
	size_t i;

	still->boxes.size = 0;
	still->nr_rows = 0;
	still->nr_hidden = nr_frames;
	paint(still->sums, &root, KIND_TASK);
	add_box(still, &root);
	for (i = 0; i < buf_count(&still->boxes, struct box); i++) {
		const struct box *box = (struct box *)still->boxes.data + i;

		if (i == MAX_BOXES)
			return false;
		if (!box->is_run)
			add_children(still, *box, scale, least);
	}
	return true;
}

static void lay_out(struct still *still, const struct sums *sums)
{
	u32 nr_frames = 0, node;
	double least = 0.5;

	for (node = 1; node < profile_size(sums->profile); node++)
		nr_frames += sums->after[node] ||
			     (sums->before && sums->before[node]);
	still->sums = sums;
	while (!try_layout(still, nr_frames, least))
		least *= 1.5;
}

static void add_values(struct canvas *canvas, const struct sums *sums, u32 node)
{
	if (sums->before) {
		canvas_number(canvas, sums->before[node],
			      sums->profile->decimals);
		canvas_add(canvas, " before, ");
	}
	canvas_number(canvas, sums->after[node], sums->profile->decimals);
	canvas_add(canvas, " ");
	canvas_text(canvas, unit_of(sums->profile), SIZE_MAX);
	if (sums->before)
		canvas_add(canvas, " after");
	else
		canvas_add(canvas, ", %.2f%%",
			   100.0 * sums->after[node] / sums->profile->total);
}

static void draw_box(struct canvas *canvas, const struct sums *sums,
		     const struct box *box, unsigned int y)
{
	u32 number = box->node ? profile_at(sums->profile, box->node)->name : 0;
	const char *name = box->is_run ? "frames that are not drawn" :
			   box->node   ? profile_text(sums->profile, number) :
					 "all";
	int columns = (box->width - 2 * TEXT_INSET) / CHAR_WIDTH;

	canvas_add(canvas, "<g><title>");
	canvas_text(canvas, name, MAX_TITLE_COLUMNS);
	if (!box->is_run) {
		canvas_add(canvas, " (");
		add_values(canvas, sums, box->node);
		canvas_add(canvas, ")");
	}
	/* The gap between neighbours is taken only from those that can spare it. */
	canvas_add(
		canvas,
		"</title><rect class=\"c%u%s\" x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%u\"/>",
		box->colour, box->is_run ? " run" : "", box->x, y,
		box->width > 3 ? box->width - 1 : box->width * 0.75,
		ROW_HEIGHT - 1);
	if (columns >= MIN_COLUMNS) {
		canvas_add(canvas, "<text x=\"%.0f\" y=\"%u\">",
			   box->x + TEXT_INSET, y + ROW_HEIGHT - 5);
		canvas_text(canvas, name, columns);
		canvas_add(canvas, "</text>");
	}
	canvas_add(canvas, "</g>\n");
}

void still_draw(struct still *still, const struct sums *sums,
		struct canvas *canvas, unsigned int top, bool icicle)
{
	const struct box *box;

	lay_out(still, sums);
	buf_for_each(box, &still->boxes) {
		u32 row = icicle ? box->row : still->nr_rows - 1 - box->row;

		draw_box(canvas, sums, box, top + row * ROW_HEIGHT);
	}
	buf_free(&still->boxes);
}
