// A racing gate at its true size. Its x is the direction of flight.

import { mix } from "../palette.js";
import { flat, group, LAYER, lettering, placed, rectangle, rod, solid } from "../props/shapes.js";
import { ExtrudeGeometry, Group, MathUtils, Matrix4, Shape, Vector2 } from "../three.js";

const BAR = 0.6, DEPTH = 0.26, TRIM = 0.05; // m
const UPRIGHT = new Matrix4().set(0, 0, -1, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1); // a drawing, to face the pilots

export class Gate extends Group {
  #palette;
  #frame;
  #rim;
  #parts; // each with its full opacity

  constructor(number, [x, y, z], [cosine, sine], opening, palette) {
    super();
    this.name = `gate ${number}`;
    this.position.set(x, y, z);
    this.rotation.z = Math.atan2(sine, cosine);
    const [inner, outer] = [opening / 2, opening / 2 + BAR];
    this.#palette = palette;
    this.#frame = solid(frame(inner + TRIM, outer, DEPTH, z), 0xffffff, { transparent: true, depthWrite: false, opacity: 0.8 });
    this.#rim = flat(frame(inner, inner + TRIM, DEPTH, z), 0xffffff);
    const label = lettering(String(number), 2 * BAR, 0.9 * BAR, 0xffffff, palette.font);
    label.geometry.translate(0, inner + (BAR + TRIM) / 2, DEPTH / 2 + 0.01).applyMatrix4(UPRIGHT);
    const clearance = Math.max(z - outer, 0);
    const legs = [-1, 1].map((side) => {
      const leg = solid(rod(0.025, clearance), palette.muted, { transparent: true, opacity: 0.5 });
      return placed(leg, 0, side * (outer - 0.05), clearance / 2 - z);
    });
    const shadow = placed(rectangle(1.5 * DEPTH, 2 * outer, 0x050a18, { layer: LAYER.shadow, opacity: 0.22 }), 0, 0, -z);
    // They are equally far from the camera, so they are drawn in the order in which they were made.
    this.#parts = [this.#frame, this.#rim, label, ...legs].map(({ material }) => [material, material.opacity]);
    this.add(this.#frame, this.#rim, label, group(...legs), shadow);
  }

  /** `colour` lights it. `presence`, from 0 to 1, lets a camera see through it. */
  dress(colour, presence) {
    const { dark, muted, floor } = this.#palette;
    const plain = mix(floor, muted, dark ? 0.3 : 0.7);
    this.#frame.material.color.copy(colour ?? plain);
    this.#frame.material.emissive.copy(colour ?? plain).multiplyScalar(colour ? 0.3 : 0.15);
    this.#rim.material.color.set(colour || !dark ? 0xffffff : muted);
    for (const [material, opacity] of this.#parts) material.opacity = opacity * MathUtils.clamp(presence, 0, 1);
    this.visible = presence > 0;
  }
}

/** A square frame about the x axis, cut off at the ground, which is `height` below its middle. */
function frame(inner, outer, depth, height) {
  const square = (half) => {
    const low = -Math.min(half, height);
    return new Shape([[-half, low], [half, low], [half, half], [-half, half]].map((corner) => new Vector2(...corner)));
  };
  const shape = square(outer);
  shape.holes.push(square(inner));
  return new ExtrudeGeometry(shape, { depth, bevelEnabled: false }).translate(0, 0, -depth / 2).applyMatrix4(UPRIGHT);
}
