import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Client, Reason } from "@repgraph/client";
import { BitWriter } from "../src/bits/writer.ts";
import { FromServer, startMessage } from "../src/replica/messages.ts";
import { RecordKind } from "../src/replica/records.ts";
import { callNumber, doorId, doorMask, joined, startRecord } from "./server.ts";
import { schema as rawSchema } from "./zoo.gen.ts";
import { newClient } from "./zoo.ts";

test("after a pause the client shows the present, not a replay of the gap", () => {
  const { client, server, clock, doors } = joined();
  server.openDoor();
  client.receive();
  const seen: number[] = [];
  doors.onChange((door) => seen.push(door.state.Pos[0]));
  for (let x = 1; x <= 150; x++) server.moveDoor(x);
  clock.now += 5000;
  client.receive();
  assert.deepEqual(seen, [147, 148, 149, 150]);
});

test("a page's own stall is no time-out, but the server's silence is", () => {
  const { client, server, clock } = joined();
  clock.now += 60_000;
  client.receive();
  assert.ok(client.connected);
  for (const end = clock.now + 10_000; clock.now < end; clock.now += 100) client.receive();
  assert.equal(client.reason?.code, "timed out");
  assert.equal(server.closedFor, client.reason);
});

test("packets past the time limit wait, unacked, for the next receive", () => {
  const { client, server, clock, doors } = joined({ timeLimit: 2 });
  doors.onChange(() => clock.now++);
  server.openDoor();
  for (const x of [1, 2, 3]) server.moveDoor(x);
  client.receive();
  client.flush();
  assert.deepEqual([client.stats.queuedPackets, server.sent.at(-1)?.[3]], [1, 4]);
  client.receive();
  assert.equal([...doors][0].state.Pos[0], 3);
});

test("the clock follows the server's frames, and runs between them", () => {
  const { client, server, clock } = joined();
  for (let frame = 1; frame <= 30; frame++) {
    clock.now = (frame * 1000) / 30;
    server.update();
    client.receive();
  }
  clock.now += 10;
  assert.deepEqual([client.frame, Math.round(client.time)], [30, 1010]);
});

test("an actor deferred by a promise enters when that settles, with its present state", async () => {
  const { client, server, doors } = joined();
  const entered: number[] = [];
  doors.deferEnter(() => setImmediate());
  doors.onEnter((door) => entered.push(door.state.Pos[0]));
  server.openDoor();
  server.moveDoor(7);
  client.receive();
  assert.deepEqual([...entered], []);
  await setImmediate();
  client.receive();
  assert.deepEqual(entered, [7]);
});

test("a deferred actor hands over its calls as the connection ends, unless the client itself leaves", () => {
  const eventsAfter = (end: (both: ReturnType<typeof joined>) => void) => {
    const both = joined();
    const { client, server } = both;
    const events: string[] = [];
    client.classes.Beast.deferEnter(() => true);
    client.onEvent(({ type }) => events.push(type));
    server.update((w) => startRecord(w, RecordKind.open).bool(false).uvar(0).id(doorId).bits(0, 5));
    server.message(startMessage(FromServer.call).uvar(1).uvar(callNumber("Roar")).bytes(new Uint8Array(4)));
    client.receive();
    end(both);
    client.receive();
    return events;
  };
  const kicked = eventsAfter(({ server }) => server.receiver.closed(new Reason("kicked", "goodbye")));
  const left = eventsAfter(({ client }) => client.close());
  assert.deepEqual([kicked, left], [["enter", "call", "leave", "disconnect"], ["disconnect"]]);
});

test("what a listener throws goes to onError alone, and the others and the connection go on", () => {
  const errors: unknown[] = [];
  const { client, server, doors } = joined({ onError: (error) => errors.push(error) });
  let heard = 0;
  doors.onEnter(() => assert.fail("oops"));
  doors.onEnter(() => heard++);
  doors.onEnter(() => heard++)();
  server.openDoor();
  client.receive();
  assert.deepEqual([errors.length, heard, client.connected], [1, 1, true]);
});

test("a listener may close the client", () => {
  const { client, server, doors } = joined();
  const events: string[] = [];
  client.onEvent(({ type }) => events.push(type));
  doors.onEnter(() => client.close());
  server.openDoor();
  server.moveDoor(1);
  client.receive();
  assert.deepEqual(events, ["enter", "leave", "disconnect"]);
});

