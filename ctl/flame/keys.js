// SPDX-License-Identifier: GPL-2.0
// Moves the keyboard's cursor among the boxes.

/** @typedef {{box: Box, at: number}} Cursor a place in a box */

/**
 * @param {Box} box
 * @returns {Cursor}
 */
function middleOf(box) {
	return { box, at: box.x + box.width / 2 };
}

/**
 * Along a row, and through a wide run in steps.
 * @param {Layout} layout
 * @param {Cursor} cursor
 * @param {number} step 1 or -1
 * @returns {Cursor}
 */
function moveSideways(layout, cursor, step) {
	const { box } = cursor, { x, width } = layout.part(box, cursor.at);
	const room = step > 0 ? box.x + box.width - x - width : x - box.x;
	const next = layout.boxes[layout.boxes.indexOf(box) + step];

	if (room * layout.scale >= 1)
		return { box, at: x + width / 2 + step * width };
	if (next?.depth !== box.depth)
		return cursor;
	return { box: next, at: step > 0 ? next.x : next.x + next.width };
}

/**
 * To the parent, or to the widest child.
 * @param {Layout} layout
 * @param {Cursor} cursor
 * @param {boolean} toParent
 */
function moveAlong(layout, cursor, toParent) {
	const { frame, count } = cursor.box;
	const [next] = layout.boxes.filter(box => toParent ?
		box.frame === frame.parent : !count && box.frame.parent === frame)
		.sort((a, b) => b.width - a.width);

	return next ? middleOf(next) : cursor;
}

/**
 * @param {Layout} layout
 * @param {Cursor} cursor
 * @param {string} key an arrow
 * @param {boolean} icicle
 */
function move(layout, cursor, key, icicle) {
	if (key === 'ArrowLeft' || key === 'ArrowRight')
		return moveSideways(layout, cursor, key === 'ArrowLeft' ? -1 : 1);
	return moveAlong(layout, cursor, key === (icicle ? 'ArrowUp' : 'ArrowDown'));
}
