import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Client, type Codec, type Fault, type SchemaDescription } from "@repgraph/client";
import { BitWriter } from "../src/bits/writer.ts";
import { FromServer, startMessage } from "../src/replica/messages.ts";
import { RecordKind } from "../src/replica/records.ts";
import { callNumber, doorId, FakeServer, joined, startRecord, utf8 } from "./server.ts";
import { schema } from "./zoo.ts";

/** Returns a client that has no `onError`, as a game's has by default. */
const joinedPlainly = () => joined({}, ({ now = () => 0 } = {}) => new Client(schema, { now }));

const oops = new Error("oops");
const fail = () => {
  throw oops;
};

function faultsOf(client: { onFault(listener: (fault: Fault) => void): unknown }): Fault[] {
  const faults: Fault[] = [];
  client.onFault((fault) => faults.push(fault));
  return faults;
}

test("what a listener throws reaches the caller, and no listener is lost or run twice", () => {
  const { client, server, doors } = joinedPlainly();
  const faults = faultsOf(client);
  const events: string[] = [];
  doors.deferEnter(fail);
  doors.onEnter(fail);
  doors.onLeave(fail);
  client.onEvent(({ type }) => events.push(type));
  server.openDoor();
  server.moveDoor(1);
  assert.throws(() => client.receive(), oops);
  client.receive();
  assert.throws(() => client.close(), oops);
  assert.deepEqual(events, ["enter", "change", "leave", "disconnect"]);
  assert.deepEqual(
    faults.map(({ cause }) => cause),
    [oops, oops, oops],
  );
});

test("a reliable call whose listener throws is made once, and those after it are made too", () => {
  const { client, server } = joinedPlainly();
  faultsOf(client);
  const heard: number[] = [];
  client.onCall("Roar", ({ N }) => heard.push(N) && fail());
  server.update((w) => startRecord(w, RecordKind.open).bool(false).uvar(0).id(doorId).bits(0, 5));
  for (const N of [1, 2]) {
    const args = new BitWriter().bits(N, 32).data;
    server.message(startMessage(FromServer.call).uvar(1).uvar(callNumber("Roar")).bytes(args));
  }
  assert.throws(() => client.receive(), oops);
  client.receive();
  assert.deepEqual([heard, client.connected], [[1, 2], true]);
});

test("a new link is attached even if a listener of the old one's end throws", () => {
  const { client } = joinedPlainly();
  faultsOf(client);
  client.onDisconnect(fail);
  const next = new FakeServer();
  assert.throws(() => client.attach(next), oops);
  next.welcome();
  client.receive();
  assert.ok(client.connected);
});

test("a deferral that is rejected is a fault, and its actor enters", async () => {
  const { client, server, doors } = joinedPlainly();
  const faults = faultsOf(client);
  doors.deferEnter(() => Promise.reject(oops));
  server.openDoor();
  client.receive();
  await setImmediate();
  client.receive();
  assert.deepEqual([faults[0].cause, doors.size], [oops, 1]);
});

test("faults that nothing takes go to the console, a few at a time, and warnings do not crowd them out", (t) => {
  const error = t.mock.method(console, "error", () => {});
  const warn = t.mock.method(console, "warn", () => {});
  const { client, server, clock, doors } = joinedPlainly();
  server.openDoor();
  doors.onChange(fail);
  for (let x = 1; x <= 150; x++) {
    clock.now += 100;
    server.receiver.packet(Uint8Array.of(255));
    server.moveDoor(x);
    assert.throws(() => client.receive(), oops);
  }
  assert.deepEqual([error.mock.callCount(), warn.mock.callCount()], [40, 40]);
});

test("what a fault's listener throws goes to the console", (t) => {
  const error = t.mock.method(console, "error", () => {});
  const { client, server, doors } = joinedPlainly();
  client.onFault(() => assert.fail("again"));
  doors.onEnter(fail);
  server.openDoor();
  assert.throws(() => client.receive(), oops);
  assert.match(String(error.mock.calls[0].arguments), /again/);
});

