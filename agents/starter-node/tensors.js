// Between the protocol's raw tensors and ordinary arrays.

import { inflateRawSync } from "node:zlib";

export class MalformedAction extends Error {}

/** One `{ id, tick, fields, images }` for each of a Tick's rows. */
export function decodeGames(tick, spec) {
  let offset = 0;
  const read = ([length, ...inner]) =>
    length === undefined ? tick.state.readFloatLE(4 * offset++) : Array.from({ length }, () => read(inner));

  const pixels = tick.images.map((image) => inflateRawSync(image));
  const image = ({ name, shape }, index, row) => {
    const size = shape.reduce((product, length) => product * length, 1);
    return [name, { shape, data: pixels[index].subarray(row * size, (row + 1) * size) }];
  };

  return Array.from({ length: tick.games.length / 4 }, (_, row) => ({
    id: tick.games.readInt32LE(4 * row),
    tick: tick.ticks.readInt32LE(4 * row),
    fields: Object.fromEntries(spec.fields.map(({ name, shape }) => [name, read(shape)])),
    images: Object.fromEntries(spec.images.map((field, index) => image(field, index, row))),
  }));
}

/** Packs nested arrays [games][drones][controls] as float32. */
export function encodeActions(actions, games, spec) {
  const shape = [games, spec.drones, spec.controls.length];
  if (!hasShape(actions, shape)) throw new MalformedAction(`Actions must be arrays of shape [${shape.join(", ")}].`);
  const values = actions.flat(2);
  const bytes = Buffer.alloc(4 * values.length);
  values.forEach((value, index) => bytes.writeFloatLE(value, 4 * index));
  return bytes;
}

function hasShape(value, [length, ...inner]) {
  if (length === undefined) return typeof value === "number";
  return Array.isArray(value) && value.length === length && value.every((item) => hasShape(item, inner));
}
