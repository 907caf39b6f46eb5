import { byId, el, render } from "./dom.js";
import { amount, count } from "./format.js";
import { classColor } from "./palette.js";
import { name, note, swatch } from "./widgets.js";

/**
 * Shows the classes, each with its route, its cull distance and its period.
 * @param {import("./overview.js").ClassView[]} classes
 * @param {Set<string>} hidden
 */
export function showClasses(classes, hidden) {
  const rows = classes.map((c, i) => {
    const rules = [c.route?.join(", ") || "no route"];
    if (c.culled && c.cullDistance !== null) rules.push(`cull ${amount(c.cullDistance)}`);
    if (c.period > 1) rules.push(`period ${c.period}`);
    if (!c.positioned) rules.push("no position");
    return el(
      hidden.has(c.name) ? "button.row.off" : "button.row",
      { type: "button", "data-class": c.name, "aria-pressed": String(!hidden.has(c.name)) },
      swatch(classColor(i)),
      name(c.name),
      note(rules.join(" · ")),
      el("span.number", {}, count(c.count)),
    );
  });
  render(byId("classes"), ...rows);
}

/**
 * @param {import("./overview.js").ClassView[]} classes
 * @param {string} className
 */
export const colorOf = (classes, className) => classColor(classes.findIndex((c) => c.name === className));
