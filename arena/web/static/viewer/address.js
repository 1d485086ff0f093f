// A game and a moment in the page's address, as #game=3&t=4.20.

const SETTLE = 150; // ms: browsers limit how often the address may change, and scrubbing would pass that

let pending;

/** Null if the address names no game. */
export function readAddress() {
  clearTimeout(pending);
  const fields = new URLSearchParams(location.hash.slice(1));
  return fields.has("game")
    ? { game: parseInt(fields.get("game"), 10) || 0, time: Number(fields.get("t")) || 0 }
    : null;
}

export function linkTo(game, time) {
  return new URL(`#game=${game}&t=${time.toFixed(2)}`, location.href).href;
}

/** It always has a time, so that a plain link to the same game is still a change. */
export function writeAddress(game, time) {
  clearTimeout(pending);
  pending = setTimeout(() => history.replaceState(history.state, "", linkTo(game, time)), SETTLE);
}
