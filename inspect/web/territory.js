// Draws what territory.go sends: the part that a game server has in a world of several.

import { counted } from "./format.js";
import { ink, serverColor } from "./palette.js";

/** @import { Painter } from "./painter.js" */

/**
 * @typedef {object} Territory
 * @property {number} west
 * @property {number} south
 * @property {number} side of a cell
 * @property {number} columns
 * @property {number[]} owners the number of each cell's server, row by row from the south-west
 * @property {number[]} epochs
 * @property {{number: number, name: string, cells: number, self: boolean}[]} servers
 * @property {{x: number, y: number, arrived: boolean, age: number}[] | null} handovers with ages from 0 to 1
 * @property {number} ghosts
 * @property {number} handedOver
 * @property {number} received
 */

/** @param {Territory | null} territory */
export const territoryCaption = (territory) =>
  territory
    ? ` · ${counted(territory.ghosts, "ghost")} · ${counted(territory.received, "arrival")} · ${counted(territory.handedOver, "departure")}`
    : "";

/**
 * Tints each cell in its server's colour, and outlines each server's ground.
 * @param {Painter} painter
 * @param {Territory} territory
 * @returns {() => void} what writes the servers' names, which go over the actors
 */
export function drawTerritory(painter, { west, south, side, columns, owners, epochs, servers }) {
  const { context, camera } = painter;
  const [edge, roomForEpoch] = [2, 90]; // pixels
  const byNumber = new Map(servers.map((server) => [server.number, server]));
  /** @type {Map<number, [number, number]>} the top left of each server's first cell in view */
  const corners = new Map();
  owners.forEach((owner, cell) => {
    const [column, row] = [cell % columns, Math.floor(cell / columns)];
    const [left, right] = [column, column + 1].map((n) => Math.round(camera.screenX(west + n * side)));
    const [bottom, top] = [row, row + 1].map((n) => Math.round(camera.screenY(south + n * side)));
    const server = byNumber.get(owner);
    if (!server || right < 0 || left > camera.width || bottom < 0 || top > camera.height) return;
    const [width, height] = [right - left, bottom - top];
    context.fillStyle = serverColor(owner);
    context.globalAlpha = server.self ? 0.12 : 0.06;
    context.fillRect(left, top, width, height);
    context.globalAlpha = 0.6;
    if (column === 0 || owners[cell - 1] !== owner) context.fillRect(left, top, edge, height);
    if (column === columns - 1 || owners[cell + 1] !== owner) context.fillRect(right - edge, top, edge, height);
    if (owners[cell + columns] !== owner) context.fillRect(left, top, width, edge);
    if (owners[cell - columns] !== owner) context.fillRect(left, bottom - edge, width, edge);
    if (width >= roomForEpoch) context.fillText(`epoch ${epochs[cell]}`, left + 8, bottom - 8);
    if (top < (corners.get(owner)?.[1] ?? Infinity) && bottom > 80) corners.set(owner, [left, top]);
  });
  context.globalAlpha = 1;
  return () => {
    for (const { number, name, self } of servers) {
      const corner = corners.get(number);
      if (!corner) continue;
      context.fillStyle = serverColor(number);
      const belowTheTools = Math.max(corner[1] + 18, 68);
      painter.label(name.slice(0, 40) + (self ? " (this server)" : ""), Math.max(corner[0], 0) + 8, belowTheTools);
    }
  };
}

/**
 * Marks each with a diamond that fades.
 * @param {Painter} painter
 * @param {Territory} territory
 */
export function drawHandovers({ context, camera }, { handovers }) {
  context.save();
  context.lineWidth = 2;
  for (const { x, y, arrived, age } of handovers ?? []) {
    const [across, down, radius] = [camera.screenX(x), camera.screenY(y), 8];
    context.globalAlpha = 1 - 0.8 * age;
    context.strokeStyle = arrived ? ink.good : ink.departure;
    context.beginPath();
    context.moveTo(across - radius, down);
    context.lineTo(across, down - radius);
    context.lineTo(across + radius, down);
    context.lineTo(across, down + radius);
    context.closePath();
    context.stroke();
  }
  context.restore();
}
