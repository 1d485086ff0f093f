// A racing gate at its true size. Its x is the direction of flight.

import { mix } from "../palette.js";
import { flat, LAYER, lettering, placed, rectangle, rod, solid } from "../props/shapes.js";
import { ExtrudeGeometry, Group, MathUtils, Matrix4, Shape, Vector2 } from "../three.js";

const BAR = 0.6,
  DEPTH = 0.26,
  TRIM = 0.05; // m
const UPRIGHT = new Matrix4().set(0, 0, -1, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1); // a drawing, to face the pilots

export class Gate extends Group {
  #palette;
  #frame;
  #rims;
  #parts; // each with its full opacity

  constructor(number, [x, y, z], [cosine, sine], opening, palette) {
    super();
    this.name = `gate ${number}`;
    this.position.set(x, y, z);
    this.rotation.z = Math.atan2(sine, cosine);
    const [inner, outer] = [opening / 2, opening / 2 + BAR];
    this.#palette = palette;
    this.#frame = solid(frame(inner + TRIM, outer - TRIM / 2, DEPTH, z), 0xffffff, {
      transparent: true,
      opacity: 0.88,
    });
    this.#rims = [
      [inner, inner + TRIM],
      [outer - TRIM / 2, outer],
    ].map((edges) => flat(frame(...edges, DEPTH, z), 0xffffff));
    const label = lettering(String(number), 2 * BAR, 0.9 * BAR, palette.text, palette.font);
    label.geometry.translate(0, inner + (BAR + TRIM) / 2, DEPTH / 2 + 0.01).applyMatrix4(UPRIGHT);
    const clearance = Math.max(z - outer, 0);
    const legs = [-1, 1].map((side) => {
      const leg = solid(rod(0.025, clearance), palette.muted, { transparent: true, opacity: 0.5 });
      return placed(leg, 0, side * (outer - 0.05), clearance / 2 - z);
    });
    const shadow = placed(
      rectangle(1.5 * DEPTH, 2 * outer, 0x050a18, { layer: LAYER.shadow, opacity: 0.22 }),
      0,
      0,
      -z,
    );
    this.#parts = [...this.#rims, this.#frame, label, ...legs].map(({ material }) => [material, material.opacity]);
    this.add(this.#frame, ...this.#rims, label, ...legs, shadow);
  }

  /** `colour` lights it. `presence`, from 0 to 1, lets a camera see through it. */
  dress(colour, presence) {
    const { dark, muted, floor } = this.#palette;
    // Only the rims take the full colour, or a drone would vanish against its own gate.
    const panel = colour ? mix(floor, colour, 0.3) : mix(floor, muted, dark ? 0.16 : 0.2);
    this.#frame.material.color.copy(panel).multiplyScalar(0.5);
    this.#frame.material.emissive.copy(panel).multiplyScalar(0.7);
    for (const rim of this.#rims) rim.material.color.copy(colour ?? mix(floor, muted, 0.65));
    for (const [material, opacity] of this.#parts) material.opacity = opacity * MathUtils.clamp(presence, 0, 1);
    this.#frame.material.depthWrite = presence > 0.9;
    this.visible = presence > 0;
  }
}

/** A square frame about the x axis, cut off at the ground, which is `height` below its middle. */
function frame(inner, outer, depth, height) {
  const square = (half) => {
    const low = -Math.min(half, height);
    return new Shape(
      [
        [-half, low],
        [half, low],
        [half, half],
        [-half, half],
      ].map((corner) => new Vector2(...corner)),
    );
  };
  const shape = square(outer);
  shape.holes.push(square(inner));
  return new ExtrudeGeometry(shape, { depth, bevelEnabled: false }).translate(0, 0, -depth / 2).applyMatrix4(UPRIGHT);
}
