// The camera: a sport's shot, turned and zoomed by the spectator.
//
// A shot has `azimuth` (of the camera, from +x) and `elevation` in degrees, a `focus` to zoom toward, perhaps a `fov`,
// and either a `distance` from the focus or the `points` to keep in view. An onboard shot has a `focus` and an
// `attitude` instead, and a `fov` that is across.

import { MathUtils, PerspectiveCamera, Vector3 } from "./three.js";

const { clamp, degToRad, radToDeg } = MathUtils;
const FOV = 30; // degrees, from top to bottom
const SIDES = 0.95,
  TOP = 0.74,
  BOTTOM = 0.92; // shares of the half-picture that points may fill: the scoreboard is on top

export class Rig {
  camera = new PerspectiveCamera();
  #changed;
  #azimuth = 0;
  #elevation = 0;
  #zoom = 1;

  constructor(changed) {
    this.#changed = changed;
    this.camera.up.set(0, 0, 1);
  }

  orbit(azimuth, elevation) {
    this.#azimuth += azimuth;
    this.#elevation += elevation;
    this.#changed();
  }

  zoom(factor) {
    this.#zoom = clamp(this.#zoom * factor, 0.08, 4);
    this.#changed();
  }

  reset() {
    [this.#azimuth, this.#elevation, this.#zoom] = [0, 0, 1];
    this.#changed();
  }

  aim(shot, aspect) {
    const { camera } = this;
    camera.aspect = aspect;
    if (shot.attitude) {
      camera.fov = 2 * radToDeg(Math.atan(Math.tan(degToRad(shot.fov / 2)) / aspect));
      camera.position.copy(shot.focus);
      camera.quaternion.copy(shot.attitude);
    } else {
      camera.fov = shot.fov ?? FOV;
      this.#place(shot);
    }
    camera.near = Math.max(camera.position.distanceTo(shot.focus) / 50, 0.02);
    camera.far = camera.near * 2e4;
    camera.updateProjectionMatrix();
  }

  #place(shot) {
    const { camera } = this;
    const elevation = clamp(shot.elevation + this.#elevation, 2, 89.99);
    this.#elevation = elevation - shot.elevation;
    const [around, above] = [degToRad(shot.azimuth + this.#azimuth), degToRad(elevation)];
    const back = new Vector3(Math.cos(around) * Math.cos(above), Math.sin(around) * Math.cos(above), Math.sin(above));
    camera.position.copy(back);
    camera.lookAt(0, 0, 0);
    if (shot.points) this.#frame(shot.points);
    else camera.position.multiplyScalar(shot.distance).add(shot.focus);
    const depth = camera.position.clone().sub(shot.focus).dot(back);
    if (this.#zoom < 1) camera.position.lerp(shot.focus, 1 - this.#zoom);
    else camera.position.addScaledVector(back, depth * (this.#zoom - 1));
  }

  /** Slides each side of the view in until it meets a point, which centres them and fills the picture. */
  #frame(points) {
    const { camera } = this;
    const toCamera = camera.quaternion.clone().invert();
    const seen = points.map((point) => point.clone().applyQuaternion(toCamera));
    const slope = Math.tan(degToRad(camera.fov / 2));
    const fit = (axis, low, high) => {
      const upper = Math.max(...seen.map((point) => point[axis] + high * point.z));
      const lower = Math.max(...seen.map((point) => -point[axis] + low * point.z));
      const z = (upper + lower) / (low + high);
      return { z, at: (depth) => upper - high * z - ((high - low) / 2) * (depth - z) };
    };
    const across = SIDES * slope * camera.aspect;
    const [x, y] = [fit("x", across, across), fit("y", BOTTOM * slope, TOP * slope)];
    const z = Math.max(x.z, y.z);
    camera.position.set(x.at(z), y.at(z), z).applyQuaternion(camera.quaternion);
  }
}
