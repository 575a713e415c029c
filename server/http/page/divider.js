// Moves the slider that divides the photograph from its map.

import { ARROWS, element } from "./dom.js";
import { clamp } from "./numbers.js";

export function connectDivider() {
  const [divider, frame] = [element("divider"), element("frame")];
  let split = 50;

  /** @param {number} percent */
  function moveTo(percent) {
    split = clamp(percent, 0, 100);
    frame.style.setProperty("--split", `${split}%`);
    divider.setAttribute("aria-valuenow", split.toFixed(0));
  }

  divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener("pointermove", (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    const { left, width } = frame.getBoundingClientRect();
    moveTo((100 * (event.clientX - left)) / width);
  });
  divider.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (arrow) moveTo(split + 5 * (arrow[0] - arrow[1]));
    else if (event.key === "Home") moveTo(0);
    else if (event.key === "End") moveTo(100);
    else return;
    event.preventDefault();
  });
}
