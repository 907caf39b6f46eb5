// Plays against a Go server, over a WebSocket that loses packets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, connect } from "@repgraph/client";
import { WebSocket } from "ws";
import type { ShoutArgs } from "../zoo.gen.ts";
import { newClient, schema, type ZooClient } from "../zoo.ts";
import { load, plain, withBigInts } from "./trace.ts";

const endpoint = { webSocket: process.argv[2], token: "ticket", WebSocket };

async function until<T>(found: () => T | undefined | false): Promise<T> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const value = found();
    if (value) return value;
  }
  throw new Error(`never true: ${found}`);
}

const pawnOf = (client: ZooClient) => until(() => [...client.classes.Beast].find((beast) => beast.owned));

async function withClient(play: (client: ZooClient) => Promise<void>): Promise<void> {
  const client = newClient();
  const connection = connect(client, endpoint);
  await connection.ready;
  await play(client).finally(connection.close);
  assert.equal((await connection.closed).code, "left");
}

test("every kind of value is encoded as Go encodes it, and arrives in order", () =>
  withClient(async (client) => {
    const cases = load<[ShoutArgs, unknown][]>(process.argv[3]);
    const echoes: unknown[] = [];
    client.onCall("Echo", (args) => echoes.push(plain(args)));
    for (const [args] of cases) client.send("Shout", withBigInts(args));
    await until(() => echoes.length === cases.length);
    assert.deepEqual(
      echoes,
      cases.map(([, echo]) => echo),
    );
  }));

test("commands reach the pawn, which shows the last one handled", () =>
  withClient(async (client) => {
    const pawn = await pawnOf(client);
    let roared = false;
    client.onCall("Roar", ({ N }, beast) => {
      roared = N === 5 && beast === pawn;
    });
    const number = client.send("Feed", { N: 5 }, pawn);
    await until(() => roared && pawn.state.Handled === number);
    await until(() => client.send("Step", { N: 9 }) > 0 && pawn.state.Pos.X === 9);
    assert.equal(pawn.role, "autonomous");
    assert.ok(client.time > 0 && client.stats.roundTrip > 0);
  }));

test("a level's actors come and go with it", () =>
  withClient(async (client) => {
    await until(() => client.complete && client.classes.Door.size === 3);
    client.loadLevel("cellar");
    await until(() => client.classes.Door.size === 6);
    client.unloadLevel("cellar");
    await until(() => client.classes.Door.size === 3);
  }));

test("a kicked client learns why, and on reconnecting holds a new pawn alone", async () => {
  const client = newClient();
  const reasons: string[] = [];
  const connection = connect(client, endpoint, { retry: (reason) => reasons.push(reason.message) });
  const first = await pawnOf(client);
  client.send("Kick", {});
  await until(() => !first.present);
  const second = await pawnOf(client).finally(connection.close);
  assert.notEqual(second.id, first.id);
  assert.deepEqual(reasons, ["kicked: as asked"]);
});

test("with no WebTransport it falls back to WebSocket, where a refusal is final", async () => {
  const { ready } = connect(newClient(), {
    ...endpoint,
    webTransport: endpoint.webSocket.replace("ws", "https"),
    token: "",
  });
  await assert.rejects(ready, { code: "refused", text: "no ticket" });
});

test("a change that cannot be bridged is refused by the field's name", async () => {
  const description = structuredClone(schema.description);
  description.hash = "0".repeat(32);
  description.classes[1].fields[2].type = { kind: "bool" };
  delete description.classes[1].defaults;
  const { ready } = connect(new Client({ ...schema, description }), endpoint);
  await assert.rejects(ready, { code: "incompatible", text: /Door\.Wear is stepped on the server and bool/ });
});
