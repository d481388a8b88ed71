// SPDX-License-Identifier: GPL-2.0
// The flame graph in Chromium, as SVG and as HTML. Prints TAP.
//
// Usage: STKCTL=PROGRAM [SCREENSHOTS=DIRECTORY] node flame.js [TEST]
'use strict';

const assert = require('assert/strict');
const { execFileSync } = require('child_process');
const fs = require('fs');
const os = require('os');
const { Chromium } = require('./chromium');

const WIDTH = 1200, SPAN = WIDTH - 24;
const STACKS = `app;main;parse;read 300
app;main;parse 100
app;main;draw;fill;fill;read 200
app;main;draw 399
app;main;draw;speck 1
`;
const PHASES = `app;[running];main;spin 50
app;[waiting for a CPU];main;spin 20
app;[asleep];main;read 25
db;[asleep];main;read 5
`;

const directory = fs.mkdtempSync(os.tmpdir() + '/stk-browser-');
const browser = new Chromium(directory + '/profile');
let extension, serial = 0;

function save(text) {
	const path = `${directory}/${++serial}.txt`;

	fs.writeFileSync(path, text);
	return path;
}

async function show(stacks, options = [], withScripts = true) {
	const path = `${directory}/${++serial}.${extension}`;

	execFileSync(process.env.STKCTL, ['flame', '-o', path, ...options, save(stacks)],
		     { stdio: 'pipe' });
	await browser.open(path, withScripts);
}

// What is on the screen, from the top left.
function frames() {
	return browser.ask(() => Array.from(document.querySelectorAll('#frames rect'), rect => {
		const { x, y, width, height } = rect.getBoundingClientRect();
		const next = rect.nextElementSibling;

		return { x, y, width, height, fill: getComputedStyle(rect).fill,
			 name: next?.localName === 'text' ? next.textContent : '' };
	}).sort((a, b) => a.y - b.y || a.x - b.x));
}

async function frame(name) {
	return (await frames()).find(found => found.name === name);
}

// "name percent" for each frame with a label, a string for each row.
async function picture() {
	const rows = new Map();

	for (const { name, y, width } of await frames()) {
		if (name)
			rows.set(y, [...rows.get(y) || [], `${name} ${Math.round(100 * (width + 1) / SPAN)}`]);
	}
	return [...rows.values()].map(row => row.join(', '));
}

function textOf(id) {
	return browser.ask(id => document.getElementById(id).textContent, id);
}

async function push(id) {
	await browser.click(await browser.ask(
		id => document.getElementById(id).getBoundingClientRect().toJSON(), id));
}

async function tooltip(box) {
	await browser.mouse('mouseMoved', box);
	return browser.ask(() => {
		const tip = document.getElementById('tip');

		return tip.offsetHeight ? tip.innerText.split('\n') : null;
	});
}

async function search(text) {
	await browser.press('Escape');
	await browser.press('/');
	await browser.send('Input.insertText', { text });
	return textOf('share');
}

function legendFill(label) {
	return browser.ask(label => getComputedStyle([...document.querySelectorAll('#header text')]
		.find(text => text.textContent === label).previousElementSibling).fill, label);
}

const WHOLE = ['read 20', 'fill 20', 'fill 20, read 30', 'draw 60, parse 40',
	       'main 100', 'app 100', 'all 100'];

