// How large a picture to draw.

/** While a window is dragged to a new size, the old picture is stretched, since each size allocates anew. */
const SETTLING_MILLISECONDS = 120;

export class PictureSize {
	/** @type {[number, number]} */
	#settled = [1, 1];
	/** @type {[number, number]} */
	#latest = [1, 1];
	#latestSince = 0;

	/**
	 * @param {HTMLCanvasElement} canvas
	 * @param {HTMLSelectElement} resolution
	 */
	constructor(canvas, resolution) {
		this.canvas = canvas;
		this.resolution = resolution;
	}

	/** The size that suits the window now: a pixel for each of the display's, unless the viewer has asked for fewer. */
	now() {
		this.#settled = this.#latest = this.#measure();
		return this.#settled;
	}

	/**
	 * The last size that the window has kept for a moment.
	 *
	 * @param {number} milliseconds
	 */
	settled(milliseconds) {
		const size = this.#measure();
		if (size[0] !== this.#latest[0] || size[1] !== this.#latest[1]) {
			this.#latest = size;
			this.#latestSince = milliseconds;
		}
		if (milliseconds - this.#latestSince >= SETTLING_MILLISECONDS) this.#settled = size;
		return this.#settled;
	}

	/** @returns {[number, number]} */
	#measure() {
		const { width, height } = this.canvas.getBoundingClientRect();
		const scale = devicePixelRatio * Number(this.resolution.value);
		return [Math.round(width * scale), Math.round(height * scale)];
	}
}
