import { blank, byId, el, render } from "./dom.js";
import { duration, rate, roundUp } from "./format.js";
import { bandwidth, frameTimes } from "./overview.js";
import { ink, phaseColors } from "./palette.js";
import { swatch } from "./widgets.js";

const framesShown = 300;

/**
 * Plots the recent frames' times and bytes.
 * @param {import("./overview.js").Overview} overview
 */
export function showPlots(overview) {
  const phases = overview.phases.map(({ name, micros }) => ({ name, color: phaseColors[name], values: micros ?? [] }));
  plot("frame-plot", phases, frameTimes(overview), duration);
  render(byId("frame-key"), ...phases.map(({ name, color }) => el("span", {}, swatch(color), name)));

  const rates = (overview.bytes ?? []).map((n) => n * overview.tickRate);
  plot("bandwidth-plot", [{ color: ink.good, values: rates }], rates, rate);
  render(byId("bandwidth-key"), `${rate(bandwidth(overview) / Math.max(overview.connections, 1))} each`);
}

/**
 * Draws series stacked on one another. The axis ignores the highest tenth of the frames,
 * which would flatten the rest.
 * @param {string} id of the canvas
 * @param {{color: string, values: number[]}[]} series
 * @param {number[]} totals
 * @param {(n: number) => string} label
 */
function plot(id, series, totals, label) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  const context = blank(canvas);
  const [left, top, right, bottom] = [58, 6, canvas.clientWidth, canvas.clientHeight - 6];
  const usual = totals.toSorted((a, b) => a - b)[Math.floor(0.9 * totals.length)] ?? 0;
  const most = roundUp(Math.max(1.2 * usual, 2));
  const x = (/** @type {number} */ i) => right - ((totals.length - 1 - i) * (right - left)) / (framesShown - 1);
  const y = (/** @type {number} */ n) => bottom - Math.min(n / most, 1) * (bottom - top);

  context.textAlign = "right";
  context.textBaseline = "middle";
  for (const n of [0, most / 2, most]) {
    context.fillStyle = ink.line;
    context.fillRect(left, Math.round(y(n)), right - left, 1);
    context.fillStyle = ink.dim;
    context.fillText(n ? label(n) : "0", left - 8, y(n));
  }

  let floor = totals.map(() => 0);
  for (const { color, values } of series) {
    const ceiling = floor.map((below, i) => below + values[i]);
    context.beginPath();
    for (const [i, n] of ceiling.entries()) context.lineTo(x(i), y(n));
    context.strokeStyle = color;
    if (series.length === 1) context.stroke();
    for (let i = floor.length - 1; i >= 0; i--) context.lineTo(x(i), y(floor[i]));
    context.fillStyle = color + (series.length === 1 ? "30" : "d8");
    context.fill();
    floor = ceiling;
  }
}
