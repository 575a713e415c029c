// Shows an estimate in the view and the layer that the toolbar selects.

/** @import {Pixel} from "./api.js" */
/** @import {Estimate} from "./estimate.js" */
import { connectDivider } from "./divider.js";
import { element, typed } from "./dom.js";
import { LAYERS } from "./layers.js";
import { showLegend } from "./legend.js";
import { OrbitView } from "./orbit-view.js";
import { Picture } from "./picture.js";

/** @param {string} name */
const radios = (name) =>
  /** @type {RadioNodeList} */ (typed("toolbar", HTMLFormElement).elements.namedItem(name));

export class Viewer {
  #orbit = new OrbitView();
  /** @type {HTMLCanvasElement | null} */
  #photo = null;
  /** @type {Estimate | null} */
  #estimate = null;

  /** @param {(pixel: Pixel, byMouse: boolean) => void} onPick */
  constructor(onPick) {
    this.picture = new Picture(onPick);
    connectDivider();
    element("layer").addEventListener("change", () => this.#draw());
    element("view").addEventListener("change", () => {
      // The photograph is a layer only in 3D, where it is the natural one to start with.
      if (radios("view").value === "cloud") radios("layer").value = "photo";
      else if (radios("layer").value === "photo") radios("layer").value = "depth";
      this.#draw();
    });
  }

  /**
   * @param {HTMLCanvasElement | null} photo
   * @param {Estimate | null} estimate
   */
  show(photo, estimate) {
    if (photo !== this.#photo) this.picture.showPhoto(photo);
    this.#photo = photo;
    this.#estimate = estimate;
    this.#draw();
  }

  #draw() {
    const [estimate, photo, view] = [this.#estimate, this.#photo, radios("view").value];
    const layer = estimate && photo && LAYERS[radios("layer").value](estimate, photo);
    element("stage").dataset.view = view;
    element("photo-layer").hidden = view !== "cloud";
    this.picture.showLayer(estimate, layer);
    if (view === "cloud" && estimate && layer) this.#orbit.show(estimate, layer.image);
    else this.#orbit.clear();
    showLegend(layer);
  }
}
