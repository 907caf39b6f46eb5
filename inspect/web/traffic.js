import { colorOf } from "./classes.js";
import { byId, el, render } from "./dom.js";
import { percent, rate } from "./format.js";
import { hint, name, swatch } from "./widgets.js";

const mostClasses = 20;
const mostFields = 12;

/**
 * Shows where the bytes go, the dearest first.
 * @param {import("./overview.js").Trend} trend
 */
export function showTraffic({ now, before, frames }) {
  // A field keeps its place in the list for ever.
  const fields = (now.fields ?? [])
    .map((f, i) => ({ ...f, bytes: ((f.bytes - (before.fields?.[i]?.bytes ?? 0)) * now.tickRate) / frames }))
    .filter((f) => f.bytes > 0)
    .sort(dearestFirst);
  const classes = [...Map.groupBy(fields, (f) => f.class)]
    .map(([className, own]) => ({ className, own, bytes: sum(own) }))
    .sort(dearestFirst);

  const rows = classes.slice(0, mostClasses).flatMap(({ className, own, bytes }) => {
    const tint = colorOf(now.classes ?? [], className);
    const figures = (/** @type {number} */ n) => [
      el("span.bar", { "--tint": tint, "--share": percent(n / sum(classes)), title: percent(n / sum(classes)) }),
      el("span.column", {}, rate(n)),
    ];
    return [
      el("div.row", {}, swatch(tint), name(className), ...figures(bytes)),
      ...own.slice(0, mostFields).map((f) => el("div.row.inner", {}, name(f.field), ...figures(f.bytes))),
    ];
  });
  render(
    byId("traffic"),
    ...rows,
    rows.length === 0 && hint(frames ? "No state has been sent lately." : "Waiting for frames…"),
  );
}

/** @type {(a: {bytes: number}, b: {bytes: number}) => number} */
const dearestFirst = (a, b) => b.bytes - a.bytes;

/** @param {{bytes: number}[]} items */
const sum = (items) => items.reduce((total, item) => total + item.bytes, 0);
