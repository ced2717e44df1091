// The panel's controls: one row for each parameter, the animation and the variant.

import { make } from "./elements.js";

/**
 * @typedef {object} Parameter
 * @property {string} name Its full name, such as `bloom/strength`.
 * @property {number[]} numbers A matrix's are by columns.
 * @property {number} rows
 * @property {boolean} isWhole
 * @property {boolean} isColor
 * @property {number | null} min
 * @property {number | null} max
 *
 * @typedef {object} Description What `Player.describe` gives.
 * @property {string} name
 * @property {Parameter[]} parameters
 * @property {string[]} animations
 * @property {string | null} animation
 * @property {string[]} variants
 * @property {string | null} variant
 * @property {string[]} warnings
 *
 * @typedef {(change: (player: import("./player.js").Player) => void) => void} Use Changes the player, if one is running.
 *
 * @typedef {object} Editor What the inputs of one parameter share.
 * @property {Parameter} parameter
 * @property {(source: HTMLInputElement) => void} changed Sends the numbers on, and updates every other input.
 * @property {Map<HTMLInputElement, () => void>} updates
 */

/**
 * Replaces the controls. A group starts closed, unless it was open or is the only one.
 *
 * @param {HTMLElement} container
 * @param {Description} description
 * @param {Use} use
 */
