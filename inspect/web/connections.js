import { colorOf } from "./classes.js";
import { byId, el, render } from "./dom.js";
import { amount, bytes, count, percent } from "./format.js";
import { statuses } from "./palette.js";
import { chip, facts, hint, name, note, swatch } from "./widgets.js";

/**
 * @typedef {{identity: string, address: string, rttMillis: number, loss: number, bytesSent: number, queuedBytes: number}} Link
 * @typedef {{id: string, link: Link | null}} ConnectionRow
 * @typedef {{byStatus: number[], first: string[]}} Holding
 * @typedef {ConnectionRow & {viewers: number[][] | null, held: Record<string, Holding>, partial: boolean}} ConnectionView
 */

/** @param {ConnectionRow} connection */
const heading = ({ id, link }) => [name(link?.identity || link?.address || "Connection"), note(id)];

/**
 * Lists the connections that match the search.
 * @param {{matches: number, rows: ConnectionRow[] | null}} list
 * @param {string} picked
 */
export function showConnections({ matches, rows }, picked) {
  const buttons = (rows ?? []).map((row) =>
    el(
      row.id === picked ? "button.row.picked" : "button.row",
      { type: "button", "data-connection": row.id },
      ...heading(row),
      row.link && el("span.number", { title: "Round trip" }, `${count(row.link.rttMillis)} ms`),
      row.link && el("span.column", { title: "Loss" }, percent(row.link.loss)),
    ),
  );
  render(byId("matches"), matches > buttons.length ? `first ${buttons.length} of ${count(matches)}` : count(matches));
  render(byId("connections"), ...buttons);
}

/**
 * Shows what the picked connection holds, if there is one.
 * @param {ConnectionView | undefined} connection
 * @param {import("./overview.js").ClassView[]} classes
 */
export function showConnection(connection, classes) {
  byId("connection").hidden = !connection;
  if (!connection) return;
  const { link, held, viewers, partial } = connection;
  render(
    byId("connection"),
    el("h2", {}, "Connection", chip("connection", "", "close")),
    el("div.row.title", {}, ...heading(connection)),
    link &&
      facts([
        ["Address", link.address],
        ["Link", `${amount(link.rttMillis)} ms round trip, ${percent(link.loss)} loss`],
        ["Sent", `${bytes(link.bytesSent)}, with ${bytes(link.queuedBytes)} queued`],
      ]),
    el("div", {}, ...Object.entries(held).map(([className, holding]) => holdingRow(className, holding, classes))),
    !viewers && hint("It has no viewer, so it gets only what is not spatial."),
    partial && hint("It holds more than are counted here."),
  );
}

/**
 * @param {string} className
 * @param {Holding} holding
 * @param {import("./overview.js").ClassView[]} classes
 */
function holdingRow(className, { byStatus, first }, classes) {
  const total = byStatus.reduce((a, b) => a + b);
  const parts = byStatus.flatMap((n, status) => (n > 0 ? [`${count(n)} ${statuses[status].name}`] : []));
  return el(
    "details",
    {},
    el(
      "summary.row",
      {},
      swatch(colorOf(classes, className)),
      name(className),
      el("span.number", {}, parts.join(", ")),
    ),
    ...first.map((id) => chip("actor", id)),
    total > first.length && "…",
  );
}
