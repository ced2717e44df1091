// The page follows its user and its window.

import assert from "node:assert/strict";
import test from "node:test";
import { difference, exportAs, picture, pixel, settle, snapshot, visit } from "./support.js";

exportAs("panel", "tests/web/panel.jsl");
exportAs("clock", "tests/web/clock.jsl");
exportAs("scene", "@jess/techniques/standard");

const WIDE = { viewport: { width: 960, height: 320 } };

/** Puts fingers down at the first list of points, moves them through the others, and lifts them. */
async function touch(page, ...moments) {
	const device = await page.context().newCDPSession(page);
	for (const [index, points] of moments.entries()) {
		const touchPoints = points.map(([x, y], id) => ({ x, y, id }));
		await device.send("Input.dispatchTouchEvent", { type: index ? "touchMove" : "touchStart", touchPoints });
	}
	return () => device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

async function drag(page, [x, y], [toX, toY]) {
	await page.mouse.move(x, y);
	await page.mouse.down();
	await page.mouse.move(toX, toY, { steps: 2 });
	await page.mouse.up();
}

test("controls set parameters, and Reset takes them back", async (t) => {
	const page = await visit(t, "panel/", WIDE);
	const shown = async () => {
		const drawn = await picture(page);
		return [pixel(drawn, 100, 9), pixel(drawn, 300, 9)].flat();
	};
	assert.deepEqual(await shown(), [255, 0, 0, 0, 0, 255]);
	await page.fill("[type=range]", "0.5");
	await page.fill("[type=color]", "#40c000");
	assert.deepEqual(await shown(), [188, 0, 0, 0x40, 0xc0, 0]);
	assert.equal(await page.locator("[type=number]").first().inputValue(), "0.5");
	await page.locator("[type=number]").first().fill("-7");
	assert.equal((await shown())[0], 0);
	await page.click("#reset");
	assert.deepEqual(await shown(), [255, 0, 0, 0, 0, 255]);
});

test("a menu plays the scene's animation, where the technique draws the scene", async (t) => {
	const [page, sceneless] = [await visit(t, "scene/", WIDE), await visit(t, "panel/", WIDE)];
	const rest = await picture(page);
	await page.getByLabel("animation").selectOption({ index: 1 });
	await page.waitForSelector("#pause");
	while (difference(await snapshot(page), rest).worst < 20);
	await page.click("#reset");
	assert.equal(difference(await picture(page), rest).worst, 0);
	await settle(sceneless);
	assert.equal(await sceneless.getByLabel("animation").count(), 0);
});

test("names from the file stay text", async (t) => {
	const page = await visit(t, "panel/", WIDE);
	await settle(page);
	assert.equal(await page.innerText("#name"), "<img src=x onerror=alert(1)>");
	assert.match(await page.innerText("#controls"), /<b>level<i>/);
	assert.equal(await page.locator("img, b, i").count(), 0);
});

test("the technique gets the keys, the mouse and a finger", async (t) => {
	const page = await visit(t, "panel/?no-ui", { deviceScaleFactor: 2, hasTouch: true });
	const at = async (x, y) => pixel(await picture(page), 2 * x, 2 * y);
	assert.deepEqual(await at(120, 9), [0, 0, 0]);
	await page.keyboard.down("w");
	assert.deepEqual(await at(120, 9), [0, 255, 0]);
	await page.keyboard.up("w");
	assert.deepEqual(await at(120, 9), [0, 0, 0]);

	await page.mouse.move(110, 90);
	await page.mouse.down();
	assert.deepEqual(await at(110, 90), [255, 0, 255]);
	await page.mouse.up();
	assert.deepEqual(await at(110, 90), [0, 0, 0]);

	const lift = await touch(page, [[20, 20]], [[120, 60]]);
	assert.deepEqual(await at(120, 60), [255, 0, 255]);
	await lift();
	assert.deepEqual(await at(120, 60), [0, 0, 0]);
});

test("a finger orbits as the mouse does, and a pinch zooms as the wheel does", async (t) => {
	const [mouse, fingers] = [await visit(t, "scene/?no-ui"), await visit(t, "scene/?no-ui", { hasTouch: true })];
	let before = await picture(mouse);
	await settle(fingers);
	const check = async () => {
		const now = await picture(mouse);
		const [moved, apart] = [difference(now, before).mean, difference(now, await picture(fingers)).mean];
		assert.ok(moved > 3 && apart < moved / 10, `the mouse changed ${moved}, and the fingers are ${apart} from it`);
		before = now;
	};
	await drag(mouse, [60, 60], [100, 70]);
	await (await touch(fingers, [[60, 60]], [[100, 70]]))();
	await check();

	const apart = (notches) => [-40, 40].map((reach) => [96 + reach * 1.15 ** notches, 64]);
	const pinch = Array.from({ length: 16 }, (_, moment) => apart(moment / 5));
	await mouse.mouse.wheel(0, -300);
	await (await touch(fingers, ...pinch))();
	await check();
});

test("the picture has a pixel for each of the display's, at any size", async (t) => {
	const page = await visit(t, "panel/?no-ui", { deviceScaleFactor: 2 });
	for (const [width, height] of [
		[192, 128],
		[300, 90],
	]) {
		await page.setViewportSize({ width, height });
		await page.waitForFunction((wanted) => document.querySelector("canvas").width === wanted, 2 * width);
		const drawn = await picture(page);
		const stripes = [4, 3, 2, 1].map((back) => pixel(drawn, 2 * width - back, 2 * height - 1)[0]);
		assert.deepEqual(stripes, [0, 255, 0, 255]);
	}
});

test("resizing frees the targets of earlier sizes", async (t) => {
	const countTextures = () => {
		const [{ createTexture }, { destroy }] = [GPUDevice.prototype, GPUTexture.prototype];
		window.textures = new Set();
		GPUDevice.prototype.createTexture = function (descriptor) {
			const texture = createTexture.call(this, descriptor);
			window.textures.add(texture);
			return texture;
		};
		GPUTexture.prototype.destroy = function () {
			window.textures.delete(this);
			destroy.call(this);
		};
	};
	const page = await visit(t, "scene/?no-ui", { prepare: (page) => page.addInitScript(countTextures) });
	const counts = [];
	for (let width = 200; width < 207; width++) {
		await page.setViewportSize({ width, height: 100 });
		await page.waitForFunction((wanted) => document.querySelector("canvas").width === wanted, width);
		assert.equal(await settle(page), "resting");
		counts.push(await page.evaluate(() => window.textures.size));
	}
	assert.equal(counts.at(-1), counts.at(-3), `${counts}`);
});

test("time runs, pauses and restarts", async (t) => {
	const page = await visit(t, "clock/?no-ui");
	await page.waitForFunction(() => document.body.dataset.state === "drawing");
	while (pixel(await snapshot(page), 5, 5)[0] < 10);
	await page.keyboard.press("Space");
	const paused = pixel(await picture(page), 5, 5);
	await page.waitForTimeout(200);
	assert.deepEqual(pixel(await picture(page), 5, 5), paused);
	await page.keyboard.press("r");
	assert.deepEqual(pixel(await picture(page), 5, 5), [0, 255, 0]);
});
