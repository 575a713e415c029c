// Requests a photograph's depth, and answers questions about the reply.

/** @import {Evidence, Flags, Pixel} from "./api.js" */
import { call, queryString } from "./api.js";
import { clamp } from "./numbers.js";

/**
 * @typedef {object} Summary The reply's JSON part.
 * @property {string} method
 * @property {string} quality
 * @property {number} model_version
 * @property {"metric" | "relative"} scale
 * @property {string} scale_code
 * @property {string} scale_reason
 * @property {number} width
 * @property {number} height
 * @property {number} image_width
 * @property {number} image_height
 * @property {{x: number, y: number, width: number, height: number}} content
 * @property {number} registered_views
 * @property {number} changed_share
 * @property {boolean} first_frame_only
 * @property {{depths_dropped: number, lengths_dropped: number}} [evidence]
 * @property {{fx: number, fy: number, cx: number, cy: number, distortion?: number[]}} [camera]
 *
 * @typedef {{file: File, flags: Flags, evidence: Evidence[]}} DepthRequest
 */

/** The field of view across the longer side that stands in for an unknown lens. */
export const ASSUMED_FOV_DEGREES = 63;

/** @param {Summary} summary */
function assumedCamera({ image_width: width, image_height: height }) {
  const focal = Math.max(width, height) / 2 / Math.tan((ASSUMED_FOV_DEGREES * Math.PI) / 360);
  return { fx: focal, fy: focal, cx: (width - 1) / 2, cy: (height - 1) / 2 };
}

/** @param {Blob} npy A version 1 file of little-endian float32. */
async function readNpy(npy) {
  const bytes = await npy.arrayBuffer();
  return new Float32Array(bytes, 10 + new DataView(bytes).getUint16(8, true));
}

export class Estimate {
  /**
   * @param {DepthRequest} request
   * @param {Summary} summary
   * @param {Float32Array} depth
   * @param {Float32Array} uncertainty
   * @param {ImageBitmap} changed
   */
  constructor(request, summary, depth, uncertainty, changed) {
    this.request = request;
    this.summary = summary;
    this.depth = depth;
    this.uncertainty = uncertainty;
    this.changed = changed;
    this.metric = summary.scale === "metric";
    this.camera = summary.camera ?? assumedCamera(summary);
    const samples = this.#sortedSamples();
    this.near = samples[Math.floor(0.01 * samples.length)];
    this.median = samples[Math.floor(0.5 * samples.length)];
    this.far = samples[Math.floor(0.99 * samples.length)];
  }

  #sortedSamples() {
    const { x, y, width, height } = this.summary.content;
    const step = Math.ceil(Math.sqrt((width * height) / 20000));
    const samples = [];
    for (let row = y; row < y + height; row += step) {
      for (let column = x; column < x + width; column += step) {
        samples.push(this.depthAt([column, row]));
      }
    }
    return Float32Array.from(samples).sort();
  }

  /**
   * Returns where the maps, which may be smaller than the image, hold a pixel.
   * @param {Pixel} pixel
   */
  index([x, y]) {
    const { width, height, image_width, image_height } = this.summary;
    const column = clamp(Math.floor(((x + 0.5) * width) / image_width), 0, width - 1);
    const row = clamp(Math.floor(((y + 0.5) * height) / image_height), 0, height - 1);
    return row * width + column;
  }

  /**
   * Is false in a letterbox bar, whose depth means nothing.
   * @param {Pixel} pixel
   */
  showsScene([x, y]) {
    const { content } = this.summary;
    const [dx, dy] = [x + 0.5 - content.x, y + 0.5 - content.y];
    return dx >= 0 && dx < content.width && dy >= 0 && dy < content.height;
  }

  /** @param {Pixel} pixel */
  depthAt(pixel) {
    return this.depth[this.index(pixel)];
  }

  /**
   * Returns the surface at a pixel in the camera's frame: x to the right, y down and z forward.
   * @param {Pixel} pixel
   */
  unproject(pixel) {
    const { fx, fy, cx, cy } = this.camera;
    const z = this.depthAt(pixel);
    return [((pixel[0] - cx) / fx) * z, ((pixel[1] - cy) / fy) * z, z];
  }

  /**
   * Returns one pixel's depth, or the straight-line distance between two pixels' surfaces.
   * @param {Pixel[]} pixels
   */
  measure([from, to]) {
    if (!to) return this.depthAt(from);
    const [a, b] = [this.unproject(from), this.unproject(to)];
    return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  }
}

/**
 * @param {DepthRequest} request
 * @param {AbortSignal} signal
 */
export async function requestEstimate(request, signal) {
  const flags = { format: "json,npy,uncertainty,changed", "full-size": "false", ...request.flags };
  const url = `v1/depth?${queryString(flags, request.evidence)}`;
  const parts = await (await call(url, request.file, signal)).formData();
  const part = (/** @type {string} */ name) => /** @type {File} */ (parts.get(name));
  const [json, ...maps] = await Promise.all([
    part("json").text(),
    readNpy(part("npy")),
    readNpy(part("uncertainty")),
    createImageBitmap(part("changed")),
  ]);
  return new Estimate(request, JSON.parse(json), ...maps);
}
