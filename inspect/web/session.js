import { mirrorNote, showActor, showNoActor } from "./actor.js";
import { abandonRequests, get, Refusal, visit } from "./api.js";
import { showClasses } from "./classes.js";
import { byId, el, render } from "./dom.js";
import { showFigures } from "./figures.js";
import { showLegend } from "./legend.js";
import { WorldMap } from "./map.js";
import { showNodes } from "./nodes.js";
import { Trend } from "./overview.js";
import { readPicture } from "./picture.js";
import { showPlots } from "./plots.js";
import { Poller } from "./poller.js";
import { Roster } from "./roster.js";
import { Search } from "./search.js";
import { Status, showNotice } from "./status.js";
import { showTraffic } from "./traffic.js";

/**
 * What is picked. It is also in the page's address, so that a link can share it.
 * @typedef {object} Picked
 * @property {string} world
 * @property {string} run of that world, outside which the next two mean nothing
 * @property {string} actor
 * @property {string} connection
 * @property {string} identity of that connection, by which it is found again
 */

/** @type {Picked} */
export const nothingPicked = { world: "", run: "", actor: "", connection: "", identity: "" };

/** What is picked, and the requests that keep each part of the page up to date. */
export class Session {
  picked = { ...nothingPicked };
  /** @type {Set<string>} */
  #hidden = new Set();
  #trend = new Trend();
  #status = new Status();
  /** Whether the world is known to be in the run that is picked. */
  #runChecked = false;
  /** @type {"never" | "if hidden" | "always"} when the map is to go to the picked actor */
  #travel = "never";
  /** @type {Poller[]} */
  #allPollers = [];

