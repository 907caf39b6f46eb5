import { byId, el, render } from "./dom.js";
import { count, duration, percent, rate } from "./format.js";
import { bandwidth, frameTimes } from "./overview.js";

/**
 * Shows the figures along the top.
 * @param {import("./overview.js").Trend} trend
 */
export function showFigures({ now, before }) {
  const times = frameTimes(now).sort((a, b) => a - b);
  const quantile = (/** @type {number} */ q) => duration(times[Math.floor(q * times.length)] ?? 0);
  const loss = (now.packetsLost - before.packetsLost) / Math.max(now.packetsSent - before.packetsSent, 1);
  /** @type {[string, string | false][]} */
  const figures = [
    ["Actors", now.hasGraph && count(now.actors)],
    ["Connections", count(now.connections)],
    ["Channels", now.hasGraph && count(now.channels)],
    ["Frame, median", quantile(0.5)],
    ["Frame, 99%", quantile(0.99)],
    [now.isServer ? "Sent" : "Planned", rate(bandwidth(now))],
    ["Loss", now.isServer && percent(loss)],
    ["Waiting for budget", now.hasGraph && count(now.waiting)],
  ];
  render(
    byId("figures"),
    ...figures.map(([term, value]) => value && el("div", {}, el("dt", {}, term), el("dd", {}, value))),
  );
}
