// The mouse, pens and fingers. The technique gets what it reads, and the camera gets the rest.

/** @import { Player } from "./player.js" */

/** Each button's name in `@jess/input`, by its bit in `PointerEvent.buttons`. */
const BUTTONS = /** @type {const} */ ([
	[1, "MouseLeft"],
	[2, "MouseRight"],
	[4, "MouseMiddle"],
]);
/** By `WheelEvent.deltaMode`: how many pixels, lines or pages make a notch. */
const PER_NOTCH = [100, 3, 1];
/** One notch of the wheel magnifies by this much. */
const NOTCH_ZOOM = 1.15;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./controls.js").Use} use
 */
export function followPointers(canvas, use) {
	/** @type {Map<number, PointerEvent>} The latest event of each pointer that is down. */
	const down = new Map();
	/** @type {Set<string>} The buttons that the technique holds. */
	const taken = new Set();
	/** @type {PointerEvent | undefined} The last event that the technique's cursor followed. */
	let cursor;
	let buttons = 0;

	/**
	 * @param {Player} player
	 * @param {PointerEvent} event
	 */
	function point(player, event) {
		const [across, along] = [canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight];
		const from = cursor && isOffered(event) ? cursor : event;
		const [right, below] = [event.clientX - from.clientX, event.clientY - from.clientY];
		player.point(event.clientX * across, event.clientY * along, right * across, below * along);
		cursor = event;
	}

	/**
	 * A second button of a mouse makes no `pointerdown`, so presses are found by comparing the buttons.
	 *
	 * @param {Player} player
	 * @param {PointerEvent} event
	 * @param {number} held
	 */
	function hold(player, event, held) {
		for (const [bit, name] of BUTTONS) {
			if (held & bit & ~buttons && isOffered(event) && player.takes(name)) {
				taken.add(name);
				player.press(name, true);
			} else if (!(held & bit) && taken.delete(name)) {
				player.press(name, false);
			}
		}
		buttons = held;
	}

	/**
	 * @param {Player} player
	 * @param {PointerEvent} before
	 * @param {PointerEvent} event
	 */
	function moveCamera(player, before, event) {
		const right = (event.clientX - before.clientX) / canvas.clientHeight;
		const below = (event.clientY - before.clientY) / canvas.clientHeight;
		const other = [...down.values()].find((finger) => finger.pointerId !== event.pointerId);
		if (other) {
			const spread = (/** @type {PointerEvent} */ finger) =>
				Math.max(1, Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY));
			player.zoom(Math.log(spread(event) / spread(before)) / Math.log(NOTCH_ZOOM));
			// If one finger is the technique's, two have to do its job.
			if (player.takes("MouseLeft")) player.orbit(right / 2, below / 2);
			else player.pan(right / 2, below / 2);
		} else if (right !== 0 || below !== 0) {
			if (event.buttons === 1 && !event.shiftKey) player.orbit(right, below);
			else player.pan(right, below);
		}
	}

	/** @param {PointerEvent} event */
	function follow(event) {
		const before = down.get(event.pointerId);
		if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
		if (event.type === "pointerup" || event.type === "pointercancel") down.delete(event.pointerId);
		else if (before || event.type === "pointerdown") down.set(event.pointerId, event);
		use((player) => {
			// A second finger makes it a gesture, which is the camera's until every finger is up.
			if (down.size > 1) hold(player, event, 0);
			const isGesture = event.pointerType === "touch" && event.type !== "pointerdown" && buttons === 0;
			if (event.isPrimary && down.size <= 1 && !isGesture) {
				if (event.type !== "pointercancel") point(player, event);
				hold(player, event, down.has(event.pointerId) ? event.buttons : 0);
			}
			if (before && event.type === "pointermove" && taken.size === 0) moveCamera(player, before, event);
		});
	}

	for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
		canvas.addEventListener(type, follow);
	}
	canvas.addEventListener("pointerleave", () => {
		cursor = undefined;
	});
	canvas.addEventListener("contextmenu", (event) => event.preventDefault());
	canvas.addEventListener(
		"wheel",
		(event) =>
			use((player) => {
				event.preventDefault();
				const notches = -event.deltaY / PER_NOTCH[event.deltaMode];
				if (player.takesWheel && isOffered(event)) player.turnWheel(notches);
				else player.zoom(notches);
			}),
		{ passive: false },
	);
}

/**
 * Holding Alt, Control or Command keeps an event from the technique.
 *
 * @param {MouseEvent | KeyboardEvent} event
 */
export function isOffered(event) {
	return !(event.altKey || event.ctrlKey || event.metaKey);
}
