// What is written over the picture: the scoreboard, a sport's panel, the ruling and messages.

import { fill } from "./dom.js";
import { seconds } from "./words.js";

const BRIEFLY = 2000; // ms

export class Overlay {
  #seats;
  #clock;
  #panel;
  #ruling;
  #message;
  #standing = "";
  #timer;

  constructor(root) {
    this.#seats = root.querySelectorAll(".rv-seat");
    [this.#clock, this.#panel, this.#ruling, this.#message] = ["clock", "panel", "ruling", "message"].map((name) =>
      root.querySelector(`.rv-${name}`),
    );
  }

  setPanel(panel) {
    this.#panel.replaceChildren(panel ?? "");
  }

  showBoard({ names, statuses, game, time, live }) {
    this.#seats.forEach((seat, index) => {
      seat.hidden = !names[index];
      fill(seat, names[index], statuses[index] ?? "");
    });
    fill(this.#clock, seconds(time), `${live ? "Live · game" : "Game"} ${game}`);
    this.#clock.classList.toggle("rv-live", live);
  }

  showRuling(ruling) {
    fill(this.#ruling, ruling?.headline ?? "", ruling?.reason ?? "");
    this.#ruling.dataset.seat = ruling?.seat;
  }

  say(text) {
    this.#message.textContent = this.#standing = text;
  }

  flash(text) {
    this.#message.textContent = text;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.say(this.#standing), BRIEFLY);
  }
}
