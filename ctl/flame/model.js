// SPDX-License-Identifier: GPL-2.0
// The profile in the page, and its frames from either end.
'use strict';

// As in profile.h and colour.h.
const TASK = 1, KERNEL = 2, JIT = 4, RUNNING = 6, NR_KINDS = 9;
const NARROW = 15, SAME = 16, GREW = 17, SHRANK = 22;

/**
 * A node of the tree that is shown; made only once its parent is drawn.
 * @typedef {object} Frame
 * @property {number} name -1 for the root
 * @property {number} kind
 * @property {number} phase
 * @property {number} after
 * @property {number} before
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
		this.after = new Float64Array(room);
		this.before = new Float64Array(scale ? room : 0);
		const path = [0];
		for (const text of texts)
			this.read(text, path);

		this.end = new Int32Array(this.size);
		for (let node = this.size - 1; node > 0; node--) {
			const parent = this.parent[node];

			this.end[node] ||= node + 1;
			this.end[parent] ||= this.end[node];
			this.after[parent] += this.after[node];
			if (scale)
				this.before[parent] += this.before[node];
		}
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
			this.after[this.size - 1] = number();
			if (this.scale)
				this.before[this.size - 1] = number();
		}
	}

	/** @param {number} node */
	name(node) {
		return Math.floor(this.code[node] / NR_KINDS);
	}

	/**
	 * @param {Float64Array} sums
	 * @param {number} node
	 */
	own(sums, node) {
		let value = sums[node] || 0;

		for (let i = node + 1; value && i < this.end[node]; i = this.end[i])
			value -= sums[i];
		return value;
	}

	/** @param {{after: number, before: number}} values */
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
			name: parent ? this.name(node) : -1, kind, node, x: 0,
			phase: parent?.phase || (kind >= RUNNING ? kind : 0),
			after: this.after[node], before: this.before[node] || 0,
			depth: parent ? parent.depth + 1 : 0,
		};
	}

	/** @param {boolean} reverse */
	root(reverse) {
		const root = this.frame(null, 0);

		if (!reverse)
			return root;
		root.stacks = [];
		for (let node = 1; node < this.size; node++) {
			if (this.own(this.after, node) || this.own(this.before, node))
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
				child = { ...this.frame(frame, node), after: 0, before: 0, stacks: [] };
				byName.set(child.name, child);
			}
			child.after += this.own(this.after, leaf);
			child.before += this.own(this.before, leaf);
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

	/** @param {Frame} frame */
	colour({ kind, phase, after, before }) {
		if (!this.scale) {
			const shade = kind === KERNEL ? 1 : kind === JIT ? 2 : 0;

			return phase ? RUNNING + (phase - RUNNING) * 3 + shade : kind;
		}
		before *= this.scale;
		const steps = [1.02, 1.1, 1.3, 2].filter(by => after >= before * by).length +
			[0.98, 0.9, 0.7, 0.5].filter(by => after <= before * by).length;
		if (!steps)
			return SAME;
		return (after > before ? GREW : SHRANK) + steps - (before && after ? 1 : 0);
	}

	/**
	 * Plain text comes first, since names are full of brackets and stars.
	 * @param {string} text
	 */
	search(text) {
		let names = this.names.map(name => name.includes(text));
		let after = 0, before = 0;

		if (!names.includes(true)) {
			try {
				const pattern = new RegExp(text);

				names = this.names.map(name => pattern.test(name));
			} catch {
				// Half typed, and so no match.
			}
		}
		// What is above a match is counted with it.
		for (let node = 1; node < this.size;) {
			if (names[this.name(node)]) {
				after += this.after[node];
				before += this.before[node] || 0;
				node = this.end[node];
			} else {
				node++;
			}
		}
		return { names, after, before };
	}
}