test("a packet that is malformed at its end changes nothing", (t) => {
  t.mock.method(console, "warn", () => {});
  const { client, server, doors } = joined();
  server.openDoor();
  server.update((w) =>
    startRecord(doorMask(startRecord(w, RecordKind.update), 2).bool(true), RecordKind.update, 9).bits(0xff, 8),
  );
  client.receive();
  assert.deepEqual([[...doors][0].state.Open, client.stats.malformed, client.connected], [false, 1, true]);
});

test("a record that names a subobject twice is malformed", (t) => {
  t.mock.method(console, "warn", () => {});
  const { client, server } = joined();
  server.openDoor();
  server.attachGear(2048);
  server.attachGear(2048, 2048);
  client.receive();
  assert.deepEqual([client.classes.Gear.size, client.stats.malformed], [1, 1]);
});

test("the client leaves a server that sends more replicas than it will hold", () => {
  const { client, server } = joined({ maxReplicas: 3 });
  server.openDoor();
  server.attachGear(2048, 3072);
  client.receive();
  assert.deepEqual([client.stats.replicas, client.connected], [3, true]);

  server.attachGear(4096);
  client.receive();
  assert.equal(client.reason?.message, "overflow: over 3 replicas; raise the client's maxReplicas");
  assert.deepEqual([client.stats.replicas, server.closedFor], [0, client.reason]);
});

test("a placed replica counts once against the limit", () => {
  const { client, server, doors } = joined({ maxReplicas: 1 });
  const gate = doors.place({ name: "gate" }, {});
  server.fate("gate", doorId, false);
  server.openDoor({ name: "gate" });
  client.receive();
  assert.deepEqual([client.reason, ...doors], [undefined, gate]);
});

test("the pawn is the actor last possessed, whichever open comes first, and ownedReplica prefers it", () => {
  const { client, server, doors } = joined();
  server.openDoor({ control: "owned" });
  client.receive();
  assert.deepEqual([client.pawn?.id, doors.ownedReplica()?.id], [undefined, doorId]);

  server.frame = 2;
  server.openDoor({ channel: 3, id: 3 * doorId, control: "pawn" });
  server.frame = 1;
  server.openDoor({ channel: 2, id: 2 * doorId, control: "pawn" });
  client.receive();
  assert.deepEqual([client.pawn?.id, doors.ownedReplica()?.id, doors.size], [3 * doorId, 3 * doorId, 3]);
  assert.equal(client.classes.Beast.pawn, undefined);

  server.frame = 3;
  server.openDoor({ channel: 3, id: 3 * doorId });
  client.receive();
  assert.equal(client.pawn, undefined);
});

test("a message of an unknown kind ends the connection", () => {
  const { client, server } = joined();
  server.message(new BitWriter().bits(99, 8));
  client.receive();
  assert.equal(client.reason?.message, "broken: a message is of the unknown kind 99");
});

test("a bad argument is refused by name, and takes no number", () => {
  const { client } = joined();
  assert.throws(() => client.send("Step", { N: -1 }), /Step\.N: -1 is not from 0 to 4294967295/);
  assert.throws(() => client.send("Step", { N: 0.5 }), /Step\.N: 0\.5 is not a whole number/);
  assert.throws(() => client.send("Step", {} as never), /Step\.N: undefined is not/);
  assert.equal(client.send("Step", { N: 1 }), 1);
});

test("mistakes that JavaScript can make name their fix", () => {
  const client = newClient();
  assert.throws(() => client.send("Kick", {}), /not connected/);
  assert.throws(
    () => client.onCall("Raor" as never, () => {}),
    /no call "Raor"; the schema has: Clank, Echo, Roar, Sniff/,
  );
  assert.throws(
    () => client.classes.Door.onField("Shut" as never, () => {}),
    /no field "Shut"; it has Pos, Open, Wear/,
  );
  assert.throws(() => client.classes.Door.place({ name: "gate" }, { Wear: Number.NaN }), /Door\.Wear: NaN is not/);
  assert.throws(() => newClient({ maxReplicas: 0 }), /maxReplicas must be above zero/);
  assert.throws(() => new Client(rawSchema), /Beast\.Diary travels as deltas; give withCodecs/);
  assert.throws(() => new Client(rawSchema.description as never), /repgraph schema/);
});
