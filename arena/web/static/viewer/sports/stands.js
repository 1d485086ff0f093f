// Tiers of seats round a court. They are one-sided, so those between the camera and the play are not drawn.

import { mix } from "../palette.js";
import { group, LAYER, rectangle, texture } from "../props/shapes.js";

const ROWS = 12,
  SEAT = 0.5,
  PIXELS = 16; // a seat's pitch in m, and in the texture
const BLOCK = 11; // seats from one aisle to the next
const RAKE = 0.72; // rad

/** `length` and `width` are from the middle to the front rows. */
export function stands(length, width, palette) {
  const sides = [
    [length, width],
    [width, length],
    [length, width],
    [width, length],
  ].map(([along, away], quarter) => {
    const columns = Math.round((2 * along) / SEAT);
    const homeOf = (column) => [Number(column < columns / 2), 1, Number(column >= columns / 2), 0][quarter];
    const tier = rectangle(2 * along, ROWS * SEAT, 0xffffff, {
      map: seats(columns, homeOf, palette),
      layer: LAYER.floor,
    });
    tier.geometry
      .translate(0, (ROWS * SEAT) / 2, 0)
      .rotateX(RAKE)
      .translate(0, away, 0)
      .rotateZ((quarter * Math.PI) / 2);
    return tier;
  });
  return group(...sides);
}

function seats(columns, homeOf, palette) {
  const tint = (seat, share) => mix(palette.grid, palette.seats[seat], share).getStyle();
  return texture(columns * PIXELS, ROWS * PIXELS, (context) => {
    for (let row = 0; row < ROWS; row++) {
      const y = (ROWS - 1 - row) * PIXELS;
      const fade = (1 - row / ROWS) ** 1.6; // into the dark of the hall, against which the ball must show
      Object.assign(context, { globalAlpha: fade, fillStyle: palette.ground.getStyle() });
      context.fillRect(0, y, columns * PIXELS, PIXELS);
      context.globalAlpha = 0.55 * fade;
      for (let column = 0; column < columns; column++) {
        if (Math.floor(Math.abs(column + 0.5 - columns / 2)) % BLOCK === 0) continue;
        context.fillStyle = tint(homeOf(column), 0.06 + 0.3 * Math.sin(12.9 * column * (row + 1)) ** 8);
        context.fillRect(column * PIXELS + 2, y + 3, PIXELS - 4, PIXELS - 6);
      }
    }
  });
}
