import { reason, reveal } from "./dom.js";
import { showProgress, showWarnings } from "./remarks.js";

/** @import { Waiter } from "../data/types.js" */

/** @type {Waiter | undefined} */
let asking;

/** A button that is replaced while it is held down gets no click. @type {Promise<unknown> | null} */
let clicked = null;
addEventListener("pointerdown", ({ target, button }) => {
  if (button || !(target instanceof Element && target.closest("button"))) return;
  clicked = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => setTimeout(resolve), { once: true });
  });
});

async function released() {
  const held = clicked;
  await held;
  if (held !== clicked) await released();
}

/** Whoever waits for the question that is being put to a source at this moment. */
export const currentWaiter = () => asking;

/**
 * Show in `region` the progress of all that `ask` asks before its first `await`.
 * The `warnings` of the answers are for the caller to show, together with the result.
 * @template Answer
 * @param {HTMLElement} region @param {() => Promise<Answer>} ask @param {() => boolean} [wanted]
 */
export function attend(region, ask, wanted = () => true) {
  /** @type {string[]} */
  const warnings = [];
  const outer = asking;
  asking = { wanted, warnings, progress: (step) => showProgress(region, step) };
  const answer = (async () => ask())().finally(() => showProgress(region, null));
  asking = outer;
  return { answer, warnings };
}

/**
 * Show the answer to the last question asked, with its warnings, however fast the questions come.
 *
 * One question is open at a time. Those asked meanwhile collapse into the newest. An answer that
 * has been overtaken is dropped, and stopped if it is slow. `region` is marked busy, and shows the
 * progress, until it is up to date.
 *
 * @template Question, Answer
 * @param {HTMLElement} region
 * @param {object} steps
 * @param {(question: Question) => Promise<Answer>} steps.ask
 * @param {(answer: Answer, question: Question) => void} steps.show
 * @param {(message: string, question: Question) => void} steps.fail
 * @param {(question: Question) => unknown} [steps.subject] a new one is brought into sight
 * @returns {(question: Question) => Promise<void>}
 */
export function latest(region, { ask, show, fail, subject }) {
  /** @type {Question[]} */
  let waiting = [];
  let open = false;
  /** @type {unknown} */
  let lastSubject;
  const wanted = () => !waiting.length;
  return async (newest) => {
    waiting = [newest];
    if (open) return;
    open = true;
    region.setAttribute("aria-busy", "true");
    while (waiting.length) {
      const [question] = waiting.splice(0);
      const { answer, warnings } = attend(region, () => ask(question), wanted);
      const finish = await answer.then(
        (answer) => () => show(answer, question),
        (error) => () => fail(reason(error), question),
      );
      await released();
      if (waiting.length) continue;
      open = false;
      region.setAttribute("aria-busy", "false");
      finish();
      showWarnings(region, warnings);
      const now = subject?.(question);
      if (now && now !== lastSubject) reveal(region);
      lastSubject = now;
      return;
    }
  };
}

/**
 * Resolves once nothing in sight within `root` waits for an answer, but for regions that stand
 * `data-apart`, with slow results that a download does not hold: in every view, or in those named.
 * @param {HTMLElement} root
 */
export async function answered(root) {
  const here = `[data-apart~="${document.body.dataset.view}"]`;
  const busy = `[aria-busy=true]:not(canvas, [data-apart=""], ${here}, ${here} *)`;
  const waiting = () => [...root.querySelectorAll(busy)];
  while (waiting().some((region) => region.checkVisibility())) {
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
}