const tests = {
	async zoom() {
		await show(STACKS);
		assert.deepEqual(await picture(), WHOLE);
		await browser.click(await frame('parse'));
		assert.deepEqual(await picture(),
				 ['read 75', 'parse 100', 'main 100', 'app 100', 'all 100']);
		await browser.click(await frame('main'));
		assert.deepEqual(await picture(), WHOLE);
		await browser.click(await frame('fill'));
		await push('reset');
		assert.deepEqual(await picture(), WHOLE);
	},

	async search_counts_nested_matches_once() {
		await show(STACKS);
		const plain = await frames();

		assert.equal(await search('fill'), 'Matched 200 samples, 20.00%');
		assert.deepEqual((await frames()).filter((now, i) => now.fill !== plain[i].fill)
			.map(({ name }) => name), ['fill', 'fill']);
		assert.equal(await search('^(read|parse)$'), 'Matched 600 samples, 60.00%');
		assert.equal(await search('a('), 'Matched 0 samples, 0.00%');
		await push('reverse');
		assert.equal(await search('read'), 'Matched 500 samples, 50.00%');
	},

	async narrow_frames_are_searched_and_reached() {
		let stacks = 'app;wide 60000\n';

		// More than one chunk of names, and of nodes.
		for (let i = 0; i < 40000; i++)
			stacks += `app;many;${i % 4 ? 'other' : 'needle'}_${i};leaf 1\n`;
		await show(stacks);
		assert.ok((await frames()).length < 10);
		assert.equal(await search('needle'), 'Matched 10,000 samples, 10.00%');
		assert.equal(await search('leaf'), 'Matched 40,000 samples, 40.00%');
		assert.deepEqual(await tooltip((await frames())[0]),
				 ['40,000 narrow frames; click to zoom', '40,000 samples, 40.00%']);
		await browser.click((await frames())[0]);
		await browser.click((await frames())[0]);
		assert.equal((await tooltip((await frames())[100]))[0], 'leaf');
	},

	async tooltips() {
		await show(STACKS);
		assert.deepEqual(await tooltip(await frame('parse')),
				 ['parse', '400 samples, 40.00%', 'self: 100 samples, 10.00%']);
		assert.equal(await tooltip({ x: 5, y: 60, width: 0, height: 0 }), null);
	},

	async recordings_have_units_and_kinds() {
		const sample = name => fs.readFileSync(`${__dirname}/../samples/${name}.stk`);

		await show(sample('funcgraph'), ['--icicle']);
		assert.deepEqual(await tooltip(await frame('do_syscall_64')),
				 ['do_syscall_64', '14,857,994 nanoseconds (14.86 ms), 100.00%', 'kernel']);
		await show(sample('pstack'));
		assert.equal((await frame('schedule')).fill, await legendFill('kernel'));
		assert.equal((await frame('main')).fill, await legendFill('user'));
		assert.notEqual(await legendFill('kernel'), await legendFill('user'));
	},

	async reversed_and_icicle() {
		const reversed = ['all 100', 'draw 40, parse 10, read 50',
				  'main 40, main 10, fill 20, parse 30', 'app 40, app 10, fill 20, main 30',
				  'draw 20, app 30', 'main 20', 'app 20'];

		await show(STACKS);
		await push('icicle');
		assert.deepEqual(await picture(), [...WHOLE].reverse());
		await push('reverse');
		assert.deepEqual(await picture(), reversed);
		await show(STACKS, ['--reverse', '--icicle']);
		assert.deepEqual(await picture(), reversed);
		await push('reverse');
		await push('icicle');
		assert.deepEqual(await picture(), WHOLE);
	},

	async phases_keep_their_colours() {
		await show(PHASES);
		const spins = (await frames()).filter(({ name }) => name === 'spin');

		assert.deepEqual(spins.map(({ fill }) => fill),
				 [await legendFill('running'), await legendFill('waiting for a CPU')]);
		assert.equal((await frame('app')).fill, await legendFill('task'));
		await push('reverse');
		assert.equal((await picture()).at(-3), 'read 30, spin 50, spin 20');
		assert.equal((await frame('read')).fill, await legendFill('asleep'));
	},

	async difference() {
		await show('a;same 80\na;more 80\na;fresh 40\n',
			   ['--diff', save('a;same 40\na;more 20\na;gone 40\n')]);
		assert.equal((await picture())[0], 'fresh 10, gone 20, more 30, same 40');
		for (const [name, label] of [['fresh', 'only after'], ['gone', 'only before'],
					     ['more', 'to double'], ['same', 'same']])
			assert.equal((await frame(name)).fill, await legendFill(label));
		assert.deepEqual(await tooltip(await frame('more')),
				 ['more', 'before: 20 samples, 20.00%', 'after: 80 samples, 40.00%',
				  'change: +100.0%, normalised']);
		assert.equal(await search('gone'),
			     'Matched before: 40 samples, 40.00%; after: 0 samples, 0.00%');
	},

	async without_scripts_it_looks_the_same() {
		const look = async () => (await frames()).map(({ name, x, width, fill }) =>
			[name, Math.round(x / 2), Math.round(width / 2), fill]);

		for (const [stacks, ...options] of [
			[STACKS], [PHASES, '--reverse'], [PHASES, '--icicle'],
			[STACKS, '--reverse', '--diff', save(PHASES + 'app;main;parse 15\n')],
		]) {
			await show(stacks, options, false);
			const still = await look();

			await show(stacks, options);
			assert.ok(still.length > 8);
			assert.deepEqual(still, await look());
		}
	},

	async names_are_text() {
		const names = ['</script><script>alert(1)</script>', ']]><img src=x onerror=alert(1)>',
			       '</metadata></svg><!--', 'operator<<(a&, "b") &amp', '処理 größe'];
		const title = '</title><script>alert(1)</script>';

		await show(Buffer.concat([Buffer.from(names.join(';') + ';x\x01\uffff'),
					  Buffer.from([0xff]), Buffer.from(' 1\n')]),
			   ['--icicle', '--title', title]);
		assert.deepEqual((await frames()).map(({ name }) => name),
				 ['all', ...names, 'x\\x01\\xef\\xbf\\xbf\\xff']);
		assert.equal(await textOf('title'), title);
		for (const name of names)
			assert.equal((await tooltip(await frame(name)))[0], name);
		assert.equal(await search('<<(a&'), 'Matched 1 samples, 100.00%');
		assert.equal(await browser.ask(() => document.querySelectorAll('script, img').length), 1);
	},

	async an_empty_profile_says_so() {
		await show('');
		assert.match(await textOf('empty'), /no samples/);
	},
};

async function run(name) {
	browser.faults = [];
	try {
		await tests[name]();
		assert.deepEqual(browser.faults, []);
		return true;
	} catch (error) {
		console.log([error.stack, ...browser.faults].join('\n').replace(/^/gm, '# '));
		return false;
	} finally {
		if (process.env.SCREENSHOTS)
			fs.writeFileSync(`${process.env.SCREENSHOTS}/${name}-${extension}.png`,
					 await browser.screenshot());
	}
}

async function main() {
	const names = Object.keys(tests).filter(name => name === (process.argv[2] ?? name));
	let number = 0;

	console.log(`1..${2 * names.length}`);
	await browser.start();
	await browser.resize(WIDTH, 500);
	for (extension of ['svg', 'html']) {
		for (const name of names) {
			const passed = await run(name);

			console.log(`${passed ? 'ok' : 'not ok'} ${++number} ${name}_in_${extension}`);
			process.exitCode ||= passed ? 0 : 1;
		}
	}
}

main().finally(async () => {
	await browser.close();
	fs.rmSync(directory, { recursive: true, maxRetries: 5 });
});
