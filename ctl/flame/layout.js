// SPDX-License-Identifier: GPL-2.0
// Picks what to draw of a zoom, as still.c does of the whole.

const MAX_BOXES = 10000, PIECE_WIDTH = 3;

/**
 * A frame, or a run of neighbours that are too narrow, which has their count.
 * @typedef {Values & {frame: Frame, x: number, width: number, depth: number,
 *           count: number, colour: number, isMatch: boolean}} Box
 */

class Layout {
	/**
	 * @param {Profile} profile
	 * @param {Frame} root
	 * @param {Zoom} zoom
	 * @param {Matches | null} matches
	 * @param {number} pixels the width of the zoom
	 */
	constructor(profile, root, zoom, matches, pixels) {
		this.profile = profile;
		this.zoom = zoom;
		this.matches = matches;
		this.scale = pixels / zoom.width;
		/** @type {Box[]} by depth, and then from the left */
		this.boxes = [];
		for (let least = 0.5; !this.fill(root, least); least *= 2)
			;
	}

	/**
	 * Cut to the zoom.
	 * @param {Frame} frame
	 * @returns {Box}
	 */
	box(frame) {
		const { after, before, sides, depth } = frame, x = Math.max(frame.x, this.zoom.x);
		const end = Math.min(frame.x + this.profile.weight(frame), this.zoom.x + this.zoom.width);

		return { frame, after, before, sides, depth, x, width: end - x, count: 0,
			 colour: NARROW, isMatch: false };
	}

	/**
	 * @param {Box} run
	 * @param {Box} next
	 */
	extend(run, next) {
		run.width += next.width;
		run.after += next.after;
		run.before += next.before;
		run.sides |= next.sides;
		run.count += next.count;
		run.isMatch ||= next.isMatch;
	}

	/**
	 * A run is split where its colour changes, so that growth and matches show.
	 * @param {Box} piece
	 */
	addPiece(piece) {
		const last = this.boxes[this.boxes.length - 1];
		const change = this.profile.scale ? this.profile.colourOfChange(piece) : SAME;

		piece.colour = change === SAME ? NARROW : change;
		if (last.count && last.frame.parent === piece.frame.parent &&
		    last.colour === piece.colour && last.isMatch === piece.isMatch)
			this.extend(last, piece);
		else
			this.boxes.push(piece);
	}

	/**
	 * @param {Frame} parent
	 * @param {number} least pixels
	 */
	addChildren(parent, least) {
		/** @type {Box | null} */
		let piece = null;

		for (const child of this.profile.children(parent)) {
			const box = this.box(child), pixels = box.width * this.scale;

			// Rounding lets the zoom's neighbours reach into it.
			if (box.width <= this.profile.weight(child) * 1e-9 && pixels < least)
				continue;
			if (piece && (pixels >= least || piece.width * this.scale >= PIECE_WIDTH + least)) {
				this.addPiece(piece);
				piece = null;
			}
			if (pixels >= least) {
				this.addFrame(box);
				continue;
			}
			box.count = 1;
			box.isMatch = !!this.matches?.areIn(child);
			if (piece)
				this.extend(piece, box);
			else
				piece = box;
		}
		if (piece)
			this.addPiece(piece);
	}

	/** @param {Box} box */
	addFrame(box) {
		box.colour = this.profile.colour(box.frame);
		box.isMatch = !!this.matches?.names[box.frame.name];
		this.boxes.push(box);
	}

	/**
	 * False if frames of so many pixels and more are too many.
	 * @param {Frame} root
	 * @param {number} least
	 */
	fill(root, least) {
		this.boxes = [];
		this.addFrame(this.box(root));
		for (const box of this.boxes) {
			if (this.boxes.length > MAX_BOXES && least < 16)
				return false;
			if (!box.count)
				this.addChildren(box.frame, least);
		}
		this.boxes = this.boxes.filter(box => box.isMatch || box.width * this.scale >= least);
		return true;
	}

	/**
	 * What a zoom at one place of a box takes. A run may fill the page, so of
	 * that it is only the part around the place.
	 * @param {Box} box
	 * @param {number} at
	 */
	part(box, at) {
		const width = box.count > 1 ? Math.min(box.width, this.zoom.width / 8) : box.width;

		return { width, x: Math.max(box.x, Math.min(at - width / 2, box.x + box.width - width)) };
	}

	/**
	 * @param {Box} box
	 * @param {number} at
	 */
	framesAt(box, at) {
		const { x, width } = this.part(box, at), { frame } = box;

		if (box.count < 2 || !frame.parent)
			return [frame];
		return this.profile.children(frame.parent).filter(child => {
			const weight = this.profile.weight(child), middle = child.x + weight / 2;

			return weight && middle >= x && middle <= x + width;
		});
	}
}
