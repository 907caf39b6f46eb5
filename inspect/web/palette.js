// The colours that canvases draw with.

const classColors = [
  "#ffb454",
  "#5ee0a0",
  "#b794ff",
  "#ff7eb6",
  "#5cc8ff",
  "#e6e073",
  "#4fd6d0",
  "#ff8f6b",
  "#8fa6ff",
  "#a8d672",
];

/** @param {number} index of a class, in order of name */
export const classColor = (index) => classColors[index % classColors.length] ?? "#8795a9";

/** @type {Record<string, string>} */
export const phaseColors = {
  receive: "#b794ff",
  game: "#66758a",
  commit: "#ffb454",
  prepare: "#5ee0a0",
  connections: "#5cc8ff",
  flush: "#ff7eb6",
  inspector: "#e6e073",
};

/** Where an actor stands with a connection, by the number that the graph gives it. */
export const statuses = [
  { name: "absent", color: "#8795a9", meaning: "the client does not have it" },
  { name: "waiting", color: "#ff7a85", meaning: "relevant, but its enter has not fitted yet" },
  { name: "open", color: "#ffffff", meaning: "the client has it, and gets its changes" },
  { name: "closing", color: "#ffb454", meaning: "no longer relevant, and about to leave" },
  { name: "kept", color: "#8795a9", meaning: "not relevant; the client keeps a stale copy" },
];

/** How a connection fares, by the number that connections.go gives it. */
export const states = [
  { name: "served", color: "#ffffffb8", meaning: "it gets all that is due" },
  { name: "starved", color: "#ff7a85", meaning: "some of what is due does not fit" },
  { name: "away", color: "#ffb454", meaning: "its link has dropped, and it may resume" },
  { name: "absent", color: "#8795a9", meaning: "a player of a save who has yet to join" },
];

const serverColors = ["#5cc8ff", "#ff7eb6", "#e6e073", "#5ee0a0", "#b794ff", "#ff8f6b", "#4fd6d0", "#8fa6ff"];

/** @param {number} number of a game server, which it keeps for life */
export const serverColor = (number) => serverColors[number % serverColors.length] ?? "#8795a9";

export const ink = {
  ground: "#0a0e14",
  line: "#222d3c",
  dim: "#8795a9",
  accent: "#5cc8ff",
  bright: "#ffffff",
  good: "#5ee0a0",
  bad: "#ff7a85",
  departure: "#ffb454",
  volume: "#b794ffaa",
  movingCell: "#1d3448",
  stillCell: "#171f2b",
};
