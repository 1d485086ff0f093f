// A ring that spreads from where something has just happened.

import { calm } from "../dom.js";
import { Group } from "../three.js";
import { ring } from "./shapes.js";

const LIFE = 0.45; // s

export class Ripple extends Group {
  #ring = ring(0.88, 1, 0xffffff);
  #radius;

  constructor(radius) {
    super();
    this.#radius = radius;
    this.add(this.#ring);
  }

  follow(event, time, colour) {
    const age = event ? Math.max(time - event.time, 0) / LIFE : 1;
    this.visible = age < 1;
    if (!this.visible) return;
    this.position.fromArray(event.position);
    this.scale.setScalar(this.#radius * (calm.matches ? 0.6 : 0.3 + 0.7 * Math.sqrt(age)));
    this.#ring.material.color.set(colour ?? 0xffffff);
    this.#ring.material.opacity = 1 - age;
  }
}
