// SPDX-License-Identifier: GPL-2.0
// The view as the page's address keeps it, for Back, a reload and a link.

/**
 * A frame, or some of its children if they were too narrow to pick one.
 * @typedef {{frame: Frame, frames: Frame[], x: number, width: number,
 *            depth: number}} Zoom
 */

/**
 * Each direction has a zoom of its own. It is kept as names, and so still holds
 * when the file is drawn again from a later profile.
 */
class Address {
	constructor() {
		this.fields = new URLSearchParams(location.hash.slice(1));
	}

	/** @param {boolean} isStep whether Back returns to the view before */
	save(isStep) {
		const hash = '#' + this.fields;

		try {
			if (hash !== (location.hash || '#'))
				history[isStep ? 'pushState' : 'replaceState'](null, '', hash);
		} catch {
			// A sandboxed frame has no address, and browsers limit how often it changes.
		}
	}

	/**
	 * @param {string} key
	 * @param {string[]} values
	 */
	set(key, values) {
		this.fields.delete(key);
		for (const value of values)
			this.fields.append(key, value);
	}

	/** @param {boolean} reverse */
	zoomKeys(reverse) {
		return reverse ? ['caller', 'caller-range'] : ['frame', 'frame-range'];
	}

	/** @param {boolean} reverse */
	zoomNames(reverse) {
		return this.zoomKeys(reverse).map(key => this.fields.getAll(key));
	}

	/** @param {boolean} reverse */
	hasZoom(reverse) {
		return this.zoomKeys(reverse).some(key => this.fields.has(key));
	}

	/**
	 * @param {Profile} profile
	 * @param {boolean} reverse
	 * @param {Frame[]} frames neighbours; none for no zoom
	 */
	setZoom(profile, reverse, frames) {
		const [pathKey, rangeKey] = this.zoomKeys(reverse), isRange = frames.length > 1;
		const path = [];

		for (let at = isRange ? frames[0].parent : frames[0]; at?.parent; at = at.parent)
			path.push(profile.nameOf(at));
		this.set(pathKey, path.reverse());
		this.set(rangeKey, isRange ? [frames[0], frames[frames.length - 1]]
			.map(frame => profile.nameOf(frame)) : []);
	}

	/**
	 * Goes as far as the names are found.
	 * @param {Profile} profile
	 * @param {Frame} frame the root
	 * @returns {Zoom}
	 */
	zoom(profile, frame) {
		const [path, range] = this.zoomNames(!!frame.stacks);
		const [first, last] = range.map(name => profile.names.indexOf(name));

		for (const name of path) {
			const child = profile.children(frame)
				.find(next => profile.nameOf(next) === name && profile.weight(next));

			if (!child)
				break;
			frame = child;
		}
		let frames = frame.depth < path.length || first < 0 ? [] : profile.children(frame)
			.filter(next => next.name >= first && next.name <= last && profile.weight(next));
		if (!frames.length)
			frames = [frame];
		const { x, depth } = frames[0], end = frames[frames.length - 1];

		return { frame, frames, x, depth, width: end.x - x + profile.weight(end) };
	}
}
