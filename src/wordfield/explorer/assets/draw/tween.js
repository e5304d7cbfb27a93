const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** Progress from 0 to 1 over a time; at once for readers who ask for less motion. */
export class Tween {
  #end = 0;
  #duration = 1;

  /** @param {number} milliseconds */
  start(milliseconds) {
    this.#duration = milliseconds;
    this.#end = stillness.matches ? 0 : performance.now() + milliseconds;
  }

  get linear() {
    return Math.min(1, 1 - (this.#end - performance.now()) / this.#duration);
  }

  get eased() {
    const t = this.linear;
    return t * t * (3 - 2 * t);
  }

  get running() {
    return this.linear < 1;
  }
}
