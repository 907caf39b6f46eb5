// Starts the page, and turns its controls into picks.
import { setToken } from "./api.js";
import { byId } from "./dom.js";
import { nothingPicked, Session } from "./session.js";
import { showNotice } from "./status.js";

const link = new URLSearchParams(location.hash.slice(1));
const token = link.get("token");
if (token) setToken(token);

export const session = new Session();
// This also takes the token out of the address.
session.open(Object.fromEntries(Object.keys(nothingPicked).map((key) => [key, link.get(key) ?? ""])));

/** @param {string} id */
const valueIn = (id) => /** @type {HTMLInputElement} */ (byId(id)).value;

byId("worlds").addEventListener("change", () => session.open({ world: valueIn("worlds") }));
byId("login").addEventListener("submit", () => setToken(valueIn("token")));
byId("login").addEventListener("close", () => session.refresh());
addEventListener("hashchange", () => location.reload());

/** @param {{starved?: boolean, holding?: string}} which */
function listConnections(which) {
  session.pickConnection("");
  session.roster.keepTo(which);
}

/** @type {Record<string, (from: number) => void>} */
const lists = {
  search: (from) => session.search.turnTo(from),
  connections: (from) => session.roster.turnList(from),
  held: (from) => session.roster.turnHeld(from),
};

/**
 * What a button does, by the name of its data attribute. One that replaces its own pane
 * hands the keyboard to what takes its place.
 * @type {Record<string, (value: string, button: HTMLButtonElement) => void>}
 */
const actions = {
  actor(id, button) {
    if (byId("actor").contains(button)) byId("actor").focus();
    session.pickActor(id, "if hidden");
  },
  find(id) {
    byId("actor").focus();
    session.pickActor(id, "always");
  },
  connection(handle) {
    session.pickConnection(handle, true);
    byId(handle ? "connection" : "roster").focus({ preventScroll: Boolean(session.picked.actor) });
  },
  class: (name) => session.toggle(name),
  held: (className) => session.roster.toggleHeld(className),
  holding: (id) => listConnections({ holding: id }),
  starved: () => listConnections({ starved: true }),
  dismiss: () => showNotice(""),
  turn: (list, button) => lists[list](Number(button.value)),
};

document.addEventListener("click", ({ target }) => {
  const button = /** @type {Element} */ (target).closest("button");
  if (!button || button.ariaDisabled === "true") return;
  for (const [name, value] of Object.entries(button.dataset)) actions[name]?.(value ?? "", button);
});

document.addEventListener("keydown", (event) => {
  if (/** @type {Element} */ (event.target).matches("input:not([type=checkbox])")) return;
  if (event.key === "Escape" && session.picked.actor) session.pickActor("");
  else if (event.key === "Escape") session.pickConnection("");
  if (event.key === "/" && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    session.search.open();
  }
});
