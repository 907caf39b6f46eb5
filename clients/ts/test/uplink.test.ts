import assert from "node:assert/strict";
import { test } from "node:test";
import { BitReader } from "../src/bits/reader.ts";
import { parsePacket } from "../src/packets/packet.ts";
import { FakeServer, joined } from "./server.ts";

/** Returns the number and the gap of each Step in the client's payloads. */
function steps(server: FakeServer): number[][] {
  const found: number[][] = [];
  for (const packet of server.sent) {
    for (const reader = new BitReader(parsePacket(packet).payload); !reader.done; reader.bytes(4)) {
      found.push([reader.uvar(), reader.uvar()]);
      reader.uvar();
    }
  }
  return found;
}

test("an unreliable command says how far back the last reliable one is", () => {
  const { client, server } = joined();
  client.send("Step", { N: 0 });
  client.send("Kick", {});
  client.send("Step", { N: 0 });
  client.send("Step", { N: 0 });
  client.flush();
  assert.deepEqual(steps(server), [
    [1, 0],
    [3, 1],
    [4, 2],
  ]);
});

test("an unreliable command that the limits have held for 100 ms is dropped", () => {
  const { client, server, clock } = joined();
  for (let N = 0; N < 2000; N++) client.send("Step", { N });
  client.flush();
  clock.now += 101;
  const last = client.send("Step", { N: 0 });
  client.flush();
  const numbers = steps(server).map(([number]) => number);
  assert.deepEqual(numbers.slice(-2), [1272, last]); // the hello and a level took two of the burst
});

test("no more messages are unacked than the server can take at once", () => {
  const { client, server, clock } = joined();
  for (let i = 0; i < 5000; i++) client.send("Kick", {});
  for (; clock.now < 5000; clock.now += 100) client.flush();
  assert.equal(server.heard("command").length, 2022);
});

test("a close with nothing owed ends the link at once", () => {
  const { client, server } = joined();
  client.send("Step", { N: 0 });
  client.close();
  assert.deepEqual([steps(server).length, client.closing, server.closedFor?.code], [1, false, "left"]);
});

test("a closed link ends on the ack of its last command, even if the game steps no more", () => {
  const { client, server } = joined();
  client.send("Kick", {});
  client.close();
  assert.deepEqual([server.heard("command").length, client.closing, server.closedFor], [1, true, undefined]);
  server.acknowledge();
  assert.deepEqual([client.closing, server.closedFor], [false, client.reason]);
});

test("a closed link resends its commands for two seconds and no longer, even once the client has another", () => {
  const { client, server, clock } = joined();
  client.send("Kick", {});
  client.attach(new FakeServer());
  while (client.closing) {
    clock.now += 100;
    client.flush();
  }
  const withChunks = server.sent.filter((packet) => parsePacket(packet).chunks.length > 0);
  assert.deepEqual([clock.now, withChunks.length, server.closedFor?.code], [2000, 2, "left"]);
});
