// The card in the middle of the page, which shows progress and says what went wrong.

import { find } from "./elements.js";

const card = find("card", HTMLElement);
const headline = find("headline", HTMLElement);
const detail = find("detail", HTMLElement);
const progress = find("progress", HTMLProgressElement);
const action = find("action", HTMLButtonElement);

/**
 * @param {string} title
 * @param {string} text
 * @param {{ label: string, run: () => void }} [button]
 */
export function showMessage(title, text, button) {
	headline.textContent = title;
	detail.textContent = text;
	action.textContent = button?.label ?? "";
	action.onclick = button?.run ?? null;
	action.hidden = !button;
	progress.hidden = true;
	card.hidden = false;
}

/**
 * @param {string} title
 * @param {string} [text]
 * @param {number} [share] From 0 to 1, if it is known.
 */
export function showProgress(title, text = "", share) {
	showMessage(title, text);
	progress.hidden = false;
	if (share === undefined) progress.removeAttribute("value");
	else progress.value = share;
}

export function hideCard() {
	card.hidden = true;
}

/** Waits until the card has been painted, before work that holds up the page. A hidden page paints nothing. */
export function painted() {
	return new Promise((resolve) => (document.hidden ? resolve(null) : requestAnimationFrame(() => setTimeout(resolve))));
}