export function fillControls(container, { parameters, animations, animation, variants, variant }, use) {
	const opened = Array.from(container.querySelectorAll("[open] > summary"), (summary) => summary.textContent);
	const rows = [
		...menu("animation", animations, animation, (name) => use((player) => player.play(name))),
		...menu("variant", variants, variant, (name) => use((player) => player.setVariant(name))),
	];
	/** @type {Map<string, HTMLDetailsElement>} */
	const groups = new Map();
	for (const parameter of parameters) {
		const slash = parameter.name.indexOf("/");
		const element = row(parameter.name.slice(slash + 1), make("div", {}, ...parameterLines(parameter, use)));
		if (slash < 0) {
			rows.push(element);
			continue;
		}
		const name = parameter.name.slice(0, slash);
		const group = groups.get(name) ?? make("details", { open: opened.includes(name) }, make("summary", {}, name));
		groups.set(name, group);
		group.append(element);
	}
	if (groups.size === 1) for (const only of groups.values()) only.open = true;
	container.replaceChildren(...rows, ...groups.values());
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @returns {HTMLElement}
 */
function row(label, control) {
	return make("div", { className: "row" }, make("span", {}, label), control);
}

/**
 * @param {string} label
 * @param {string[]} names
 * @param {string | null} chosen
 * @param {(name: string | undefined) => void} choose
 */
function menu(label, names, chosen, choose) {
	if (names.length === 0) return [];
	const options = names.map((name) => make("option", { selected: name === chosen }, name));
	const select = make("select", { ariaLabel: label }, make("option", {}, "none"), ...options);
	select.onchange = () => choose(names[select.selectedIndex - 1]);
	return [row(label, select)];
}

/**
 * @param {Parameter} parameter
 * @param {Use} use
 */
function parameterLines(parameter, use) {
	const { name, numbers, rows, isWhole, isColor, min, max } = parameter;
	/** @type {Editor} */
	const editor = {
		parameter,
		updates: new Map(),
		changed(source) {
			use((player) => player.setParameter(name, Float64Array.from(numbers)));
			for (const [input, update] of editor.updates) if (input !== source) update();
		},
	};
	const line = (/** @type {HTMLElement[]} */ inputs) => make("div", { className: "line" }, ...inputs);
	const indices = [...numbers.keys()];
	const fields = (/** @type {number[]} */ chosen) => chosen.map((index) => field(editor, index));
	if (rows < numbers.length) {
		return indices.slice(0, rows).map((first) => line(fields(indices.filter((index) => index % rows === first))));
	}
	if (isColor && !isWhole && rows > 2) return [line([picker(editor), ...fields(indices)])];
	if (min === null || max === null) return [line(fields(indices))];
	// A parameter cannot be a Bool, so this is how a script asks for a switch.
	if (isWhole && min === 0 && max === 1) return [line(indices.map((index) => checkbox(editor, index)))];
	return indices.map((index) => line([slider(editor, index, min, max), field(editor, index)]));
}

/**
 * Makes an input that `show` fills from the parameter's numbers, and `take` copies back to them.
 *
 * @param {Editor} editor
 * @param {Partial<HTMLInputElement>} properties
 * @param {(input: HTMLInputElement) => void} show
 * @param {(input: HTMLInputElement) => void} take
 */
function bind(editor, properties, show, take) {
	const input = make("input", { ariaLabel: editor.parameter.name, ...properties });
	show(input);
	editor.updates.set(input, () => show(input));
	input.oninput = () => {
		take(input);
		editor.changed(input);
	};
	// Once the typing is over, the field shows the number that took effect.
	input.onchange = () => show(input);
	return input;
}

/**
 * @param {Editor} editor
 * @param {number} index
 */
function field(editor, index) {
	const { numbers, isWhole, min, max } = editor.parameter;
	const largest = isWhole ? 2 ** 31 - 1 : 3e38;
	return bind(
		editor,
		{ type: "number", step: isWhole ? "1" : "any" },
		(input) => {
			input.valueAsNumber = isWhole ? numbers[index] : Number(numbers[index].toPrecision(6));
		},
		({ valueAsNumber: typed }) => {
			if (Number.isNaN(typed)) return;
			const kept = Math.min(Math.max(typed, min ?? -largest), max ?? largest);
			numbers[index] = isWhole ? Math.round(kept) : kept;
		},
	);
}

/**
 * @param {Editor} editor
 * @param {number} index
 * @param {number} min
 * @param {number} max
 */
function slider(editor, index, min, max) {
	const { numbers, isWhole } = editor.parameter;
	const isLogarithmic = min > 0 && max / min >= 100;
	const [toPlace, toNumber] = isLogarithmic ? [Math.log, Math.exp] : [Number, Number];
	const step = isWhole && !isLogarithmic ? "1" : "any";
	return bind(
		editor,
		{ type: "range", min: String(toPlace(min)), max: String(toPlace(max)), step },
		(input) => {
			input.valueAsNumber = toPlace(Math.max(numbers[index], min));
		},
		(input) => {
			const number = toNumber(input.valueAsNumber);
			numbers[index] = isWhole ? Math.round(number) : number;
		},
	);
}

/**
 * @param {Editor} editor
 * @param {number} index
 */
function checkbox(editor, index) {
	const { numbers } = editor.parameter;
	return bind(
		editor,
		{ type: "checkbox" },
		(input) => {
			input.checked = numbers[index] !== 0;
		},
		(input) => {
			numbers[index] = Number(input.checked);
		},
	);
}

/**
 * The picker chooses hue and shade, in sRGB. The numbers are linear, and a colour brighter than white keeps its intensity.
 *
 * @param {Editor} editor
 */
function picker(editor) {
	const { numbers } = editor.parameter;
	const intensity = () => Math.max(1, ...numbers.slice(0, 3));
	return bind(
		editor,
		{ type: "color" },
		(input) => {
			const bytes = numbers.slice(0, 3).map((linear) => Math.round(255 * toSrgb(Math.max(linear, 0) / intensity())));
			input.value = `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
		},
		(input) => {
			const bytes = [1, 3, 5].map((start) => Number.parseInt(input.value.slice(start, start + 2), 16));
			numbers.splice(0, 3, ...bytes.map((byte) => toLinear(byte / 255) * intensity()));
		},
	);
}

/** @param {number} linear */
function toSrgb(linear) {
	return linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
}

/** @param {number} srgb */
function toLinear(srgb) {
	return srgb <= 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4;
}
