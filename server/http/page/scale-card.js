// Says whether the depth is in metres, and if not, what would make it so.

/** @import {Estimate} from "./estimate.js" */
import { element, onSubmit, setText, typed } from "./dom.js";
import { readNumber } from "./numbers.js";

const GIVE_POINT = "For metres, click a point and type its distance.";
const ADD_POINT = "To do better, click a point and type its distance.";

/**
 * Gives the reason and the advice for each ScaleReason of depth.proto.
 * @type {Record<string, [string, string] | undefined>}
 */
const EXPLANATIONS = {
  known_place: ["The model has a recording of this place, and takes its metres from that.", ""],
  lens_corrected: ["The metres are estimated from a familiar scene and a known lens.", ADD_POINT],
  same_camera: ["The metres are estimated for the camera that trained the model.", ADD_POINT],
  measured_depth: ["The metres rest on your distances.", "Add near and far points to do better."],
  known_length: ["The metres rest on the length that you gave.", ""],
  camera_height: ["The metres rest on the camera’s height above the ground.", ""],
  unfamiliar_scene: [
    "The scene is unlike the model’s training, so its size is unknown.",
    GIVE_POINT,
  ],
  unknown_lens: [
    "The lens is unknown, so the scene has a shape but no size.",
    "For metres, click a point and type its distance, or give the field of view below.",
  ],
  distant_lens: ["The lens is too unlike the one that trained the model.", GIVE_POINT],
  too_few_scenes: ["The model has seen too few scenes to judge a new place’s size.", GIVE_POINT],
  shape_only: ["This model knows shapes, but was never taught metres.", GIVE_POINT],
  evidence_disagrees: [
    "Your measurements do not fit the picture.",
    "Check that they are in metres, and remove any that are wrong.",
  ],
  no_ground: ["No floor or road is in view, so the camera’s height is of no use.", GIVE_POINT],
  too_little_evidence: ["Too few of your measurements could be used.", GIVE_POINT],
};

/** @type {[string, string]} */
const NEEDS_LENS = [
  "A length or a height gives metres only through a known lens.",
  "Give the field of view below, or click one point and type its distance.",
];

const fov = typed("fov", HTMLInputElement);
const height = typed("camera-height", HTMLInputElement);
const sameCamera = typed("same-camera", HTMLInputElement);

/** @param {(flags: import("./api.js").Flags) => void} onApply */
export function connectScaleCard(onApply) {
  onSubmit("camera-form", () => {
    const degrees = readNumber(fov, "Give an angle from 1 to 170 degrees.", 1, 170);
    const metres = readNumber(height, "Give a height in metres, such as 1.6.");
    if (Number.isNaN(degrees) || Number.isNaN(metres)) return;
    onApply({
      fov: String(degrees ?? ""),
      "camera-height": String(metres ?? ""),
      "same-camera": sameCamera.checked ? "true" : "",
    });
  });
}

/** @param {Estimate | null} estimate */
export function showScale(estimate) {
  setText("scale-badge", estimate?.summary.scale ?? "");
  element("scale-badge").classList.toggle("metric", estimate?.metric ?? false);
  if (!estimate) {
    setText("scale-reason", "");
    setText("scale-advice", "");
    return;
  }
  const { scale_code, scale_reason, camera, image_width } = estimate.summary;
  const { flags, evidence } = estimate.request;
  const usesAngles = flags["camera-height"] || evidence.some(({ pixels }) => pixels.length === 2);
  let explanation = EXPLANATIONS[scale_code] ?? [scale_reason, ""];
  if (scale_code === "too_little_evidence" && usesAngles && !camera) {
    explanation = NEEDS_LENS;
    typed("camera", HTMLDetailsElement).open = true;
  } else if (scale_code === "unknown_lens" && camera) {
    explanation = ["The lens that trained the model is unknown.", GIVE_POINT];
  }
  setText("scale-reason", explanation[0]);
  setText("scale-advice", explanation[1]);
  const radians = camera && 2 * Math.atan(image_width / 2 / camera.fx);
  fov.placeholder = radians ? ((radians * 180) / Math.PI).toFixed(0) : "";
}
