// Small things that every scene is made of.

import * as THREE from "../three.js";

// What lies on the floor is painted in this order and leaves no depth, so it cannot flicker.
export const LAYER = { ground: -9, floor: -8, paint: -7, shadow: -6, mark: -5 };

export const point = (x = 0, y = 0, z = 0) => new THREE.Vector3(x, y, z);

/** The eight corners of a box. */
export const corners = (low, high) =>
  [low.x, high.x].flatMap((x) => [low.y, high.y].flatMap((y) => [low.z, high.z].map((z) => point(x, y, z))));

export function group(...children) {
  const all = new THREE.Group();
  for (const child of children) all.add(child);
  return all;
}

export function placed(object, x, y, z = 0) {
  object.position.set(x, y, z);
  return object;
}

/** A lit body. */
export function solid(geometry, color, options = {}) {
  return new THREE.Mesh(
    geometry,
    new THREE.MeshPhongMaterial({ color, shininess: 50, specular: 0x333333, ...options }),
  );
}

/** An unlit sheet. */
export function flat(geometry, color, { layer = 0, ...options } = {}) {
  const material = new THREE.MeshBasicMaterial({ color, transparent: true, depthWrite: false, ...options });
  return Object.assign(new THREE.Mesh(geometry, material), { renderOrder: layer });
}

export function rectangle(width, height, color, options) {
  return flat(new THREE.PlaneGeometry(width, height), color, options);
}

export function ring(inner, outer, color, options) {
  return flat(new THREE.RingGeometry(inner, outer, 48), color, {
    side: THREE.DoubleSide,
    forceSinglePass: true,
    ...options,
  });
}

/** A cylinder along z, about its middle. */
export function rod(radius, length) {
  return new THREE.CylinderGeometry(radius, radius, length, 12).rotateX(Math.PI / 2);
}

/** Hairlines, between each pair of points. */
export function lines(points, color, opacity) {
  const material = new THREE.LineBasicMaterial({ color, opacity, transparent: true, depthWrite: false });
  return new THREE.LineSegments(new THREE.BufferGeometry().setFromPoints(points), material);
}

export function texture(width, height, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  paint(canvas.getContext("2d"));
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace, anisotropy: 4 });
}

/** A disc that fades toward its edge. */
export function glow(radius, color, options) {
  const map = texture(64, 64, (context) => {
    context.fillStyle = context.createRadialGradient(32, 32, 0, 32, 32, 32);
    for (const [at, colour] of [
      [0, "#ffff"],
      [0.45, "#fffb"],
      [0.75, "#fff3"],
      [1, "#fff0"],
    ]) {
      context.fillStyle.addColorStop(at, colour);
    }
    context.fillRect(0, 0, 64, 64);
  });
  return rectangle(2 * radius, 2 * radius, color, { map, ...options });
}

/** Text in the plane z = 0, cut short if it is wider than `width`. */
export function lettering(text, width, height, color, font, options) {
  const rows = 96,
    columns = Math.ceil((rows * width) / height);
  const map = texture(columns, rows, (context) => {
    Object.assign(context, {
      font: `700 ${0.72 * rows}px ${font}`,
      fillStyle: "#fff",
      textAlign: "center",
      textBaseline: "middle",
    });
    let shown = text.slice(0, 64);
    while (shown.length > 2 && context.measureText(shown).width > columns) shown = `${shown.slice(0, -2)}…`;
    context.fillText(shown, columns / 2, 0.54 * rows);
  });
  return rectangle(width, height, color, { map, ...options });
}
