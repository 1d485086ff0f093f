// <replay-viewer src="BASE">, whose markup is in templates/viewer.html. It loads games and keeps its parts in step.
// With `autoplay` it plays game after game, fires `gameended` after each, and leaves the page's address alone.

import { linkTo, readAddress, writeAddress } from "./address.js";
import { bindControls, choose } from "./controls.js";
import { calm } from "./dom.js";
import { Overlay } from "./overlay.js";
import { Playhead } from "./playhead.js";
import { sportNamed } from "./sports/index.js";
import { Stage } from "./stage.js";
import { fetchSheet, fetchTape, Unavailable } from "./tape.js";
import { Timeline } from "./timeline.js";
import { eventLabel, ruling } from "./words.js";

const POLL = 2000; // ms between fetches of a game that is still being played
const PATIENCE = 4; // fetches of it that may fail in a row before autoplay moves on
const INTERVAL = 2500; // ms for which autoplay shows a ruling
const LONGEST_FRAME = 0.25; // s: a tab that comes back from the background goes on from where it was
const NO_WEBGL = "This browser has no WebGL 2, so it cannot draw the game. The events and the ruling still show.";

class ReplayViewer extends HTMLElement {
  static observedAttributes = ["src"];

  game = 0;
  #playhead = new Playhead();
  #stage;
  #overlay;
  #timeline;
  #sheet;
  #sport;
  #tape;
  #loading; // an AbortController for all that is done for the game on show
  #attached; // and one for what ties the element to the page
  #frame;
  #lastFrame;
  #interval;

  get time() {
    return this.#playhead.time;
  }

  /** The three.js scene. */
  get scene() {
    return this.#stage.scene;
  }

