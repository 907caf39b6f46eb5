import { byId, el, render } from "./dom.js";
import { count, percent } from "./format.js";
import { states } from "./palette.js";
import { button, hint, name, pager } from "./widgets.js";

/**
 * @typedef {{address: string, rttMillis: number, loss: number, bytesSent: number, queuedBytes: number}} Link
 * @typedef {{id: string, name: string, identity: string, state: number, waiting: number, link: Link | null}} ConnectionRow
 * @typedef {import("./widgets.js").Page & {rows: ConnectionRow[] | null}} ConnectionList
 * @typedef {{find: string, starved: string, holding: string, from: number}} Filter
 */

/**
 * Says what is amiss with a connection, if anything is.
 * @param {ConnectionRow} connection
 */
export function stateTag({ state, waiting }) {
  const { name, color, meaning } = states[state];
  const text = name === "starved" ? `starved: ${count(waiting)} waiting` : name;
  return state > 0 && el("span.state-tag", { "--tint": color, title: meaning }, text);
}

/**
 * Lists the connections that pass the filter.
 * @param {ConnectionList} list
 * @param {Filter} filter
 */
export function showConnections(list, filter) {
  const rows = (list.rows ?? []).map((row) =>
    button(
      "row",
      "connection",
      row.id,
      name(row.name),
      stateTag(row),
      row.link && el("span.number", { title: "Round trip" }, `${count(row.link.rttMillis)} ms`),
      row.link && el("span.column", {}, `${percent(row.link.loss)} loss`),
    ),
  );
  render(byId("matches"), count(list.total));
  render(
    byId("connections"),
    filter.holding &&
      el("p.hint", {}, `Those that hold actor ${filter.holding} `, button("chip", "holding", "", "show all")),
    pager("connections", list),
    el("div", {}, ...rows),
    rows.length === 0 && hint(filter.starved ? "None is starved." : "There are none."),
  );
}
