// A shadow straight under something, with a plumb line: without them height and depth look alike.

import { Group } from "../three.js";
import { glow, LAYER, lines, point } from "./shapes.js";

export class Shadow extends Group {
  #blot;
  #plumb;
  #darkest;

  constructor(radius, colour, palette) {
    super();
    this.#darkest = palette.dark ? 0.75 : 0.5;
    this.#blot = glow(1.3 * radius, 0x050a18, { layer: LAYER.shadow });
    this.#plumb = lines([point(), point(0, 0, 1)], colour, 0.22);
    this.add(this.#blot, this.#plumb);
  }

  follow({ x, y, z }) {
    const height = Math.max(z, 1e-3);
    this.position.set(x, y, 0);
    this.#plumb.scale.z = height;
    this.#blot.scale.setScalar(1 + 0.06 * height);
    this.#blot.material.opacity = this.#darkest / (1 + 0.15 * height);
  }
}
