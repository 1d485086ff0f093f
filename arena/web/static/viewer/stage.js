// The canvas, and the scene that is on it. Units are metres and z is up, as in the sports.
//
// A sport's `build` returns { root, cameras, show, panel? }. `cameras` maps names to functions from a time to a shot
// (see rig.js). `show(time, shot, eye)` moves everything to that time, and returns a few words for each seat.

import { bindGestures } from "./gestures.js";
import { readPalette } from "./palette.js";
import { Rig } from "./rig.js";
import { DirectionalLight, HemisphereLight, Scene, WebGLRenderer } from "./three.js";

const MOST_PIXELS = 4e6; // beyond which a laptop that drives a 4K projector drops frames

export class Stage {
  scene = new Scene();
  rig;
  #renderer;
  #canvas;
  #cameras;
  #setPanel;
  #build;
  #set;
  #retired = [];
  #chosen; // the camera's name, kept from game to game
  #resized = true;
  #onScreen = true;

  constructor(canvas, cameras, setPanel, redraw) {
    const context = canvas.getContext("webgl2", { antialias: true });
    this.#renderer = context && new WebGLRenderer({ canvas, context, alpha: true });
    this.#renderer?.setClearAlpha(0);
    this.#canvas = canvas;
    this.#cameras = cameras;
    this.#setPanel = setPanel;
    this.rig = new Rig(redraw);
    bindGestures(canvas, this.rig);

    const [sky, sun] = [new HemisphereLight(0xffffff, 0x60687a, 1.9), new DirectionalLight(0xffffff, 1.7)];
    sky.position.set(0, 0, 1);
    sun.position.set(-2, 3, 5);
    this.scene.add(sky, sun);

    cameras.addEventListener("change", () => {
      this.#chosen = cameras.value;
      this.rig.reset();
    });
    canvas.addEventListener("webglcontextrestored", redraw);
    new ResizeObserver(() => {
      this.#resized = true;
      redraw();
    }).observe(canvas);
    new IntersectionObserver((entries) => {
      this.#onScreen = entries.at(-1).isIntersecting;
      redraw();
    }).observe(canvas);
    new MutationObserver(() => {
      if (this.#build) this.load(this.#build);
      redraw();
    }).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  }

  get canDraw() {
    return Boolean(this.#renderer);
  }

  /** `build` is given the theme's colours, now and whenever they change. */
  load(build) {
    const set = build({
      ...readPalette(this.#canvas),
      wide: this.#canvas.clientWidth > 1.3 * this.#canvas.clientHeight,
    });
    this.clear();
    [this.#build, this.#set] = [build, set];
    this.scene.add(set.root);
    this.#setPanel(set.panel);
    const options = Object.keys(set.cameras).map((name) => new Option(name, name, false, name === this.#chosen));
    this.#cameras.replaceChildren(...options);
  }

  clear() {
    if (this.#set) this.#retired.push(this.#set.root.removeFromParent());
    this.#build = this.#set = null;
    this.#setPanel(null);
  }

  /** Returns each seat's status. */
  draw(time) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const shot = this.#set.cameras[this.#cameras.value](time);
    this.rig.aim(shot, width / height || 1);
    const statuses = this.#set.show(time, shot, this.rig.camera.position);
    if (this.#renderer && this.#onScreen && width && height) {
      const density = Math.min(devicePixelRatio, 2, Math.sqrt(MOST_PIXELS / (width * height)));
      if (this.#resized) this.#renderer.setDrawingBufferSize(width, height, density);
      this.#resized = false;
      this.#renderer.render(this.scene, this.rig.camera);
    }
    // Only now, so that the shaders which the new scene shares with the old are not compiled again.
    for (const root of this.#retired.splice(0)) root.traverse(dispose);
    return statuses;
  }
}

function dispose({ geometry, material }) {
  for (const resource of [geometry, material?.map, material]) resource?.dispose();
}
