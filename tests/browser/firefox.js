// SPDX-License-Identifier: GPL-2.0
// Drives one page of a headless Firefox over Marionette, as chromium.js does its own.
'use strict';

const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const net = require('net');
const { setTimeout: sleep } = require('timers/promises');

const PREFERENCES = {
	'marionette.port': 0, // any free one, which it writes into the profile
	'network.dns.disabled': true,
	'network.trr.mode': 5,
	'network.captive-portal-service.enabled': false,
	'network.connectivity-service.enabled': false,
	'app.normandy.enabled': false,
	'app.update.disabledForTesting': true,
	'datareporting.policy.dataSubmissionEnabled': false,
	'datareporting.healthreport.uploadEnabled': false,
	'dom.push.connection.enabled': false,
	'extensions.update.enabled': false,
	'media.gmp-manager.updateEnabled': false,
	'browser.region.update.enabled': false,
	'browser.newtabpage.enabled': false,
	'dom.ipc.processPrelaunch.enabled': false,
	'general.smoothScroll': false,
	'widget.gtk.overlay-scrollbars.enabled': true,
};

// As WebDriver numbers them.
const KEYS = { Tab: '\ue004', Enter: '\ue006', Escape: '\ue00c', ArrowLeft: '\ue012',
	       ArrowUp: '\ue013', ArrowRight: '\ue014', ArrowDown: '\ue015' };

class Firefox {
	constructor(directory) {
		fs.mkdirSync(directory);
		fs.writeFileSync(directory + '/user.js', Object.entries(PREFERENCES)
			.map(([name, value]) => `user_pref("${name}", ${value});\n`).join(''));
		this.child = spawn(process.env.FIREFOX || 'firefox-esr',
				   ['--headless', '--marionette', '--no-remote', '--profile', directory],
				   { stdio: ['ignore', 'ignore', 'pipe'],
				     env: { ...process.env, HOME: directory } });
		this.portFile = directory + '/MarionetteActivePort';
		this.calls = new Map();
		this.serial = 0;
		this.faults = []; // exceptions after loading; a dialog fails the next command

		let log = '';
		this.child.stderr.on('data', data => log += data);
		this.child.on('exit', status => {
			if (!this.closing)
				throw new Error(`Firefox left with ${status}:\n${log}`);
		});
	}

	// Each message is its length in bytes, a colon, and JSON.
	receive(data) {
		for (this.rest = Buffer.concat([this.rest, data]); ;) {
			const start = this.rest.indexOf(':') + 1;
			const end = start + parseInt(this.rest.subarray(0, start));

			if (!start || end > this.rest.length)
				return;
			const message = JSON.parse(this.rest.subarray(start, end));

			this.rest = this.rest.subarray(end);
			if (Array.isArray(message))
				this.calls.get(message[1])(message[3], message[2]);
		}
	}

	send(method, params = {}) {
		const id = ++this.serial, text = JSON.stringify([0, id, method, params]);

		this.socket.write(`${Buffer.byteLength(text)}:${text}`);
		return new Promise((resolve, reject) => this.calls.set(id, (result, error) =>
			error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result)));
	}

	async start() {
		let port;

		while (!(port = fs.existsSync(this.portFile) && Number(fs.readFileSync(this.portFile))))
			await sleep(50);
		this.rest = Buffer.alloc(0);
		this.socket = net.connect(port, '127.0.0.1').on('data', data => this.receive(data));
		await once(this.socket, 'data');
		await this.send('WebDriver:NewSession', { timeouts: { script: 600000 } });
		await this.send('WebDriver:Navigate', { url: 'about:blank' });
	}

	// It sizes the window, with its frame.
	async resize(width, height) {
		const [left, top] = await this.ask(() => [outerWidth - innerWidth, outerHeight - innerHeight]);

		await this.send('WebDriver:SetWindowRect', { width: width + left, height: height + top });
		while (!await this.ask(width => innerWidth === width, width))
			await sleep(10);
	}

	async load(method, params) {
		await this.send(method, params);
		await this.ask(() => {
			window.faults = [];
			addEventListener('error', event => window.faults.push(event.message));
		});
		await this.settle();
	}

	open(path) {
		return this.load('WebDriver:Navigate', { url: 'file://' + path });
	}

	async address() {
		return (await this.send('WebDriver:GetCurrentURL')).value;
	}

	reload() {
		return this.load('WebDriver:Refresh');
	}

	// Runs a function in the page.
	async ask(question, ...args) {
		const { value: [answer, faults] } = await this.send('WebDriver:ExecuteScript', {
			script: `return Promise.resolve((${question})(...${JSON.stringify(args)}))
				.then(answer => [answer, window.faults?.splice(0) || []])`,
			args: [],
		});

		this.faults.push(...faults);
		return answer;
	}

	settle() {
		return this.ask(() => new Promise(done =>
			requestAnimationFrame(() => requestAnimationFrame(done))));
	}

	act(type, actions) {
		return this.send('WebDriver:PerformActions', { actions: [{ type, id: type, actions }] });
	}

	hover({ x, y, width, height }, ...more) {
		return this.act('pointer', [{ type: 'pointerMove', x: Math.round(x + width / 2),
					      y: Math.round(y + height / 2) }, ...more]);
	}

	click(box) {
		return this.hover(box, { type: 'pointerDown', button: 0 }, { type: 'pointerUp', button: 0 });
	}

	type(keys) {
		return this.act('key', [...keys].flatMap(value =>
			[{ type: 'keyDown', value }, { type: 'keyUp', value }]));
	}

	press(key) {
		return this.type(KEYS[key] || key);
	}

	async screenshot() {
		return Buffer.from((await this.send('WebDriver:TakeScreenshot', { full: false })).value,
				   'base64');
	}

	async close() {
		this.closing = true;
		this.socket?.destroy();
		this.child.kill();
		await once(this.child, 'close');
	}
}

module.exports = { Firefox };
