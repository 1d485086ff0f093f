// Gridded ground, which fades into the page's background away from its own middle. The grid stays put if it is moved.

import { Mesh, PlaneGeometry, ShaderMaterial } from "../three.js";
import { LAYER } from "./shapes.js";

const vertexShader = `
  varying vec2 world, local;
  void main() {
    local = position.xy;
    world = (modelMatrix * vec4(position, 1.)).xy;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.);
  }`;

const fragmentShader = `
  uniform vec3 ground, grid;
  uniform float cell;
  varying vec2 world, local;
  float ruled(vec2 at) {
    vec2 pixel = fwidth(at);
    vec2 line = (1. - min(abs(fract(at - .5) - .5) / pixel, 1.)) * (1. - smoothstep(.05, .4, pixel));
    return max(line.x, line.y);
  }
  void main() {
    float line = max(.45 * ruled(world / cell), ruled(world / cell / 5.));
    gl_FragColor = vec4(mix(ground, grid, line), 1. - smoothstep(.3, 1., length(local)));
    #include <colorspace_fragment>
  }`;

export function ground(palette, radius, cell = 1) {
  const uniforms = { ground: { value: palette.ground }, grid: { value: palette.grid }, cell: { value: cell } };
  const material = new ShaderMaterial({ uniforms, vertexShader, fragmentShader, transparent: true, depthWrite: false });
  const mesh = new Mesh(new PlaneGeometry(2, 2), material);
  mesh.scale.setScalar(radius);
  mesh.renderOrder = LAYER.ground;
  return mesh;
}
