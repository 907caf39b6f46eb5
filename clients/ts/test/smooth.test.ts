import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@repgraph/client";
import type { BitWriter } from "../src/bits/writer.ts";
import { FromServer, startMessage } from "../src/replica/messages.ts";
import { RecordKind } from "../src/replica/records.ts";
import { doorId, FakeServer, joined, startRecord } from "./server.ts";

const frameTime = 1000 / 30;

/** Returns a client that draws its doors, and a function that plays a frame in which the server sends something. */
function drawing() {
  const game = joined();
  const play = (send: () => void = () => game.server.update()) => {
    game.clock.now += frameTime;
    send();
    game.client.receive();
    game.client.flush();
    return game.doors.drawn().map((door) => Math.round(door.smooth().Pos[0]));
  };
  for (let i = 0; i < 10; i++) play();
  return { ...game, play };
}

test("with no setting, a thing is drawn from where it appears to where it ends", () => {
  const { server, play } = drawing();
  const drawn = play(() => server.openDoor());
  for (const x of [3, 6, 9]) drawn.push(...play(() => server.moveDoor(x)));
  drawn.push(...play(() => server.closeDoor(1)));
  for (let i = 0; i < 10; i++) drawn.push(...play());
  assert.deepEqual(drawn, [0, 3, 6, 9]);
});

test("the drawn time moves on between receives, and holds still within one picture", () => {
  const { client, clock } = drawing();
  const first = client.drawnTime;
  clock.now += 1;
  assert.equal(client.drawnTime, first);
  clock.now += 9;
  assert.ok(Math.abs(client.drawnTime - first - 10) < 0.1);
});

test("a call waits until its frame is drawn, unless its listener is removed", () => {
  const description = { hash: "0".repeat(32), name: "bell", classes: [], calls: [{ name: "Ring", fields: [] }] };
  let now = 0;
  const client = new Client({ description }, { now: () => now });
  const server = new FakeServer();
  const heard: string[] = [];
  const play = (records?: (w: BitWriter) => unknown) => {
    now += frameTime;
    server.update(records);
    client.receive();
  };
  client.attach(server);
  server.welcome();
  client.onDrawnCall("Ring", () => heard.push("kept"));
  const remove = client.onDrawnCall("Ring", () => heard.push("removed"));
  play((w) => startRecord(w, RecordKind.call, 0).uvar(0).bytes(new Uint8Array(0)));
  remove();
  play();
  assert.deepEqual(heard, []);
  play();
  assert.deepEqual(heard, ["kept"]);
});

test("a server that rewinds is told an actor's lag, and that it has none once it is gone", () => {
  const { server, play } = drawing();
  const doorClass = 1;
  server.message(startMessage(FromServer.rewound).uvar(doorClass));
  play(() => server.openDoor());
  for (let frame = 1; frame <= 60; frame++) play(frame % 4 ? undefined : () => server.moveDoor(frame));
  play(() => server.closeDoor(1));
  for (let i = 0; i < 20; i++) play();
  const reports = server.heard("lags").map((reader) => {
    const [, count, id, , to] = [reader.uvar(), reader.uvar(), reader.id(), reader.uvar(), reader.uvar()];
    return { count, id, to };
  });
  assert.deepEqual(reports.slice(-2), [
    { count: 1, id: doorId, to: 167 },
    { count: 1, id: doorId, to: 0 },
  ]);
});
