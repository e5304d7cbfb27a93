const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** How often every tween has been brought to its end. */
let finished = 0;

/** A figure that is saved must show its answer, and not the way there. */
export function finishTweens() {
  finished++;
}

/** Progress from 0 to 1 over a time; at once for readers who ask for less motion. */
export class Tween {
  #end = 0;
  #duration = 1;
  #round = 0;

  /** @param {number} milliseconds */
  start(milliseconds) {
    [this.#duration, this.#round] = [milliseconds, finished];
    this.#end = stillness.matches ? 0 : performance.now() + milliseconds;
  }

  get linear() {
    if (this.#round !== finished) return 1;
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
