// Exports techniques, serves them on localhost, and opens them in Chromium. `run` sets the variables.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import sirv from "sirv";

export const { JESS_ROOT: root, JESS_PLAYER: player, JESS_WEB_OUTPUT: output } = process.env;

/** SwiftShader stands in for a GPU, and the browser keeps off the network. */
const FLAGS = [
	"--enable-unsafe-webgpu",
	"--enable-features=Vulkan",
	"--use-vulkan=swiftshader",
	"--use-webgpu-adapter=swiftshader",
	"--use-angle=swiftshader",
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-gpu-watchdog",
	"--disable-quic",
	"--disable-sync",
];

mkdirSync(output, { recursive: true });
const server = createServer(sirv(output, { dev: true })).listen(0, "127.0.0.1");
await once(server, "listening");
const browser = await chromium.launch({ executablePath: process.env.JESS_CHROMIUM, args: FLAGS });
after(async () => {
	await browser.close();
	server.close();
});

export function jess(...words) {
	execFileSync(process.env.JESS, words, { cwd: root, stdio: "pipe" });
}

/** Writes the folder that is served as `name`, and gives the path of its built file. */
export function exportAs(name, ...flags) {
	jess("build", ...flags, "--web", join(output, name));
	return join(output, name, "technique.jess");
}

/** Opens an export. `prepare` gets the page first, and the other options are Playwright's. */
export async function visit(test, path, { prepare, ...options } = {}) {
	const context = await browser.newContext({ viewport: { width: 192, height: 128 }, ...options });
	test.after(() => context.close());
	const page = await context.newPage();
	page.setDefaultTimeout(300_000);
	await prepare?.(page);
	await page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
	return page;
}

/** Waits until the page has nothing more to draw, and gives its state. */
export async function settle(page) {
	await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
	await page.waitForFunction(() => ["resting", "empty", "failed"].includes(document.body.dataset.state));
	return page.evaluate(() => document.body.dataset.state);
}

/** What the window shows once it has settled, without the panel. `file` keeps a copy. */
export async function picture(page, file) {
	if ((await settle(page)) !== "resting") throw new Error(await page.innerText("#card"));
	return snapshot(page, file);
}

export async function snapshot(page, file) {
	return PNG.sync.read(await page.screenshot({ path: file, style: "#panel, #card { visibility: hidden }" }));
}

export function readPicture(file) {
	return PNG.sync.read(readFileSync(file));
}

export function pixel({ width, data }, x, y) {
	const start = 4 * (y * width + x);
	return [...data.subarray(start, start + 3)];
}

/**
 * How far two pictures are apart, in steps of 255. `mean` is over all pixels. `worst` is that of the 8x8 patch whose
 * mean colours differ most, so that it lets noise pass, but not a missing part.
 */
export function difference(a, b) {
	if (a.width !== b.width || a.height !== b.height) throw new Error("the pictures differ in size");
	const patches = new Map();
	let total = 0;
	for (let y = 0; y < a.height; y++) {
		for (let x = 0; x < a.width; x++) {
			const [first, second] = [pixel(a, x, y), pixel(b, x, y)];
			for (const channel of [0, 1, 2]) {
				const patch = `${x >> 3} ${y >> 3} ${channel}`;
				patches.set(patch, (patches.get(patch) ?? 0) + first[channel] - second[channel]);
				total += Math.abs(first[channel] - second[channel]);
			}
		}
	}
	return { mean: total / (3 * a.width * a.height), worst: Math.max(...[...patches.values()].map(Math.abs)) / 64 };
}
