// Finds and makes elements, with the types that the checker needs.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new TypeError(`#${id} is not an ${type.name}`);
  return found;
}

/** @param {string} id */
export const element = (id) => typed(id, HTMLElement);

/**
 * Leaves unchanged text alone, because a screen reader would announce it again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
export const create = (tag, properties = {}) =>
  Object.assign(document.createElement(tag), properties);

/**
 * Keeps the canvas in main memory, where its pixels are cheap to read and write.
 * @param {HTMLCanvasElement} canvas
 */
export function context(canvas) {
  const found = canvas.getContext("2d", { willReadFrequently: true });
  if (!found) throw new Error("The browser has no memory left for the picture.");
  return found;
}

/**
 * @param {string} id The form's.
 * @param {() => void} action
 */
export function onSubmit(id, action) {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/**
 * Gives each arrow key's step to the right and downwards.
 * @type {Record<string, [number, number] | undefined>}
 */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
