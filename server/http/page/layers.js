// Turns an estimate into the pictures that can be shown, each with its legend.

/** @import {Estimate} from "./estimate.js" */
import { ColourScale, DARK_TO_BRIGHT, TURBO } from "./colour-scale.js";
import { percent } from "./numbers.js";
import { resample } from "./photo.js";

/**
 * @typedef {object} Layer
 * @property {ImageData} image Has the maps' size.
 * @property {string} title
 * @property {{scale: ColourScale, values: Float32Array, unit: number, suffix: string}} [key]
 * @typedef {(estimate: Estimate, photo: HTMLCanvasElement) => Layer} Painter
 */

/** @type {Painter} */
function depth(estimate) {
  const { metric, near, far, depth: values, summary } = estimate;
  const scale = new ColourScale(TURBO, near, far);
  return {
    image: scale.paint(values, summary.width),
    title: metric ? "Depth in metres" : "Relative depth, as a multiple of the nearest",
    key: { scale, values, unit: metric ? 1 : near, suffix: metric ? " m" : "×" },
  };
}

/** @type {Painter} */
function uncertainty(estimate) {
  // The range is fixed, so that a new measurement visibly darkens the map.
  const scale = new ColourScale(DARK_TO_BRIGHT, 0.015, 1.5);
  const values = estimate.uncertainty.map(Math.expm1);
  return {
    image: scale.paint(values, estimate.summary.width),
    title: estimate.metric
      ? "Nine times in ten, the error is under"
      : "Uncertainty, only a guide without metres",
    key: { scale, values, unit: 0.01, suffix: "%" },
  };
}

/** @type {Painter} */
function changes({ summary, changed }, photo) {
  const image = resample(photo, summary);
  const { data } = image;
  const mask = resample(changed, summary).data;
  for (let i = 0; i < data.length; i += 4) {
    const grey = (data[i] + 2 * data[i + 1] + data[i + 2]) / 8;
    const marked = mask[i] > 127;
    data[i] = marked ? grey + 170 : grey;
    data[i + 1] = grey;
    data[i + 2] = marked ? grey + 90 : grey;
  }
  let title = `Pink marks the ${percent(summary.changed_share)} that differs from the recording.`;
  if (!summary.changed_share) title = "Nothing differs from the recording of this place.";
  if (!summary.registered_views) {
    title = "The model has no recording of this place, so there is nothing to compare it with.";
  }
  return { image, title };
}

/** @type {Painter} */
function photo({ summary }, canvas) {
  return { image: resample(canvas, summary), title: "Drag to turn. Scroll or pinch to zoom." };
}

/** @type {Record<string, Painter>} */
export const LAYERS = { depth, uncertainty, changes, photo };
