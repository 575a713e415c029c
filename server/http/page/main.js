// Holds the current photograph and its options, and requests an estimate whenever they change.

/** @import {Flags} from "./api.js" */
/** @import {DepthRequest, Estimate} from "./estimate.js" */
import { call } from "./api.js";
import { element, setText, typed } from "./dom.js";
import { DownloadCard } from "./download-card.js";
import { requestEstimate } from "./estimate.js";
import { connectIntake } from "./intake.js";
import { MeasureCard } from "./measure-card.js";
import { decodeInBrowser, decodeOnServer } from "./photo.js";
import { connectProblem, hideProblem, showProblem } from "./problem.js";
import { connectScaleCard, showScale } from "./scale-card.js";
import { Viewer } from "./viewer.js";

/** @type {DepthRequest | null} */
let request = null;
/** @type {HTMLCanvasElement | null} */
let photo = null;
/** @type {Estimate | null} */
let estimate = null;
let inFlight = new AbortController();

const method = typed("method", HTMLSelectElement);
const quality = typed("quality", HTMLSelectElement);
const downloads = new DownloadCard(showProblem);
/** @type {Viewer} */
const viewer = new Viewer((pixel, byMouse) => measure.pick(pixel, byMouse));
const measure = new MeasureCard(
  (marks) => viewer.picture.showMarks(marks),
  (evidence) => {
    measure.show(estimate, evidence);
    if (request) update({ ...request, evidence });
  },
);

/** @param {Estimate} estimate */
function describe({ summary }) {
  const facts = [
    `${summary.image_width} × ${summary.image_height}`,
    summary.method === "accurate" ? `accurate, ${summary.quality}` : summary.method,
    summary.model_version ? `model ${summary.model_version}` : "starter model",
  ];
  if (summary.first_frame_only) facts.push("first frame only");
  return facts.join(" · ");
}

function draw() {
  element("welcome").hidden = request !== null;
  element("workspace").hidden = request === null;
  for (const id of ["toolbar", "stage", "cards"]) element(id).inert = !estimate;
  setText("file-name", request?.file.name ?? "");
  setText("summary", estimate ? describe(estimate) : "");
  quality.disabled = estimate?.summary.method !== "accurate";
  viewer.show(photo, estimate);
  measure.show(estimate, request?.evidence ?? []);
  downloads.show(estimate);
  showScale(estimate);
}

/**
 * Decodes the photograph, and shows it while its depth is still being estimated.
 * @param {File} file
 * @param {AbortSignal} signal
 */
async function showPhotoEarly(file, signal) {
  const decoded = await decodeInBrowser(file);
  if (signal.aborted) return;
  photo = decoded;
  draw();
}

/**
 * Cancels any earlier request, so that a late reply never replaces a newer one.
 * @param {DepthRequest} next
 */
async function update(next) {
  inFlight.abort();
  const controller = new AbortController();
  const { signal } = controller;
  inFlight = controller;
  request = next;
  hideProblem();
  element("workspace").setAttribute("aria-busy", "true");
  try {
    const [reply] = await Promise.all([
      requestEstimate(next, signal),
      photo ?? showPhotoEarly(next.file, signal),
    ]);
    const decoded = photo ?? (await decodeOnServer(next.file, signal));
    if (signal.aborted) return;
    [photo, estimate] = [decoded, reply];
    if (method.length === 1) listMethods();
  } catch (error) {
    if (signal.aborted) return;
    controller.abort();
    // With nothing to show, the page goes back to its welcome.
    if (!estimate) [request, photo] = [null, null];
    showProblem(error, () => (estimate ? update(next) : open(next.file)));
  }
  element("workspace").setAttribute("aria-busy", "false");
  draw();
}

/** @param {File} file */
function open(file) {
  // The camera and the measurements belong to one photograph, but the method is kept.
  typed("camera-form", HTMLFormElement).reset();
  [photo, estimate] = [null, null];
  update({ file, flags: { method: method.value, quality: quality.value }, evidence: [] });
  draw();
}

/** @param {Flags} flags */
function changeFlags(flags) {
  if (request) update({ ...request, flags: { ...request.flags, ...flags } });
}

async function listMethods() {
  try {
    /** @type {{methods: string[]}} */
    const { methods } = await (await call("v1/model")).json();
    method.replaceChildren(method.options[0], ...methods.map((name) => new Option(name)));
  } catch (error) {
    // A photograph's own request reports the same failure, with a more useful retry.
    if (!request && element("problem").hidden) showProblem(error, listMethods);
  }
}

connectProblem();
connectIntake(open, showProblem);
connectScaleCard(changeFlags);
method.addEventListener("change", () => changeFlags({ method: method.value }));
quality.addEventListener("change", () => changeFlags({ quality: quality.value }));
listMethods();
