// Renders an estimate as points, in software, so that the 3D view needs no WebGL.

/** @import {Estimate} from "./estimate.js" */

/**
 * @typedef {object} Pose An orbit around the scene's middle. At rest, it is the camera's own view.
 * @property {number} yaw In radians.
 * @property {number} pitch In radians.
 * @property {number} distance From the middle, where 1 is the camera's own distance.
 */

const MAX_POINTS = 320000;
const MAX_SPLAT_PIXELS = 10;

// A pixel that differs by this share from its neighbours on both sides floats between two surfaces.
const FLYING_PIXEL_STEP = 0.03;

/**
 * Returns the smaller of the steps in depth to a pixel's two neighbours, as a share of its depth.
 * @param {Float32Array} depth
 * @param {number} index
 * @param {number} stride The distance to a neighbour.
 */
function depthStep(depth, index, stride) {
  const own = depth[index];
  const before = depth[index - stride] ?? own;
  const after = depth[index + stride] ?? own;
  return Math.min(Math.abs(own - before), Math.abs(own - after)) / own;
}

export class PointCloud {
  #zBuffer = new Float32Array();

  /** @param {Estimate} estimate */
  constructor(estimate) {
    const { width, height, image_width, image_height } = estimate.summary;
    const { depth, median, camera } = estimate;
    const step = Math.max(1, Math.sqrt((width * height) / MAX_POINTS));
    const capacity = Math.ceil(width / step + 1) * Math.ceil(height / step + 1);
    this.estimate = estimate;
    /** Holds x, y and z for each point, in units of the median depth. */
    this.positions = new Float32Array(3 * capacity);
    /** Holds each point's index in the maps, which gives its colour. */
    this.indices = new Uint32Array(capacity);
    /** Holds each point's gap in depth to its neighbours, which opens as the view turns. */
    this.gaps = new Float32Array(capacity);
    /** Is the sideways gap between neighbouring points at unit depth. */
    this.spacing = (step * image_width) / width / camera.fx;
    this.count = 0;
    for (let row = 0.5; row < height; row += step) {
      for (let column = 0.5; column < width; column += step) {
        const x = (column * image_width) / width - 0.5;
        const y = (row * image_height) / height - 0.5;
        const index = Math.floor(row) * width + Math.floor(column);
        const gap = Math.max(depthStep(depth, index, 1), depthStep(depth, index, width));
        if (gap > FLYING_PIXEL_STEP || !estimate.showsScene([x, y])) continue;
        const z = depth[index] / median;
        this.positions[3 * this.count] = ((x - camera.cx) / camera.fx) * z;
        this.positions[3 * this.count + 1] = ((y - camera.cy) / camera.fy) * z;
        this.positions[3 * this.count + 2] = z;
        this.gaps[this.count] = gap * step * z;
        this.indices[this.count++] = index;
      }
    }
  }

  /**
   * Draws each point as a square that is large enough to meet its neighbours.
   * @param {ImageData} colours Has the maps' size.
   * @param {Pose} pose
   * @param {ImageData} target
   */
  render(colours, { yaw, pitch, distance }, target) {
    const { width, height } = target;
    const { positions, gaps, indices, count, spacing } = this;
    const { camera, summary } = this.estimate;
    if (this.#zBuffer.length !== width * height) this.#zBuffer = new Float32Array(width * height);
    const zBuffer = this.#zBuffer.fill(Number.POSITIVE_INFINITY);
    const pixels = new Uint32Array(target.data.buffer).fill(0);
    const source = new Uint32Array(colours.data.buffer);
    const focal = camera.fx * Math.min(width / summary.image_width, height / summary.image_height);
    const [sinYaw, cosYaw] = [Math.sin(yaw), Math.cos(yaw)];
    const [sinPitch, cosPitch] = [Math.sin(pitch), Math.cos(pitch)];
    const obliqueness = Math.min(Math.hypot(sinYaw, sinPitch), 1);

    for (let i = 0; i < count; i++) {
      const x = positions[3 * i];
      const y = positions[3 * i + 1];
      const z = positions[3 * i + 2];
      const forward = cosYaw * (z - 1) + sinYaw * x;
      const viewZ = cosPitch * forward + sinPitch * y + distance;
      if (viewZ < 0.05) continue;
      const viewX = cosYaw * x - sinYaw * (z - 1);
      const viewY = cosPitch * y - sinPitch * forward;
      const extent = 1.3 * (spacing * z + obliqueness * gaps[i]);
      const size = Math.min(Math.ceil((focal * extent) / viewZ), MAX_SPLAT_PIXELS);
      const left = Math.floor((width - size) / 2 + (focal * viewX) / viewZ);
      const top = Math.floor((height - size) / 2 + (focal * viewY) / viewZ);
      const right = Math.min(left + size, width);
      const bottom = Math.min(top + size, height);
      const colour = source[indices[i]];
      for (let row = Math.max(top, 0); row < bottom; row++) {
        for (let at = row * width + Math.max(left, 0); at < row * width + right; at++) {
          if (viewZ < zBuffer[at]) {
            zBuffer[at] = viewZ;
            pixels[at] = colour;
          }
        }
      }
    }
  }
}
