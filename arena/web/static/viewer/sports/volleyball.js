// A rally.

import { calm } from "../dom.js";
import { Drone, IRIS } from "../props/drone.js";
import { Ripple } from "../props/ripple.js";
import { Shadow } from "../props/shadow.js";
import { group, LAYER, point, ring, solid, texture } from "../props/shapes.js";
import { Trail } from "../props/trail.js";
import { check } from "../tape.js";
import { Color, SphereGeometry } from "../three.js";
import { spelled } from "../words.js";
import { court } from "./court.js";

const HALF_LENGTHS = { 1: 3, 3: 6, 6: 9 }; // m, by the size of a team. A court is half as wide as it is long.
const BALL_RADIUS = 0.1,
  DRONE_RADIUS = 0.33; // m
const LEAST_HEADROOM = 4; // m
const FORESIGHT = 9; // s
const LANDINGS = new Set(["ball_in", "ball_out", "missed_serve"]);

const isTouch = ({ kind }) => kind === "serve" || kind === "touch";

export function describe({ kind, drone, detail, speed }) {
  const pace = `${speed.toFixed(1)} m/s`;
  if (kind === "crossing") return `Over the net at ${pace}`;
  return isTouch({ kind })
    ? `${kind === "serve" ? "Serve" : `Touch ${detail}`} by drone ${drone}, ${pace}`
    : spelled(kind);
}

export function build(sheet, tape, palette) {
  const teamSize = tape.pose("position", [2, null, 3]).shape[1];
  const length = HALF_LENGTHS[teamSize];
  check(length, `no court is for teams of ${teamSize}`);
  const flight = () => tape.pose("ball_position", [3]);

  const yellow = new Color(palette.dark ? 0xffd83d : 0xc48a00);
  const ball = Object.assign(volleyball(), { name: "ball" });
  const ballShadow = new Shadow(1.5 * BALL_RADIUS, yellow, palette);
  const trail = new Trail(yellow, { width: 1.3 * BALL_RADIUS, knots: 40, spacing: sheet.tick_seconds });
  const players = Array.from({ length: 2 * teamSize }, (_, item) => {
    const colour = palette.seats[Math.floor(item / teamSize)];
    const drone = Object.assign(new Drone(IRIS, colour, palette), { name: `drone ${item}` });
    return { drone, shadow: new Shadow(DRONE_RADIUS, colour, palette) };
  });
  const ripple = new Ripple(0.8);
  const touchMarks = [0, 1, 2].map(() => ring(0.1, 0.14, yellow, { layer: LAYER.mark, opacity: 0.8 }));
  const landing = group(
    ring(0, BALL_RADIUS, yellow, { layer: LAYER.mark }),
    ring(0.3, 0.37, yellow, { layer: LAYER.mark }),
  );
  const blame = ring(0.48, 0.55, palette.bad);
  const root = group(
    court(length, length / 2, sheet.entrants, palette),
    ball,
    ballShadow,
    trail,
    ripple,
    landing,
    blame,
  );
  root.add(...touchMarks, ...players.flatMap(Object.values));

  function show(time) {
    const [positions, attitudes] = [tape.pose("position", [2, teamSize, 3]), tape.pose("attitude", [2, teamSize, 4])];
    ballShadow.follow(flight().point(time, 0, ball.position));
    ball.rotation.set(0.6, 1.1 * ball.position.x, 1.1 * ball.position.y); // for the look: the rules' ball has no spin
    trail.follow(flight(), 0, time);
    players.forEach(({ drone, shadow }, item) => {
      shadow.follow(positions.point(time, item, drone.position));
      attitudes.attitude(time, item, drone.quaternion);
      drone.spin(time);
    });

    const past = tape.eventsUntil(time);
    const touches = past.filter(isTouch);
    const last = touches.at(-1);
    ripple.follow(last, time, palette.seats[last?.seat]);
    touchMarks.forEach((mark, index) => {
      const touch = index < last?.detail && touches.at(-1 - index); // those of the latest possession
      mark.visible = Boolean(touch);
      if (touch) mark.position.fromArray(touch.position).setZ(0);
    });
    const ruling = past.find((event) => event.kind === "ruling");
    landing.visible = Boolean(ruling) && LANDINGS.has(tape.ending);
    if (landing.visible) landing.position.fromArray(ruling.position).setZ(0);
    const culprit = ruling?.drone >= 0 && players[(1 - ruling.seat) * teamSize + ruling.drone];
    blame.visible = Boolean(culprit);
    if (culprit) blame.position.copy(culprit.drone.position);

    if (!last) return sheet.seats.map((seat) => (seat === tape.side ? "To serve" : ""));
    const words = `${last.kind === "serve" ? "Serve" : `Touch ${last.detail}`} · ${last.speed.toFixed(1)} m/s`;
    return sheet.seats.map((seat) => (seat === last.seat ? words : ""));
  }

  const lines = [1, -1].flatMap((x) => [1, -1].map((y) => point(1.08 * x * length, 0.52 * y * length)));
  const always = [...lines, point(0, 0.72 * length), point(0, 0, LEAST_HEADROOM)];
  const whole = (azimuth, elevation) => (time) => {
    const focus = flight().point(time, 0, point());
    return { azimuth, elevation, focus, fov: 26, points: [...always, ...reach(flight(), time)] };
  };
  const cameras = {
    Broadcast: palette.wide ? whole(74, 15) : whole(48, 24),
    Courtside: whole(90, 5),
    "Behind blue": whole(0, 17),
    "Behind orange": whole(180, 17),
    Above: whole(90, 90),
    "Follow the ball": (time) => ({
      azimuth: 68,
      elevation: 14,
      fov: 40,
      distance: 5 + length / 2,
      focus: drift(flight(), time),
    }),
  };
  return { root, cameras, show };
}

/**
 * Points on the ball's path, each drawn in toward the net by how far off in time it is. So the picture opens ahead of
 * a lob and closes slowly after it, or else stands still for those who dislike motion.
 */
function reach(flight, time) {
  const stride = Math.ceil(flight.rows / 1000) * 2;
  return Array.from({ length: Math.ceil(flight.rows / stride) + 1 }, (_, sample) => {
    const at = sample * stride * flight.tick;
    const share = calm.matches ? 1 : Math.exp(-(((at - time) / FORESIGHT) ** 2));
    return flight.point(at, 0, point()).multiplyScalar(1.03 * share);
  });
}

/** Where the ball is on average around this time, drawn down toward the drones. */
function drift(flight, time) {
  const mean = point();
  for (let step = -12; step <= 12; step++) mean.addScaledVector(flight.point(time + step / 20, 0, point()), 1 / 25);
  return mean.setZ(0.8 + 0.65 * mean.z);
}

function volleyball() {
  const map = texture(96, 8, (context) => {
    ["#ffd83d", "#ffd83d", "#fff", "#ffd83d", "#ffd83d", "#27408f"].forEach((colour, panel) => {
      context.fillStyle = colour;
      for (const half of [0, 48]) context.fillRect(half + 8 * panel, 0, 8, 8);
    });
  });
  return solid(new SphereGeometry(BALL_RADIUS, 24, 16), 0xffffff, { map, emissive: 0x4a3a00 });
}
