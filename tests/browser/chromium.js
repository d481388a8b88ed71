// SPDX-License-Identifier: GPL-2.0
// Drives one page of a headless Chromium over its DevTools pipe, as a user would.
'use strict';

const { spawn } = require('child_process');
const { once } = require('events');

class Chromium {
	constructor(directory) {
		this.child = spawn(process.env.CHROMIUM || 'chromium', [
			'--headless', '--disable-gpu', '--remote-debugging-pipe',
			'--no-first-run', '--disable-background-networking',
			'--disable-component-update', '--disable-sync', '--disable-quic',
			'--host-resolver-rules=MAP * ~NOTFOUND', '--disable-dev-shm-usage',
			`--user-data-dir=${directory}`,
			// It has no sandbox for root, and won't start without being told so.
			...(process.getuid() === 0 ? ['--no-sandbox'] : []),
		], { stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
		this.calls = new Map();
		this.serial = 0;
		this.faults = []; // exceptions, dialogs and requests for other files

		let log = '', rest = '';
		this.child.stderr.on('data', data => log += data);
		this.child.on('exit', status => {
			if (!this.closing)
				throw new Error(`Chromium left with ${status}:\n${log}`);
		});
		this.child.stdio[4].setEncoding('utf8').on('data', data => {
			const messages = (rest + data).split('\0');

			rest = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, method, params, result, error }) {
		if (id)
			this.calls.get(id)(result, error);
		else if (method === 'Page.loadEventFired')
			this.loaded?.();
		else if (method === 'Runtime.exceptionThrown')
			this.faults.push(params.exceptionDetails.exception.description);
		else if (method === 'Network.requestWillBeSent' && params.request.url !== this.url)
			this.faults.push('a request for ' + params.request.url);
		else if (method === 'Page.javascriptDialogOpening') {
			this.faults.push('a dialog');
			this.send('Page.handleJavaScriptDialog', { accept: false });
		}
	}

	send(method, params = {}) {
		const id = ++this.serial;

		this.child.stdio[3].write(
			JSON.stringify({ id, method, params, sessionId: this.sessionId }) + '\0');
		return new Promise((resolve, reject) => this.calls.set(id, (result, error) =>
			error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result)));
	}

	async start() {
		const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });

		({ sessionId: this.sessionId } =
			await this.send('Target.attachToTarget', { targetId, flatten: true }));
		for (const domain of ['Page', 'Runtime', 'Network'])
			await this.send(domain + '.enable');
	}

	resize(width, height) {
		return this.send('Emulation.setDeviceMetricsOverride',
				 { width, height, deviceScaleFactor: 1, mobile: false });
	}

	async load(method, params) {
		const loaded = new Promise(resolve => this.loaded = resolve);

		await this.send(method, params);
		await loaded;
		await this.settle();
	}

	open(path) {
		this.url = 'file://' + path;
		return this.load('Page.navigate', { url: this.url });
	}

	async address() {
		const { entries, currentIndex } = await this.send('Page.getNavigationHistory');

		return entries[currentIndex].url;
	}

	reload() {
		return this.load('Page.reload');
	}

	// Runs a function in the page.
	async ask(question, ...args) {
		const { result, exceptionDetails } = await this.send('Runtime.evaluate', {
			expression: `(${question})(...${JSON.stringify(args)})`,
			returnByValue: true, awaitPromise: true,
		});

		if (exceptionDetails)
			throw new Error(result.description);
		return result.value;
	}

	settle() {
		return this.ask(() => new Promise(done =>
			requestAnimationFrame(() => requestAnimationFrame(done))));
	}

	mouse(type, { x, y, width, height }, more) {
		return this.send('Input.dispatchMouseEvent',
				 { type, x: x + width / 2, y: y + height / 2, ...more });
	}

	hover(box) {
		return this.mouse('mouseMoved', box);
	}

	async click(box) {
		for (const type of ['mousePressed', 'mouseReleased'])
			await this.mouse(type, box, { button: 'left', clickCount: 1 });
	}

	type(text) {
		return this.send('Input.insertText', { text });
	}

	async press(key) {
		for (const type of ['rawKeyDown', 'keyUp'])
			await this.send('Input.dispatchKeyEvent', { type, key });
	}

	async screenshot() {
		return Buffer.from((await this.send('Page.captureScreenshot')).data, 'base64');
	}

	async close() {
		this.closing = true;
		this.sessionId = undefined;
		this.send('Browser.close');
		await once(this.child, 'close');
	}
}

module.exports = { Chromium };
