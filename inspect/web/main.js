// Starts the page, and turns its controls into picks.
import { setToken } from "./api.js";
import { byId } from "./dom.js";
import { Session } from "./session.js";

const link = new URLSearchParams(location.hash.slice(1));
const token = link.get("token");
if (token) setToken(token);

export const session = new Session();
session.pick("world", link.get("world") ?? ""); // which takes the token out of the address
session.pick("connection", link.get("connection") ?? "", true);
session.pick("actor", link.get("actor") ?? "");

/** @param {string} id */
const valueIn = (id) => /** @type {HTMLInputElement} */ (byId(id)).value;

byId("worlds").addEventListener("change", () => session.pick("world", valueIn("worlds")));
byId("find").addEventListener("input", () => session.refresh());
byId("login").addEventListener("submit", () => setToken(valueIn("token")));
byId("login").addEventListener("close", () => session.refresh());
addEventListener("hashchange", () => location.reload());

document.addEventListener("click", ({ target }) => {
  const data = /** @type {Element} */ (target).closest("button")?.dataset ?? {};
  if (data.actor !== undefined) session.pick("actor", data.actor);
  if (data.connection !== undefined) session.pick("connection", data.connection, true);
  if (data.class !== undefined) session.toggle(data.class);
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") session.pick(session.picked.actor ? "actor" : "connection", "");
});
