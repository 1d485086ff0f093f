// A ribbon along where something has been. It faces the camera, and fades with age.

import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, ShaderMaterial } from "../three.js";
import { point } from "./shapes.js";

const vertexShader = `
  uniform float width;
  attribute vec3 along;
  attribute vec2 edge; // the side, ±1, and the freshness, from 0 to 1
  varying float strength;
  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.);
    vec3 across = cross(mat3(modelViewMatrix) * along, seen.xyz);
    float half_width = max(width * (.15 + .35 * edge.y), -.0009 * seen.z); // never much under a pixel
    seen.xyz += across / max(length(across), 1e-9) * edge.x * half_width;
    strength = edge.y * smoothstep(20. * width, 65. * width, -seen.z); // or it would fill a chase camera's view
    gl_Position = projectionMatrix * seen;
  }`;

const fragmentShader = `
  uniform vec3 colour;
  uniform float opacity;
  varying float strength;
  void main() {
    gl_FragColor = vec4(colour, opacity * strength);
    #include <colorspace_fragment>
  }`;

export class Trail extends Mesh {
  #knots;
  #spacing;

  /** It reaches back through `knots` points that are `spacing` seconds apart. */
  constructor(colour, { width, knots, spacing, opacity = 0.8 }) {
    const geometry = new BufferGeometry();
    for (const [name, size] of [
      ["position", 3],
      ["along", 3],
      ["edge", 2],
    ]) {
      geometry.setAttribute(name, new BufferAttribute(new Float32Array(2 * knots * size), size));
    }
    geometry.setIndex(
      Array.from({ length: knots - 1 }, (_, knot) => [0, 1, 2, 2, 1, 3].map((n) => 2 * knot + n)).flat(),
    );
    const uniforms = { colour: { value: colour }, width: { value: width }, opacity: { value: opacity } };
    const blending = { transparent: true, depthWrite: false, side: DoubleSide, forceSinglePass: true };
    super(geometry, new ShaderMaterial({ uniforms, vertexShader, fragmentShader, ...blending }));
    this.frustumCulled = false;
    this.#knots = knots;
    this.#spacing = spacing;
  }

  follow(series, item, time) {
    const { position, along, edge } = this.geometry.attributes;
    // Knots stay on whole multiples of the spacing, so that a bounce keeps its corner.
    const newest = Math.ceil(time / this.#spacing);
    const times = Array.from({ length: this.#knots }, (_, knot) => Math.min((newest - knot) * this.#spacing, time));
    const places = times.map((at) => series.point(at, item, point()));
    places.forEach((place, knot) => {
      const { x, y, z } = (places[knot - 1] ?? place).clone().sub(places[knot + 1] ?? place);
      const freshness = Math.max(1 - (time - times[knot]) / (this.#spacing * (this.#knots - 2)), 0);
      for (const side of [0, 1]) {
        position.setXYZ(2 * knot + side, place.x, place.y, place.z);
        along.setXYZ(2 * knot + side, x, y, z);
        edge.setXY(2 * knot + side, 2 * side - 1, freshness);
      }
    });
    position.needsUpdate = along.needsUpdate = edge.needsUpdate = true;
  }
}
