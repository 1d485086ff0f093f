// A quadrotor at its true size. Its x is forward, y left and z up.

import { calm } from "../dom.js";
import * as THREE from "../three.js";
import { group, lines, placed, point, ring, rod, solid } from "./shapes.js";

// `rotors` are (x, y) in m. The first two turn one way, and the others the other.
export const IRIS = {
  rotors: [
    [0.22, -0.13],
    [-0.2, 0.13],
    [0.22, 0.13],
    [-0.2, -0.13],
  ],
  blade: 0.1,
  racket: 0.2,
};
export const RACER = {
  rotors: [
    [0.075, -0.1],
    [-0.075, 0.1],
    [0.075, 0.1],
    [-0.075, -0.1],
  ],
  blade: 0.066,
};

const RACKET_HEIGHT = 0.055; // m
const SPIN = 47; // rad/s: far slower than life, which would only strobe
const CARBON = 0x2a2f3a;

export class Drone extends THREE.Group {
  #propellers;

  constructor({ rotors, blade, racket }, colour, palette) {
    super();
    const painted = (geometry) =>
      solid(geometry, colour, { emissive: colour, emissiveIntensity: palette.dark ? 0.35 : 0.12 });
    const frame = (geometry) => solid(geometry, palette.dark ? 0x69738a : CARBON);
    const unit = blade; // the parts are in proportion to a rotor
    const egg = (x, y, z) => new THREE.SphereGeometry(unit, 16, 10).scale(x, y, z);
    this.add(
      placed(painted(egg(1.25, 0.55, 0.4)), 0, 0, 0.05 * unit),
      placed(frame(new THREE.BoxGeometry(1.4 * unit, 0.6 * unit, 0.35 * unit)), -0.1 * unit, 0, -0.3 * unit),
      placed(solid(egg(0.24, 0.24, 0.2), 0xffffff, { emissive: 0xaaaaaa }), 1.15 * unit, 0, 0.05 * unit),
    );
    this.#propellers = rotors.map(([x, y]) => {
      const arm = frame(new THREE.BoxGeometry(Math.hypot(x, y), 0.22 * unit, 0.12 * unit).rotateZ(Math.atan2(y, x)));
      const propeller = solid(egg(0.92, 0.13, 0.03), palette.dark ? 0xe8edf5 : CARBON);
      const rotor = group(
        placed(frame(rod(0.17 * unit, 0.55 * unit)), 0, 0, -0.25 * unit),
        painted(new THREE.TorusGeometry(unit, 0.075 * unit, 6, 24).scale(1, 1, 2.2)),
        ring(0, unit, colour, { opacity: 0.28 }),
        propeller,
      );
      this.add(placed(arm, x / 2, y / 2, -0.15 * unit), placed(rotor, x, y, 0.1 * unit));
      return propeller;
    });
    if (racket) this.add(placed(strung(racket, palette), 0, 0, RACKET_HEIGHT));
  }

  spin(time) {
    this.#propellers.forEach((propeller, index) => {
      propeller.rotation.z = index + (calm.matches ? 0 : time) * (index < 2 ? SPIN : -SPIN);
    });
  }
}

function strung(radius, palette) {
  const strings = [-0.75, -0.45, -0.15, 0.15, 0.45, 0.75].flatMap((share) => {
    const [at, reach] = [radius * share, radius * Math.sqrt(1 - share ** 2)];
    return [point(at, -reach), point(at, reach), point(-reach, at), point(reach, at)];
  });
  return group(solid(new THREE.TorusGeometry(radius, 0.007, 6, 32), palette.text), lines(strings, palette.text, 0.3));
}
