// Calls the HTTP API, and puts its failures into words.

/**
 * @typedef {[x: number, y: number]} Pixel A position in the upright, full-size image.
 * @typedef {{pixels: Pixel[], metres: number}} Evidence One pixel's depth, or two pixels' distance.
 * @typedef {Record<string, string>} Flags Named as on the command line. Empty ones are left out.
 */

export class ApiError extends Error {
  /**
   * @param {number} status HTTP's status, or 0 if there was no reply.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// The token stays in memory only, so that it ends with the tab.
let token = "";

/** @param {string} value */
export function setToken(value) {
  token = value;
}

export const hasToken = () => token !== "";

/**
 * @param {Flags} flags
 * @param {Evidence[]} evidence
 */
export function queryString(flags, evidence = []) {
  const query = new URLSearchParams(Object.entries(flags).filter(([, value]) => value));
  for (const { pixels, metres } of evidence) {
    query.append(pixels.length === 1 ? "point" : "length", [...pixels.flat(), metres].join());
  }
  // A comma is legal in a query, and is easier to read than its escape.
  return query.toString().replaceAll("%2C", ",");
}

/** @param {Response} response */
async function explain(response) {
  // A proxy's error may not be JSON.
  const body = await response.json().catch(() => null);
  const cause = body?.error?.message ?? `HTTP status ${response.status}`;
  const seconds = Number(response.headers.get("Retry-After"));
  const when = seconds > 1 ? `in ${seconds} seconds` : "in a moment";
  switch (response.status) {
    case 401:
      return token ? "The server refused that token." : "This server needs a token.";
    case 413:
      return `The file is too large for this server: ${cause}`;
    case 429:
      return `The server is busy. Try again ${when}.`;
    case 503:
      return `The server is not ready. Try again ${when}.`;
    default:
      return `The server ${response.status < 500 ? "could not use this" : "failed"}: ${cause}`;
  }
}

/**
 * Posts `body`, or makes a GET without one. Throws an ApiError unless the call succeeds.
 * @param {string} url
 * @param {Blob} [body]
 * @param {AbortSignal} [signal]
 */
export async function call(url, body, signal) {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const method = body ? "POST" : "GET";
  const response = await fetch(url, { method, headers, body, signal }).catch(() => {
    // A browser reports a refusal in the middle of an upload as a lost connection.
    const causes = body ? " It may have stopped, or the file may be too large or unreadable." : "";
    throw new ApiError(0, `The server could not be reached.${causes}`);
  });
  if (!response.ok) throw new ApiError(response.status, await explain(response));
  return response;
}
