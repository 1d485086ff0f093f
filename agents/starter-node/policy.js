// The file to improve. In volleyball, the nearest drone bats every ball straight back. In other sports, all hover.
// The net is at x = 0, your half is x > 0, and z is up. Units are SI.

const GRAVITY = 9.81; // m/s²
const FULL_THRUST = 15.8; // m/s²
const RACING_HOVER_THROTTLE = -0.566; // a racer has far more thrust
const RESTITUTION = 0.8;
const WAIT_HEIGHT = 1.4;
const STRIKE_HEIGHT = 1.7;
const SWING_SECONDS = 0.4; // before the strike: when to start rising
const TILT_SECONDS = 0.28; // before the strike: when to aim the racket
const FLIGHT_SECONDS = 1.55; // of each shot

// By team size: the (x, y) where each drone waits, the height of the serve, and where to land the ball.
const TACTICS = {
  1: { posts: [[1.5, 0]], serveHeight: 2.3, target: [-1.8, 0, 0] },
  3: { posts: [[3, -1.5], [3, 1.5], [5, 0]], serveHeight: 2.7, target: [-3.5, 0, 0] },
  6: { posts: [[3, -3], [3, 0], [3, 3], [6, -3], [8, 0], [6, 3]], serveHeight: 3.1, target: [-2.5, 0, 0] },
};

/**
 * Called before each match, with `{ sport, settings, spec, games, seed }`. It returns the function that is called
 * on each tick with the live games, and answers with numbers in [-1, 1]: [games][drones][controls].
 */
export function createPolicy({ sport, spec }) {
  if (sport !== "volleyball") {
    const hover = spec.controls.map((name) => (name === "throttle" ? RACING_HOVER_THROTTLE : 0));
    return (games) => games.map(() => Array(spec.drones).fill(hover));
  }
  const play = ({ fields }) =>
    teamThrusts(fields, TACTICS[spec.drones]).map((thrust, drone) => {
      const action = sticks(thrust, fields.attitude[drone]);
      return spec.controls[0] === "throttle" ? action : rotors(action, fields.body_rates[drone]);
    });
  return (games) => games.map(play);
}

/** What each drone wants of its rotors, in m/s² along the court's axes. */
function teamThrusts(fields, { posts, serveHeight, target }) {
  const strike = intercept(fields.ball_position, fields.ball_velocity, fields.serving ? serveHeight : STRIKE_HEIGHT);
  const hitter = strike.spot[0] > 0.5 ? nearestFreeDrone(fields, strike.spot) : undefined;
  return fields.position.map((position, drone) => {
    const velocity = fields.velocity[drone];
    if (drone !== hitter) return flyTo([...posts[drone], WAIT_HEIGHT], position, velocity);

    // The hitter gets under the ball, rises to meet it, and tilts last.
    const { facing, speed } = aim(strike, target);
    const thrust = flyTo(add(strike.spot, [0.15, 0, WAIT_HEIGHT - STRIKE_HEIGHT]), position, velocity);
    if (fields.serving || strike.seconds < SWING_SECONDS) {
      thrust[2] = clamp(GRAVITY + (speed / facing[2] - velocity[2]) / Math.max(strike.seconds - 0.08, 0.1), 3, 15);
    }
    return strike.seconds < TILT_SECONDS ? scale(facing, thrust[2] / facing[2]) : thrust;
  });
}

/** When, where and how fast the ball will fall through a height. It feels only gravity. */
function intercept(position, velocity, height) {
  const rise = velocity[2];
  const seconds = (rise + Math.sqrt(Math.max(rise ** 2 + 2 * GRAVITY * (position[2] - height), 0))) / GRAVITY;
  return {
    seconds,
    spot: add(position, scale(velocity, seconds), up((-GRAVITY * seconds ** 2) / 2)),
    incoming: add(velocity, up(-GRAVITY * seconds)),
  };
}

/** While the opponents have the ball, any drone may get ready for it. */
function nearestFreeDrone({ position, may_touch, possession }, spot) {
  const free = [...position.keys()].filter((drone) => may_touch[drone] || !possession);
  const distance = (drone) => length(subtract(spot, position[drone]));
  return free.sort((a, b) => distance(a) - distance(b))[0];
}

/** Which way the racket must face, and how fast it must move that way, to land the ball on the target. */
function aim({ spot, incoming }, target) {
  const outgoing = add(scale(subtract(target, spot), 1 / FLIGHT_SECONDS), up((GRAVITY * FLIGHT_SECONDS) / 2));
  const change = subtract(outgoing, incoming);
  const facing = scale(change, 1 / length(change));
  return { facing, speed: dot(incoming, facing) + length(change) / (1 + RESTITUTION) };
}

/** A spring and a damper. */
function flyTo(goal, position, velocity) {
  const pull = goal.map((value, axis) => clamp(7 * (value - position[axis]) - 3.8 * velocity[axis], -6, 6));
  return add(pull, up(GRAVITY));
}

/** Roll and pitch toward the wanted thrust, and throttle for as much of it as points along the rotors. */
function sticks(thrust, [w, ...axis]) {
  const inBody = add(thrust, scale(cross(axis, subtract(cross(axis, thrust), scale(thrust, w))), 2));
  const [forward, left, upward] = inBody;
  const gain = 3.6 / length(thrust);
  return [(2 * upward) / FULL_THRUST - 1, -gain * left, gain * forward, 0].map((value) => clamp(value, -1, 1));
}

/** With `control = "rotors"`, the same sticks as a throttle for each rotor. */
function rotors([collective, roll, pitch], [rollRate, pitchRate]) {
  const [front, back] = [0.952, 1.048].map((share) => (collective + 1) * share - 1); // the front arms are longer
  const rolling = 0.33 * (Math.PI * roll - rollRate);
  const pitching = 0.2 * (Math.PI * pitch - pitchRate);
  return [front - rolling - pitching, back + rolling + pitching, front + rolling - pitching, back - rolling + pitching];
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const up = (z) => [0, 0, z];
const add = (...vectors) => vectors.reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
const scale = (vector, factor) => vector.map((value) => value * factor);
const subtract = (a, b) => add(a, scale(b, -1));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const length = (vector) => Math.hypot(...vector);
