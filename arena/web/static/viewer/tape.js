// Fetching what arena/web/tape.py writes, and reading it at any moment. The replay behind it may be a stranger's.

const MOST_VALUES = 2 ** 25;
const MOST_EVENTS = 2000;
const COARSEST = 1; // step of a position, in m: far larger scenes can take seconds a frame to draw
const SLACK = 1e-4; // s: the times of events are rounded

/** The server has no such file, or cannot be reached. */
export class Unavailable extends Error {}

export function check(holds, what) {
  if (!holds) throw new Error(what);
}

export async function fetchSheet(base, signal) {
  const sheet = await fetchJson(`${base}sheet.json`, signal);
  check(sheet.tick_seconds > 0, "its ticks have no length");
  return { ...sheet, seats: sheet.entrants[1] ? [0, 1] : [0] };
}

export async function fetchTape(base, sheet, game, signal) {
  const json = await fetchJson(`${base}${game}.json`, signal);
  const fields = Object.entries(json.poses);
  check(fields.reduce((sum, [, { shape }]) => sum + product(shape), 0) <= MOST_VALUES, "it is too long");
  check(json.events.length <= MOST_EVENTS, "it has too many events");
  const poses = new Map();
  for (const [name, field] of fields) poses.set(name, new Series(field, await inflate(field.data), sheet.tick_seconds));
  return new Tape(json, poses, sheet);
}

async function fetchJson(url, signal) {
  try {
    const response = await fetch(url, { signal, cache: "no-cache" });
    if (response.ok) return await response.json();
  } catch {
    throw new Unavailable("The server cannot be reached.");
  }
  throw new Unavailable("This game is not available.");
}

async function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Int16Array(await new Response(stream).arrayBuffer());
}

const product = (shape) => shape.reduce((size, length) => size * length, 1);

class Tape {
  constructor(json, poses, sheet) {
    Object.assign(this, json, { poses });
    const events = json.events.map((event) => ({ ...event, kind: sheet.event_kinds[event.kind] ?? "event" }));
    const [first] = poses.values();
    this.duration = first ? (first.rows - 1) * sheet.tick_seconds : Math.max(0, events.at(-1)?.time ?? 0);
    // The last pose shows the moment of the ruling, though that came part of the way through its tick.
    for (const event of events) if (event.kind === "ruling") event.time = this.duration;
    this.events = events.sort((a, b) => a.time - b.time);
  }

  /** The series of that name, which must have this shape at each tick. A null in `shape` stands for any length. */
  pose(name, shape) {
    const series = this.poses.get(name);
    const fits =
      series?.shape.length === shape.length && shape.every((n, axis) => n === null || n === series.shape[axis]);
    check(fits, `its ${name} has an unusual shape`);
    return series;
  }

  eventsUntil(time) {
    return this.events.filter((event) => event.time <= time + SLACK);
  }
}

/** One field of the poses. An item is a vector along its last axis, numbered through the axes before. */
class Series {
  #values; // [size, rows], in steps
  #step;
  #width;

  constructor({ shape, step }, values, tick) {
    [this.rows, ...this.shape] = shape;
    this.size = product(this.shape);
    this.tick = tick;
    check(this.rows > 0 && values.length === this.rows * this.size, "its poses are damaged");
    for (let sums = 0; sums < 2; sums++) {
      for (let at = 0; at < values.length; at++) if (at % this.rows) values[at] += values[at - 1];
    }
    this.#values = values;
    this.#step = step;
    this.#width = this.shape.at(-1);
  }

  /** A single number, by its flat index, between ticks and held beyond either end. */
  value(time, index) {
    const [row, next, share] = this.#around(time);
    return this.#stored(row, index) * (1 - share) + this.#stored(next, index) * share;
  }

  /** Sets `out` to an item of 3 numbers, or of 2 on the floor. */
  point(time, item, out) {
    check(this.#step <= COARSEST, "its positions are out of scale");
    const at = item * this.#width;
    return out.set(this.value(time, at), this.value(time, at + 1), this.#width > 2 ? this.value(time, at + 2) : 0);
  }

  /** Sets `out` to an item that is stored as (w, x, y, z). */
  attitude(time, item, out) {
    const [row, next, share] = this.#around(time);
    const read = (at) =>
      out
        .clone()
        .fromArray([1, 2, 3, 0].map((part) => this.#stored(at, 4 * item + part)))
        .normalize();
    return out.slerpQuaternions(read(row), read(next), share);
  }

  #around(time) {
    const place = Math.min(Math.max(time / this.tick, 0), this.rows - 1);
    return [Math.floor(place), Math.ceil(place), place % 1];
  }

  #stored(row, index) {
    return this.#values[index * this.rows + row] * this.#step;
  }
}
