// A heat.

import { calm } from "../dom.js";
import { Drone, RACER } from "../props/drone.js";
import { ground } from "../props/ground.js";
import { Shadow } from "../props/shadow.js";
import { corners, group, LAYER, placed, point, ring } from "../props/shapes.js";
import { Trail } from "../props/trail.js";
import { check } from "../tape.js";
import { Box3, MathUtils, Matrix4, Quaternion } from "../three.js";
import { SEAT_COLOURS, seconds, spelled } from "../words.js";
import { Gate } from "./gate.js";
import { gateName, Splits } from "./splits.js";

const MOST_GATES = 200;
const DRONE_RADIUS = 0.2; // m
const WIDEST = 100,
  WINDOW = 32; // m of track in one picture, and of a longer track, along which the camera travels
const SIGHT = 70; // m, of a camera that is among the gates
const TRUE_SIZE_WITHIN = 14; // m from the camera. Farther off a drone is enlarged, or it would be a speck.
const LINGER = 0.8; // s for which the chase stays with a run that has ended
const TILT = MathUtils.degToRad(20);
const LENS = new Quaternion().setFromRotationMatrix(
  new Matrix4().lookAt(point(), point(Math.cos(TILT), 0, Math.sin(TILT)), point(0, 0, 1)),
);
const STOPS = {
  finish: "Finished",
  frame_hit: "Hit a gate",
  ground: "Hit the ground",
  out_of_bounds: "Out of bounds",
  stalled: "Stalled",
  time_limit: "Out of time",
  disqualified: "Disqualified",
};

export function describe({ kind, seat, detail, speed }) {
  if (kind === "gate") return `Split ${detail} at ${speed.toFixed(1)} m/s`;
  if (kind === "frame_hit") return `Hit gate ${detail}`;
  if (kind === "contact") return seat < 0 ? "Contact, with nobody at fault" : "At fault in a contact";
  return Object.hasOwn(STOPS, kind) ? STOPS[kind] : spelled(kind);
}

