import { byId, el, render } from "./dom.js";
import { count, duration, percent, rate } from "./format.js";
import { bandwidth, frameTimes } from "./overview.js";
import { button } from "./widgets.js";

/**
 * Shows the figures along the top.
 * @param {import("./overview.js").Trend} trend
 */
export function showFigures({ now, before }) {
  const times = frameTimes(now).sort((a, b) => a - b);
  const quantile = (/** @type {number} */ q) => duration(times[Math.floor(q * times.length)] ?? 0);
  const loss = (now.packetsLost - before.packetsLost) / Math.max(now.packetsSent - before.packetsSent, 1);
  /** @type {[string, import("./dom.js").Child][]} */
  const figures = [
    ["Actors", now.hasGraph && count(now.actors)],
    ["Connections", count(now.connections)],
    ["Channels", now.hasGraph && count(now.channels)],
    ["Frame, median", quantile(0.5)],
    ["Frame, 99%", quantile(0.99)],
    [now.isServer ? "Sent" : "Planned", rate(bandwidth(now))],
    ["Loss", now.isServer && percent(loss)],
    ["Starved", now.hasGraph && starvation(now)],
  ];
  render(
    byId("figures"),
    ...figures.map(([term, value]) => value && el("div", {}, el("dt", {}, term), el("dd", {}, value))),
  );
}

/** @param {import("./overview.js").Overview} overview */
function starvation({ starved, waiting }) {
  const figure = button(starved > 0 ? "link.bad" : "link", "starved", "", count(starved));
  figure.title = `List the connections on which something waits. ${count(waiting)} enters and updates did not fit in the last frame.`;
  return figure;
}
