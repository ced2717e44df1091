// @ts-check
// Adds a wipe, a zoom and a choice of view to each comparison. Without this script the pictures still show.

/** The zooms on offer. Whole numbers keep every pixel the same size. */
const ZOOMS = [1 / 8, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
	const element = Object.assign(document.createElement(tag), properties);
	element.append(...children);
	return element;
}

/**
 * @param {Element} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
	return [...parent.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

class Comparison {
	zoom = 1;
	/** Where the panes are scrolled to. They all show the same part of their pictures. */
	scroll = { left: 0, top: 0 };
	zoomSlider = make("input", { className: "zoom", type: "range", min: "0", max: String(ZOOMS.length - 1) });
	zoomLabel = make("output", {});
	wipeSlider = make("input", { className: "wiper", type: "range", min: "0", max: "100", step: "0.1", value: "50" });
	pixelLabel = make("output", { className: "pixel" });

	/** @param {HTMLElement} root */
	constructor(root) {
		this.root = root;
		this.views = all(root, ".view");
		for (const view of this.views) {
			this.addWipe(view);
		}
		this.panes = all(root, ".pane");
		for (const pane of this.panes) {
			this.listenTo(pane);
		}
		this.pictures = [...root.querySelectorAll("img")].map((image) => {
			image.draggable = false;
			return { image, width: Number(image.getAttribute("width")), height: Number(image.getAttribute("height")) };
		});
		this.width = Math.max(...this.pictures.map((picture) => picture.width));
		this.height = Math.max(...this.pictures.map((picture) => picture.height));
		root.prepend(this.makeControls());
		this.showView(0);
		this.fit();
	}

	/** @param {HTMLElement} view */
	addWipe(view) {
		const images = [...view.querySelectorAll("img")].map((image) => image.cloneNode());
		if (images.length < 2) {
			return;
		}
		const stack = make("div", { className: "stack" }, ...images);
		const caption = make("figcaption", {}, "wipe: expected | actual");
		view.append(make("figure", { className: "wipe" }, caption, make("div", { className: "pane" }, stack)));
	}

	makeControls() {
		const controls = make("div", { className: "controls" });
		if (this.views.length > 1) {
			const names = this.views.map((view) => make("option", {}, view.querySelector(".name")?.textContent ?? ""));
			const choice = make("select", { onchange: () => this.showView(choice.selectedIndex) }, ...names);
			controls.append(make("label", {}, "Show", choice));
		}
		this.zoomSlider.oninput = () => this.setZoom(this.zoomSlider.valueAsNumber);
		controls.append(make("label", {}, "Zoom", this.zoomSlider), this.zoomLabel);
		if (this.root.querySelector(".stack")) {
			this.wipeSlider.oninput = () => this.placeWipe();
			controls.append(make("label", {}, "Wipe", this.wipeSlider));
		}
		controls.append(this.pixelLabel);
		return controls;
	}

	/** @param {HTMLElement} pane */
	listenTo(pane) {
		/** @param {PointerEvent} event */
		const drag = (event) => {
			if (pane.querySelector(".stack")) {
				this.wipeSlider.valueAsNumber = (100 * this.pixelAt(pane, event).x) / this.width;
				this.placeWipe();
			} else {
				pane.scrollBy(-event.movementX, -event.movementY);
			}
		};
		const content = /** @type {HTMLElement} */ (pane.firstElementChild);
		content.onpointerdown = (event) => {
			if (event.button === 0) {
				content.setPointerCapture(event.pointerId);
				drag(event);
			}
		};
		content.onpointermove = (event) => {
			if (content.hasPointerCapture(event.pointerId)) {
				drag(event);
			}
			const { x, y } = this.pixelAt(pane, event);
			const isInside = x >= 0 && y >= 0 && x < this.width && y < this.height;
			this.pixelLabel.value = isInside ? `pixel ${Math.floor(x)},${Math.floor(y)}` : "";
		};
		content.onpointerleave = () => (this.pixelLabel.value = "");
		content.ondblclick = (event) => {
			const step = event.shiftKey ? -2 : 2;
			this.setZoom(this.zoomSlider.valueAsNumber + step, this.pixelAt(pane, event));
		};
		pane.onscroll = () => {
			// A pane with a smaller picture stops short of the others, and must not pull them back.
			const left = Math.min(this.scroll.left, pane.scrollWidth - pane.clientWidth);
			const top = Math.min(this.scroll.top, pane.scrollHeight - pane.clientHeight);
			if (Math.abs(pane.scrollLeft - left) >= 1 || Math.abs(pane.scrollTop - top) >= 1) {
				this.scrollTo(pane.scrollLeft, pane.scrollTop);
			}
		};
	}

	/**
	 * @param {HTMLElement} pane
	 * @param {MouseEvent} event
	 */
	pixelAt(pane, event) {
		const { left, top } = pane.getBoundingClientRect();
		return {
			x: (event.clientX - left + pane.scrollLeft) / this.zoom,
			y: (event.clientY - top + pane.scrollTop) / this.zoom,
		};
	}

	shownPanes() {
		return this.panes.filter((pane) => pane.offsetParent);
	}

	/** @param {number} shown */
	showView(shown) {
		for (const [index, view] of this.views.entries()) {
			view.hidden = index !== shown;
		}
		this.scrollTo(this.scroll.left, this.scroll.top);
	}

	/** Lays the panes out in one row if their pictures fit it, and takes the largest zoom that shows them whole. */
	fit() {
		const count = this.shownPanes().length;
		const columns = (this.width + 16) * count <= this.root.clientWidth ? count : Math.min(count, 2);
		this.root.style.setProperty("--columns", String(columns));
		const room = Math.min(this.shownPanes()[0].clientWidth / this.width, (0.7 * innerHeight) / this.height);
		this.setZoom(ZOOMS.findLastIndex((zoom) => zoom <= room));
	}

	/**
	 * @param {number} index of the zoom
	 * @param {{ x: number, y: number }} centre the pixel to show in the middle of each pane
	 */
	setZoom(index, centre = this.centre()) {
		this.zoomSlider.valueAsNumber = index;
		this.zoom = ZOOMS[this.zoomSlider.valueAsNumber];
		this.zoomLabel.value = `${Math.round(100 * this.zoom)}%`;
		for (const { image, width, height } of this.pictures) {
			image.style.width = `${width * this.zoom}px`;
			image.style.height = `${height * this.zoom}px`;
			// Shrinking without smoothing would drop a thin line altogether.
			image.style.imageRendering = this.zoom < 1 ? "auto" : "";
		}
		this.placeWipe();
		const [pane] = this.shownPanes();
		const left = Math.min(centre.x * this.zoom - pane.clientWidth / 2, this.width * this.zoom - pane.clientWidth);
		const top = Math.min(centre.y * this.zoom - pane.clientHeight / 2, this.height * this.zoom - pane.clientHeight);
		this.scrollTo(Math.max(left, 0), Math.max(top, 0));
	}

	centre() {
		const [pane] = this.shownPanes();
		return {
			x: (this.scroll.left + Math.min(pane.clientWidth, this.width * this.zoom) / 2) / this.zoom,
			y: (this.scroll.top + Math.min(pane.clientHeight, this.height * this.zoom) / 2) / this.zoom,
		};
	}

	/**
	 * @param {number} left
	 * @param {number} top
	 */
	scrollTo(left, top) {
		this.scroll = { left, top };
		for (const pane of this.shownPanes()) {
			pane.scrollTo(left, top);
		}
	}

	placeWipe() {
		this.root.style.setProperty("--wipe", `${(this.wipeSlider.valueAsNumber / 100) * this.width * this.zoom}px`);
	}
}

for (const root of all(document.body, ".comparison")) {
	new Comparison(root);
}
