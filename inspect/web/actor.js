import { colorOf } from "./classes.js";
import { byId, el, render } from "./dom.js";
import { count } from "./format.js";
import { ink } from "./palette.js";
import { button, factRows, facts, hint, link, name, prose, swatch } from "./widgets.js";

/** @import { Fact, Prose, Row, Span } from "./widgets.js" */

/**
 * @typedef {{connection: Span, nearest: boolean, relevant: boolean, cause: Prose, remedy: Prose, outlook: Prose}} Explanation
 * @typedef {{rule: Prose, withheld: boolean}} Sight
 * @typedef {{name: string, value: Prose, sight: Sight}} FieldView
 * @typedef {{link: Span, depth: number, sight: Sight, fields: FieldView[] | null}} ObjectView
 *
 * @typedef {object} ActorView
 * @property {string} id
 * @property {string} class
 * @property {string} dot
 * @property {number[] | null} ground
 * @property {Explanation | null} explanation
 * @property {Fact[]} facts
 * @property {number} heldBy
 * @property {Prose} holders
 * @property {{objects: ObjectView[], partial: boolean} | null} state
 */

/** Why a gateway may lack an actor. */
export const mirrorNote =
  "A gateway has only the actors that one of its players could get. The game server's inspector has them all, and says why a player lacks one.";

/** @param {string} [why] */
export function showNoActor(
  why = "Pick a connection to see what it holds, and then an actor to learn why it is or is not sent. Click them on the map, or press / to search.",
) {
  render(byId("actor"), el("h2", {}, "Actor"), hint(why));
}

/**
 * Explains the picked actor, and shows its state.
 * @param {ActorView} actor
 * @param {import("./overview.js").ClassView[]} classes
 */
export function showActor(actor, classes) {
  const listAll = actor.heldBy > 0 && button("chip", "holding", actor.id, "list");
  render(
    byId("actor"),
    el(
      "div.row.title",
      {},
      swatch(colorOf(classes, actor.class)),
      name(`${actor.class} ${actor.id}`),
      el("span.number", {}, button("chip", "actor", "", "close")),
    ),
    el(
      "div",
      { "data-key": actor.id },
      actor.explanation ? verdict(actor.explanation) : hint("There is no connection to explain it to."),
      facts([...factRows(actor.facts), [`Held by ${count(actor.heldBy)}`, ...prose(actor.holders), " ", listAll]]),
      ...(actor.state?.objects ?? []).map(objectBlock),
      actor.state?.partial && hint("It has more than is shown here. Search for a subobject to see it by itself."),
    ),
  );
}

/** @param {Explanation} explanation */
const verdict = ({ connection, nearest, relevant, cause, remedy, outlook }) =>
  el(
    "div.verdict",
    { "--tint": relevant ? ink.good : ink.bad },
    el("strong", {}, relevant ? "Relevant to " : "Not relevant to ", link(connection)),
    el("p.cause", {}, ...prose(cause)),
    remedy && el("p.remedy", {}, el("small", {}, "To change that"), ...prose(remedy)),
    outlook && el("p.hint", {}, ...prose(outlook)),
    nearest && el("small", {}, "Pick a connection to ask about another."),
  );

/** @param {ObjectView} object */
const objectBlock = (object) =>
  el(
    "div.object",
    { "data-key": object.link.actor ?? "", "--depth": String(object.depth) },
    object.depth === 0 ? el("small", {}, "State") : link(object.link),
    sightTag(object.sight),
    facts((object.fields ?? []).map(fieldRow), ".state"),
  );

/** @type {(field: FieldView) => Row} */
const fieldRow = ({ name, value, sight }) => [name, ...prose(value), sightTag(sight)];

/** @param {Sight} sight */
const sightTag = ({ rule, withheld }) =>
  (rule || withheld) && el("span.tag", {}, ...prose(rule), rule && withheld && " · ", withheld && "withheld");
