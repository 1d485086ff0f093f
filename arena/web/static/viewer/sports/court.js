// A volleyball court and its net. Seat 0's half is x > 0.

import { mix } from "../palette.js";
import { ground } from "../props/ground.js";
import { glow, group, LAYER, lettering, lines, placed, point, rectangle, rod, solid } from "../props/shapes.js";
import { BoxGeometry, DoubleSide } from "../three.js";
import { stands } from "./stands.js";

const NET_HEIGHT = 2.43,
  RUN_OFF = 4; // m
const NET_BAND = 1,
  MESH = 0.125,
  LINE = 0.06; // m

/** `length` and `width` are from the middle to the lines. */
export function court(length, width, names, palette) {
  const apron = 0.2 * length;
  const paint = (x, y, across, along, opacity = 0.95) =>
    placed(rectangle(across, along, 0xffffff, { layer: LAYER.paint, opacity }), x, y);
  const halves = [1, -1].map((sign, seat) => {
    const colour = palette.seats[seat];
    const half = rectangle(length, 2 * width, mix(palette.floor, colour, palette.dark ? 0.27 : 0.33), {
      layer: LAYER.floor,
    });
    const name = lettering(names[seat], 0.9 * length, 0.55 * apron, colour, palette.font, { layer: LAYER.paint });
    name.rotation.z = Math.PI; // upright from +y, where the main camera is
    return group(
      placed(half, (sign * length) / 2, 0),
      placed(name, (sign * length) / 2, width + 0.4 * apron),
      paint(sign * (length - LINE / 2), 0, LINE, 2 * width), // inside the court, since lines are in
      paint(0, sign * (width - LINE / 2), 2 * length, LINE),
      paint((sign * length) / 3, 0, LINE / 2, 2 * width, 0.3),
    );
  });
  const surround = rectangle(2 * (length + apron), 2 * (width + apron), palette.apron, { layer: LAYER.floor - 0.5 });
  const floodlight = glow(1.5 * length, 0xffffff, { layer: LAYER.paint, opacity: palette.dark ? 0.06 : 0.15 });
  floodlight.scale.y = 0.65;
  const hall = group(ground(palette, 3 * length + 8), stands(length + RUN_OFF, width + RUN_OFF, palette), floodlight);
  return group(hall, surround, ...halves, paint(0, 0, LINE, 2 * width), net(width, palette));
}

function net(width, palette) {
  const low = NET_HEIGHT - NET_BAND;
  const cords = [];
  for (let y = -width; y <= width; y += MESH) cords.push(point(0, y, low), point(0, y, NET_HEIGHT));
  for (let z = low; z < NET_HEIGHT; z += MESH) cords.push(point(0, -width, z), point(0, width, z));
  const tape = (z, height) =>
    placed(solid(new BoxGeometry(0.02, 2 * width, height), palette.text), 0, 0, z - height / 2);
  const posts = [-width - 0.04, width + 0.04].map((y) =>
    group(
      placed(solid(rod(0.04, NET_HEIGHT + 0.1), palette.muted), 0, y, NET_HEIGHT / 2 + 0.05),
      placed(solid(rod(0.16, 0.04), palette.muted), 0, y, 0.02),
    ),
  );
  // The rules' net reaches the floor. Drawn so it would hide the play, so below the band it is only a veil.
  const veil = rectangle(NET_HEIGHT, 2 * width, palette.text, {
    opacity: 0.05,
    side: DoubleSide,
    forceSinglePass: true,
  });
  veil.rotation.y = Math.PI / 2;
  return group(
    lines(cords, palette.text, 0.28),
    tape(NET_HEIGHT, 0.07),
    tape(low, 0.03),
    ...posts,
    placed(veil, 0, 0, NET_HEIGHT / 2),
  );
}
