// Buttons and keys, which both name commands.

const KEYS = {
  " ": "toggle",
  k: "toggle",
  arrowleft: "back",
  arrowright: "forward",
  ",": "previousEvent",
  ".": "nextEvent",
  home: "start",
  end: "end",
  p: "previousGame",
  n: "nextGame",
  "-": "slower",
  "+": "faster",
  "=": "faster",
  c: "nextCamera",
  a: "orbitLeft",
  d: "orbitRight",
  w: "zoomIn",
  s: "zoomOut",
  f: "fullscreen",
  l: "copyLink",
  "?": "keys",
  escape: "hideKeys",
};

/** Each command is given the event that asked for it. */
export function bindControls(root, commands) {
  root.addEventListener("click", (event) => commands[event.target.closest("[data-command]")?.dataset.command]?.(event));
  root.addEventListener("keydown", (event) => {
    const command = commands[KEYS[event.key.toLowerCase()]];
    if (!command || event.ctrlKey || event.metaKey || event.altKey || isNative(event)) return;
    event.preventDefault();
    command(event);
  });
}

/** Whether the focused control has its own use for the key. */
function isNative({ target, key }) {
  if (target.matches("input[type=number]")) return true;
  return target.matches("select") ? key === " " || key.length > 1 : key === " " && target.matches("button");
}

/** Chooses an option as a person would. */
export function choose(select, index) {
  if (!select.options[index]) return;
  select.selectedIndex = index;
  select.dispatchEvent(new Event("change"));
}
