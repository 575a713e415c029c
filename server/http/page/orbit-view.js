// Shows the point cloud, and turns it by pointer or keyboard.

/** @import {Estimate} from "./estimate.js" */
/** @import {Pose} from "./point-cloud.js" */
import { ARROWS, context, typed } from "./dom.js";
import { clamp } from "./numbers.js";
import { PointCloud } from "./point-cloud.js";

/** @type {Pose} */
const CAMERA_POSE = { yaw: 0, pitch: 0, distance: 1 };
/** @type {Pose} */
const HOME_POSE = { yaw: 0.3, pitch: 0.16, distance: 1.33 };

// A larger canvas would make turning slow.
const MAX_PIXELS = 900000;

export class OrbitView {
  #canvas = typed("cloud", HTMLCanvasElement);
  #frame = new ImageData(1, 1);
  /** @type {{cloud: PointCloud, colours: ImageData} | null} */
  #scene = null;
  #pose = { ...HOME_POSE };
  /** @type {{from: Pose, start: number} | null} */
  #glide = null;
  #drawRequested = false;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();

  constructor() {
    const canvas = this.#canvas;
    new ResizeObserver(() => this.#requestDraw()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("lostpointercapture", (event) =>
      this.#pointers.delete(event.pointerId),
    );
    canvas.addEventListener("dblclick", () => this.#glideHome(this.#pose));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#move(0, 0, Math.exp(clamp(event.deltaY, -100, 100) / 800));
    });
    canvas.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (arrow) this.#move(0.08 * arrow[0], 0.08 * arrow[1], 1);
      else if (event.key === "+" || event.key === "=") this.#move(0, 0, 0.9);
      else if (event.key === "-") this.#move(0, 0, 1 / 0.9);
      else if (event.key === "Home") this.#glideHome(this.#pose);
      else return;
      event.preventDefault();
    });
  }

  /**
   * @param {Estimate} estimate
   * @param {ImageData} colours
   */
  show(estimate, colours) {
    const shown = this.#scene?.cloud;
    this.#scene = {
      cloud: shown?.estimate === estimate ? shown : new PointCloud(estimate),
      colours,
    };
    // Starting from the camera's own view shows how the photograph becomes the cloud.
    if (!shown) this.#glideHome(CAMERA_POSE);
    this.#requestDraw();
  }

  clear() {
    this.#scene = null;
    this.#requestDraw();
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      const gap = (/** @type {PointerEvent} */ { clientX, clientY }) =>
        Math.hypot(clientX - other.clientX, clientY - other.clientY) + 1;
      this.#move(0, 0, gap(last) / gap(event));
    } else {
      const radians = 2.5 / this.#canvas.clientWidth;
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      this.#move(right * radians, down * radians, 1);
    }
  }

  /**
   * @param {number} yaw
   * @param {number} pitch
   * @param {number} factor Multiplies the distance.
   */
  #move(yaw, pitch, factor) {
    this.#glide = null;
    this.#pose = {
      yaw: clamp(this.#pose.yaw + yaw, -Math.PI, Math.PI),
      pitch: clamp(this.#pose.pitch + pitch, -Math.PI / 2, Math.PI / 2),
      distance: clamp(this.#pose.distance * factor, 0.3, 8),
    };
    this.#requestDraw();
  }

  /** @param {Pose} from */
  #glideHome(from) {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#glide = { from: still ? HOME_POSE : from, start: performance.now() };
    this.#requestDraw();
  }

  #advanceGlide() {
    if (!this.#glide) return;
    const { from, start } = this.#glide;
    const time = Math.min((performance.now() - start) / 1100, 1);
    const eased = time * time * (3 - 2 * time);
    const mix = (/** @type {keyof Pose} */ key) => from[key] + (HOME_POSE[key] - from[key]) * eased;
    this.#pose = { yaw: mix("yaw"), pitch: mix("pitch"), distance: mix("distance") };
    if (time < 1 && from !== HOME_POSE) this.#requestDraw();
    else this.#glide = null;
  }

  #requestDraw() {
    if (this.#drawRequested) return;
    this.#drawRequested = true;
    requestAnimationFrame(() => {
      this.#drawRequested = false;
      this.#advanceGlide();
      this.#draw();
    });
  }

  #draw() {
    const canvas = this.#canvas;
    const { clientWidth, clientHeight } = canvas;
    if (!this.#scene || !clientWidth || !clientHeight) {
      context(canvas).clearRect(0, 0, canvas.width, canvas.height);
      return;
    }
    const scale = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / clientWidth / clientHeight));
    const [width, height] = [Math.ceil(clientWidth * scale), Math.ceil(clientHeight * scale)];
    if (this.#frame.width !== width || this.#frame.height !== height) {
      this.#frame = new ImageData(width, height);
      Object.assign(canvas, { width, height });
    }
    this.#scene.cloud.render(this.#scene.colours, this.#pose, this.#frame);
    context(canvas).putImageData(this.#frame, 0, 0);
  }
}
