import { colorOf } from "./classes.js";
import { byId, el, render } from "./dom.js";
import { count } from "./format.js";
import { ink } from "./palette.js";
import { chip, facts, hint, name, note, swatch } from "./widgets.js";

/**
 * @typedef {{connection: string, text: string, relevant: boolean, status: string}} Explanation
 * @typedef {{name: string, condition: string, value: string, visible: boolean}} FieldView
 *
 * @typedef {object} ActorView
 * @property {string} id
 * @property {string} class
 * @property {number[]} position
 * @property {number[]} ground
 * @property {string} dormancy
 * @property {string} owner
 * @property {number} heldBy
 * @property {string[] | null} holders
 * @property {Explanation | null} explanation
 * @property {{id: number, class: string, fields: FieldView[] | null}[] | null} objects
 */

/** @param {string} [why] */
export function showNoActor(
  why = "Click a viewer to see what its connection holds, then an actor to learn why it is or is not sent.",
) {
  render(byId("actor"), el("h2", {}, "Actor"), hint(why));
}

/**
 * Explains the picked actor, and shows its state.
 * @param {ActorView} actor
 * @param {import("./overview.js").ClassView[]} classes
 */
export function showActor(actor, classes) {
  const holders = (actor.holders ?? []).map((id) => chip("connection", id));
  render(
    byId("actor"),
    el("h2", {}, "Actor", chip("actor", "", "close")),
    el("div.row.title", {}, swatch(colorOf(classes, actor.class)), name(actor.class), note(actor.id)),
    actor.explanation ? verdict(actor.explanation) : hint("There is no connection to explain it to."),
    facts([
      ["Position", actor.position.map((n) => n.toFixed(2)).join(", ")],
      ["Dormancy", actor.dormancy],
      ["Owner", actor.owner ? chip("connection", actor.owner) : "none"],
      [`Held by ${count(actor.heldBy)}`, ...holders, actor.heldBy > holders.length && "…"],
    ]),
    ...(actor.objects ?? []).flatMap((object, i) => [
      el("h2", {}, i === 0 ? "State" : name(object.class), el("small", {}, `ID ${object.id}`)),
      facts((object.fields ?? []).map(fieldRow), ".state"),
    ]),
  );
}

/**
 * Returns the end of an explanation's first sentence, which the heading stands for.
 * @param {string} connection
 */
const opening = (connection) => `relevant to connection ${connection}. `;

/** @param {Explanation} explanation */
const verdict = ({ connection, relevant, text }) =>
  el(
    "div.verdict",
    { "--tint": relevant ? ink.good : ink.bad },
    el("strong", {}, `${relevant ? "Relevant" : "Not relevant"} to connection ${connection}`),
    text.slice(text.indexOf(opening(connection)) + opening(connection).length),
  );

/** @type {(field: FieldView) => [string, ...import("./dom.js").Child[]]} */
function fieldRow({ name, value, condition, visible }) {
  const tags = [condition, !visible && "withheld"].filter(Boolean).join(" · ");
  return [name, value, tags && el("span.tag", {}, tags)];
}
