// Maps values to colours, on a logarithmic scale.

import { clamp } from "./numbers.js";

/**
 * Returns 256 opaque colours, each packed as a pixel of ImageData.
 * @param {string} stops Evenly spaced colours, in hexadecimal.
 */
function interpolate(stops) {
  const colours = stops.split(/\s+/).map((hex) => Number.parseInt(hex, 16));
  const bytes = new Uint8ClampedArray(4 * 256).fill(255);
  for (let level = 0; level < 256; level++) {
    const position = (level / 255) * (colours.length - 1);
    const [below, above] = [colours[Math.floor(position)], colours[Math.ceil(position)]];
    [16, 8, 0].forEach((shift, channel) => {
      const [from, to] = [(below >> shift) & 255, (above >> shift) & 255];
      bytes[4 * level + channel] = from + (to - from) * (position % 1);
    });
  }
  return new Uint32Array(bytes.buffer);
}

/** Turbo, from red to blue, as in the server's previews. */
export const TURBO = interpolate(`7a0403 9e1001 b91e02 d23105 e4450a f26014 fb8122 fe9e2f faba39
  eecf3a d9e436 c1f334 a4fc3c 80ff53 59fb73 32f298 1ce6b4 1ad4d0 27bee9 3aa3fc 4687fb 476ee6 4451bf
  3d358b 321543`);

export const DARK_TO_BRIGHT = interpolate("0b0724 3b1470 8a2781 dc4a68 fb9a6a fcf6b8");

export class ColourScale {
  /**
   * @param {Uint32Array} palette
   * @param {number} min
   * @param {number} max
   */
  constructor(palette, min, max) {
    this.palette = palette;
    this.min = min;
    // A flat map still needs a range.
    this.logRange = Math.max(Math.log(max / min), 0.01);
  }

  /**
   * Returns a value's place on the scale, from 0 to 1.
   * @param {number} value
   */
  position(value) {
    return clamp(Math.log(value / this.min) / this.logRange, 0, 1);
  }

  /**
   * @param {Float32Array} values
   * @param {number} width
   */
  paint(values, width) {
    const image = new ImageData(width, values.length / width);
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0; i < pixels.length; i++) {
      pixels[i] = this.palette[(255 * this.position(values[i]) + 0.5) | 0];
    }
    return image;
  }

  /**
   * Returns round multiples of `unit`, the roundest first, that are far enough apart to label.
   * @param {number} unit
   */
  ticks(unit) {
    /** @type {number[]} */
    const chosen = [];
    const first = Math.floor(Math.log10(this.min / unit));
    const last = first + Math.ceil(this.logRange / Math.LN10);
    const tenths = this.logRange < 0.7 ? Array.from({ length: 90 }, (_, i) => 1 + i / 10) : [];
    for (const mantissa of [1, 2, 5, 3, 4, 7, 1.5, 6, 8, 2.5, 3.5, 1.2, ...tenths]) {
      for (let exponent = first; exponent <= last; exponent++) {
        const tick = Number((mantissa * 10 ** exponent).toPrecision(2));
        const place = this.position(tick * unit);
        const clear = chosen.every((other) => Math.abs(this.position(other * unit) - place) > 0.14);
        if (place > 0.02 && place < 0.98 && clear) chosen.push(tick);
      }
    }
    return chosen.sort((a, b) => a - b);
  }
}
