// SPDX-License-Identifier: GPL-2.0
// Replaces the still frames with ones that answer. Names only ever become text.

const MARGIN = 12, ROW = 17, BAR = 40, CHAR_WIDTH = 6.7, MAX_BOXES = 10000;

/**
 * A frame, or a run of its children that are too narrow, which has a count.
 * @typedef {{frame: Frame, x: number, width: number, depth: number,
 *            count: number, after: number, before: number}} Box
 */

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Element} element
 * @param {Record<string, unknown>} attributes
 */
function set(element, attributes) {
	for (const name in attributes)
		element.setAttribute(name, String(attributes[name]));
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 */
function add(parent, tag, attributes, text = '') {
	const space = /^(rect|text|foreignObject)$/.test(tag) ? '2000/svg' : '1999/xhtml';
	const element = document.createElementNS('http://www.w3.org/' + space, tag);

	set(element, attributes);
	element.textContent = text;
	return /** @type {HTMLInputElement} */ (parent.appendChild(element));
}

const svg = byId('flame'), canvas = byId('frames'), unit = byId('unit').textContent || '';
const profile = new Profile(Number(svg.dataset.scale));
const modes = { reverse: svg.dataset.reverse === '1', icicle: svg.dataset.icicle === '1' };
const barBox = add(svg, 'foreignObject', { width: '100%', height: BAR });
const bar = add(barBox, 'div', { id: 'bar' });
const input = add(bar, 'input', { id: 'search', placeholder: 'Search: text or regexp ( / )' });
const share = add(bar, 'span', { id: 'share' });
const reset = add(bar, 'button', { id: 'reset' }, 'Reset zoom');
const tipBox = add(svg, 'foreignObject', { width: 600, height: '100%', 'pointer-events': 'none' });
const tip = add(tipBox, 'div', { id: 'tip', hidden: '' });

/** @type {WeakMap<object, Box>} */
const boxOf = new WeakMap();
/** @type {boolean[]} */
let matches = [];
let root = profile.root(modes.reverse);
let zoom = { x: 0, width: profile.weight(root), depth: 0 };
let rows = 0;

/** @param {number} value */
function amount(value) {
	const base = { nanoseconds: 1e-9, microseconds: 1e-6, bytes: 1 }[unit];
	const [step, first, ...names] = /** @type {[number, number, ...string[]]} */ (
		base === 1 ? [1024, 1024, 'KiB', 'MiB', 'GiB'] : [1000, 1e-3, 'ms', 's']);
	const text = value.toLocaleString('en-US') + ' ' + unit;
	let scaled = value * (base || 0) / first, i = 0;

	for (; scaled >= step && i < names.length - 1; i++)
		scaled /= step;
	return scaled < 1 ? text : `${text} (${scaled.toFixed(2)} ${names[i]})`;
}

/**
 * @param {number} value
 * @param {number} total
 */
function part(value, total) {
	const percent = total && 100 * value / total;

	return `${amount(value)}, ${percent && percent < 0.01 ? '<0.01' : percent.toFixed(2)}%`;
}

/** @param {{after: number, before: number}} values */
function describe({ after, before }) {
	if (!profile.scale)
		return [part(after, root.after)];
	return ['before: ' + part(before, root.before), 'after: ' + part(after, root.after)];
}

/** @param {Box} box */
function details({ frame, count }) {
	const { after, before } = frame;

	if (count || !frame.depth)
		return [];
	if (profile.scale) {
		const change = 100 * (after / (before * profile.scale) - 1);

		return [!before ? 'only after' : !after ? 'only before' :
			`change: ${change < 0 ? '' : '+'}${change.toFixed(1)}%` +
			(profile.scale === 1 ? '' : ', normalised')];
	}
	const own = frame.stacks ? 0 : profile.own(profile.after, frame.node);
	return [own ? 'self: ' + part(own, root.after) : '',
		frame.kind || frame.phase ? byId('label' + profile.colour(frame))?.textContent : ''];
}

/**
 * @param {number} least the narrowest weight to draw
 * @param {number} limit
 */
function layOut(least, limit) {
	/** @type {(frame: Frame) => Box} */
	const box = frame => ({ ...frame, frame, width: profile.weight(frame), count: 0 });
	const boxes = [box(root)], end = zoom.x + zoom.width;

	for (const parent of boxes) {
		let run = null;

		if (boxes.length > limit)
			return null;
		for (const child of parent.count ? [] : profile.children(parent.frame)) {
			const width = profile.weight(child);
			const seen = Math.min(child.x + width, end) - Math.max(child.x, zoom.x);

			if (seen >= least) {
				boxes.push(box(child));
				run = null;
			} else if (seen > 0 && run) {
				run.width += width;
				run.after += child.after;
				run.before += child.before;
				run.count++;
			} else if (seen > 0) {
				boxes.push(run = { ...box(child), count: 1 });
			}
		}
	}
	return boxes.filter(({ width }) => width >= least);
}

/** @param {Frame} frame */
function nameOf(frame) {
	return profile.names[frame.name] ?? 'all';
}

/**
 * @param {string} name
 * @param {number} columns
 */
function shorten(name, columns) {
	let used = 0, kept = '';

	for (const char of name) {
		used += char >= '\u3000' ? 2 : 1;
		if (used > columns)
			return kept + '..';
		if (used <= columns - 2)
			kept += char;
	}
	return name;
}

function draw() {
	const scale = (svg.clientWidth - 2 * MARGIN) / zoom.width;
	const top = Number(svg.dataset.top) + BAR, oldRows = rows;
	let boxes = null;

	for (let least = 0.5; !boxes; least *= 2)
		boxes = layOut(least / scale, least < 16 ? MAX_BOXES : Infinity);
	// The root stays under the pointer: rows are only added, and scrolled past.
	rows = Math.max(rows, ...boxes.slice(-1).map(box => box.depth + 1));
	set(svg, { height: Math.max(top + rows * ROW + MARGIN, innerHeight) });
	if (oldRows && !modes.icicle)
		scrollBy(0, (rows - oldRows) * ROW);

	canvas.textContent = '';
	for (const box of boxes) {
		const from = Math.max(box.x - zoom.x, 0), x = MARGIN + from * scale;
		const width = (Math.min(box.x + box.width - zoom.x, zoom.width) - from) * scale;
		const y = top + ROW * (modes.icicle ? box.depth : rows - 1 - box.depth);
		const columns = Math.floor((width - 6) / CHAR_WIDTH);
		const style = box.count ? NARROW : profile.colour(box.frame) +
			(matches[box.frame.name] ? ' match' : '') +
			(box.depth < zoom.depth ? ' below' : '');

		boxOf.set(add(canvas, 'rect', {
			class: 'c' + style, x, y, height: ROW - 1,
			width: width > 3 ? width - 1 : width * 0.75,
		}), box);
		if (!box.count && columns >= 3)
			add(canvas, 'text', { x: x + 3, y: y + ROW - 5 },
			    shorten(nameOf(box.frame), columns));
	}
	reset.disabled = zoom.width === profile.weight(root) && !zoom.depth;
	tip.hidden = true;
}

function unzoom() {
	zoom = { x: 0, width: profile.weight(root), depth: 0 };
	rows = 0;
	draw();
}

function search() {
	const found = input.value ? profile.search(input.value) : null;

	matches = found?.names || [];
	share.textContent = found ? 'Matched ' + describe(found).join('; ') : '';
	draw();
}

canvas.addEventListener('click', event => {
	const box = boxOf.get(event.target || svg);

	if (!box)
		return;
	let { x, width } = box;
	// A run may fill the page, so go in on the part that was clicked.
	if (box.count > 1 && width > zoom.width / 8) {
		const at = zoom.x + zoom.width * (event.pageX - MARGIN) / (svg.clientWidth - 2 * MARGIN);

		width = zoom.width / 8;
		x = Math.max(x, Math.min(at - width / 2, x + box.width - width));
	}
	zoom = { x, width, depth: box.depth };
	draw();
});

canvas.addEventListener('mousemove', event => {
	const box = boxOf.get(event.target || svg);

	tip.hidden = !box;
	if (!box)
		return;
	tip.textContent = '';
	add(tip, 'b', {}, box.count ? `${box.count.toLocaleString('en-US')} narrow frames; click to zoom` : nameOf(box.frame));
	tip.append([...describe(box), ...details(box)].filter(Boolean).join('\n'));
	const flips = event.clientY + tip.offsetHeight + 24 > innerHeight;
	set(tipBox, {
		x: Math.max(0, Math.min(event.pageX + 12, svg.clientWidth - tip.offsetWidth - 4)),
		y: event.pageY + (flips ? -tip.offsetHeight - 8 : 18),
	});
});

for (const mode of /** @type {const} */ (['reverse', 'icicle'])) {
	const button = add(bar, 'button', { id: mode, 'aria-pressed': modes[mode] },
			   mode === 'icicle' ? 'Icicle' : 'Reversed');

	button.onclick = () => {
		modes[mode] = !modes[mode];
		set(button, { 'aria-pressed': modes[mode] });
		if (mode === 'icicle')
			return draw();
		root = profile.root(modes.reverse);
		unzoom();
	};
}

addEventListener('keydown', event => {
	if (event.key === 'Escape') {
		input.value = '';
		input.blur();
		search();
		unzoom();
	} else if (event.target !== input &&
		   (event.key === '/' || event.key === 'f' && (event.ctrlKey || event.metaKey))) {
		event.preventDefault();
		input.focus();
	}
});
addEventListener('scroll', () => set(barBox, { y: scrollY }));
addEventListener('resize', draw);
canvas.onmouseleave = () => tip.hidden = true;
input.oninput = search;
reset.onclick = unzoom;

byId('footer').remove();
svg.removeAttribute('viewBox');
set(svg, { width: '100%' });
set(canvas, { class: 'live' });
set(byId('header'), { transform: `translate(0 ${BAR})` });
// The first drawing may bring a scroll bar, which takes width.
new ResizeObserver(draw).observe(bar);
draw();