const custom = { kind: "custom", codec: "replica", limit: 99 };
const description: SchemaDescription = {
  hash: "0".repeat(32),
  name: "library",
  classes: [
    {
      name: "Book",
      fields: [
        { name: "Title", type: custom },
        { name: "Text", type: custom, update: "deltas" },
        { name: "Notes", type: { kind: "slice", limit: 9, elem: custom }, update: "elements" },
        { name: "Open", type: { kind: "bool" } },
        { name: "Covers", type: { kind: "array", length: 2, elem: custom } },
      ],
    },
  ],
  calls: [{ name: "Quote", reliable: true, fields: [{ name: "Line", type: custom }] }],
};

function decode(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  return text === "bad" ? fail() : text;
}

/** Returns a client that holds a book, and whose codecs throw for the text "bad". */
function reading() {
  const codec: Codec<string> = { zero: () => "", decode, applyDelta: (old, delta) => old + decode(delta) };
  const paths = ["Book.Title", "Book.Text", "Book.Notes", "Book.Covers", "Quote.Line"];
  const codecs = Object.fromEntries(paths.map((path) => [path, codec]));
  const client = new Client({ description, codecs });
  const faults = faultsOf(client);
  const server = new FakeServer();
  client.attach(server);
  server.welcome();
  server.update((w) => startRecord(w, RecordKind.open).bool(false).uvar(0).id(doorId).bits(0, 8));
  client.receive();
  const update = (mask: number, fields: (w: BitWriter) => unknown) => {
    server.update((w) => fields(startRecord(w, RecordKind.update).bits(mask, 5)));
    client.receive();
  };
  const blamed = () => faults.map(({ className, field, id, cause }) => [className, field, id, cause]);
  return { client, server, update, blamed, state: client.replica(doorId)?.state as Record<string, unknown> };
}

test("a field whose codec throws keeps its value, and the rest of the update is applied", () => {
  const { update, blamed, state } = reading();
  update(0b0001, (w) => w.bytes(utf8("Emma")));
  update(0b1001, (w) => w.bytes(utf8("bad")).bool(true));
  assert.deepEqual([state.Title, state.Open, blamed()], ["Emma", true, [["Book", "Title", doorId, oops]]]);
});

test("an element whose codec throws is zero, and the others arrive", () => {
  const { update, blamed, state } = reading();
  update(0b0100, (w) => w.bool(false).uvar(2).bytes(utf8("bad")).bytes(utf8("good")));
  assert.deepEqual([state.Notes, blamed()], [["", "good"], [["Book", "Notes", doorId, oops]]]);
});

test("an array's element whose codec throws is zero, and the others arrive", () => {
  const { update, blamed, state } = reading();
  update(0b10000, (w) => w.bool(false).bytes(utf8("bad")).bytes(utf8("good")));
  assert.deepEqual([state.Covers, blamed()], [["", "good"], [["Book", "Covers", doorId, oops]]]);
});

test("a field that has missed a delta is one fault, and ignores deltas until it is sent whole", () => {
  const { update, blamed, state } = reading();
  const delta = (version: number, text: string) =>
    update(0b0010, (w) => w.bool(true).uvar(version).uvar(1).bytes(utf8(text)));
  for (const [i, text] of ["a", "bad", "c"].entries()) delta(i + 1, text);
  assert.equal(state.Text, "a");
  update(0b0010, (w) => w.bool(false).uvar(4).bytes(utf8("whole")));
  delta(5, "!");
  assert.deepEqual([state.Text, blamed()], ["whole!", [["Book", "Text", doorId, oops]]]);
});

test("a call whose codec throws is a fault, and the next is made", () => {
  const { client, server, blamed } = reading();
  const heard: unknown[] = [];
  client.onCall("Quote", (args) => heard.push(args));
  for (const line of ["bad", "good"]) {
    const args = new BitWriter().bytes(utf8(line)).data;
    server.message(startMessage(FromServer.call).uvar(0).uvar(0).bytes(args));
  }
  client.receive();
  assert.deepEqual([heard, blamed()], [[{ Line: "good" }], [["Quote", "Line", undefined, oops]]]);
});
