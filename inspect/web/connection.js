import { colorOf } from "./classes.js";
import { stateTag } from "./connections.js";
import { byId, el, render } from "./dom.js";
import { amount, bytes, count, counted, percent, rate } from "./format.js";
import { ink, states, statuses } from "./palette.js";
import { button, factRows, facts, hint, name, note, pager, swatch } from "./widgets.js";

/** @import { ClassView } from "./overview.js" */
/** @import { Fact, Page, Row } from "./widgets.js" */

/**
 * @typedef {{enters: number, updates: number, longest: number, channels: number, full: boolean, rate: number, byNetwork: boolean}} Starvation
 *
 * @typedef {object} Details
 * @property {number[][] | null} viewers
 * @property {Fact[] | null} facts
 * @property {Starvation | null} starvation
 * @property {Record<string, number[]>} held counts by class and status
 * @property {boolean} partial
 *
 * @typedef {import("./connections.js").ConnectionRow & Details} ConnectionView
 * @typedef {import("./search.js").ActorRow & {status: number, overdue: number}} HeldRow
 * @typedef {Page & {class: string, rows: HeldRow[] | null}} HeldList of a class or, with "", of what waits
 */

/** @param {boolean} picked whether one connection is shown in place of the list */
export function showPicked(picked) {
  byId("connection").hidden = !picked;
  byId("roster").hidden = picked;
  render(byId("connection"));
}

/** @param {import("./dom.js").Child[]} children */
const title = (...children) =>
  el("div.row.title", {}, ...children, el("span.number", {}, button("chip", "connection", "", "close")));

/** @param {string} identity */
export function showAwaited(identity) {
  render(
    byId("connection"),
    title(name(identity)),
    hint("This player is not connected, and will be shown on joining."),
  );
}

/**
 * Shows how the picked connection fares, and what it holds.
 * @param {ConnectionView} connection
 * @param {HeldList | undefined} list the one that is open
 * @param {ClassView[]} classes
 */
export function showConnection(connection, list, classes) {
  const { link, held, viewers, partial, starvation } = connection;
  const state = states[connection.state].name;
  /** @type {Row[]} */
  const linkRows = link
    ? [
        ["Address", link.address],
        ["Link", `${amount(link.rttMillis)} ms round trip, ${percent(link.loss)} loss`],
        ["Sent", `${bytes(link.bytesSent)}, with ${bytes(link.queuedBytes)} queued`],
      ]
    : [];
  const folds = Object.entries(held).map(([className, byStatus]) => {
    const parts = byStatus.flatMap((n, status) => (n > 0 ? [`${count(n)} ${statuses[status].name}`] : []));
    return fold(
      className,
      list,
      swatch(colorOf(classes, className)),
      name(className),
      el("span.number", {}, parts.join(", ")),
    );
  });
  render(
    byId("connection"),
    title(name(connection.name), stateTag(connection)),
    state === "away" && hint("Its link has dropped. It keeps all that it has, and gets nothing until it resumes."),
    state === "absent" && hint("This player of a save has yet to join. What is theirs alone goes to nobody else."),
    state === "starved" && starvation && starvationBox(starvation),
    (starvation || list?.class === "") &&
      fold("", list, name("What waits"), el("span.number", {}, count(connection.waiting))),
    ...folds,
    facts([...factRows(connection.facts), ...linkRows]),
    !viewers && state !== "absent" && hint("It has no viewer, so it gets only what is not spatial."),
    partial && hint("It holds more than are counted here."),
  );
}

/** @param {Starvation} starvation */
function starvationBox({ enters, updates, longest, channels, full, rate: limit, byNetwork }) {
  const missed = [enters && counted(enters, "enter"), updates && counted(updates, "update")].filter(Boolean);
  const bytesCause = byNetwork
    ? `Its network carries only about ${rate(limit)}. Send it less, by longer periods or shorter cull distances.`
    : `Its bandwidth is ${rate(limit)}. Raise that, or send it less.`;
  return el(
    "div.verdict",
    { "--tint": ink.bad },
    `${missed.join(" and ") || "Something"} did not fit. The oldest has waited ${counted(longest, "frame")}.`,
    full && enters > 0 && el("p", {}, `It has all ${counted(channels, "channel")} that max_channels allows.`),
    (updates > 0 || !full) && el("p", {}, bytesCause),
  );
}

/**
 * A row that opens a list of actors.
 * @param {string} className
 * @param {HeldList | undefined} list
 * @param {import("./dom.js").Child[]} heading
 */
function fold(className, list, ...heading) {
  const open = list?.class === className;
  const row = button("row", "held", className, ...heading);
  row.ariaExpanded = String(open);
  return el(
    "div",
    { "data-key": `class ${className}` },
    row,
    open && el("div.held", {}, pager("held", list), el("div", {}, ...(list.rows ?? []).map(heldRow))),
  );
}

/** @param {HeldRow} row */
const heldRow = (row) =>
  button(
    "row",
    "actor",
    row.id,
    name(`${row.class} ${row.id}`),
    note(row.note),
    el("span.number", {}, row.overdue ? counted(row.overdue, "frame") : statuses[row.status].name),
  );
