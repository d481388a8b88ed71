// SPDX-License-Identifier: GPL-2.0
// Replaces the still frames with ones that answer.

const MARGIN = 12, ROW = 17, CHAR_WIDTH = 6.7, LONG_NAME = 600, MAX_TIP_NAME = 30000;

const svg = byId('flame'), canvas = byId('frames');
const profile = new Profile(Number(svg.dataset.scale));
const aboutBox = add(svg, 'foreignObject', { width: '100%', height: 1 });
const about = copyHeader(aboutBox);
const outline = add(svg, 'rect', { id: 'cursor', height: ROW - 1 });
const barBox = add(svg, 'foreignObject', { width: '100%', height: 1 });
const bar = add(barBox, 'div', { id: 'bar' });
const input = add(bar, 'input', { id: 'search', placeholder: 'Search ( / )', 'aria-label': 'Search' });
const regexp = add(bar, 'button', { id: 'regexp' }, 'Regexp');
const reset = add(bar, 'button', { id: 'reset' }, 'Reset zoom');
const switches = {
	regexp,
	reverse: add(bar, 'button', { id: 'reverse' }, 'Reversed'),
	icicle: add(bar, 'button', { id: 'icicle' }, 'Icicle'),
};
const share = add(bar, 'span', { id: 'share', role: 'status' });
const wholeName = add(bar, 'div', { id: 'name', tabindex: 0 });
const tipBox = add(svg, 'foreignObject', { width: '100%', height: '100%', 'pointer-events': 'none' });
const tip = add(tipBox, 'div', { id: 'tip', role: 'status', hidden: '' });

/** @type {WeakMap<object, Box>} */
const boxOf = new WeakMap();
let address = new Address(), root = profile.total, rootName = '', rootKey = '';
/** @type {Zoom} */
let zoom;
/** @type {Layout} */
let layout;
/** @type {Matches | null} */
let matches = null;
/** @type {Cursor | null} */
let cursor = null;
let rows = 0, firstRow = 0, isIcicle = false;

/** @param {string} mode */
function isOn(mode) {
	return (address.fields.get(mode) ?? svg.dataset[mode]) === '1';
}

/** @param {number} at */
function xOf(at) {
	return MARGIN + (at - zoom.x) * layout.scale;
}

/** @param {number} depth */
function yOf(depth) {
	return firstRow + ROW * (isIcicle ? depth : rows - 1 - depth);
}

/** @param {Box} box */
function labelOf({ frame, count }) {
	return count ? describeRun(count) : frame.depth ? profile.nameOf(frame) : rootName;
}

/** @param {number} width */
function columnsIn(width) {
	return Math.floor((width - 6) / CHAR_WIDTH);
}

/** @param {Box} box */
function drawBox(box) {
	const x = xOf(box.x), y = yOf(box.depth), width = box.width * layout.scale;
	const kinds = [box.count && 'run', box.isMatch && 'match', box.depth < zoom.depth && 'below'];

	boxOf.set(add(canvas, 'rect', {
		class: ['c' + box.colour, ...kinds.filter(Boolean)].join(' '), x, y, height: ROW - 1,
		width: width > 3 ? width - 1 : Math.max(width * 0.75, box.isMatch ? 1.5 : 0),
	}), box);
	if (columnsIn(width) >= 3)
		add(canvas, 'text', { x: x + 3, y: y + ROW - 5 }, shorten(labelOf(box), columnsIn(width)));
}

