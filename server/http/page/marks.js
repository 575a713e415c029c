// Draws points, lines and their labels over the picture.

/** @import {Pixel} from "./api.js" */
/** @import {Summary} from "./estimate.js" */
import { create } from "./dom.js";

/** @typedef {{kind: "given" | "picked" | "cursor", pixels: Pixel[], label: string}} Mark */

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {HTMLElement} node
 * @param {number[]} position In percent of the picture.
 */
function place(node, [x, y]) {
  node.style.left = `${x}%`;
  node.style.top = `${y}%`;
  return node;
}

/**
 * @param {string} kind
 * @param {number[][]} ends
 */
function line(kind, [[x1, y1], [x2, y2]]) {
  const svg = document.createElementNS(SVG, "svg");
  const segment = svg.appendChild(document.createElementNS(SVG, "line"));
  segment.classList.add(kind);
  for (const [name, value] of Object.entries({ x1, y1, x2, y2 })) {
    segment.setAttribute(name, `${value}%`);
  }
  return svg;
}

/**
 * @param {Mark} mark
 * @param {Summary} summary
 */
export function drawMark({ kind, pixels, label }, { image_width, image_height }) {
  const ends = pixels.map(([x, y]) => [
    (100 * (x + 0.5)) / image_width,
    (100 * (y + 0.5)) / image_height,
  ]);
  /** @type {Element[]} */
  const nodes = ends.map((end) => place(create("span", { className: `dot ${kind}` }), end));
  if (ends.length === 2) nodes.unshift(line(kind, ends));
  if (label) {
    const [x, y] = ends[0].map((start, axis) => (start + ends[ends.length - 1][axis]) / 2);
    const tag = place(create("span", { className: `tag ${kind}`, textContent: label }), [x, y]);
    // Near an edge, the label moves inwards so that it stays whole.
    const across = x < 10 ? "0" : x > 90 ? "-100%" : "-50%";
    tag.style.translate = `${across} ${y < 15 ? "12px" : "calc(-100% - 12px)"}`;
    nodes.push(tag);
  }
  return nodes;
}
