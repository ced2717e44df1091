// The page says how its loading goes, and why it cannot draw.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { exportAs, picture, pixel, player, root, settle, visit } from "./support.js";

const built = readFileSync(exportAs("loading", "tests/web/panel.jsl"));
const damaged = built.map((byte, index) => (index === built.length - 9 ? byte ^ 1 : byte));

function serving(response) {
	return { prepare: (page) => page.route("**/technique.jess", (route) => route.fulfill(response)) };
}

async function drop(page, name, bytes) {
	const dataTransfer = await page.evaluateHandle(
		([name, bytes]) => {
			const transfer = new DataTransfer();
			transfer.items.add(new File([new Uint8Array(bytes)], name));
			return transfer;
		},
		[name, [...bytes]],
	);
	await page.dispatchEvent("canvas", "drop", { dataTransfer });
}

async function failure(page) {
	await page.waitForFunction(() => document.body.dataset.state === "failed");
	return page.innerText("#card");
}

test("the player is under 2 MB compressed, and names no folder of its builder", (t) => {
	const files = readdirSync(player).map((name) => readFileSync(join(player, name)));
	const bytes = files.reduce((sum, file) => sum + gzipSync(file).length, 0);
	t.diagnostic(`${bytes} bytes with gzip`);
	assert.ok(bytes < 2e6);
	assert.ok(files.every((file) => !file.includes(`${root}/`) && !file.includes(`${homedir()}/.`)));
});

test("it shows how far the download has come", async (t) => {
	const prepare = async (page) => {
		const network = await page.context().newCDPSession(page);
		const conditions = { offline: false, latency: 0, downloadThroughput: 2e6, uploadThroughput: -1 };
		await network.send("Network.emulateNetworkConditions", conditions);
	};
	const page = await visit(t, "loading/", { prepare });
	await page.waitForFunction(() => {
		const { position, hidden } = document.querySelector("progress");
		return !hidden && position > 0 && position < 1 && /[\d.]+ of [\d.]+ MB/.test(document.body.textContent);
	});
	assert.equal(await settle(page), "resting");
	assert.equal(await page.isVisible("#card"), false);
});

test("a dropped file opens, and a bad one leaves it running", async (t) => {
	const page = await visit(t, "loading/", serving({ status: 404 }));
	assert.equal(await settle(page), "empty");
	await drop(page, "good.jess", built);
	assert.deepEqual(pixel(await picture(page), 5, 5), [255, 0, 0]);

	await drop(page, "<b>bad.jess", damaged);
	await page.waitForSelector("text=Cannot open <b>bad.jess");
	await page.click("#action");
	await page.focus("canvas");
	await page.keyboard.down("w");
	assert.deepEqual(pixel(await picture(page), 120, 5), [0, 255, 0]);
});

for (const [kind, body, cause] of [
	["altered", damaged, /damaged/],
	["cut short", built.subarray(0, 200), /cut short|damaged/],
	["a web page", "<!doctype html><title>Not found</title>", /not a built/],
]) {
	test(`it says so when the file is ${kind}`, async (t) => {
		const text = await failure(await visit(t, "loading/", serving({ body })));
		assert.match(text, /Cannot open technique.jess/);
		assert.match(text, cause);
	});
}

for (const [kind, script, message] of [
	["WebGPU", "delete Navigator.prototype.gpu", /needs WebGPU/],
	["adapter", "GPU.prototype.requestAdapter = async () => null", /offers no GPU/],
]) {
	test(`it says so when there is no ${kind}`, async (t) => {
		assert.match(await failure(await visit(t, "loading/", { prepare: (page) => page.addInitScript(script) })), message);
	});
}

test("a shader that the browser rejects is an error that names its pass", async (t) => {
	const spoilShaders = () => {
		const { createShaderModule } = GPUDevice.prototype;
		GPUDevice.prototype.createShaderModule = function (descriptor) {
			return createShaderModule.call(this, { ...descriptor, code: `${descriptor.code} nonsense` });
		};
	};
	const page = await visit(t, "loading/", { prepare: (page) => page.addInitScript(spoilShaders) });
	assert.match(await failure(page), /rejected pass "show".*nonsense/s);
});

test("a lost device is reported, and another can be opened", async (t) => {
	const page = await visit(t, "loading/");
	await settle(page);
	await page.evaluate(() => document.querySelector("canvas").getContext("webgpu").getConfiguration().device.destroy());
	assert.match(await failure(page), /device was lost/);
	await page.click("#action");
	assert.deepEqual(pixel(await picture(page), 5, 5), [255, 0, 0]);
});
