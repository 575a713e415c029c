// Reads out the one or two picked points, and turns a typed distance into evidence.

/** @import {Evidence, Pixel} from "./api.js" */
/** @import {Estimate} from "./estimate.js" */
/** @import {Mark} from "./marks.js" */
import { create, element, onSubmit, setText, typed } from "./dom.js";
import { ASSUMED_FOV_DEGREES } from "./estimate.js";
import { percent, readNumber } from "./numbers.js";
import { interval, reading } from "./readings.js";

/**
 * @param {Estimate | null} estimate
 * @param {Pixel[]} picked
 */
function help(estimate, picked) {
  if (!estimate || !picked.length) {
    return "Click a point to read or set its distance. Click two to measure between them.";
  }
  if (picked.length === 1)
    return `${interval(estimate, picked[0])}. Click a second point to measure a length.`;
  if (!estimate.metric) return "This length has no metres until the scale is metric.";
  const { camera } = estimate.summary;
  const uncertainty = Math.max(...picked.map((end) => estimate.uncertainty[estimate.index(end)]));
  const error = percent(Math.expm1(uncertainty));
  const length = `in a straight line. The depth at its ends may be off by ${error}.`;
  if (!camera) return `${length} The lens is unknown, so this assumes ${ASSUMED_FOV_DEGREES}°.`;
  return camera.distortion ? `${length} This ignores the lens’s distortion.` : length;
}

/** @param {Estimate | null} estimate */
function droppedNote(estimate) {
  const report = estimate?.summary.evidence;
  const count = report ? report.depths_dropped + report.lengths_dropped : 0;
  if (!count) return "";
  return `${count} of these did not fit the picture, and ${count > 1 ? "were" : "was"} left out.`;
}

export class MeasureCard {
  #input = typed("distance", HTMLInputElement);
  /** @type {Estimate | null} */
  #estimate = null;
  /** @type {Pixel[]} */
  #picked = [];
  /** @type {Evidence[]} */
  #evidence = [];
  #onMarks;
  #onEvidence;

  /**
   * @param {(marks: Mark[]) => void} onMarks
   * @param {(evidence: Evidence[]) => void} onEvidence
   */
  constructor(onMarks, onEvidence) {
    this.#onMarks = onMarks;
    this.#onEvidence = onEvidence;
    onSubmit("distance-form", () => this.#submit());
    element("clear").addEventListener("click", () => this.#setPicked([]));
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#setPicked([]);
    });
    // A digit typed on the picture starts the distance, which saves tabbing to its field.
    element("picture").addEventListener("keydown", (event) => {
      if (this.#picked.length && /^[\d.,]$/.test(event.key)) this.#input.focus();
    });
  }

  /**
   * @param {Pixel} pixel
   * @param {boolean} byMouse A touch does not focus the field, as a keypad would hide the picture.
   */
  pick(pixel, byMouse) {
    const joins = this.#picked.length === 1 && String(this.#picked[0]) !== String(pixel);
    this.#setPicked(joins ? [this.#picked[0], pixel] : [pixel]);
    if (byMouse) this.#input.focus({ preventScroll: true });
  }

  /**
   * @param {Estimate | null} estimate
   * @param {Evidence[]} evidence May be newer than the estimate.
   */
  show(estimate, evidence) {
    this.#estimate = estimate;
    if (!estimate) this.#picked = [];
    if (evidence !== this.#evidence) {
      element("evidence").replaceChildren(...evidence.map((given) => this.#listItem(given)));
    }
    this.#evidence = evidence;
    this.#draw();
  }

  /** @param {Pixel[]} picked */
  #setPicked(picked) {
    if (!picked.length) this.#releaseFocus();
    this.#picked = picked;
    this.#input.value = "";
    this.#input.setCustomValidity("");
    this.#draw();
  }

  /** Moves the focus to the picture, since it would be lost with a control that disappears. */
  #releaseFocus() {
    if (!element("measure").contains(document.activeElement)) return;
    element("picture").focus({ preventScroll: true });
  }

  #submit() {
    const metres = readNumber(this.#input, "Give a distance in metres, such as 2.35.");
    if (!metres) return;
    const pixels = this.#picked;
    const others = this.#evidence.filter((given) => String(given.pixels) !== String(pixels));
    this.#setPicked([]);
    this.#onEvidence([...others, { pixels, metres }]);
  }

  /** @param {Evidence} given */
  #listItem(given) {
    const what = given.pixels.length === 1 ? `away, at ${given.pixels[0].join(", ")}` : "long";
    const remove = create("button", { type: "button", className: "close", textContent: "×" });
    remove.setAttribute("aria-label", `Remove ${given.metres} m ${what}`);
    remove.addEventListener("click", () => {
      this.#releaseFocus();
      this.#onEvidence(this.#evidence.filter((other) => other !== given));
    });
    const item = create("li");
    const value = create("b", { textContent: `${given.metres} m` });
    item.append(value, create("span", { textContent: what }), remove);
    return item;
  }

  #draw() {
    const [estimate, picked] = [this.#estimate, this.#picked];
    const label = estimate && picked.length ? reading(estimate, picked) : "";
    setText("measurement", label);
    setText("measure-help", help(estimate, picked));
    setText("distance-label", `Know its true ${picked.length === 1 ? "distance" : "length"}?`);
    setText("evidence-note", droppedNote(estimate));
    element("distance-form").hidden = element("clear").hidden = !picked.length;
    /** @type {Mark[]} */
    const marks = this.#evidence.map(({ pixels, metres }) => ({
      kind: "given",
      pixels,
      label: `${metres} m`,
    }));
    this.#onMarks([...marks, { kind: "picked", pixels: picked, label }]);
  }
}
