// A layout, which each seat flies in its own copy. Everything has its true size, so a near miss looks like one.

import { mix } from "../palette.js";
import { Drone, RACER } from "../props/drone.js";
import { corners, glow, group, LAYER, lines, placed, point, rectangle, ring, solid } from "../props/shapes.js";
import { Trail } from "../props/trail.js";
import { check } from "../tape.js";
import { SphereGeometry } from "../three.js";
import { SEAT_COLOURS, seconds, spelled } from "../words.js";

const HALF_MAP = 2,
  GRID = 0.5,
  APART = 4.25,
  RIM = 0.008; // m
const DRONE_RADIUS = 0.02,
  OBSTACLE_RADIUS = 0.03,
  ARRIVAL_RADIUS = 0.2,
  SLOT_TOLERANCE = 0.05; // m
const RACER_RADIUS = 0.19; // m, of the model that stands for a drone
const MOST_DRONES = 8,
  MOST_OBSTACLES = 128;

export function describe({ kind, drone, detail }) {
  if (kind === "contact") return `Drone ${drone} hit ${detail === 1 ? "an obstacle" : "a teammate"}`;
  return kind === "arrival" ? "Arrived" : kind === "time_up" ? "Out of time" : spelled(kind);
}

export function build(sheet, tape, palette) {
  const teamSize = tape.pose("position", [2, null, 2]).shape[1];
  const obstacleCount = tape.pose("obstacle_position", [null, 2]).shape[0];
  const { target } = tape.scenery;
  check(
    teamSize > 0 && teamSize <= MOST_DRONES && obstacleCount <= MOST_OBSTACLES,
    "it has too many drones or obstacles",
  );
  check(target?.length === 2 && target.every(Number.isFinite), "it has no target");

  const boards = sheet.seats.map((seat) => board(sheet, tape, seat, obstacleCount, palette));
  const teams = sheet.seats.map((seat) => team(sheet, tape, seat, teamSize, palette));
  const stopOf = (seat, events) => events.find((event) => event.seat === seat && event.kind !== "ruling");
  const origin = (seat) => point(sheet.seats.length > 1 ? (seat - 0.5) * APART : 0);

  function show(time, { overlaid }) {
    const past = tape.eventsUntil(time);
    return sheet.seats.map((seat) => {
      const stop = stopOf(seat, past);
      // A copy of its own stands still from the end of its last tick, to show how the flight ended.
      const own = stop ? Math.min(time, Math.ceil(stop.time / sheet.tick_seconds - 1e-3) * sheet.tick_seconds) : time;
      for (const { root } of [boards[seat], teams[seat]]) root.position.copy(origin(overlaid ? 0 : seat));
      boards[seat].root.visible = !overlaid || seat === 0;
      boards[seat].show(overlaid ? time : own, overlaid);
      const error = teams[seat].show(own, stop);
      if (!stop) return `Slot error ${(100 * error).toFixed(1)} cm`;
      const score = tape.scores[seat]?.toFixed(1);
      return `${describe(stop)} · ${seconds(stop.time)}${score ? ` · scores ${score}` : ""}`;
    });
  }

  const edges = (seat) =>
    corners(point(-HALF_MAP, -HALF_MAP), point(HALF_MAP, HALF_MAP)).map((at) => at.add(origin(seat)));
  const centre = (seat, time) => teams[seat].centre(time).add(origin(seat));
  const above = (seats, overlaid) => (time) => {
    return { azimuth: -90, elevation: 90, fov: 14, overlaid, focus: centre(0, time), points: seats.flatMap(edges) };
  };
  const follow = (seat) => (time) => ({
    azimuth: -112,
    elevation: 48,
    fov: 36,
    distance: 1.5,
    focus: centre(seat, time),
  });
  const [apart, together] = [{ "Side by side": above([0, 1], false) }, { Overlaid: above([0], true) }];
  const whole =
    sheet.seats.length < 2
      ? { Above: above([0], false) }
      : palette.wide
        ? { ...apart, ...together }
        : { ...together, ...apart };
  const close = Object.fromEntries(sheet.seats.map((seat) => [`Follow ${SEAT_COLOURS[seat]}`, follow(seat)]));
  return { root: group(...[...boards, ...teams].map(({ root }) => root)), show, cameras: { ...whole, ...close } };
}