  get #autoplay() {
    return this.hasAttribute("autoplay");
  }

  connectedCallback() {
    if (!this.#stage) this.#assemble();
    this.#attached = new AbortController();
    addEventListener("hashchange", () => this.#followLink(), { signal: this.#attached.signal });
    this.#loadMatch();
  }

  disconnectedCallback() {
    this.#attached.abort();
    this.#close();
  }

  attributeChangedCallback(name, before, after) {
    if (this.#stage && this.isConnected && before !== after) this.#loadMatch();
  }

  /** Pauses at this many seconds into the game. */
  seek(time) {
    if (!this.#tape) return;
    this.#playhead.seek(time);
    this.#setPlaying(false);
  }

  #assemble() {
    const find = (selector) => this.querySelector(selector);
    const [speed, camera, game] = ["speed", "camera", "game"].map((name) => find(`[name=${name}]`));
    const keys = find(".rv-keys");
    this.#overlay = new Overlay(this);
    this.#stage = new Stage(
      find("canvas"),
      camera,
      (panel) => this.#overlay.setPanel(panel),
      () => this.#redraw(),
    );
    this.#timeline = new Timeline(find(".rv-timeline"), (time) => this.seek(time));
    this.#playhead.playing = this.#autoplay || !calm.matches; // whoever opens a channel has asked for motion
    this.#playhead.speed = Number(speed.value);
    speed.addEventListener("change", () => (this.#playhead.speed = Number(speed.value)));
    game.addEventListener("change", () => this.#turnTo(Math.trunc(game.valueAsNumber) || 0));
    find("[data-command=fullscreen]").hidden = !document.fullscreenEnabled;
    bindControls(this, {
      toggle: () => this.#toggle(),
      back: (event) => this.#step(-1, event.shiftKey),
      forward: (event) => this.#step(1, event.shiftKey),
      previousEvent: () => this.#visit(this.#tape?.events.findLast((event) => event.time < this.time)),
      nextEvent: () => this.#visit(this.#tape?.events.find((event) => event.time > this.time)),
      start: () => this.seek(0),
      end: () => this.seek(Infinity),
      previousGame: () => this.#turnTo(this.game - 1),
      nextGame: () => this.#turnTo(this.game + 1),
      slower: () => choose(speed, speed.selectedIndex - 1),
      faster: () => choose(speed, speed.selectedIndex + 1),
      nextCamera: () => choose(camera, (camera.selectedIndex + 1) % camera.length),
      orbitLeft: () => this.#stage.rig.orbit(-10, 0),
      orbitRight: () => this.#stage.rig.orbit(10, 0),
      zoomIn: () => this.#stage.rig.zoom(0.8),
      zoomOut: () => this.#stage.rig.zoom(1.25),
      fullscreen: () => (document.fullscreenElement ? document.exitFullscreen() : this.requestFullscreen?.()),
      copyLink: () => this.#autoplay || this.#copyLink(),
      keys: () => (keys.hidden = !keys.hidden),
      hideKeys: () => (keys.hidden = true),
    });
  }

  #loadMatch() {
    this.#sheet = null;
    this.#stage.clear();
    this.dataset.state = "empty";
    if (this.getAttribute("src")) {
      if (this.#autoplay || !this.#followLink()) this.#open(Number(this.dataset.firstGame ?? 0));
    } else {
      this.#close();
      this.#overlay.say("There is nothing to show yet.");
    }
  }

  #followLink() {
    const moment = !this.#autoplay && this.getAttribute("src") && readAddress();
    if (!moment) return false;
    this.#playhead.playing = !moment.time && !calm.matches;
    this.#open(moment.game, moment.time);
    writeAddress(moment.game, moment.time);
    this.scrollIntoView({ block: "nearest", behavior: calm.matches ? "auto" : "smooth" });
    this.querySelector("canvas").focus({ preventScroll: true });
    return true;
  }

  #turnTo(wanted) {
    if (!this.#sheet) return;
    const game = Math.min(Math.max(wanted, 0), this.#sheet.games - 1);
    this.querySelector("[name=game]").value = game;
    if (game === this.game) return;
    this.#open(game);
    this.#remember();
  }

  #close() {
    this.#loading?.abort();
    this.#cancelInterval();
    this.#tape = null;
    this.#playhead.rewind();
    this.#overlay.showRuling(null);
    this.#timeline.load([], 0);
    this.#timeline.show(0);
  }

  /** Shows a game, and goes on fetching it for as long as it is being played. */
  async #open(game, time = 0) {
    this.#close();
    const { signal } = (this.#loading = new AbortController());
    const base = this.getAttribute("src");
    this.game = this.querySelector("[name=game]").value = game;
    this.#overlay.say(this.#sheet ? "" : "Loading…");
    for (let failures = 0; !signal.aborted; await new Promise((resume) => setTimeout(resume, POLL))) {
      try {
        // A match that was live may have ended since, and then has all its games.
        const stale = !this.#sheet || (this.#sheet.live && !this.#tape);
        const sheet = stale ? await fetchSheet(base, signal) : this.#sheet;
        signal.throwIfAborted();
        this.#sheet = sheet;
        if (this.#autoplay && game >= sheet.games) return this.#open(0);
        if (game < 0 || game >= sheet.games) return this.#fail(`This replay has games 0 to ${sheet.games - 1}.`);
        const tape = await fetchTape(base, sheet, game, signal);
        signal.throwIfAborted();
        if (tape.duration < this.#tape?.duration) return this.#open(game); // the match is being played again
        this.#receive(tape, time);
        if (tape.ending) return;
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        const passing = error instanceof Unavailable && (this.#sheet?.live || this.#tape);
        if (!passing || (this.#autoplay && ++failures > PATIENCE)) return this.#fail(explain(error));
        this.#overlay.say(`${error.message} Trying again…`);
      }
    }
  }

  #receive(tape, time) {
    const first = !this.#tape;
    // The scene holds on to the first tape, so a live game grows in place.
    this.#tape = first ? tape : Object.assign(this.#tape, tape);
    this.#playhead.receive(tape.duration, !tape.ending);
    if (first) {
      this.#sport = sportNamed(this.#sheet.scenario);
      this.#stage.load((palette) => this.#sport.build(this.#sheet, tape, palette));
      this.querySelector("[name=game]").max = this.#sheet.games - 1;
      if (time) this.#playhead.seek(time);
    }
    this.#timeline.load(tape.events, tape.duration, (event) => eventLabel(event, this.#sheet, this.#sport));
    this.#overlay.say(this.#stage.canDraw ? "" : NO_WEBGL);
    this.#redraw();
  }

  #fail(message) {
    this.#close();
    this.#stage.clear();
    this.dataset.state = "empty";
    this.#overlay.say(message);
    if (this.#autoplay) this.#startInterval();
  }

  #toggle() {
    if (!this.#tape) return;
    const again = this.#playhead.ended && !this.#interval;
    if (again) this.#playhead.seek(0);
    this.#setPlaying(again || !this.#playhead.playing);
  }

  #setPlaying(playing) {
    this.#playhead.playing = playing;
    this.#cancelInterval();
    this.#remember();
    this.#redraw();
  }

  #step(direction, bySecond) {
    const tick = this.#sheet?.tick_seconds;
    this.seek(bySecond ? this.time + direction : (Math.round(this.time / tick) + direction) * tick);
  }

  #visit(event) {
    if (!event) return;
    this.seek(event.time);
    this.#overlay.flash(eventLabel(event, this.#sheet, this.#sport));
  }

  #remember() {
    if (!this.#autoplay) writeAddress(this.game, this.time);
  }

  async #copyLink() {
    this.#remember();
    try {
      await navigator.clipboard.writeText(linkTo(this.game, this.time));
      this.#overlay.flash("Link copied.");
    } catch {
      this.#overlay.flash("The link is in the address bar."); // there is no clipboard over plain HTTP
    }
  }

  #startInterval() {
    this.#interval ??= setTimeout(() => {
      this.dispatchEvent(new CustomEvent("gameended", { bubbles: true, detail: { game: this.game } }));
      // A listener that changes `src` cancels the interval.
      if (this.#interval) this.#open((this.game + 1) % (this.#sheet?.games || 1));
    }, INTERVAL);
  }

  #cancelInterval() {
    clearTimeout(this.#interval);
    this.#interval = null;
  }

  #redraw() {
    this.#frame ??= requestAnimationFrame((now) => {
      this.#frame = null;
      this.#playhead.advance(Math.min((now - (this.#lastFrame ?? now)) / 1000, LONGEST_FRAME));
      this.#lastFrame = this.#playhead.moving ? now : null;
      try {
        if (this.#tape) this.#draw();
      } catch (error) {
        this.#fail(explain(error));
      }
      if (this.#playhead.moving) this.#redraw();
    });
  }

  #draw() {
    const { time, ended, playing } = this.#playhead;
    const statuses = this.#stage.draw(time);
    this.#overlay.showBoard({ names: this.#sheet.entrants, statuses, game: this.game, time, live: !this.#tape.ending });
    this.#overlay.showRuling(ended ? ruling(this.#tape, this.#sheet, this.#sport) : null);
    this.#timeline.show(time);
    const running = playing && (!ended || this.#autoplay);
    this.dataset.state = running ? "playing" : "paused";
    this.querySelector("[data-command=toggle]").ariaLabel = running ? "Pause" : "Play";
    if (running && ended) this.#startInterval();
  }
}

const explain = (error) =>
  error instanceof Unavailable ? error.message : `This game cannot be drawn: ${error.message}.`;

customElements.define("replay-viewer", ReplayViewer);
