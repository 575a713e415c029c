// Decodes a photograph for display, the same way up as the server sees it.

import { call } from "./api.js";
import { context, create } from "./dom.js";

const MAX_SIDE = 2048;

// These match, in hexadecimal and in both byte orders, an EXIF entry that turns or flips an image.
const ORIENTATION_ENTRY = /0112000300000001000[2-8]|12010300010000000[2-8]00/;

/**
 * Browsers agree on a JPEG's EXIF orientation, but some ignore it in a PNG or a WebP.
 * @param {File} file
 */
async function hasDoubtfulOrientation(file) {
  const ends = await new Blob([file.slice(0, 16384), file.slice(-16384)]).arrayBuffer();
  const hex = Array.from(new Uint8Array(ends), (byte) => byte.toString(16).padStart(2, "0"));
  const [signature, all] = [hex.slice(0, 4).join(""), hex.join("")];
  return ["89504e47", "52494646"].includes(signature) && ORIENTATION_ENTRY.test(all);
}

/**
 * Copies the bitmap's leftmost `width` columns to a canvas of a size for the screen, and frees it.
 * @param {ImageBitmap} bitmap
 */
function shrink(bitmap, width = bitmap.width) {
  const scale = Math.min(1, MAX_SIDE / Math.max(width, bitmap.height));
  const canvas = create("canvas", {
    width: Math.ceil(width * scale),
    height: Math.ceil(bitmap.height * scale),
  });
  context(canvas).drawImage(bitmap, 0, 0, width, bitmap.height, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas;
}

/**
 * Returns null if the browser cannot be relied on for this file.
 * @param {File} file
 */
export async function decodeInBrowser(file) {
  try {
    return (await hasDoubtfulOrientation(file)) ? null : shrink(await createImageBitmap(file));
  } catch {
    return null;
  }
}

/**
 * Takes the photograph from the left half of an RGBD picture.
 * @param {File} file
 * @param {AbortSignal} signal
 */
export async function decodeOnServer(file, signal) {
  const response = await call("v1/stereo?layout=rgbd&method=fast&full-size=false", file, signal);
  const bitmap = await createImageBitmap(await response.blob());
  return shrink(bitmap, bitmap.width / 2);
}

/**
 * @param {CanvasImageSource} image
 * @param {{width: number, height: number}} size
 */
export function resample(image, { width, height }) {
  const target = context(create("canvas", { width, height }));
  target.drawImage(image, 0, 0, width, height);
  return target.getImageData(0, 0, width, height);
}
