import { reason, reveal } from "./dom.js";

/**
 * Show the answer to the last question asked, however fast the questions come.
 *
 * One question is open at a time. Those asked meanwhile collapse into the newest, and an
 * answer that has been overtaken is dropped. `region` is marked busy until it is up to date.
 *
 * @template Question, Answer
 * @param {HTMLElement} region
 * @param {object} steps
 * @param {(question: Question) => Promise<Answer>} steps.ask
 * @param {(answer: Answer, question: Question) => void} steps.show
 * @param {(message: string) => void} steps.fail
 * @param {(question: Question) => unknown} [steps.subject] a new one is brought into sight
 * @returns {(question: Question) => Promise<void>}
 */
export function latest(region, { ask, show, fail, subject }) {
  /** @type {Question[]} */
  let waiting = [];
  let open = false;
  /** @type {unknown} */
  let lastSubject;
  return async (newest) => {
    waiting = [newest];
    if (open) return;
    open = true;
    region.setAttribute("aria-busy", "true");
    while (waiting.length) {
      const [question] = waiting.splice(0);
      const finish = await ask(question).then(
        (answer) => () => show(answer, question),
        (error) => () => fail(reason(error)),
      );
      if (waiting.length) continue;
      open = false;
      region.setAttribute("aria-busy", "false");
      finish();
      const now = subject?.(question);
      if (now && now !== lastSubject) reveal(region);
      lastSubject = now;
      return;
    }
  };
}

/**
 * Resolves once nothing in sight within `root` waits for an answer.
 * @param {HTMLElement} root
 */
export async function answered(root) {
  const waiting = () => [...root.querySelectorAll("[aria-busy=true]:not(canvas)")];
  while (waiting().some((region) => region.checkVisibility())) {
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
}
