import { byId, el, render } from "./dom.js";
import { count } from "./format.js";
import { button } from "./widgets.js";

/** @typedef {{run: string, isServer: boolean, frames: number, tickRate: number, idleMillis: number, refusal: string}} Health */

/** How long, in milliseconds, the handler may be silent or a world may go without a frame. */
const patience = { answer: 2500, frame: 1000 };

/** The badge. It runs on a timer of its own, since a server that has hung says nothing. */
export class Status {
  /** @type {Health | undefined} */
  #health;
  #heardAt = performance.now();
  #failure = { text: "", until: 0 };

  constructor() {
    setInterval(() => this.#show(), 250);
    document.addEventListener("visibilitychange", () => {
      this.#heardAt = performance.now(); // nothing is asked while the tab is hidden
    });
  }

  /** @param {Health | undefined} health or undefined for a world that is yet to be heard of */
  hear(health) {
    this.#health = health;
    this.#heardAt = performance.now();
    const refusal = byId("refusal");
    refusal.hidden = !health?.refusal;
    render(refusal, el("strong", {}, "The new policy was refused, and the old one stays in force. "), health?.refusal);
    this.#show();
  }

  /** @param {string} text why a request failed */
  fail(text) {
    const longerThanARetry = 2500;
    this.#failure = { text, until: performance.now() + longerThanARetry };
    this.#show();
  }

  #show() {
    const [text, mood] = this.#verdict();
    render(byId("status"), text);
    byId("status").className = mood;
    document.body.classList.toggle("stale", mood === "failing");
  }

  /** @returns {[string, "" | "idle" | "failing"]} */
  #verdict() {
    const [health, now] = [this.#health, performance.now()];
    const seconds = (/** @type {number} */ millis) => `${count(Math.floor(millis / 1000))} s`;
    const silent = now - this.#heardAt > patience.answer;
    const stalled = health && health.idleMillis > Math.max(patience.frame, 3000 / health.tickRate);
    if (stalled && !silent && health.isServer) return [`Hung: no frame for ${seconds(health.idleMillis)}`, "failing"];
    if (now < this.#failure.until) return [this.#failure.text, "failing"];
    if (silent) return [`No answer for ${seconds(now - this.#heardAt)}`, "failing"];
    if (!health) return ["Connecting…", "idle"];
    if (health.frames === 0) return ["No frame yet", "idle"];
    if (stalled) return [`No step for ${seconds(health.idleMillis)}`, "idle"]; // a bare graph steps only when it is driven
    return [`Frame ${count(health.frames)} · ${health.tickRate} Hz`, ""];
  }
}

/** @param {string} text what the user must know of a change that they did not make, or "" for nothing */
export function showNotice(text) {
  byId("notice").hidden = !text;
  render(byId("notice"), text && `${text} `, button("link", "dismiss", "", "Dismiss"));
}
