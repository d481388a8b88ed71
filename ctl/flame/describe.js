// SPDX-License-Identifier: GPL-2.0
// Values and names in words.

/** @param {number} value as the profile has it, without its point */
function amount(value) {
	const decimals = Number(svg.dataset.decimals), unit = byId('unit').textContent || '';
	const base = { nanoseconds: 1e-9, microseconds: 1e-6, bytes: 1 }[unit];
	const [step, first, ...names] = /** @type {[number, number, ...string[]]} */ (
		base === 1 ? [1024, 1024, 'KiB', 'MiB', 'GiB'] : [1000, 1e-3, 'ms', 's']);

	value /= 10 ** decimals;
	const text = value.toLocaleString('en-US', { maximumFractionDigits: decimals }) + ' ' + unit;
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

/**
 * Shares are always of the whole profile.
 * @param {Values} values
 */
function describe({ after, before }) {
	const { total } = profile;

	if (!profile.scale)
		return [part(after, total.after)];
	return ['before: ' + part(before, total.before), 'after: ' + part(after, total.after)];
}

/** @param {Values} values */
function describeChange({ after, before, sides }) {
	const change = 100 * (after / (before * profile.scale) - 1);

	if (sides !== (AFTER | BEFORE))
		return sides === AFTER ? 'only after' : 'only before';
	if (!before)
		return 'there before too, with a value of 0';
	return `change: ${change < 0 ? '' : '+'}${change.toFixed(1)}%` +
		(profile.scale === 1 ? '' : ', normalised');
}

/** @param {Box} box */
function details(box) {
	const { frame, count } = box, matched = count && box.isMatch ? 'holds matches' : '';

	if (!frame.depth)
		return [];
	if (profile.scale)
		return [describeChange(box), matched];
	if (count)
		return [matched];
	const own = frame.stacks ? 0 : profile.chosen[frame.node] * profile.own.after[frame.node];
	return [own ? 'self: ' + part(own, profile.total.after) : '',
		frame.kind || frame.phase ? byId('label' + box.colour)?.textContent : ''];
}

/** @param {number} count */
function describeRun(count) {
	return `${count.toLocaleString('en-US')} narrow frame${count > 1 ? 's' : ''}`;
}

/**
 * The root of a view that has only the stacks of the other view's zoom.
 * @param {Zoom} zoom
 */
function describeChoice({ frame, frames }) {
	const name = frames.length > 1 ? describeRun(frames.length) : profile.nameOf(frames[0]);

	return frames[0].depth ? `all stacks through ${name}, as zoomed in the ` +
		`${frame.stacks ? 'reversed' : 'plain'} view` : 'all';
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
