// Shows the photograph and a layer, and lets the pointer or the keyboard read and pick pixels.

/** @import {Pixel} from "./api.js" */
/** @import {Estimate} from "./estimate.js" */
/** @import {Layer} from "./layers.js" */
/** @import {Mark} from "./marks.js" */
import { ARROWS, context, element, setText, typed } from "./dom.js";
import { markLegend } from "./legend.js";
import { drawMark } from "./marks.js";
import { clamp } from "./numbers.js";
import { interval, reading } from "./readings.js";

export class Picture {
  #surface = element("picture");
  #panes = [...this.#surface.children];
  #pane = this.#panes[0];
  /** @type {Estimate | null} */
  #estimate = null;
  /** @type {Layer | null} */
  #layer = null;
  /** @type {Pixel | null} */
  #cursor = null;
  /** @type {Pixel | null} The keyboard carries on from here after the cursor was hidden. */
  #lastCursor = null;
  /** @type {Mark[]} */
  #marks = [];

  /** @param {(pixel: Pixel, byMouse: boolean) => void} onPick */
  constructor(onPick) {
    const surface = this.#surface;
    const pick = (/** @type {boolean} */ byMouse) => {
      if (this.#cursor && this.#estimate?.showsScene(this.#cursor)) onPick(this.#cursor, byMouse);
    };
    let pointerType = "";
    surface.addEventListener("pointerdown", (event) => {
      pointerType = event.pointerType;
    });
    surface.addEventListener("pointermove", (event) => this.#followPointer(event));
    surface.addEventListener("pointerleave", () => this.#moveCursor(null));
    surface.addEventListener("click", (event) => {
      this.#followPointer(event);
      pick(pointerType === "mouse");
      // The picked point has its own label, which the readout would only repeat.
      this.#moveCursor(null);
    });
    surface.addEventListener("focus", () => {
      if (surface.matches(":focus-visible")) this.#stepCursor(0, 0);
    });
    surface.addEventListener("blur", () => this.#moveCursor(null));
    surface.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      const share = event.shiftKey ? 0.002 : 0.02;
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (arrow) this.#stepCursor(arrow[0] * share, arrow[1] * share);
      else if (event.key === "Enter" || event.key === " ") pick(false);
      else return;
      event.preventDefault();
    });
  }

  /** @param {HTMLCanvasElement | null} photo */
  showPhoto(photo) {
    const { width, height } = photo ?? { width: 4, height: 3 };
    const canvas = Object.assign(typed("photo", HTMLCanvasElement), { width, height });
    if (photo) context(canvas).drawImage(photo, 0, 0);
    element("stage").style.setProperty("--aspect", String(width / height));
    element("stage").classList.toggle("landscape", width > height);
  }

  /**
   * @param {Estimate | null} estimate
   * @param {Layer | null} layer
   */
  showLayer(estimate, layer) {
    this.#estimate = estimate;
    this.#layer = layer;
    if (estimate && layer) {
      const { width, height, image_width, content } = estimate.summary;
      const canvas = Object.assign(typed("map", HTMLCanvasElement), { width, height });
      // Letterbox bars stay unpainted, because their depth means nothing.
      const [x, y, w, h] = [content.x, content.y, content.width, content.height].map((side) =>
        Math.round((side * width) / image_width),
      );
      context(canvas).putImageData(layer.image, 0, 0, x, y, w, h);
    }
    this.#moveCursor(estimate && this.#cursor);
  }

  /** @param {Mark[]} marks */
  showMarks(marks) {
    this.#marks = marks;
    this.#drawMarks();
  }

  #drawMarks() {
    const summary = this.#estimate?.summary;
    const marks = [...this.#marks];
    if (this.#cursor) marks.push({ kind: "cursor", pixels: [this.#cursor], label: "" });
    for (const overlay of this.#surface.querySelectorAll(".marks")) {
      overlay.replaceChildren(...(summary ? marks.flatMap((mark) => drawMark(mark, summary)) : []));
    }
  }

  /** @param {MouseEvent} event */
  #followPointer({ target, clientX, clientY }) {
    const pane = target instanceof Element && target.closest(".pane");
    if (!pane || !this.#estimate) return this.#moveCursor(null);
    this.#pane = pane;
    const { image_width, image_height } = this.#estimate.summary;
    const { left, top, width, height } = pane.getBoundingClientRect();
    this.#moveCursor([
      clamp(Math.floor(((clientX - left) / width) * image_width), 0, image_width - 1),
      clamp(Math.floor(((clientY - top) / height) * image_height), 0, image_height - 1),
    ]);
  }

  /**
   * Moves the cursor by shares of the image's longer side, and by at least one pixel.
   * @param {number} right
   * @param {number} down
   */
  #stepCursor(right, down) {
    if (!this.#estimate) return;
    const { image_width: width, image_height: height } = this.#estimate.summary;
    const [x, y] = this.#lastCursor ?? [width >> 1, height >> 1];
    const step = (/** @type {number} */ share) =>
      Math.sign(share) * Math.ceil(Math.abs(share) * Math.max(width, height));
    this.#moveCursor([clamp(x + step(right), 0, width - 1), clamp(y + step(down), 0, height - 1)]);
  }

  /** @param {Pixel | null} pixel */
  #moveCursor(pixel) {
    this.#cursor = pixel;
    this.#lastCursor = this.#estimate && (pixel ?? this.#lastCursor);
    this.#drawMarks();
    const estimate = this.#estimate;
    const readout = element("readout");
    const readable = pixel && estimate?.showsScene(pixel);
    readout.hidden = !readable;
    markLegend(this.#layer, readable && estimate ? estimate.index(pixel) : null);
    if (!readable || !estimate) return;
    setText("readout-depth", reading(estimate, [pixel]));
    setText("readout-interval", interval(estimate, pixel));

    // The readout hangs below the cursor, or above it where there is no room.
    const frame = this.#surface.getBoundingClientRect();
    const pane = this.#pane.getBoundingClientRect();
    const zoom = pane.width / estimate.summary.image_width;
    const x = pane.left - frame.left + pixel[0] * zoom;
    const y = pane.top - frame.top + pixel[1] * zoom;
    const { offsetWidth, offsetHeight } = readout;
    const fitsBelow = y + offsetHeight + 20 < frame.height;
    readout.style.left = `${clamp(x + 14, 0, frame.width - offsetWidth - 4)}px`;
    readout.style.top = `${fitsBelow ? y + 16 : y - offsetHeight - 16}px`;
  }
}