/** The map, with its target and obstacles. */
function board(sheet, tape, seat, count, palette) {
  const rules = [];
  for (let at = GRID - HALF_MAP; at < HALF_MAP; at += GRID) {
    rules.push(point(at, -HALF_MAP), point(at, HALF_MAP), point(-HALF_MAP, at), point(HALF_MAP, at));
  }
  const border = rectangle(2 * HALF_MAP + 0.04, 2 * HALF_MAP + 0.04, 0xffffff, { layer: LAYER.ground });
  const floor = rectangle(2 * HALF_MAP, 2 * HALF_MAP, mix(palette.ground, palette.floor, palette.dark ? 0.3 : 1), {
    layer: LAYER.floor,
  });
  const grid = Object.assign(lines(rules, palette.grid, 0.6), { renderOrder: LAYER.paint });
  const goal = group(
    glow(1.7 * ARRIVAL_RADIUS, palette.good, { layer: LAYER.shadow, opacity: 0.25 }),
    ring(ARRIVAL_RADIUS - 0.012, ARRIVAL_RADIUS, palette.good, { layer: LAYER.mark }),
    ring(0, 0.014, palette.good, { layer: LAYER.mark }),
  );
  const model = solid(new SphereGeometry(OBSTACLE_RADIUS, 16, 10), palette.text);
  const obstacles = Array.from({ length: count }, (_, item) => ({
    body: Object.assign(model.clone(), { name: `obstacle ${item}` }),
    tail: new Trail(palette.muted, {
      width: 1.4 * OBSTACLE_RADIUS,
      knots: 6,
      spacing: sheet.tick_seconds / 2,
      opacity: 0.4,
    }),
  }));
  return {
    root: group(
      placed(group(border, floor, grid), 0, 0, -OBSTACLE_RADIUS),
      placed(goal, ...tape.scenery.target),
      ...obstacles.flatMap(Object.values),
    ),
    show(time, shared) {
      const positions = tape.pose("obstacle_position", [count, 2]);
      border.material.color.copy(shared ? palette.grid : palette.seats[seat]);
      obstacles.forEach(({ body, tail }, item) => {
        positions.point(time, item, body.position);
        tail.follow(positions, item, time);
      });
    },
  };
}

/** A seat's drones, with their slots and the outline that they make. */
function team(sheet, tape, seat, size, palette) {
  const colour = palette.seats[seat];
  const rim = SLOT_TOLERANCE + seat * RIM; // one inside the limit and one outside, so that both show when overlaid
  const positions = () => tape.pose("position", [2, size, 2]);
  const places = (time) =>
    Array.from({ length: size }, (_, index) => positions().point(time, seat * size + index, point()));
  const centre = (time) =>
    places(time)
      .reduce((sum, place) => sum.add(place))
      .divideScalar(size);
  const members = places(0).map((start, index) => {
    const model = new Drone(RACER, colour, palette);
    model.scale.setScalar(DRONE_RADIUS / RACER_RADIUS);
    model.rotation.z = Math.PI / 4;
    return {
      offset: start.sub(centre(0)), // drones start in their slots
      model,
      drone: Object.assign(group(model, ring(0, DRONE_RADIUS, colour, { opacity: 0.55, layer: LAYER.mark })), {
        name: `drone ${seat * size + index}`,
      }),
      slot: Object.assign(ring(rim - RIM, rim, colour, { layer: LAYER.mark }), { name: `slot ${seat * size + index}` }),
      trail: new Trail(colour, { width: 0.006, knots: 40, spacing: sheet.tick_seconds, opacity: 0.27 }),
    };
  });
  const links = sheet.settings.shape === "polygon" ? size : size - 1;
  const ends = (all) => Array.from({ length: links }, (_, index) => [all[index], all[(index + 1) % size]]).flat();
  const outline = Object.assign(lines(ends(places(0)), colour, 0.7), { frustumCulled: false });
  const crash = group(glow(0.2, palette.bad, { opacity: 0.35, layer: LAYER.shadow }), ring(0.085, 0.1, palette.bad));
  return {
    root: group(outline, crash, ...members.flatMap(({ drone, slot, trail }) => [drone, slot, trail])),
    centre,
    /** Returns the root mean square of the slot errors. */
    show(time, stop) {
      const [now, middle] = [places(time), centre(time)];
      outline.geometry.setFromPoints(ends(now));
      crash.visible = stop?.kind === "contact";
      if (crash.visible) crash.position.fromArray(stop.position);
      const errors = members.map(({ offset, model, drone, slot, trail }, index) => {
        const error = drone.position.copy(now[index]).distanceTo(slot.position.addVectors(middle, offset));
        slot.material.color.copy(error > SLOT_TOLERANCE ? palette.bad : colour);
        model.spin(time);
        trail.follow(positions(), seat * size + index, time);
        return error;
      });
      return Math.hypot(...errors) / Math.sqrt(size);
    },
  };
}
