import { byId, el, render } from "./dom.js";
import { counted } from "./format.js";
import { classColor, ink, serverColor, states, statuses } from "./palette.js";
import { swatch } from "./widgets.js";

/** @typedef {[shape: string, tint: string, term: string, meaning: string]} Entry */

/** @type {(shape: string, entries: {name: string, color: string, meaning: string}[]) => Entry[]} */
const entriesOf = (shape, entries) => entries.map(({ name, color, meaning }) => [shape, color, name, meaning]);

/** @type {Record<string, Entry[]>} */
const sections = {
  Actors: [
    ["disc", ink.bright, "awake", "an actor; one with no position is not drawn"],
    ["square", ink.bright, "dormant", "asleep on every connection"],
    ["dashed", ink.bright, "picked", "its line is red if it is not relevant"],
  ],
  "Viewers, by their connections": entriesOf("ring", states.slice(0, -1)),
  "Actors, with a connection picked": [
    ["disc", "#ffffff4d", "absent", `faint: ${statuses[0].meaning}`],
    ["disc", ink.bright, "open", `bright: ${statuses[2].meaning}`],
    ...entriesOf("ring", [statuses[1], statuses[3], statuses[4]]),
  ],
  Ground: [
    ["ring", ink.accent, "cull circle", "how far a viewer gets the classes it names"],
    ["box", ink.movingCell, "cell", "of a grid; darker for actors that are still"],
    ["box", ink.volume, "volume", "its viewers get its actors"],
    ["square", classColor(0), "density", "in a crowd: the commonest class, brighter for more"],
  ],
  Shorthand: [
    ["", "", "world · cull 60", "a class's nodes, and its cull distance"],
    ["", "", "period 2", "its changes are sent every 2 frames at most"],
    ["", "", "absent player", "one of a save, who has yet to join"],
    ["", "", "channel", "one actor that one connection has"],
    ["", "", "block", "up to 64 actors that are culled together"],
    ["", "", "(header)", "bytes of channel numbers, field masks and IDs"],
    ["", "", "to=owner", "a field's condition, as in its tag"],
    ["", "", "withheld", "the connection that is explained may not see it"],
  ],
};

/** @type {(territory: import("./territory.js").Territory) => Entry[]} */
const serverEntries = ({ servers }) => [
  ...servers.map(
    ({ number, name, cells, self }) =>
      /** @type {Entry} */ (["box", serverColor(number), name, counted(cells, "cell") + (self ? "; this server" : "")]),
  ),
  ["ring", ink.dim, "ghost", "a small, hollow dot: another server's actor"],
  ["box.diamond", ink.good, "arrival", "an actor was handed to this server in the last 3 s"],
  ["box.diamond", ink.departure, "departure", "this server handed one over"],
  ["", "", "epoch 2", "how many times a cell has been given to a server"],
];

/** @param {Entry} entry */
const entryCells = ([shape, tint, term, meaning]) => [
  el("dt", {}, shape && el(`span.sign.${shape}`, { "--tint": tint }), term),
  el("dd", {}, meaning),
];

/**
 * Says what the map's colours and shapes mean, and the page's shorthand.
 * @param {import("./overview.js").ClassView[]} classes
 * @param {import("./territory.js").Territory | null | undefined} territory
 */
export function showLegend(classes, territory) {
  const all = territory ? { "Game servers": serverEntries(territory), ...sections } : sections;
  render(
    byId("legend-rows"),
    el("h2", {}, "Colour is class"),
    el("div.key", {}, ...classes.map((c, i) => c.positioned && el("span", {}, swatch(classColor(i)), c.name))),
    ...Object.entries(all).flatMap(([title, entries]) => [
      el("h2", {}, title),
      el("dl.facts", {}, ...entries.flatMap(entryCells)),
    ]),
  );
}
