// Reads and writes numbers for people.

/**
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

/**
 * Keeps three significant digits, which is more than any estimate can promise.
 * @param {number} value
 */
export const digits = (value) =>
  value < 999.5 ? value.toPrecision(3) : String(Number(value.toPrecision(3)));

/** @param {number} value */
export const metres = (value) => `${digits(value)} m`;

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;

/**
 * Returns a field's positive number, null if it is empty, or NaN after telling the user what is
 * wrong. It accepts a decimal comma, which is all that many phones' keypads offer.
 * @param {HTMLInputElement} input
 * @param {string} rule Says what the field takes.
 */
export function readNumber(input, rule, min = Number.MIN_VALUE, max = 1e6) {
  const text = input.value.trim().replace(",", ".");
  if (!text) return null;
  const value = Number(text);
  if (value >= min && value <= max) return value;
  input.setCustomValidity(rule);
  input.reportValidity();
  input.addEventListener("input", () => input.setCustomValidity(""), { once: true });
  return Number.NaN;
}
