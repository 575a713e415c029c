// Saves any format at the photograph's full size, and shows the curl command that does the same.

/** @import {Flags} from "./api.js" */
/** @import {DepthRequest, Estimate} from "./estimate.js" */
import { call, hasToken, queryString } from "./api.js";
import { create, element, onSubmit, setText, typed } from "./dom.js";

/**
 * @typedef {object} Download
 * @property {string} label
 * @property {string} suffix Follows the photograph's stem in the saved file's name.
 * @property {Flags} flags
 * @property {boolean} [hasUnits] Is true if the values are metres only when the scale is metric.
 */

/** @type {(layout: string, label: string) => Download} */
const stereo = (layout, label) => ({
  label,
  suffix: `${layout}.jpg`,
  flags: { layout, format: "jpg" },
});

/** @type {(format: string, label: string, suffix?: string) => Download} */
const map = (format, label, suffix = `${format}.png`) => ({ label, suffix, flags: { format } });

/** @type {Record<string, Download[]>} */
const GROUPS = {
  Pictures: [
    map("preview", "Colour map (PNG)"),
    map("grey8", "Grey, near white (8-bit PNG)"),
    map("grey16", "Grey, near white (16-bit PNG)"),
  ],
  Depth: [
    map("npy", "NumPy array", "npy"),
    map("exr", "OpenEXR", "exr"),
    map("png16", "Millimetres (16-bit PNG)", "mm.png"),
    {
      label: "Centimetres (16-bit PNG)",
      suffix: "cm.png",
      flags: { format: "png16", "depth-scale": "100" },
    },
    map("ply", "Point cloud (PLY)", "ply"),
  ].map((download) => ({ ...download, hasUnits: true })),
  "About the depth": [
    map("uncertainty", "Uncertainty (NumPy)", "uncertainty.npy"),
    map("changed", "Changes (PNG)"),
    map("json", "Summary (JSON)", "json"),
  ],
  "Stereo (JPEG)": [
    stereo("sbs", "Side by side"),
    stereo("half-sbs", "Side by side, half width"),
    stereo("tb", "Top and bottom"),
    stereo("half-tb", "Top and bottom, half height"),
    stereo("anaglyph", "Red and cyan anaglyph"),
    stereo("rgbd", "Photograph beside its depth"),
  ],
};

/**
 * @param {DepthRequest} request
 * @param {Download} download
 */
function locate({ file, flags, evidence }, download) {
  const { method = "", quality = "" } = flags;
  const url = download.flags.layout
    ? `v1/stereo?${queryString({ ...download.flags, method, quality })}`
    : `v1/depth?${queryString({ ...download.flags, ...flags }, evidence)}`;
  return { url, name: `${file.name.replace(/\.[^.]*$/, "") || "depth"}.${download.suffix}` };
}

/** @param {string} word */
const shellQuote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

export class DownloadCard {
  #select = typed("format", HTMLSelectElement);
  #downloads = Object.values(GROUPS).flat();
  /** @type {Estimate | null} */
  #estimate = null;
  #saving = false;
  #onError;

  /** @param {(error: unknown, retry: () => void) => void} onError */
  constructor(onError) {
    this.#onError = onError;
    for (const [label, downloads] of Object.entries(GROUPS)) {
      const group = this.#select.appendChild(create("optgroup", { label }));
      group.append(...downloads.map((download) => new Option(download.label, download.suffix)));
    }
    this.#select.addEventListener("change", () => this.show(this.#estimate));
    onSubmit("download-form", () => this.#save());
  }

  /** @param {Estimate | null} estimate */
  show(estimate) {
    this.#estimate = estimate;
    if (!estimate) {
      setText("format-note", "");
      setText("curl", "");
      return;
    }
    const download = this.#downloads[this.#select.selectedIndex];
    const guess = download.hasUnits && !estimate.metric;
    setText("format-note", guess ? "The scale is relative, so this file’s units are a guess." : "");
    const { url, name } = locate(estimate.request, download);
    const lines = [
      `curl --data-binary ${shellQuote(`@${estimate.request.file.name}`)}`,
      ...(hasToken() ? ['-H "Authorization: Bearer $TOKEN"'] : []),
      shellQuote(new URL(url, document.baseURI).href),
      `-o ${shellQuote(name)}`,
    ];
    setText("curl", lines.join(" \\\n  "));
  }

  async #save() {
    if (!this.#estimate || this.#saving) return;
    const { request } = this.#estimate;
    const { url, name } = locate(request, this.#downloads[this.#select.selectedIndex]);
    this.#setSaving(true);
    try {
      const href = URL.createObjectURL(await (await call(url, request.file)).blob());
      create("a", { href, download: name }).click();
      // The browser gives no signal when it has finished reading the file.
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } catch (error) {
      this.#onError(error, () => this.#save());
    } finally {
      this.#setSaving(false);
    }
  }

  /** @param {boolean} saving */
  #setSaving(saving) {
    this.#saving = saving;
    element("download").textContent = saving ? "Saving…" : "Save";
  }
}
