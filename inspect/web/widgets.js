// The small parts that several panels share.
import { el } from "./dom.js";

/** @param {string} tint */
export const swatch = (tint) => el("span.swatch", { "--tint": tint });

/** @param {string} text cut short if it is long, and whole in its tooltip */
export const name = (text) => el("span.name", { title: text }, text);

/** @param {string} text */
export const note = (text) => el("span.note", { title: text }, text);

/** @param {string} text */
export const hint = (text) => el("p.hint", {}, text);

/**
 * A button that picks an actor or a connection, or with the ID "" none.
 * @param {"actor" | "connection"} kind
 * @param {string} id
 */
export const chip = (kind, id, label = id) => el("button.chip", { type: "button", [`data-${kind}`]: id }, label);

/** @param {[string, ...import("./dom.js").Child[]][]} rows */
export const facts = (rows, classes = "") =>
  el(`dl.facts${classes}`, {}, ...rows.flatMap(([term, ...value]) => [el("dt", {}, term), el("dd", {}, ...value)]));
