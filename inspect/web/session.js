import { showActor, showNoActor } from "./actor.js";
import { get, Refusal } from "./api.js";
import { showClasses } from "./classes.js";
import { showConnection, showConnections } from "./connections.js";
import { byId, el, render } from "./dom.js";
import { showFigures } from "./figures.js";
import { count } from "./format.js";
import { WorldMap } from "./map.js";
import { showNodes } from "./nodes.js";
import { Trend } from "./overview.js";
import { readPicture } from "./picture.js";
import { showPlots } from "./plots.js";
import { Poller } from "./poller.js";
import { showTraffic } from "./traffic.js";

/** What is picked, and the requests that keep each part of the page up to date. */
export class Session {
  /** It is also in the page's address, so that a link can share it. */
  picked = { world: "", connection: "", actor: "" };
  /** @type {Set<string>} */
  #hidden = new Set();
  #trend = new Trend();
  /** Whether the map has yet to go to the picked connection. */
  #travelling = false;

  #pollers = {
    worlds: this.#poll(2000, () => this.#askWorlds()),
    overview: this.#poll(500, () => this.#askOverview()),
    map: this.#poll(100, () => this.#askMap()),
    actor: this.#poll(250, () => this.#askActor()),
    connection: this.#poll(500, () => this.#askConnection()),
    connections: this.#poll(1000, () => this.#askConnections()),
  };

  map = new WorldMap({ moved: () => this.#pollers.map.hurry(), picked: (kind, id) => this.pick(kind, id) });

  /**
   * @param {"world" | "connection" | "actor"} kind
   * @param {string} id or "" for none
   * @param {boolean} [travel] whether the map should go there
   */
  pick(kind, id, travel = false) {
    if (kind === "world") {
      this.picked = { world: id, connection: "", actor: "" };
      this.#trend = new Trend();
      this.#hidden.clear();
      this.map.clear();
    }
    this.picked[kind] = id;
    if (kind === "connection") this.#travelling = travel;
    if (!this.picked.connection) showConnection(undefined, []);
    if (!this.picked.actor) this.#dropActor();
    history.replaceState(null, "", `#${new URLSearchParams(Object.entries(this.picked).filter(([, value]) => value))}`);
    this.refresh();
  }

  /** @param {string} className */
  toggle(className) {
    if (!this.#hidden.delete(className)) this.#hidden.add(className);
    this.refresh();
  }

  refresh() {
    for (const poller of Object.values(this.#pollers)) poller.restart();
  }

  /**
   * @param {number} period
   * @param {() => Promise<(() => void) | undefined>} request
   */
  #poll(period, request) {
    const login = /** @type {HTMLDialogElement} */ (byId("login"));
    const fail = (/** @type {unknown} */ error) => {
      if (error instanceof Refusal && error.status === 401 && !login.open) login.showModal();
      if (!(error instanceof Refusal)) console.error(error);
      showStatus(error instanceof Refusal ? error.message : "No answer from the server", true);
    };
    return new Poller(period, async () => (login.open ? undefined : request()), fail);
  }

  /**
   * Asks about what is picked.
   * @param {string} name of the endpoint
   */
  async #ask(name, parameters = {}) {
    return (await get(name, { ...this.picked, ...parameters })).json();
  }

  async #askWorlds() {
    /** @type {string[]} */
    const names = await (await get("worlds")).json();
    return () => {
      const picker = /** @type {HTMLSelectElement} */ (byId("worlds"));
      render(picker, ...names.map((name) => el("option", { value: name }, name)));
      if (!names.includes(this.picked.world) && (names.length > 0 || this.picked.world))
        this.pick("world", names[0] ?? "");
      if (names.length === 0) showStatus("No world yet", true);
      picker.value = this.picked.world;
    };
  }

  async #askOverview() {
    if (!this.picked.world) return undefined;
    /** @type {import("./overview.js").Overview} */
    const overview = await this.#ask("overview");
    return () => {
      if (!this.#trend.now) queueMicrotask(() => this.refresh()); // the others wait for this
      this.#trend.add(overview);
      this.map.classes = overview.classes ?? [];
      showStatus(`Frame ${count(overview.frames)} · ${overview.tickRate} Hz`, false);
      showFigures(this.#trend);
      showClasses(this.map.classes, this.#hidden);
      showNodes(this.#trend);
      showTraffic(this.#trend);
      showPlots(overview);
      if (!overview.hasGraph) render(byId("caption"), "This server has a custom driver, so there is no graph to show.");
    };
  }

  async #askMap() {
    if (!this.#trend.now?.hasGraph) return undefined;
    const response = await get("map", { ...this.picked, ...this.map.camera.viewport(), hide: [...this.#hidden] });
    const picture = readPicture(await response.arrayBuffer());
    return () => this.map.show(picture);
  }

  async #askConnections() {
    if (!this.#trend.now?.hasGraph) return () => showConnections({ matches: 0, rows: null }, "");
    const list = await this.#ask("connections", { find: /** @type {HTMLInputElement} */ (byId("find")).value.trim() });
    return () => showConnections(list, this.picked.connection);
  }

  async #askConnection() {
    if (!this.picked.connection || !this.#trend.now) return undefined;
    const connection = await this.#ask("connection").catch(unlessGone);
    return () => {
      if (!connection) return this.pick("connection", "");
      showConnection(connection, this.map.classes);
      if (this.#travelling && connection.viewers) this.map.goTo(connection.viewers[0]);
      this.#travelling = false;
    };
  }

  async #askActor() {
    if (!this.picked.actor || !this.#trend.now) return undefined;
    const id = this.picked.actor;
    const actor = await this.#ask("actor").catch(unlessGone);
    return () => {
      if (actor) {
        this.map.actor = actor;
        showActor(actor, this.map.classes);
      } else {
        this.pick("actor", "");
        showNoActor(`Actor ${id} is gone.`);
      }
    };
  }

  #dropActor() {
    this.map.actor = undefined;
    showNoActor();
  }
}

/** @param {unknown} error */
function unlessGone(error) {
  if (!(error instanceof Refusal && [400, 404].includes(error.status))) throw error;
}

/**
 * @param {string} text
 * @param {boolean} failing
 */
function showStatus(text, failing) {
  render(byId("status"), text);
  byId("status").classList.toggle("failing", failing);
}
