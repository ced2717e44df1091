// Starts the player, opens files in it, and draws its frames.
//
// `data-state` on the body says where the page stands: loading, drawing, resting, empty or failed.

import { hideCard, painted, showMessage, showProgress } from "./card.js";
import { fillControls } from "./controls.js";
import { checkSize, download } from "./download.js";
import { find } from "./elements.js";
import { followKeys } from "./keys.js";
import instantiate, { Player } from "./player.js";
import { followPointers } from "./pointers.js";
import { PictureSize } from "./size.js";

/** The most that `?frames=` may ask for. */
const MOST_FRAMES = 1_000_000;

const canvas = find("picture", HTMLCanvasElement);
const panel = find("panel", HTMLElement);
const pauseButton = find("pause", HTMLButtonElement);
const chooser = find("chooser", HTMLInputElement);
const size = new PictureSize(canvas, find("resolution", HTMLSelectElement));
const address = new URLSearchParams(location.search);

/**
 * @typedef {object} Running
 * @property {Player} player
 * @property {File} file
 * @property {boolean} isPaused
 * @property {number} revision The player's, when the controls were made.
 * @property {number} frames How many have been drawn.
 * @property {number} steps How many of the first frames are fixed steps.
 * @property {boolean} isShown Whether the GPU has finished the first frame.
 * @property {Set<string>} warnings Those that have been shown.
 */

/** @type {Running | undefined} */
let running;
/** Files are opened one after another. The first in line is the player itself. */
let opening = Promise.resolve();
/** Whether no file can be opened: the player has yet to start, or has stopped in the middle of a call. */
let isBroken = true;

/** @param {string} state */
function setState(state) {
	if (document.body.dataset.state !== state) document.body.dataset.state = state;
}

/** @param {unknown} error */
function explain(error) {
	const text = error instanceof Error ? error.message : String(error);
	return text.charAt(0).toUpperCase() + text.slice(1);
}

function stop() {
	const player = running?.player;
	running = undefined;
	panel.hidden = true;
	if (!isBroken) player?.free();
}

/**
 * @param {string} title
 * @param {string} text
 * @param {{ label: string, run: () => void }} [button]
 */
function fail(title, text, button) {
	stop();
	setState("failed");
	showMessage(title, text, button);
}

/** @param {unknown} error */
function crash(error) {
	// A panic is reported before the trap that follows it, and says more.
	if (isBroken) return;
	isBroken = true;
	const cause = error instanceof WebAssembly.RuntimeError ? "It may have run out of memory." : explain(error);
	fail("The player has stopped", cause, { label: "Reload", run: () => location.reload() });
}

/**
 * The player throws its own errors as strings. Anything else has interrupted it, and it cannot go on.
 *
 * @type {import("./controls.js").Use}
 */
function use(change) {
	if (!running) return;
	const { player, file } = running;
	try {
		change(player);
	} catch (error) {
		if (typeof error !== "string") crash(error);
		else fail("The picture cannot be drawn", explain(error), { label: "Try again", run: () => open(file) });
	}
}

/** @param {File} file */
function open(file) {
	opening = opening.then(() => (isBroken ? undefined : load(file)));
}

/**
 * A file that cannot be opened leaves the last one running.
 *
 * @param {File} file
 */
async function load(file) {
	setState("loading");
	showProgress(`Opening ${file.name}`);
	await painted();
	try {
		checkSize(file.size);
		const player = await Player.open(canvas, new Uint8Array(await file.arrayBuffer()), ...size.now());
		stop();
		const steps = Math.min(Math.ceil(Number(address.get("frames"))) || 0, MOST_FRAMES);
		running = { player, file, isPaused: false, revision: 0, frames: 0, steps, isShown: false, warnings: new Set() };
		pause(steps > 0);
		showProgress("Compiling the shaders");
	} catch (error) {
		if (error instanceof WebAssembly.RuntimeError) return crash(error);
		const button = running ? { label: "Close", run: hideCard } : { label: "Open a file", run: () => chooser.click() };
		showMessage(`Cannot open ${file.name}`, explain(error), button);
		setState(running ? "drawing" : "failed");
	}
}

/** @param {boolean} isPaused */
function pause(isPaused) {
	if (!running) return;
	running.isPaused = isPaused;
	pauseButton.textContent = isPaused ? "Play" : "Pause";
	use((player) => player.pause(isPaused));
}