function draw() {
	const pixels = Math.max(bar.offsetWidth - 2 * MARGIN, 1), rootY = rows && yOf(0);
	const name = zoom.frames.length > 1 ? '' : profile.nameOf(zoom.frames[0]);

	// A name that even the whole row is too short for can be read and copied here.
	wholeName.hidden = shorten(name, columnsIn(pixels)) === name;
	if (wholeName.textContent !== name)
		wholeName.textContent = name;
	set(barBox, { height: bar.offsetHeight });
	set(aboutBox, { y: bar.offsetHeight, height: about.offsetHeight });
	firstRow = bar.offsetHeight + about.offsetHeight;

	layout = new Layout(profile, root, zoom, matches, pixels);
	// The root stays under the pointer: rows are only added, and scrolled past.
	rows = Math.max(rows, layout.boxes[layout.boxes.length - 1].depth + 1);
	set(svg, { height: Math.max(firstRow + rows * ROW + MARGIN, innerHeight) });
	if (rootY && !isIcicle)
		scrollBy(0, yOf(0) - rootY);

	canvas.textContent = '';
	layout.boxes.forEach(drawBox);
	const box = cursor && layout.boxes.find(({ frame }) => frame === cursor?.box.frame);
	point(box && cursor ? { box, at: cursor.at } : null);
}

/**
 * Scrolls a row into view, with room for the frames that stand on it.
 * @param {number} depth
 * @param {boolean} always even if it is in view
 */
function reveal(depth, always) {
	const y = yOf(depth);

	if (!always && y >= scrollY + bar.offsetHeight && y + ROW <= scrollY + innerHeight)
		return;
	if (isIcicle)
		scrollTo(0, y < innerHeight / 2 ? 0 : y - bar.offsetHeight - 2 * ROW);
	else
		scrollTo(0, y + 3 * ROW - innerHeight);
	set(barBox, { y: scrollY });
}

/**
 * @param {Box} box
 * @param {number} x
 * @param {number} y of the pointer, in the page
 */
function showTip(box, x, y) {
	const name = labelOf(box) + (box.count ? '; click to zoom' : '');

	tip.hidden = false;
	tip.className = name.length > LONG_NAME ? 'long' : '';
	tip.textContent = '';
	const title = add(tip, 'b', {}, shorten(name, MAX_TIP_NAME));
	tip.append([...describe(box), ...details(box)].filter(Boolean).join('\n'));
	for (let columns = Math.min(name.length, MAX_TIP_NAME);
	     columns > LONG_NAME / 4 && tip.offsetHeight > innerHeight;)
		title.textContent = shorten(name, columns *= 0.9) + ' (zoom in on it for the rest)';

	const height = tip.offsetHeight, fits = y + 18 + height <= scrollY + innerHeight;
	set(tipBox, {
		x: Math.max(0, Math.min(x + 12, bar.offsetWidth - tip.offsetWidth - 4)),
		y: Math.max(scrollY, fits ? y + 18 : y - height - 12),
	});
}

/** @param {Cursor | null} to where the keyboard is */
function point(to) {
	cursor = to;
	tip.hidden = true;
	set(outline, { display: to ? 'inline' : 'none' });
	if (!to)
		return;
	const { x, width } = layout.part(to.box, to.at), y = yOf(to.box.depth);

	set(outline, { x: xOf(x), y, width: Math.max(width * layout.scale - 1, 1) });
	reveal(to.box.depth, false);
	showTip(to.box, xOf(x), y + ROW / 2);
}

function search() {
	const text = address.fields.get('search') || '';

	if (input.value !== text)
		input.value = text;
	matches = null;
	share.className = share.textContent = '';
	try {
		const pattern = isOn('regexp') && new RegExp(text);

		if (text)
			matches = new Matches(profile, name => pattern ? pattern.test(name) : name.includes(text));
	} catch (error) {
		share.className = 'error';
		share.textContent = 'Bad pattern: ' + /** @type {Error} */ (error).message;
	}
	if (matches)
		share.textContent = 'Matched ' + describe(matches).join('; ');
}

/** Each direction shows the stacks that the other is zoomed in on. */
function pickRoot() {
	const reverse = isOn('reverse'), key = JSON.stringify([reverse, address.zoomNames(!reverse)]);

	if (key === rootKey)
		return false;
	rootKey = key;
	rootName = 'all';
	profile.choose(null);
	if (address.hasZoom(!reverse)) {
		const other = address.zoom(profile, profile.root(!reverse));

		rootName = describeChoice(other);
		profile.choose(other.frames);
	}
	root = profile.root(reverse);
	return true;
}

