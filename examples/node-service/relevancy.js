// A small client for "repgraph serve". Nothing in it knows the game.
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const file = fileURLToPath(new URL("../../proto/repgraph/v1/relevancy.proto", import.meta.url));
const definition = protoLoader.loadSync(file, { longs: Number, enums: String, defaults: true });
const { Relevancy } = grpc.loadPackageDefinition(definition).repgraph.v1;

/** Reports whether an error only means that the service is stopping or not there. */
export const isAway = (error) => error.code === grpc.status.UNAVAILABLE;

/** A World is one stream. Once a call on it has failed with isAway, make another. */
export class World {
  #name;
  #client;
  #stream;
  #responses;

  constructor(address, name) {
    this.#name = name;
    this.#client = new Relevancy(address, grpc.credentials.createInsecure(), {
      "grpc.max_receive_message_length": -1, // a crowd's first plans can pass the default 4 MB
    });
    this.#stream = this.#client.run();
    this.#stream.on("error", () => {}); // the next response throws it
    this.#responses = this.#stream[Symbol.asyncIterator]();
  }

  /** Opens the world empty, in place of any that an earlier run has left. */
  async open() {
    return (await this.#ask({ open: { world: this.#name, replace: true } })).opened;
  }

  /** Sends a batch, and returns its plans unless it has "more" set. */
  async send(batch) {
    const { plans } = await this.#ask({ batch });
    if (plans) checkIds(plans);
    return plans;
  }

  explain(actor, connection) {
    return promisify(this.#client.explain).call(this.#client, { world: this.#name, actor, connection });
  }

  close() {
    this.#stream.end();
    this.#client.close();
  }

  async #ask(request) {
    this.#stream.write(request);
    const { value } = await this.#responses.next();
    if (value.refusal) throw new Error(value.refusal.message);
    return value;
  }
}

/** Throws if an ID is too large for a number, which has rounded it to another. */
function checkIds({ connection, completed, leaves, enters, updates }) {
  if (![connection, completed, leaves, enters, updates].every((ids) => ids.every(Number.isSafeInteger))) {
    throw new RangeError('an ID is 2^53 or more; load the .proto with "longs: String", and remove this check');
  }
}

/** Cuts a frame's columns into one plan for each connection. */
export function* eachPlan(plans) {
  let [leave, enter, update] = [0, 0, 0];
  for (const [row, connection] of plans.connection.entries()) {
    const [leaveEnd, enterEnd, updateEnd] = [
      leave + plans.leaveCount[row],
      enter + plans.enterCount[row],
      update + plans.updateCount[row],
    ];
    yield {
      connection,
      leaves: plans.leaves.slice(leave, leaveEnd),
      reasons: plans.reasons.slice(leave, leaveEnd),
      enters: plans.enters.slice(enter, enterEnd),
      updates: plans.updates.slice(update, updateEnd),
    };
    [leave, enter, update] = [leaveEnd, enterEnd, updateEnd];
  }
}

/** Turns rows, such as actors, into a table with a column for each key. */
export function table(rows, ...keys) {
  return Object.fromEntries(keys.map((key) => [key, rows.map((row) => row[key])]));
}
