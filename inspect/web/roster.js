import { showAwaited, showConnection, showPicked } from "./connection.js";
import { showConnections } from "./connections.js";
import { byId } from "./dom.js";
import { showNotice } from "./status.js";

const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));

/** The lower pane: the list of connections or, in its place, the one that is picked. */
export class Roster {
  #session;
  #listPoller;
  #pickedPoller;
  #filter = { holding: "", from: 0 };
  /** @type {{class: string, from: number} | undefined} the list of held actors that is open */
  #held;
  /** Whether the map has yet to go to the picked connection. */
  #travelling = false;
  #name = "";

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.#session = session;
    this.#listPoller = session.poll(1000, () => this.#askList(), byId("roster"));
    this.#pickedPoller = session.poll(500, () => this.#askPicked(), byId("connection"));
    byId("filters").addEventListener("input", () => this.turnList(0));
  }

  /**
   * Follows a change in which connection is picked.
   * @param {boolean} travel whether the map should go there
   */
  follow(travel) {
    const { connection, identity } = this.#session.picked;
    this.#travelling = travel;
    this.#held = undefined;
    this.#name = "";
    showPicked(Boolean(connection || identity));
    this.#pickedPoller.restart();
    this.#listPoller.restart();
  }

  /** @param {{starved?: boolean, holding?: string}} which connections to list */
  keepTo({ starved = false, holding = "" }) {
    input("find").value = "";
    input("starved").checked = starved;
    this.#filter.holding = holding;
    this.turnList(0);
  }

  /** @param {number} from */
  turnList(from) {
    this.#filter.from = from;
    this.#listPoller.restart();
  }

  /** @param {string} className or "" for what waits */
  toggleHeld(className) {
    this.#held = this.#held?.class === className ? undefined : { class: className, from: 0 };
    this.#pickedPoller.restart();
  }

  /** @param {number} from */
  turnHeld(from) {
    this.#held &&= { ...this.#held, from };
    this.#pickedPoller.restart();
  }

  async #askList() {
    if (!this.#session.hasGraph || byId("roster").hidden) return undefined;
    const filter = { ...this.#filter, find: input("find").value.trim(), starved: input("starved").checked ? "1" : "" };
    const list = await this.#session.ask("connections", filter);
    return () => showConnections(list, filter);
  }

  async #askPicked() {
    const [session, held] = [this.#session, this.#held];
    if (!session.hasGraph || byId("connection").hidden) return undefined;
    const [connection, list] = await Promise.all([
      session.askUnlessGone("connection"),
      held && session.ask("held", held),
    ]);
    return () => (connection ? this.#showFound(connection, held && { ...list, class: held.class }) : this.#showGone());
  }

  /**
   * @param {import("./connection.js").ConnectionView} connection
   * @param {import("./connection.js").HeldList | undefined} list
   */
  #showFound(connection, list) {
    const { picked, map } = this.#session;
    if (this.#name && connection.id !== picked.connection)
      showNotice(`${connection.name} has joined again, on a new connection.`);
    this.#name = connection.name;
    this.#session.amend({ connection: connection.id, identity: connection.identity });
    showConnection(connection, list, map.classes);
    if (this.#travelling && connection.viewers) map.goTo(connection.viewers[0]);
    this.#travelling = false;
  }

  #showGone() {
    const { identity } = this.#session.picked;
    if (identity) {
      this.#session.amend({ connection: "" });
      return showAwaited(identity);
    }
    showNotice(`${this.#name || "The connection that was picked"} has gone.`);
    this.#session.pickConnection("");
  }
}
