// The small parts that several panels share.
import { el } from "./dom.js";
import { count } from "./format.js";

/**
 * @typedef {{text: string, actor?: string, connection?: string}} Span text, which may be a link
 * @typedef {Span[] | null} Prose
 * @typedef {{term: string, value: Prose}} Fact
 * @typedef {{from: number, size: number, total: number}} Page
 * @typedef {[string, ...import("./dom.js").Child[]]} Row a term and its value
 */

/** @param {string} tint */
export const swatch = (tint) => el("span.swatch", { "--tint": tint });

/** @param {string} text cut short if it is long, and whole in its tooltip */
export const name = (text) => el("span.name", { title: text }, text);

/** @param {string} text */
export const note = (text) => el("span.note", { title: text }, text);

/** @param {string} text */
export const hint = (text) => el("p.hint", {}, text);

/**
 * A button that does one of the actions in main.js.
 * @param {string} kind its classes
 * @param {string} action
 * @param {string} value
 * @param {import("./dom.js").Child[]} children
 */
export const button = (kind, action, value, ...children) =>
  el(`button.${kind}`, { type: "button", [`data-${action}`]: value }, ...children);

/** @param {Span} span */
export function link({ text, actor, connection }) {
  if (actor) return button("link", "actor", actor, text);
  return connection ? button("link", "connection", connection, text) : text;
}

/** @param {Prose} spans */
export const prose = (spans) => (spans ?? []).map(link);

/** @param {Fact[] | null} sent */
export const factRows = (sent) => (sent ?? []).map(({ term, value }) => /** @type {Row} */ ([term, ...prose(value)]));

/** @param {Row[]} rows */
export const facts = (rows, classes = "") =>
  el(`dl.facts${classes}`, {}, ...rows.flatMap(([term, ...value]) => [el("dt", {}, term), el("dd", {}, ...value)]));

/**
 * Turns the pages of a list, if it has several.
 * @param {string} action that is given where to go on from
 * @param {Page} page
 */
export function pager(action, { from, size, total }) {
  const turn = (/** @type {string} */ label, /** @type {number} */ to) =>
    el(
      "button.chip",
      {
        type: "button",
        "data-turn": action,
        "data-key": label,
        value: String(to),
        "aria-disabled": String(to < 0 || to >= total),
      },
      label,
    );
  const range = `${count(from + 1)} to ${count(Math.min(from + size, total))} of ${count(total)}`;
  return (
    total > size &&
    el("div.pager", {}, turn("previous", from - size), el("small", {}, range), turn("next", from + size))
  );
}
