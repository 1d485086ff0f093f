// A sport from another package: a ball for each item of a pose that is named as a position, and small poses as numbers.

import { element, fill } from "../dom.js";
import { ground } from "../props/ground.js";
import { Shadow } from "../props/shadow.js";
import { corners, group, point, solid } from "../props/shapes.js";
import { Trail } from "../props/trail.js";
import { Box3, SphereGeometry } from "../three.js";
import { spelled } from "../words.js";

const MOST_BODIES = 64,
  MOST_NUMBERS = 4,
  SAMPLES = 50;

export const describe = ({ kind }) => spelled(kind);

export function build(sheet, tape, palette) {
  const fields = [...tape.poses];
  const isPlace = ([name, { shape }]) => name.endsWith("position") && [2, 3].includes(shape.at(-1));
  const items = fields.filter(isPlace).flatMap(([name, { shape, size }]) => {
    const count = size / shape.at(-1);
    const bySeat = shape.length > 1 && shape[0] === 2;
    const colour = (item) => (bySeat ? palette.seats[Math.floor((2 * item) / count)] : palette.text);
    return Array.from({ length: Math.min(count, MOST_BODIES) }, (_, item) => ({ name, item, colour: colour(item) }));
  });
  const place = ({ name, item }, time) => tape.poses.get(name).point(time, item, point());

  const bounds = new Box3(point(-1, -1, 0), point(1, 1, 0));
  for (let sample = 0; sample <= SAMPLES; sample++) {
    for (const each of items) bounds.expandByPoint(place(each, (tape.duration * sample) / SAMPLES));
  }
  const span = bounds.getSize(point()).length();
  const radius = span / 80;
  const bodies = items.slice(0, MOST_BODIES).map(({ colour }) => ({
    ball: solid(new SphereGeometry(radius, 16, 10), colour),
    shadow: new Shadow(radius, colour, palette),
    trail: new Trail(colour, { width: radius, knots: 30, spacing: sheet.tick_seconds }),
  }));
  const field = ground(palette, span, 10 ** Math.round(Math.log10(span / 20)));
  bounds.getCenter(field.position).setZ(0);

  const readings = fields.filter(([, { size }]) => size <= MOST_NUMBERS).map(([name]) => name);
  const note = element("p", {}, `The viewer has no scene for ${sheet.scenario}, so it shows the poses plainly.`);
  const numbers = element("div", {}, ...readings.map(() => element("p")));

  function show(time) {
    bodies.forEach(({ ball, shadow, trail }, index) => {
      shadow.follow(ball.position.copy(place(items[index], time)));
      trail.follow(tape.poses.get(items[index].name), items[index].item, time);
    });
    const read = (series) => Array.from({ length: series.size }, (_, index) => series.value(time, index).toFixed(2));
    fill(numbers, ...readings.map((name) => `${spelled(name)}: ${read(tape.poses.get(name)).join(", ")}`));
    return [];
  }

  const whole = (azimuth, elevation) => () => ({
    azimuth,
    elevation,
    focus: field.position,
    points: corners(bounds.min, bounds.max),
  });
  return {
    root: group(field, ...bodies.flatMap(Object.values)),
    panel: element("div", { className: "rv-readings" }, note, numbers),
    cameras: { Overview: whole(-65, 28), Above: whole(-90, 90) },
    show,
  };
}
