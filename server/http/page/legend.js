// Shows what a layer's colours mean, and where the pointer's value lies among them.

/** @import {Layer} from "./layers.js" */
import { context, create, element, setText, typed } from "./dom.js";

/** @param {Layer | null} layer */
export function showLegend(layer) {
  setText("legend-title", layer?.title ?? "");
  element("legend-scale").hidden = !layer?.key;
  if (!layer?.key) return;
  const { scale, unit, suffix } = layer.key;
  const ramp = new ImageData(scale.palette.length, 1);
  new Uint32Array(ramp.data.buffer).set(scale.palette);
  context(typed("legend-ramp", HTMLCanvasElement)).putImageData(ramp, 0, 0);
  const labels = scale.ticks(unit).map((tick) => {
    const label = create("span", { textContent: `${tick}${suffix}` });
    label.style.left = `${100 * scale.position(tick * unit)}%`;
    return label;
  });
  element("legend-ticks").replaceChildren(...labels);
}

/**
 * @param {Layer | null} layer
 * @param {number | null} index A position in the maps, or null to hide the marker.
 */
export function markLegend(layer, index) {
  const marker = element("legend-marker");
  marker.hidden = index === null;
  if (index === null || !layer?.key) return;
  marker.style.left = `${100 * layer.key.scale.position(layer.key.values[index])}%`;
}
