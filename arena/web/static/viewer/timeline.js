// The scrubber, with seat 0's events above it and seat 1's below.

import { element } from "./dom.js";
import { seconds } from "./words.js";

const MINOR = new Set(["gate", "touch", "serve"]);

export class Timeline {
  #slider;
  #events;

  constructor(root, seek) {
    this.#slider = root.querySelector("input");
    this.#events = root.querySelector(".rv-events");
    this.#slider.addEventListener("input", () => seek(this.#slider.valueAsNumber));
    this.#events.addEventListener("click", ({ target }) => target.value && seek(Number(target.value)));
  }

  load(events, duration, label) {
    Object.assign(this.#slider, { max: duration, step: "any" });
    const marks = events.map((event) => {
      // Out of the tab order, since a race has hundreds: two keys step through them.
      const mark = element("button", { type: "button", value: event.time, title: label(event), tabIndex: -1 });
      mark.ariaLabel = mark.title;
      Object.assign(mark.dataset, { seat: event.seat, kind: MINOR.has(event.kind) ? "minor" : event.kind });
      mark.style.left = percent(event.time, duration);
      return mark;
    });
    this.#events.replaceChildren(...marks);
  }

  show(time) {
    this.#slider.value = time;
    this.#slider.ariaValueText = seconds(time);
    this.#slider.style.setProperty("--played", percent(time, Number(this.#slider.max)));
  }
}

const percent = (time, duration) => `${duration && 100 * Math.min(Math.max(time / duration, 0), 1)}%`;
