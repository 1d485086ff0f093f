// Where a game is being shown, and how fast that moves. It is handed the time.

const CATCH_UP = 2.5; // s in which to show what has arrived of a live game: a little longer than between arrivals
const FAR_BEHIND = 8; // s
const ROUNDING = 1e-6; // s, by which a link to the end may fall short of it

export class Playhead {
  time = 0;
  duration = 0;
  speed = 1;
  playing = false;
  #growing = false;
  #following = true; // a live game's arrivals, which someone who has gone back to look at something is not
  #pace = 1;

  get ended() {
    return !this.#growing && this.time >= this.duration;
  }

  get moving() {
    return this.playing && this.time < this.duration;
  }

  rewind() {
    this.time = this.duration = 0;
    this.#following = true;
  }

  /** Tells it how much there is to play, and whether more will come. */
  receive(duration, growing) {
    this.duration = duration;
    this.#growing = growing;
    if (growing && this.playing && this.#following && duration - this.time > FAR_BEHIND)
      this.time = duration - CATCH_UP;
    this.time = Math.min(this.time, duration);
    this.#pace = (duration - this.time) / CATCH_UP;
  }

  seek(time) {
    this.time = time > this.duration - ROUNDING ? this.duration : Math.max(time, 0);
    this.#following = this.duration - this.time < CATCH_UP;
  }

  advance(seconds) {
    if (!this.moving) return;
    const rate = this.#growing && this.#following ? Math.min(this.speed, this.#pace) : this.speed;
    this.time = Math.min(this.time + seconds * rate, this.duration);
    this.#following ||= this.time === this.duration;
  }
}
