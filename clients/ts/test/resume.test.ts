import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Reason } from "@repgraph/client";
import { FromServer, startMessage } from "../src/replica/messages.ts";
import { FakeLink } from "./playback.ts";
import { FakeServer, joined } from "./server.ts";

const broken = new Reason("broken");
const request = (proof: number) => Uint8Array.of(8, ...new Uint8Array(24).fill(proof));

/** Returns a client with a door and three proofs, and what it hears from then on. */
function resumable() {
  const joining = joined();
  const { client, server, clock } = joining;
  server.ticket(5000, [201, 202, 203]);
  server.openDoor();
  client.receive();
  const events: string[] = [];
  client.onEvent(({ type }) => events.push(type));
  const play = (time: number) => {
    for (const end = clock.now + time; clock.now < end; clock.now += 50) {
      client.receive();
      client.flush();
    }
  };
  return { ...joining, events, play };
}

test("a client resumes on a new link, keeps its replicas, and sends the commands that waited", () => {
  const { client, server, doors, events, play } = resumable();
  server.receiver.closed(broken);
  play(1000);
  assert.deepEqual([client.away, client.connected, client.transport], [true, true, undefined]);
  client.send("Kick", {});

  server.sent.length = 0;
  client.attach(server);
  play(200);
  assert.deepEqual(server.sent.splice(0), [request(201), request(201)]);
  server.moveDoor(3);
  play(100);

  assert.deepEqual(events, ["away", "back", "change"]);
  assert.equal([...doors][0].state.Pos[0], 3);
  assert.equal(server.heard("command").length, 1);
});

test("a silent link is dropped, and the connection ends when its grace runs out", () => {
  const { client, server, events, play } = resumable();
  play(14_900);
  assert.deepEqual([events, server.closedFor?.code], [["away"], "timed out"]);
  play(200);
  assert.deepEqual([events, client.reason?.code], [["away", "leave", "disconnect"], "timed out"]);
});

test("each link gets the next proof, and with none left the client joins anew", () => {
  const { client, events, play } = resumable();
  const links = [201, 202, 203].map((proof) => {
    const link = new FakeLink();
    client.attach(link);
    play(50);
    assert.deepEqual(link.sent, [request(proof)]);
    return link;
  });
  const last = new FakeServer();
  client.attach(last);
  play(50);
  assert.deepEqual([events, last.heard("hello").length], [["away", "leave", "disconnect"], 1]);
  assert.ok(links.every((link) => link.closedFor));
});

test("a refused resume becomes a new join on the same link", () => {
  const { client, events, play } = resumable();
  const restarted = new FakeServer();
  client.attach(restarted);
  for (let repeats = 0; repeats < 2; repeats++) {
    restarted.receiver.packet(Uint8Array.of(8));
    play(50);
  }
  restarted.welcome();
  play(50);
  assert.deepEqual(events, ["away", "leave", "disconnect", "connect"]);
  assert.deepEqual([restarted.heard("hello").length, restarted.closedFor, client.stats.malformed], [1, undefined, 0]);
});

test("a full server is waited for, and a kick is final", () => {
  const { client, events, play } = resumable();
  for (const code of ["full", "kicked"] as const) {
    assert.ok(client.connected);
    const link = new FakeLink();
    client.attach(link);
    link.receiver.closed(new Reason(code));
    play(50);
  }
  assert.deepEqual([events, client.reason?.code], [["away", "leave", "disconnect"], "kicked"]);
});

test("a client that closes while it is away does not linger", () => {
  const { client, server, play } = resumable();
  server.receiver.closed(broken);
  play(50);
  client.send("Kick", {});
  client.close();
  assert.deepEqual([client.connected, client.away, client.closing], [false, false, false]);
});

test("printing a client shows no proof", () => {
  const { client } = resumable();
  const shown = inspect(client, { depth: 20, maxArrayLength: null, breakLength: Infinity, compact: true });
  assert.doesNotMatch(shown, /202,\s+202/);
});

test("a ticket with too many proofs, or too few bytes, ends the connection", () => {
  for (const count of [1, 9]) {
    const { client, server } = joined();
    server.message(startMessage(FromServer.ticket).uvar(1000).uvar(count));
    client.receive();
    assert.equal(client.reason?.code, "broken");
  }
});
