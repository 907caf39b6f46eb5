// Two players walk apart along a road of chests, and what each would be sent is
// printed. Restart the service while it runs, and it recovers.
//
//   repgraph serve --policy policy.yaml &
//   npm ci && node main.js
import { setTimeout as sleep } from "node:timers/promises";
import { eachPlan, isAway, table, World } from "./relevancy.js";

const address = process.argv[2] ?? "127.0.0.1:7470";
const frames = 60;
const rowsPerMessage = 500;

// The game holds the truth. Here a player's connection has the ID of its actor.
const make = (actor, className, x) => ({ actor, class: className, x, y: 0, z: 0 });
const players = [make(1, "Player", 0), make(2, "Player", 0)];
const chests = Array.from({ length: 1001 }, (_, i) => make(500 + i, "Chest", (i - 500) * 10));
const match = make(3000, "Match", 0);

/** A Client stands for a player's socket, and remembers what it was told. */
class Client {
  holds = new Set();
  doubts = new Set(); // held from an earlier world, and not yet entered in this one

  constructor(id) {
    this.id = id;
  }

  send({ leaves, reasons, enters }) {
    for (const [i, actor] of leaves.entries()) this.leave(actor, reasons[i]);
    for (const actor of enters) {
      this.holds.add(actor);
      this.doubts.delete(actor);
      console.log(`player ${this.id}: enter ${actor}`);
    }
    // A real game would also send the changed state of each actor in "updates".
  }

  leave(actor, reason) {
    this.holds.delete(actor);
    this.doubts.delete(actor);
    console.log(`player ${this.id}: leave ${actor} (${reason})`);
  }
}
const clients = new Map(players.map(({ actor }) => [actor, new Client(actor)]));

/** Opens a world and sends all of the game, as after either side restarts. */
async function load(world) {
  const { tickRate } = await world.open();
  console.log(`opened the world, at ${tickRate} frames a second`);
  const actors = [...players, ...chests, match];
  for (let i = 0; i < actors.length; i += rowsPerMessage) {
    await world.send({
      more: true,
      spawns: table(actors.slice(i, i + rowsPerMessage), "actor", "class", "x", "y", "z"),
    });
  }
  const ids = [...clients.keys()];
  await world.send({ more: true, connects: ids, pawns: { connection: ids, actor: ids } });
  // The new world will send no leave for what it never saw a client get.
  for (const client of clients.values()) client.doubts = new Set(client.holds);
}

function deliver(plans) {
  for (const plan of eachPlan(plans)) clients.get(plan.connection).send(plan);
  for (const id of plans.completed) {
    const client = clients.get(id);
    for (const actor of client.doubts) client.leave(actor, "not in the new world");
  }
}

let world;
// Play on, past the last step, until some world has settled.
for (let frame = 1, settled = false; frame <= frames || !settled; frame++) {
  await sleep(1000 / 30);
  players[0].x = 2 * Math.min(frame, frames);
  players[1].x = -players[0].x;
  try {
    if (!world) {
      world = new World(address, "road");
      await load(world);
    }
    const plans = await world.send({
      moves: table(players, "actor", "x", "y", "z"),
      changes: { actor: [match.actor], updateBytes: [4] },
    });
    deliver(plans);
    settled = plans.frame > 1;
  } catch (error) {
    if (!isAway(error)) throw error;
    if (frame === 1 || settled) console.log(`the service is away: ${error.details}`);
    world.close();
    [world, settled] = [undefined, false];
  }
}

for (const client of clients.values()) {
  console.log(`player ${client.id} holds ${[...client.holds].sort((a, b) => a - b).join(" ")}.`);
}
console.log((await world.explain(1000, 1)).text);
world.close();
