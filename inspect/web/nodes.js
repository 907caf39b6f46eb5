import { byId, el, render } from "./dom.js";
import { amount, count, duration } from "./format.js";
import { name, note } from "./widgets.js";

/** @import { NodeView, Trend } from "./overview.js" */

/**
 * Shows the node tree.
 * @param {Trend} trend
 */
export function showNodes({ now, before, frames }) {
  const rows = (now.nodes ?? []).flatMap((node) => {
    const old = before.nodes?.find((other) => other.name === node.name)?.load;
    const spent = (/** @type {"prepareMicros" | "gatherMicros"} */ key) =>
      Math.max((node.load?.[key] ?? 0) - (old?.[key] ?? 0), 0) / Math.max(frames, 1);
    const [prepare, gather] = [spent("prepareMicros"), spent("gatherMicros")];
    const title = `Prepare ${duration(prepare)}, Gather ${duration(gather)}`;
    const blocks = amount(node.load?.blocks ?? 0);
    const yields = `per connection: ${amount(node.load?.held ?? 0)} held, ${blocks} block${blocks === "1" ? "" : "s"}`;
    return [
      el("div.row", {}, ...cells(node), el("span.column", { title }, frames ? duration(prepare + gather) : "…")),
      ...innerRows(node, 1),
      el("div.row.inner", {}, note(yields)),
    ];
  });
  render(byId("nodes"), ...rows);
}

/** @param {NodeView} node */
const cells = (node) => [
  name(node.name),
  note(node.kind),
  el("span.number", {}, node.actors !== null && count(node.actors)),
];

/** @type {(node: NodeView, depth: number) => HTMLElement[]} */
const innerRows = (node, depth) =>
  (node.children ?? []).flatMap((inner) => [
    el("div.row.inner", { "--depth": String(depth) }, ...cells(inner), el("span.column", {})),
    ...innerRows(inner, depth + 1),
  ]);
