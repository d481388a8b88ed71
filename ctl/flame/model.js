// SPDX-License-Identifier: GPL-2.0
// The profile in the page, and its frames from either end.
'use strict';

// As in profile.h and colour.h.
const TASK = 1, KERNEL = 2, JIT = 4, RUNNING = 6, NR_KINDS = 9;
const NARROW = 15, SAME = 16, GREW = 17, SHRANK = 22, NR_STEPS = 5;
const AFTER = 1, BEFORE = 2, SLACK = 1e-12;

/**
 * A stack may be on a side of a difference with a value of 0.
 * @typedef {{after: number, before: number, sides: number}} Values
 */

/**
 * A node of the tree that is shown; made only once its parent is drawn.
 * @typedef {object} Frame
 * @property {number} name -1 for the root
 * @property {number} kind
 * @property {number} phase
 * @property {number} after
 * @property {number} before
 * @property {number} sides
 * @property {Frame | null} parent
 * @property {number} x
 * @property {number} depth
 * @property {number} node
 * @property {number[]} [stacks] if reversed: pairs of a leaf and its next node
 * @property {Frame[]} [children]
 */

/** @param {string} name */
function chunks(name) {
	return Array.from(document.querySelectorAll('metadata.' + name),
			  chunk => chunk.textContent || '');
}

/** Nodes are numbered parents first, so those above one follow it. */
class Profile {
	/** @param {number} scale of the values before; 0 if there are none */
	constructor(scale) {
		const texts = chunks('nodes');
		const room = texts.reduce((sum, text) => sum + text.length, 1);

		this.scale = scale;
		this.names = chunks('names').join('').split('\n');
		this.size = 1;
		this.code = new Int32Array(room);
		this.parent = new Int32Array(room);
		this.own = {
			after: new Float64Array(room),
			before: new Float64Array(scale ? room : 0),
			sides: new Uint8Array(room),
		};
		const path = [0];
		for (const text of texts)
			this.read(text, path);

		this.end = new Int32Array(this.size);
		for (let node = this.size - 1; node > 0; node--) {
			this.end[node] ||= node + 1;
			this.end[this.parent[node]] ||= this.end[node];
		}
		this.chosen = new Uint8Array(this.size).fill(1);
		this.sums = this.sum();
		this.total = this.frame(null, 0);
	}

	/** Each node's value and all above it, in the stacks that are chosen. */
	sum() {
		const after = new Float64Array(this.size), sides = new Uint8Array(this.size);
		const before = new Float64Array(this.scale ? this.size : 0);

		for (let node = this.size - 1; node > 0; node--) {
			const parent = this.parent[node], chosen = this.chosen[node];

			after[parent] += after[node] += chosen * this.own.after[node];
			sides[parent] |= sides[node] |= chosen * this.own.sides[node];
			if (this.scale)
				before[parent] += before[node] += chosen * this.own.before[node];
		}
		return { after, before, sides };
	}

	/**
	 * Leaves the stacks of these frames alone to the next root().
	 * @param {Frame[] | null} frames null for all
	 */
	choose(frames) {
		if (!frames && !this.chosen.includes(0))
			return;
		this.chosen.fill(frames ? 0 : 1);
		for (const { node, stacks } of frames || []) {
			if (!stacks)
				this.chosen.fill(1, node, this.end[node]);
			for (let i = 0; stacks && i < stacks.length; i += 2)
				this.chosen[stacks[i]] = 1;
		}
		this.sums = this.sum();
	}

	/**
	 * data.h describes the text.
	 * @param {string} text
	 * @param {number[]} path the latest node at each depth
	 */
	read(text, path) {
		let at = 0;
		const number = () => {
			for (let value = 0, place = 1; ; place *= 32) {
				const digit = text.charCodeAt(at++) - 63;

				value += (digit & 31) * place;
				if (!(digit >= 32))
					return value;
			}
		};

		while (at < text.length) {
			for (let depth = number(), code; (code = number()); depth++) {
				this.code[this.size] = code - 1;
				this.parent[this.size] = path[depth - 1];
				path[depth] = this.size++;
			}
			const { own } = this, node = this.size - 1;

			own.after[node] = number();
			if (this.scale)
				own.before[node] = number();
			own.sides[node] = this.scale ? number() : own.after[node] && AFTER;
		}
	}

	/** @param {number} node */
	name(node) {
		return Math.floor(this.code[node] / NR_KINDS);
	}

	/** @param {Frame} frame */
	nameOf(frame) {
		return this.names[frame.name] ?? 'all';
	}

	/** @param {Values} values */
	weight(values) {
		return values.after + values.before * this.scale;
	}