/** Makes the page show what the address says. */
function show() {
	const isNew = pickRoot() || isIcicle !== isOn('icicle');

	isIcicle = isOn('icicle');
	zoom = address.zoom(profile, root);
	if (isNew || !zoom.depth)
		rows = 0;
	for (const [mode, button] of Object.entries(switches))
		set(button, { 'aria-pressed': isOn(mode) });
	reset.disabled = !address.hasZoom(false) && !address.hasZoom(true);
	search();
	draw();
	reveal(zoom.depth, isNew);
	point(cursor);
}

function step() {
	address.save(true);
	show();
}

/** @param {Cursor} place */
function zoomTo({ box, at }) {
	// From the root, with no zoom left in this direction, the way is on to all.
	if (!box.depth && !zoom.depth)
		return unzoom();
	address.setZoom(profile, isOn('reverse'), layout.framesAt(box, at));
	step();
}

function unzoom() {
	address.setZoom(profile, false, []);
	address.setZoom(profile, true, []);
	step();
}

function startOfZoom() {
	return middleOf(layout.boxes.find(({ depth }) => depth === zoom.depth) || layout.boxes[0]);
}

/** @param {Cursor} to */
function focusOn(to) {
	cursor = to;
	canvas.focus({ preventScroll: true });
	point(to);
}

/**
 * Returns whether the key was one of the page's.
 * @param {KeyboardEvent} event
 */
function press({ key, target, altKey, ctrlKey, metaKey }) {
	const match = layout.boxes.find(box => box.isMatch);

	if (key === 'Escape') {
		address.set('search', []);
		input.blur();
		point(null);
		unzoom();
	} else if (target === input) {
		if (key !== 'Enter' || !match)
			return false;
		focusOn(middleOf(match));
	} else if (key === '/' || key === 'f' && (ctrlKey || metaKey)) {
		input.focus({ preventScroll: true });
	} else if (altKey || ctrlKey || metaKey || target === wholeName) {
		return false;
	} else if (key.startsWith('Arrow')) {
		focusOn(cursor ? move(layout, cursor, key, isIcicle) : startOfZoom());
	} else if (key === 'Enter' && cursor) {
		zoomTo(cursor);
		focusOn(startOfZoom());
	} else {
		return false;
	}
	return true;
}

canvas.addEventListener('click', event => {
	const box = boxOf.get(event.target || svg);

	point(null);
	if (box)
		zoomTo({ box, at: zoom.x + (event.pageX - MARGIN) / layout.scale });
});
canvas.addEventListener('mousemove', event => {
	const box = boxOf.get(event.target || svg);

	tip.hidden = true;
	if (box)
		showTip(box, event.pageX, event.pageY);
});
canvas.onmouseleave = () => tip.hidden = !cursor;
// Only the keyboard gives it the focus, since that brings up the cursor.
canvas.addEventListener('mousedown', event => {
	event.preventDefault();
	input.blur();
});
canvas.onfocus = () => point(cursor || startOfZoom());
canvas.onblur = () => point(null);

for (const [mode, button] of Object.entries(switches)) {
	button.onclick = () => {
		address.set(mode, [isOn(mode) ? '0' : '1']);
		step();
	};
}
input.oninput = () => {
	address.set('search', input.value ? [input.value] : []);
	address.save(false);
	search();
	draw();
};
reset.onclick = unzoom;

addEventListener('keydown', event => press(event) && event.preventDefault());
addEventListener('popstate', () => {
	address = new Address();
	show();
});
addEventListener('scroll', () => set(barBox, { y: scrollY }));
addEventListener('resize', draw);
history.scrollRestoration = 'manual';

byId('footer').remove();
svg.removeAttribute('viewBox');
set(svg, { width: '100%' });
set(canvas, { class: 'live', tabindex: 0, role: 'application',
	      'aria-label': 'Frames: the arrow keys move, and Enter zooms' });
show();
// The first drawing may bring a scroll bar, which takes width.
new ResizeObserver(() => requestAnimationFrame(draw)).observe(bar);