/** @param {Running} shown */
function showControls(shown) {
	/** @type {import("./controls.js").Description} */
	const description = JSON.parse(shown.player.describe());
	shown.revision = shown.player.revision;
	document.title = description.name;
	find("name", HTMLElement).textContent = description.name;
	fillControls(find("controls", HTMLElement), description, use);
	panel.hidden = address.has("no-ui");
	const warnings = description.warnings.filter((warning) => !shown.warnings.has(warning));
	for (const warning of warnings) shown.warnings.add(warning);
	if (warnings.length > 0) {
		showMessage("The picture may be wrong", warnings.map(explain).join("\n\n"), { label: "Close", run: hideCard });
	}
}

/**
 * @param {Running} shown
 * @param {number} milliseconds
 */
function drawFrame(shown, milliseconds) {
	const { player } = shown;
	if (shown.frames < shown.steps) player.stepTo(shown.frames / 60);
	if (!shown.isShown && shown.frames > 0) {
		// The first frame waits for every shader. The clock starts once it is there.
		if (player.isBusy) return;
		shown.isShown = true;
		player.interrupt();
		hideCard();
		setState("drawing");
		canvas.focus();
	}
	if (player.draw(...size.settled(milliseconds))) shown.frames += 1;
	if (!shown.isShown || document.body.dataset.state === "loading") return;
	if (shown.revision !== player.revision) showControls(shown);
	pauseButton.hidden = !(player.runs || shown.isPaused);
	setState(player.isBusy || player.isDue || shown.frames < shown.steps ? "drawing" : "resting");
}

/** @param {number} milliseconds */
function animate(milliseconds) {
	requestAnimationFrame(animate);
	use(() => running && drawFrame(running, milliseconds));
}

function listen() {
	const togglePause = () => pause(!running?.isPaused);
	const restart = () => use((player) => player.restart());
	const reset = () =>
		use((player) => {
			player.reset();
			if (running) showControls(running);
		});
	const toggleFullscreen = () =>
		document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
	const buttons = { pause: togglePause, restart, reset, fullscreen: toggleFullscreen, browse: () => chooser.click() };
	for (const [id, run] of Object.entries(buttons)) {
		find(id, HTMLButtonElement).onclick = (event) => {
			run();
			// After a click, the keys are the picture's again. Whoever pressed the button by key keeps their place.
			if (event.detail > 0) canvas.focus();
		};
	}
	find("fullscreen", HTMLElement).hidden = !document.fullscreenEnabled;
	find("drawer", HTMLDetailsElement).open = innerWidth > 900;
	followPointers(canvas, use);
	followKeys(canvas, use, new Map(Object.entries({ Space: togglePause, R: restart })));

	const openFirst = (/** @type {FileList | null | undefined} */ files) => files?.[0] && open(files[0]);
	chooser.onchange = () => {
		openFirst(chooser.files);
		chooser.value = "";
	};
	addEventListener("dragover", (event) => event.preventDefault());
	addEventListener("drop", (event) => {
		event.preventDefault();
		openFirst(event.dataTransfer?.files);
	});
	addEventListener("visibilitychange", () => use((player) => player.interrupt()));
	addEventListener("error", (event) => event.error && crash(event.error));
}

async function start() {
	if (!("gpu" in navigator)) {
		const advice = isSecureContext
			? "Open it in a current Chrome, Edge, Firefox or Safari. On Linux, a browser may need WebGPU turned on."
			: "A browser offers WebGPU only to pages that come over HTTPS, or from localhost.";
		return fail("This page needs WebGPU, which is not available here", advice);
	}
	setState("loading");
	showProgress("Downloading");
	const megabytes = (/** @type {number} */ bytes) => (bytes / 1e6).toFixed(1);
	const [code, built] = await download(["player_bg.wasm", "technique.jess"], (received, total) => {
		const text = total ? `${megabytes(received)} of ${megabytes(total)} MB` : `${megabytes(received)} MB`;
		showProgress("Downloading", text, total ? received / total : undefined);
	});
	if (!code) throw new Error("the server does not have player_bg.wasm");
	// The bytes are handed over, since a host may not know the media type that streaming insists on.
	await instantiate({ module_or_path: await code.arrayBuffer() });
	isBroken = false;
	requestAnimationFrame(animate);
	if (built) return load(new File([built], "technique.jess"));
	setState("empty");
	showMessage("Drop a .jess file here", "The command jess build makes one.", {
		label: "Open a file",
		run: () => chooser.click(),
	});
}

listen();
opening = start().catch((error) =>
	fail("The page could not be loaded", explain(error), { label: "Reload", run: () => location.reload() }),
);
