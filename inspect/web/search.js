import { mirrorNote } from "./actor.js";
import { colorOf } from "./classes.js";
import { stateTag } from "./connections.js";
import { byId, el, render } from "./dom.js";
import { button, hint, name, note, pager, swatch } from "./widgets.js";

/**
 * @typedef {{id: string, class: string, note: string}} ActorRow
 * @typedef {import("./widgets.js").Page & {hasExact: boolean, rows: ActorRow[] | null, connections: import("./connections.js").ConnectionRow[] | null}} Found
 */

/** The search box. Its results change only when the user types or turns a page. */
export class Search {
  #input = /** @type {HTMLInputElement} */ (byId("search"));
  #found = byId("found");
  /** Settles when the results are those of what was last typed. */
  #settled = Promise.resolve();
  #asked = 0;
  #selected = 0;
  #world;

  /** @param {{ask(find: string, from: number): Promise<Found>, classes(): import("./overview.js").ClassView[], isMirror(): boolean}} world */
  constructor(world) {
    this.#world = world;
    this.#input.addEventListener("input", () => this.turnTo(0));
    this.#input.addEventListener("focus", () => this.turnTo(0));
    this.#input.addEventListener("keydown", (event) => this.#press(event));
    this.#found.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the keyboard
    byId("finder").addEventListener("focusout", ({ relatedTarget }) => {
      if (!byId("finder").contains(/** @type {Node | null} */ (relatedTarget))) this.close();
    });
  }

  open() {
    this.#input.focus();
    this.#input.select();
  }

  close() {
    this.#asked++;
    this.#setShown(false);
  }

  /** @param {number} from */
  turnTo(from) {
    const [asked, text] = [++this.#asked, this.#input.value.trim()];
    if (!text) return this.close();
    // One search runs at a time, and those that were typed over are never asked.
    this.#settled = this.#settled.then(async () => {
      if (asked !== this.#asked) return;
      const content = await this.#world.ask(text, from).then(
        (found) => this.#contentOf(found),
        (error) => [hint(`The search failed: ${error.message}`)],
      );
      if (asked !== this.#asked) return;
      render(this.#found, ...content);
      this.#setShown(true);
      this.#select(0);
    });
  }

  /** @param {boolean} shown */
  #setShown(shown) {
    this.#found.hidden = !shown;
    this.#input.ariaExpanded = String(shown);
    if (shown) return;
    render(this.#found);
    this.#input.removeAttribute("aria-activedescendant");
  }

  /** @param {Found} found */
  #contentOf(found) {
    const actors = (found.rows ?? []).map((row) =>
      button(
        "row",
        "find",
        row.id,
        swatch(colorOf(this.#world.classes(), row.class)),
        name(`${row.class} ${row.id}`),
        note(row.note),
      ),
    );
    const players = (found.connections ?? []).map((row) =>
      button("row", "connection", row.id, name(row.name), note("connection"), stateTag(row)),
    );
    const options = found.hasExact ? [...actors.slice(0, 1), ...players, ...actors.slice(1)] : [...players, ...actors];
    for (const [i, option] of options.entries())
      Object.assign(option, { id: `result-${i}`, role: "option", tabIndex: -1 });
    return [
      pager("search", found),
      el("div", { id: "results", role: "listbox" }, ...options),
      options.length === 0 && hint("Nothing has that ID, class, placed name, key or identity."),
      options.length === 0 && this.#world.isMirror() && hint(mirrorNote),
    ];
  }

  /** @param {number} index which wraps around */
  #select(index) {
    const options = [...this.#found.querySelectorAll("[role=option]")];
    this.#selected = (index + options.length) % options.length;
    for (const [i, option] of options.entries()) option.ariaSelected = String(i === this.#selected);
    options[this.#selected]?.scrollIntoView({ block: "nearest" });
    this.#input.setAttribute("aria-activedescendant", options[this.#selected]?.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const click = (/** @type {string} */ selector) =>
      /** @type {HTMLElement | null} */ (this.#found.querySelector(selector))?.click();
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowDown: () => this.#select(this.#selected + 1),
      ArrowUp: () => this.#select(this.#selected - 1),
      PageDown: () => click("[data-key=next]"),
      PageUp: () => click("[data-key=previous]"),
      Enter: () => click("[aria-selected=true]"),
    };
    if (event.key === "Escape") this.#input.blur();
    if (!keys[event.key] || event.isComposing) return;
    event.preventDefault();
    this.#settled.then(keys[event.key]); // a quick typist is ahead of the results
  }
}
