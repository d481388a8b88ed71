// SPDX-License-Identifier: GPL-2.0
// Makes the page's elements. Names only ever become text.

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

/**
 * Shows the still header and its legend as HTML, which wraps in any window.
 * @param {Element} parent
 */
function copyHeader(parent) {
	const copy = add(parent, 'div', { id: 'about' });
	let line = null;

	for (const text of Array.from(document.querySelectorAll('#header text'))) {
		const swatch = text.previousElementSibling;

		if (swatch?.localName === 'rect') {
			const label = add(copy, 'span', {});

			add(label, 'i', { style: 'background:' + getComputedStyle(swatch).fill });
			label.append(text.textContent || '');
			continue;
		}
		line ||= add(copy, text.id === 'title' ? 'h1' : 'div', {});
		line.append(text.textContent || '');
		if (!text.classList.contains('part'))
			line = null;
	}
	set(byId('header'), { display: 'none' });
	return copy;
}
