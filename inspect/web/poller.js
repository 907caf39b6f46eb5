import { holdsStill } from "./pointer.js";

/** Runs a request over and over, one at a time, and only while the tab can be seen. */
export class Poller {
  #wake = () => {};
  #hurried = false;
  #epoch = 0;
  #shownEpoch = -1;
  #pane;

  /**
   * @param {number} period in milliseconds
   * @param {() => Promise<(() => void) | undefined>} request yields what to do with its answer
   * @param {(error: unknown) => void} fail
   * @param {HTMLElement} [pane] where the answers go. While the user points at something there, only a restart changes it.
   */
  constructor(period, request, fail, pane) {
    this.#pane = pane;
    queueMicrotask(() => this.#run(period, request, fail));
  }

  /** Asks again as soon as it can. */
  hurry() {
    this.#hurried = true;
    this.#wake();
  }

  /** Asks again, and ignores the answer that is on its way. */
  restart() {
    this.#epoch++;
    this.hurry();
  }

  /** @param {() => void} apply */
  #show(apply) {
    if (this.#shownEpoch === this.#epoch && this.#pane && holdsStill(this.#pane)) return;
    this.#shownEpoch = this.#epoch;
    apply();
  }

  /**
   * @param {number} period
   * @param {() => Promise<(() => void) | undefined>} request
   * @param {(error: unknown) => void} fail
   */
  async #run(period, request, fail) {
    for (;;) {
      const epoch = this.#epoch;
      let due = performance.now() + period;
      this.#hurried = false;
      try {
        const apply = document.hidden ? undefined : await request();
        if (epoch === this.#epoch && apply) this.#show(apply);
      } catch (error) {
        if (epoch === this.#epoch) fail(error);
        due += 1000;
      }
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        setTimeout(this.#wake, this.#hurried ? 0 : due - performance.now());
      });
    }
  }
}
