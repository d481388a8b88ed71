// SPDX-License-Identifier: GPL-2.0
// The flame graph in Chromium and Firefox, as SVG and as HTML. Prints TAP.
//
// Usage: STKCTL=PROGRAM [SCREENSHOTS=DIRECTORY] node flame.js [TEST]
'use strict';

const assert = require('assert/strict');
const { execFileSync } = require('child_process');
const fs = require('fs');
const os = require('os');
const { Chromium } = require('./chromium');
const { Firefox } = require('./firefox');

const WIDTH = 1200, HEIGHT = 500, SPAN = WIDTH - 24;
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
let browser, extension, serial = 0;

function save(text) {
	const path = `${directory}/${++serial}.txt`;

	fs.writeFileSync(path, text);
	return path;
}

async function show(stacks, options = [], withScripts = true) {
	const path = `${directory}/${++serial}.${extension}`;

	execFileSync(process.env.STKCTL, ['flame', '-o', path, ...options, save(stacks)],
		     { stdio: 'pipe' });
	if (!withScripts)
		fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace(/<script>.*<\/script>/s, ''));
	await browser.open(path);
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
		if (name && !/narrow frames$/.test(name))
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
	await browser.hover(box);
	return tipLines();
}

function tipLines() {
	return browser.ask(() => {
		const tip = document.getElementById('tip');

		return tip.offsetHeight ? tip.innerText.split('\n') : null;
	});
}

async function search(text) {
	await browser.press('Escape');
	await browser.press('/');
	await browser.type(text);
	return textOf('share');
}

function legendFill(label) {
	return browser.ask(label => getComputedStyle([...document.querySelectorAll('#header text')]
		.find(text => text.textContent === label).previousElementSibling).fill, label);
}

// Whether all of an element is in the window, uncut, and not under the toolbar.
function isReadable(id) {
	return browser.ask(id => {
		const element = document.getElementById(id), box = element.getBoundingClientRect();

		return box.height > 0 && box.left >= 0 && box.right <= innerWidth && box.top >= 0 &&
			box.bottom <= innerHeight && element.scrollWidth <= element.clientWidth;
	}, id);
}

async function isInView(name) {
	const { y, height } = await frame(name);

	await browser.settle();
	return browser.ask((top, bottom) => bottom <= innerHeight &&
		top >= document.getElementById('bar').getBoundingClientRect().bottom, y, y + height);
}

// The browser reloads the address that it knows, and learns of the page's changes a little later.
async function reload() {
	while (await browser.address() !== await browser.ask(() => location.href))
		await browser.settle();
	await browser.reload();
}

function back() {
	return browser.ask(() => new Promise(done => {
		addEventListener('popstate', () => done(), { once: true });
		history.back();
	}));
}

