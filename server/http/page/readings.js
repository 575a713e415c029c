// Words an estimate's values. Only a metric estimate is ever given in metres.

/** @import {Pixel} from "./api.js" */
/** @import {Estimate} from "./estimate.js" */
import { digits, metres } from "./numbers.js";

/**
 * Gives one pixel's depth, or two pixels' distance. A relative length has no useful value.
 * @param {Estimate} estimate
 * @param {Pixel[]} pixels
 */
export function reading(estimate, pixels) {
  const value = estimate.measure(pixels);
  if (estimate.metric) return metres(value);
  return pixels.length === 1 ? `${digits(value / estimate.near)}×` : "";
}

/**
 * Gives the interval around a pixel's reading, or else says what the reading is relative to.
 * @param {Estimate} estimate
 * @param {Pixel} pixel
 */
export function interval(estimate, pixel) {
  if (!estimate.metric) return "as far as the nearest surface";
  const depth = estimate.depthAt(pixel);
  const factor = Math.exp(estimate.uncertainty[estimate.index(pixel)]);
  return `${digits(depth / factor)} to ${metres(depth * factor)}, 9 times in 10`;
}