	/**
	 * @param {Frame | null} parent
	 * @param {number} node
	 * @returns {Frame}
	 */
	frame(parent, node) {
		const kind = parent ? this.code[node] % NR_KINDS : TASK;

		return {
			name: parent ? this.name(node) : -1, kind, node, parent, x: 0,
			phase: parent?.phase || (kind >= RUNNING ? kind : 0),
			after: this.sums.after[node], before: this.sums.before[node] || 0,
			sides: this.sums.sides[node], depth: parent ? parent.depth + 1 : 0,
		};
	}

	/** @param {boolean} reverse */
	root(reverse) {
		const root = this.frame(null, 0);

		if (!reverse)
			return root;
		root.stacks = [];
		for (let node = 1; node < this.size; node++) {
			if (this.chosen[node] && this.own.sides[node])
				root.stacks.push(node, node);
		}
		return root;
	}

	/** @param {number} node */
	phaseNode(node) {
		let found = 0;

		for (; node; node = this.parent[node]) {
			if (this.code[node] % NR_KINDS >= RUNNING)
				found = node;
		}
		return found;
	}

	/**
	 * A phase comes first, as in profile_reverse().
	 * @param {Frame} frame
	 * @param {number[]} stacks
	 */
	callers(frame, stacks) {
		/** @type {Map<number, Frame>} */
		const byName = new Map();

		for (let i = 0; i < stacks.length; i += 2) {
			const leaf = stacks[i];
			const phase = frame.phase || !frame.depth ? this.phaseNode(leaf) : 0;
			let next = stacks[i + 1];

			if (next === phase)
				next = this.parent[next];
			const node = !frame.depth && phase || next;
			if (!node)
				continue;
			let child = byName.get(this.name(node));
			if (!child) {
				child = { ...this.frame(frame, node), after: 0, before: 0, sides: 0,
					  stacks: [] };
				byName.set(child.name, child);
			}
			child.after += this.own.after[leaf];
			child.before += this.own.before[leaf] || 0;
			child.sides |= this.own.sides[leaf];
			child.stacks?.push(leaf, node === next ? this.parent[next] : next);
		}
		return [...byName.values()].sort((a, b) => a.name - b.name);
	}

	/** @param {Frame} frame */
	children(frame) {
		if (frame.children)
			return frame.children;
		const children = frame.stacks ? this.callers(frame, frame.stacks) : [];
		const end = frame.stacks ? 0 : this.end[frame.node];
		let x = frame.x;

		for (let node = frame.node + 1; node < end; node = this.end[node])
			children.push(this.frame(frame, node));
		for (const child of children) {
			child.x = x;
			x += this.weight(child);
		}
		return frame.children = children;
	}

	/** @param {Values} values */
	colourOfChange({ after, before, sides }) {
		if (sides !== (AFTER | BEFORE))
			return (sides === AFTER ? GREW : SHRANK) + NR_STEPS - 1;
		before *= this.scale;
		const steps = [1.02, 1.1, 1.3, 2].filter(by => after >= before * (by - SLACK)).length +
			[0.98, 0.9, 0.7, 0.5].filter(by => after <= before * (by + SLACK)).length;

		return steps ? (after > before ? GREW : SHRANK) + steps - 1 : SAME;
	}

	/** @param {Frame} frame */
	colour(frame) {
		const { kind, phase } = frame, shade = kind === KERNEL ? 1 : kind === JIT ? 2 : 0;

		if (this.scale)
			return this.colourOfChange(frame);
		return phase ? RUNNING + (phase - RUNNING) * 3 + shade : kind;
	}
}

/** The names that pass a test, and the stacks of the whole profile that have one. */
class Matches {
	/**
	 * @param {Profile} profile
	 * @param {(name: string) => boolean} test
	 */
	constructor(profile, test) {
		const { size, parent, own } = profile;

		this.names = profile.names.map(test);
		this.after = this.before = this.sides = 0;
		// Whether there is a match at each node or below it, and at it or above.
		this.below = new Uint8Array(size);
		this.above = new Uint8Array(size);
		for (let node = 1; node < size; node++) {
			this.below[node] = this.names[profile.name(node)] ? 1 : this.below[parent[node]];
			this.after += this.below[node] * own.after[node];
			this.before += this.below[node] * (own.before[node] || 0);
		}
		for (let node = size - 1; node > 0; node--) {
			if (this.names[profile.name(node)] && profile.sums.sides[node])
				this.above[node] = 1;
			this.above[parent[node]] |= this.above[node];
		}
	}

	/**
	 * Whether it is a match, or one would be drawn on it.
	 * @param {Frame} frame
	 */
	areIn({ name, node, stacks }) {
		if (!stacks)
			return !!this.above[node];
		return this.names[name] || stacks.some((next, i) => i % 2 && this.below[next]);
	}
}
