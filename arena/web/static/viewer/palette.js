// The scene's colours, from the site's theme.

import { Color } from "./three.js";

export function readPalette(element) {
  const style = getComputedStyle(element);
  const colour = (name) => new Color(style.getPropertyValue(name).trim() || "#808080");
  return {
    dark: document.documentElement.dataset.theme === "dark",
    font: style.fontFamily,
    seats: [colour("--seat0"), colour("--seat1")],
    text: colour("--text"),
    muted: colour("--muted"),
    ground: colour("--rv-ground"),
    floor: colour("--rv-floor"),
    apron: colour("--rv-apron"),
    grid: colour("--rv-grid"),
    good: colour("--rv-good"),
    bad: colour("--rv-bad"),
  };
}

/** A share of the way from one colour to another, as it looks and not as light adds up. */
export function mix(from, to, share) {
  return from.clone().convertLinearToSRGB().lerp(to.clone().convertLinearToSRGB(), share).convertSRGBToLinear();
}