  #pollers = {
    worlds: this.poll(2000, () => this.#askWorlds()),
    health: this.poll(500, () => this.#askHealth()),
    overview: this.poll(500, () => this.#askOverview()),
    map: this.poll(100, () => this.#askMap()),
    actor: this.poll(250, () => this.#askActor(), byId("actor")),
  };

  /** @type {WorldMap} */
  map = new WorldMap({
    moved: () => this.#pollers.map.hurry(),
    picked: (link) => (link?.connection ? this.pickConnection(link.connection) : this.pickActor(link?.actor ?? "")),
    label: ({ kind, handle }) => this.ask("label", { [kind]: handle }).catch((error) => this.#fail(error)),
  });
  /** @type {Roster} */
  roster = new Roster(this);
  search = new Search({
    ask: (find, from) => this.ask("search", { find, from }),
    classes: () => this.map.classes,
    isMirror: () => this.#isMirror,
  });

  get #isMirror() {
    return Boolean(this.#trend.now?.isMirror);
  }

  get hasGraph() {
    return Boolean(this.#trend.now?.hasGraph);
  }

  /**
   * Starts afresh on a world.
   * @param {Partial<Picked>} picked
   */
  open(picked) {
    abandonRequests();
    this.amend({ ...nothingPicked, ...picked });
    this.#trend = new Trend();
    this.#runChecked = false;
    this.#travel = this.picked.connection || this.picked.identity ? "never" : "always";
    this.#hidden.clear();
    this.#status.hear(undefined);
    this.map.clear();
    this.search.close();
    this.roster.keepTo({});
    this.roster.follow(true);
    for (const list of ["connections", "classes"]) render(byId(list));
    showNoActor();
    showNotice("");
    this.refresh();
  }

  /**
   * @param {string} actor an ID, or "" for none
   * @param {"never" | "if hidden" | "always"} [travel]
   */
  pickActor(actor, travel = "never") {
    this.amend({ actor });
    this.#travel = travel;
    this.#pollers.actor.restart();
    if (actor) return this.#bringExplanationIntoSight();
    this.map.actor = undefined;
    showNoActor();
  }

  /**
   * @param {string} connection a handle, or "" for none
   * @param {boolean} [travel] whether the map should go there
   */
  pickConnection(connection, travel = false) {
    this.amend({ connection, identity: "" });
    this.roster.follow(travel);
    this.#pollers.map.restart();
    this.#pollers.actor.restart();
    if (this.picked.actor) this.#bringExplanationIntoSight();
  }

  /**
   * Changes what is picked, and does nothing about it.
   * @param {Partial<Picked>} changes
   */
  amend(changes) {
    Object.assign(this.picked, changes);
    const address = `#${new URLSearchParams(Object.entries(this.picked).filter(([, value]) => value))}`;
    if (address !== (location.hash || "#")) history.replaceState(null, "", address);
  }

  /** @param {string} className */
  toggle(className) {
    if (!this.#hidden.delete(className)) this.#hidden.add(className);
    this.#pollers.overview.restart();
    this.#pollers.map.restart();
  }

  refresh() {
    for (const poller of this.#allPollers) poller.restart();
  }

  /**
   * Keeps a part of the page up to date, as a {@link Poller} does.
   * @param {number} period
   * @param {() => Promise<(() => void) | undefined>} request
   * @param {HTMLElement} [pane]
   */
  poll(period, request, pane) {
    const poller = new Poller(
      period,
      async () => (login().open ? undefined : request()),
      (error) => this.#fail(error),
      pane,
    );
    this.#allPollers.push(poller);
    return poller;
  }

  /**
   * Asks about what is picked.
   * @param {string} name of the endpoint
   * @param {import("./api.js").Parameters} [parameters]
   */
  async ask(name, parameters = {}) {
    return (await visit(name, { ...this.picked, ...parameters })).json();
  }

  /** @param {string} name of the endpoint, whose subject may be gone */
  askUnlessGone(name) {
    return this.ask(name).catch((error) => {
      if (!(error instanceof Refusal && error.status === 410)) throw error;
    });
  }

  /**
   * @param {unknown} error
   * @returns {undefined}
   */
  #fail(error) {
    if (!(error instanceof Refusal)) {
      if (!(error instanceof DOMException)) console.error(error); // else it was abandoned, or has timed out
      this.#status.fail("No answer from the server");
    } else if (error.status === 409) {
      this.#pollers.health.hurry(); // the world has restarted
    } else {
      if (error.status === 401 && !login().open) login().showModal();
      this.#status.fail(error.message);
    }
  }

  #bringExplanationIntoSight() {
    byId("actor").scrollTop = 0;
    byId("actor").scrollIntoView({ block: "nearest" });
  }

  async #askWorlds() {
    /** @type {string[]} */
    const names = await (await get("worlds")).json();
    return () => {
      if (!this.picked.world && names.length > 0) this.open({ ...this.picked, world: names[0] });
      const [picker, { world }] = [/** @type {HTMLSelectElement} */ (byId("worlds")), this.picked];
      const option = (/** @type {string} */ name, label = name) =>
        el("option", { value: name, "data-key": name }, label);
      render(
        picker,
        ...names.map((name) => option(name)),
        world && !names.includes(world) && option(world, `${world} (ended)`),
      );
      if (picker.value !== world) picker.value = world;
      if (!world) this.#status.fail("No world yet");
    };
  }

  async #askHealth() {
    if (!this.picked.world) return undefined;
    /** @type {import("./status.js").Health} */
    const health = await (await get("health", { world: this.picked.world })).json();
    return () => {
      if (this.picked.run && this.picked.run !== health.run) this.#followRestart();
      this.amend({ run: health.run });
      this.#status.hear(health);
      if (!this.#runChecked) this.#pollers.overview.restart();
      this.#runChecked = true;
    };
  }

  /** Drops the IDs of the run before, which now name other actors and connections. */
  #followRestart() {
    const { world, actor, connection, identity } = this.picked;
    this.open({ world, identity });
    const losses = [
      actor && `Actor ${actor} is no longer picked, since that ID may now be another's.`,
      identity ? `${identity} is followed by identity.` : connection && "The connection that was picked has gone.",
    ];
    showNotice(["The world has restarted.", ...losses.filter(Boolean)].join(" "));
  }

  async #askOverview() {
    if (!this.#runChecked) return undefined;
    /** @type {import("./overview.js").Overview} */
    const overview = await this.ask("overview");
    return () => {
      if (!this.#trend.now) queueMicrotask(() => this.refresh()); // the others wait for this
      this.#trend.add(overview);
      this.map.classes = overview.classes ?? [];
      showFigures(this.#trend);
      showClasses(this.map.classes, this.#hidden);
      showLegend(this.map.classes, this.map.picture?.territory);
      showNodes(this.#trend);
      showTraffic(this.#trend);
      showPlots(overview);
      if (!overview.hasGraph) render(byId("caption"), "This server has a custom driver, so there is no graph to show.");
    };
  }

  async #askMap() {
    if (!this.hasGraph) return undefined;
    const response = await visit("map", { ...this.picked, ...this.map.camera.viewport(), hide: [...this.#hidden] });
    const picture = readPicture(await response.arrayBuffer());
    return () => this.map.show(picture);
  }

  async #askActor() {
    const id = this.picked.actor;
    if (!id || !this.hasGraph) return undefined;
    /** @type {import("./actor.js").ActorView | undefined} */
    const actor = await this.askUnlessGone("actor");
    return () => {
      if (!actor) {
        const wasShown = this.map.actor?.id === id;
        this.pickActor("");
        if (this.#isMirror) return showNoActor(`Actor ${id} is not on this gateway. ${mirrorNote}`);
        return showNoActor(wasShown ? `Actor ${id} has been destroyed.` : `There is no actor ${id}.`);
      }
      this.map.actor = actor;
      showActor(actor, this.map.classes);
      const { ground } = actor;
      if (ground && (this.#travel === "always" || (this.#travel === "if hidden" && !this.map.camera.shows(ground))))
        this.map.reveal(ground);
      this.#travel = "never";
    };
  }
}

const login = () => /** @type {HTMLDialogElement} */ (byId("login"));
