// Fetching the player and the built file, with progress.

/** The player's memory is 4 GiB, and has to hold a file as well as its decoded images. */
const MOST_BYTES = 2 ** 30;

/** @param {number} bytes */
export function checkSize(bytes) {
	if (bytes > MOST_BYTES) throw new Error("it is over 1 GiB, which is the most that the player opens");
}

/**
 * Fetches files that lie beside the page, all at once. One that the server does not have gives `null`.
 *
 * @param {string[]} names
 * @param {(received: number, total: number | undefined) => void} report
 * @returns {Promise<(Blob | null)[]>}
 */
export async function download(names, report) {
	// The browser has to ask whether its copy is current, or an export would mix with the one before it.
	const responses = await Promise.all(names.map((name) => fetch(name, { cache: "no-cache" })));
	const total = responses.filter((response) => response.ok).reduce((sum, response) => sum + length(response), 0);
	let received = 0;
	const count = (/** @type {number} */ bytes) => {
		received += bytes;
		report(received, Number.isNaN(total) ? undefined : total);
	};
	return Promise.all(responses.map((response) => read(response, count)));
}

/**
 * The length of the body, or NaN if that is unknown. A compressed response gives only its length before unpacking.
 *
 * @param {Response} response
 */
function length({ headers }) {
	return headers.has("Content-Encoding") ? Number.NaN : Number(headers.get("Content-Length") ?? Number.NaN);
}

/**
 * @param {Response} response
 * @param {(bytes: number) => void} count
 */
async function read(response, count) {
	if (response.status === 404) return null;
	if (!response.ok || !response.body) throw new Error(`the server answered ${response.status} for ${response.url}`);
	checkSize(length(response));
	const reader = response.body.getReader();
	const chunks = [];
	let bytes = 0;
	for (let next = await reader.read(); !next.done; next = await reader.read()) {
		chunks.push(next.value);
		bytes += next.value.length;
		checkSize(bytes);
		count(next.value.length);
	}
	return new Blob(chunks);
}
