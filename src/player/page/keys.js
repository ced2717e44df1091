// The keyboard. The technique gets the keys that it reads, and the page's shortcuts get the rest.

import { isOffered } from "./pointers.js";

/** The keys whose names in `@jess/input` are not their `KeyboardEvent.code`. */
const NAMES = new Map([
	["ShiftLeft", "Shift"],
	["ShiftRight", "Shift"],
	["NumpadEnter", "Enter"],
	["Equal", "Equals"],
	["Backquote", "Backtick"],
	["BracketLeft", "OpenBracket"],
	["BracketRight", "CloseBracket"],
]);

/**
 * A letter or digit goes by its label, so that `W` is W on any layout. Other keys go by their place on a US keyboard.
 *
 * @param {KeyboardEvent} event
 */
function nameOf({ key, code }) {
	if (/^[a-z0-9]$/i.test(key)) return key.toUpperCase();
	return NAMES.get(code) ?? code.replace(/^(Key|Digit)/, "");
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./controls.js").Use} use
 * @param {Map<string, () => void>} shortcuts
 */
export function followKeys(canvas, use, shortcuts) {
	/** @type {Map<string, string>} What the technique holds, by the code of the key. */
	const held = new Map();

	/** @param {string} code */
	function release(code) {
		const name = held.get(code);
		held.delete(code);
		if (name && ![...held.values()].includes(name)) use((player) => player.press(name, false));
	}

	canvas.addEventListener("keydown", (event) => {
		const name = nameOf(event);
		let action = event.ctrlKey || event.metaKey ? undefined : shortcuts.get(name);
		use((player) => {
			if (!isOffered(event) || !player.takes(name)) return;
			event.preventDefault();
			action = undefined;
			if (held.has(event.code)) return;
			held.set(event.code, name);
			player.press(name, true);
		});
		if (action) event.preventDefault();
		if (!event.repeat) action?.();
	});
	canvas.addEventListener("keyup", (event) => release(event.code));
	// The canvas will not hear of what is let go while something else has the focus.
	canvas.addEventListener("blur", () => [...held.keys()].forEach(release));
}