export function build(sheet, tape, palette) {
  const { gate_count: count, gate_position: centres, gate_heading: headings } = tape.scenery;
  const opening = sheet.settings.gate_opening;
  const listed = (rows, width) =>
    rows?.length >= count && rows.every((row) => row.length === width && row.every(Number.isFinite));
  check(Number.isInteger(count) && count > 0 && count <= MOST_GATES, `a track has 1 to ${MOST_GATES} gates`);
  check(listed(centres, 3) && listed(headings, 2) && Number.isFinite(opening) && opening > 0, "its gates are unusual");
  const place = (seat, time) => tape.pose("position", [2, 3]).point(time, seat, point());
  const attitude = (seat, time) => tape.pose("attitude", [2, 4]).attitude(time, seat, new Quaternion());
  const stopOf = (seat, events = tape.events) =>
    events.find((event) => event.seat === seat && Object.hasOwn(STOPS, event.kind));
  const whileFlying = (seat, time) => Math.min(time, stopOf(seat)?.time ?? Infinity);

  const gates = centres
    .slice(0, count)
    .map((centre, index) => new Gate(index + 1, centre, headings[index], opening, palette));
  const pilots = sheet.seats.map((seat) => {
    const colour = palette.seats[seat];
    return {
      drone: Object.assign(new Drone(RACER, colour, palette), { name: `drone ${seat}` }),
      shadow: new Shadow(1.5 * DRONE_RADIUS, colour, palette),
      trail: new Trail(colour, { width: 0.035, knots: 150, spacing: 2 * sheet.tick_seconds, opacity: 1 }),
      wreck: ring(1.5 * DRONE_RADIUS, 1.7 * DRONE_RADIUS, palette.bad, { depthTest: false, layer: 1 }),
    };
  });
  const start = place(0, 0).lerp(place(sheet.seats.at(-1), 0), 0.5);
  const pad = placed(ring(0.9, 1, palette.muted, { layer: LAYER.paint }), start.x, start.y);
  const field = ground(palette, 1, 2);
  const splits = new Splits(sheet.seats, count);
  const root = group(field, pad, ...gates, ...pilots.flatMap(Object.values));

  const bounds = new Box3().setFromPoints([start, ...gates.map((gate) => gate.position)]).expandByScalar(opening);
  const [size, middle] = [bounds.getSize(point()), bounds.getCenter(point())];
  const long = size.length() > WIDEST;

  function show(time, shot, eye) {
    const past = tape.eventsUntil(time);
    const passes = past.filter((event) => event.kind === "gate");
    const passed = (seat) => passes.filter((pass) => pass.seat === seat).length;
    const racing = sheet.seats.filter((seat) => !stopOf(seat, past));
    const watchedFirst = racing.toSorted((a, b) => (b === shot.seat) - (a === shot.seat));
    const nextGates = watchedFirst.map((seat) => passed(seat) % count);
    const among = !shot.points;
    const depth = eye.distanceTo(shot.focus);
    gates.forEach((gate, index) => {
      const away = gate.position.distanceTo(eye);
      const inTheWay =
        shot.distance && index !== nextGates[0] ? MathUtils.smoothstep(away, 0.9 * depth, 1.7 * depth) : 1;
      gate.dress(
        palette.seats[watchedFirst[nextGates.indexOf(index)]],
        Math.min(0.1 + inTheWay, among ? (SIGHT - away) / 20 : 0.85),
      );
    });
    field.position.copy(among || long ? shot.focus : middle).setZ(0);
    field.scale.setScalar(among || long ? SIGHT + depth : size.length() + 5);
    splits.show(passes);

    return pilots.map(({ drone, shadow, trail, wreck }, seat) => {
      const stop = stopOf(seat, past);
      shadow.follow(drone.position.copy(place(seat, time)));
      drone.quaternion.copy(attitude(seat, time));
      drone.scale.setScalar(Math.max(drone.position.distanceTo(eye) / TRUE_SIZE_WITHIN, 1));
      drone.spin(whileFlying(seat, time));
      drone.visible = shadow.visible = trail.visible = !(shot.attitude && shot.seat === seat);
      trail.follow(tape.pose("position", [2, 3]), seat, whileFlying(seat, time));
      wreck.visible = drone.visible && Boolean(stop) && stop.kind !== "finish";
      wreck.position.copy(drone.position);
      wreck.scale.copy(drone.scale);
      wreck.lookAt(eye);
      if (stop) return `${describe(stop)} · ${seconds(stop.time, 3)}`;
      // Over several ticks, since positions are coarse on a large track.
      const speed = place(seat, time).distanceTo(place(seat, time - 0.1)) / 0.1;
      return `To gate ${gateName(passed(seat), count)} · ${speed.toFixed(0)} m/s`;
    });
  }

  /** Seat 0, until its run has ended and the other's goes on. */
  function featured(time) {
    const [first, second] = [0, 1].map((seat) => whileFlying(seat, Infinity));
    return sheet.seats.length > 1 && second > first + LINGER && time > first + LINGER ? 1 : 0;
  }

  function chase(seat, time) {
    const now = whileFlying(seat, time);
    // The way of travel, smoothed. In a hover, that of the nose at the start.
    const way = point(0.5, 0, 0).applyQuaternion(attitude(seat, 0));
    for (const span of [0.1, 0.2, 0.3, 0.4, 0.5]) way.add(place(seat, now + span)).sub(place(seat, now - 1.4 * span));
    const azimuth = MathUtils.radToDeg(Math.atan2(-way.y, -way.x));
    return { seat, azimuth, elevation: 11, fov: 62, distance: 2, focus: place(seat, time).add(point(0, 0, 0.2)) };
  }

  const onboard = (seat, time) => ({
    seat,
    fov: 90,
    focus: place(seat, time),
    attitude: attitude(seat, time).multiply(LENS),
  });

  const overview = (turn, elevation) => (time) => {
    const seat = featured(time);
    const focus = place(seat, time);
    const extent = long ? size.clone().clampScalar(0, WINDOW) : size;
    const margin = extent.clone().divideScalar(2);
    const centre = focus.clone().clamp(bounds.min.clone().add(margin), bounds.max.clone().sub(margin));
    const { min, max } = new Box3().setFromCenterAndSize(centre, extent);
    return {
      seat,
      azimuth: (size.x >= size.y ? -90 : 0) + turn,
      elevation,
      focus,
      points: corners(min.clone().setZ(0), max),
    };
  };

  const forEachSeat = (name, camera) =>
    Object.fromEntries(sheet.seats.map((seat) => [`${name} ${SEAT_COLOURS[seat]}`, (time) => camera(seat, time)]));
  const moving = {
    Chase: (time) => chase(featured(time), time),
    ...(sheet.seats.length > 1 && forEachSeat("Chase", chase)),
    ...forEachSeat("On board", onboard),
  };
  const still = { Overview: overview(-52, 22), Above: overview(0, 90) };
  return {
    root,
    show,
    panel: splits.element,
    cameras: calm.matches ? { ...still, ...moving } : { ...moving, ...still },
  };
}