function lines(count, line) {
	return Array.from({ length: count }, (_, i) => line(i) + '\n').join('');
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
		await push('reverse');
		assert.equal(await search('read'), 'Matched 500 samples, 50.00%');
	},

	async text_is_a_pattern_only_on_request() {
		await show(STACKS);
		assert.equal(await search('[stack cut]'), 'Matched 0 samples, 0.00%');
		await push('regexp');
		assert.equal(await search('^(read|parse)$'), 'Matched 600 samples, 60.00%');
		assert.match(await search('a('), /^Bad pattern: /);
	},

	async a_deep_graph_opens_at_its_root() {
		await show(`main;${lines(499, i => 'f' + i).trim().replace(/\n/g, ';')} 1\nmain;hot 999\n`);
		assert.ok(await isInView('all'));
		await push('icicle');
		assert.ok(await isInView('all'));
		await browser.click(await frame('hot'));
		await push('icicle');
		assert.ok(await isInView('hot'));
		await push('reset');
		assert.ok(await isInView('all'));
	},

	async narrow_frames_show_matches_and_growth() {
		const old = 'main;old 5000\n';
		const stacks = old + lines(5000, i => `main;req_${1000 + i};${i < 2500 ? 'malloc' : 'free'} 1`);
		const runs = async () => (await frames()).filter(({ name }) => /narrow/.test(name));

		await show(stacks);
		const [plain] = await runs();

		await search('malloc');
		const [marked, rest] = await runs();

		assert.notEqual(marked.fill, plain.fill);
		assert.equal(rest.fill, plain.fill);
		assert.ok(Math.abs(marked.width - plain.width / 2) < 6);
		assert.equal((await tooltip(marked)).at(-1), 'holds matches');

		for (const withScripts of [false, true]) {
			await show(stacks, ['--diff', save(old + lines(5000, i => `main;a_${i} 1`))], withScripts);
			assert.deepEqual((await frames()).slice(0, 3).map(({ fill }) => fill),
					 [await legendFill('only before'), await legendFill('same'),
					  await legendFill('only after')]);
		}
	},

	async the_view_outlasts_reversing_back_and_a_reload() {
		const zoomed = ['read 75', 'parse 100', 'main 100', 'app 100', 'all 100'];

		await show(STACKS);
		await browser.click(await frame('parse'));
		await push('reverse');
		const reversed = await picture();

		assert.deepEqual(reversed.slice(-2), ['parse 25, read 75',
			'all stacks through parse, as zoomed in the plain view 100']);
		await browser.press('/');
		await browser.type('read');
		assert.equal(await textOf('share'), 'Matched 500 samples, 50.00%');
		await reload();
		assert.deepEqual(await picture(), reversed);
		assert.equal(await textOf('share'), 'Matched 500 samples, 50.00%');
		await back();
		assert.deepEqual(await picture(), zoomed);
		await back();
		assert.deepEqual(await picture(), WHOLE);

		await push('reverse');
		await browser.click(await frame('read'));
		await push('reverse');
		assert.equal((await picture()).at(-4), 'draw 40, parse 60');
		await push('reset');
		assert.deepEqual(await picture(), WHOLE);
	},

	async a_change_on_a_step_has_its_colour() {
		for (const withScripts of [false, true]) {
			await show('a;b 110\na;c 49.5\n',
				   ['--no-normalize', '--diff', save('a;b 100\na;c 99\n')], withScripts);
			assert.equal((await frame('b')).fill, await legendFill('10%'));
			assert.equal((await frame('c')).fill, await legendFill('to half'));
		}
		assert.equal((await tooltip(await frame('c')))[2], 'after: 49.5 samples, 31.03%');
	},

	async a_value_of_zero_is_not_absent() {
		await show('a;b 5\n', ['--no-normalize', '--reverse', '--diff', save('a;b 0\na 5\n')]);
		assert.equal((await frame('b')).fill, await legendFill('to double'));
		assert.equal((await tooltip(await frame('b'))).at(-1), 'there before too, with a value of 0');
	},

	async a_small_window_cuts_nothing_off() {
		const name = 'std::map<int>::'.repeat(267).slice(0, 4000);
		const recording = fs.readFileSync(`${__dirname}/../samples/funcgraph.stk`);

		await browser.resize(960, HEIGHT);
		try {
			await show(recording, ['--diff', save('main;ip_rcv 12345678\n'), '--icicle']);
			assert.match(await search('ip_rcv'), /^Matched before: .*; after: .*%$/);
			assert.ok(await isReadable('share'));
			assert.ok(await isReadable('about'));

			await show(`main;${name} 1\n`);
			assert.equal((await tooltip((await frames())[0]))[0], name);
			assert.ok(await isReadable('tip'));
			await browser.click((await frames())[0]);
			assert.equal(await textOf('name'), name);
			assert.ok(await isReadable('name'));
		} finally {
			await browser.resize(WIDTH, HEIGHT);
		}
	},

	async the_keyboard_reaches_every_frame() {
		const walk = async (...keys) => {
			for (const key of keys)
				await browser.press(key);
			return (await tipLines())[0];
		};

		await show(STACKS + lines(5000, i => `z;n${1000 + i} 1`));
		assert.equal(await walk('ArrowUp'), 'all');
		assert.equal(await walk('ArrowUp', 'ArrowLeft', 'ArrowUp', 'ArrowUp', 'ArrowRight'), 'parse');
		assert.equal(await walk('Enter'), 'parse');
		assert.equal((await picture())[0], 'read 75');
		await search('fill');
		assert.equal(await walk('Enter'), 'fill');
		assert.equal(await walk('Escape', 'ArrowUp', 'ArrowUp', 'ArrowUp'),
			     '5,000 narrow frames; click to zoom');
		assert.equal(await walk('ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'Enter'), 'n1000');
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
				 ['40,000 narrow frames; click to zoom', '40,000 samples, 40.00%',
				  'holds matches']);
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

async function run(name, label) {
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
			fs.writeFileSync(`${process.env.SCREENSHOTS}/${label}.png`,
					 await browser.screenshot());
	}
}

// Firefox is slow to drive, so as HTML it gets only what parsing and scrolling affect.
function isWanted(Browser, format, name) {
	if (process.argv[2])
		return name === process.argv[2];
	return Browser === Chromium || format === 'svg' ||
		['names_are_text', 'a_deep_graph_opens_at_its_root'].includes(name);
}

async function main() {
	const plans = [Chromium, Firefox].map(Browser => [Browser, ['svg', 'html'].flatMap(format =>
		Object.keys(tests).filter(name => isWanted(Browser, format, name))
			.map(name => [format, name]))]);
	let number = 0;

	console.log(`1..${plans.flatMap(([, runs]) => runs).length}`);
	for (const [Browser, runs] of plans) {
		browser = new Browser(`${directory}/${Browser.name}`);
		try {
			await browser.start();
			await browser.resize(WIDTH, HEIGHT);
			for (const [format, name] of runs) {
				const label = `${name}_as_${format}_in_${Browser.name}`;

				extension = format;
				const passed = await run(name, label);

				console.log(`${passed ? 'ok' : 'not ok'} ${++number} ${label}`);
				process.exitCode ||= passed ? 0 : 1;
			}
		} finally {
			await browser.close();
		}
	}
}

main().finally(() => fs.rmSync(directory, { recursive: true, maxRetries: 5 }));
