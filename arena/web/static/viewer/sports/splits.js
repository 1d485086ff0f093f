// The table of a heat's splits so far. The gap has the colour of whoever was first.

import { element } from "../dom.js";
import { SEAT_COLOURS, spelled } from "../words.js";

export class Splits {
  #body = element("tbody");
  #seats;
  #gates;
  #shown;

  constructor(seats, gates) {
    this.#seats = seats;
    this.#gates = gates;
    const heads = seats.map((seat) => cell("th", spelled(SEAT_COLOURS[seat]), seat));
    const head = element("tr", {}, cell("th", "Gate"), ...heads, ...(seats.length > 1 ? [cell("th", "Gap")] : []));
    const table = element("table", { ariaLabel: "Splits, in seconds" }, element("thead", {}, head), this.#body);
    this.element = element("div", { className: "rv-splits" }, table);
  }

  /** `passes` are the gate events so far. */
  show(passes) {
    if (passes.length === this.#shown) return;
    this.#shown = passes.length;
    const times = this.#seats.map((seat) => passes.filter((pass) => pass.seat === seat).map((pass) => pass.time));
    const count = Math.max(...times.map((each) => each.length));
    this.#body.replaceChildren(
      ...Array.from({ length: count }, (_, pass) =>
        this.#row(
          pass,
          times.map((each) => each[pass]),
        ),
      ),
    );
    this.element.hidden = !count;
    this.element.scrollTop = this.element.scrollHeight;
  }

  #row(pass, times) {
    const row = element(
      "tr",
      {},
      cell("th", gateName(pass, this.#gates)),
      ...times.map((time) => cell("td", time?.toFixed(2) ?? "")),
    );
    const lead = times[1] - times[0];
    if (times.length > 1)
      row.append(Number.isNaN(lead) ? cell("td", "") : cell("td", Math.abs(lead).toFixed(3), lead < 0 ? 1 : 0));
    return row;
  }
}

/** The gate of a pass that is counted from 0 over all laps. */
export function gateName(pass, gates) {
  return `${(pass % gates) + 1}${pass < gates ? "" : ` · lap ${Math.floor(pass / gates) + 1}`}`;
}

function cell(tag, text, seat) {
  const node = element(tag, {}, text);
  if (seat !== undefined) node.dataset.seat = seat;
  return node;
}
