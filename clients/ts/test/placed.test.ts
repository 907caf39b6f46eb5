import assert from "node:assert/strict";
import { test } from "node:test";
import { checksumOf, keyOf } from "../src/replica/digests.ts";
import { FromServer, startMessage } from "../src/replica/messages.ts";
import { Layout } from "../src/values/layout.ts";
import { collected } from "./memory.ts";
import { doorId, FakeServer, joined } from "./server.ts";
import type { ZooClient } from "./zoo.ts";

const Close = { destroyed: 1, relevancy: 2, tornOff: 4 };

function eventsOf(client: ZooClient): string[] {
  const events: string[] = [];
  client.onEvent((event) => events.push(event.type === "leave" ? event.reason : event.type));
  return events;
}

test("a checksum leaves out each field that some client may not get on entering", () => {
  const counts = (condition: string) => {
    const layout = new Layout("Chest", [{ name: "Open", condition, type: { kind: "bool" } }], {});
    return checksumOf(layout, { Open: true }) !== checksumOf(layout, { Open: false });
  };
  const all = ["", "to=initial", "to=initial|owner", "to=owner", "to=initial,skip=owner", "skip=initial", "to=never"];
  assert.deepEqual(all.filter(counts), ["", "to=initial", "to=initial|owner"]);
});

test("an open that builds on another placed state is not applied or acked, and the server is told", (t) => {
  t.mock.method(console, "warn", () => {});
  const { client, server, doors } = joined();
  doors.place({ name: "gate" }, { Open: true });
  server.openDoor({ name: "gate", checksum: 1 });
  client.receive();
  client.flush();
  assert.deepEqual([doors.size, server.sent.at(-1)?.[3], client.connected], [0, 1, true]);
  assert.deepEqual(
    server.heard("lacks").map((reader) => reader.big(64)),
    [keyOf("", "gate")],
  );
});

test("a placed copy is stale until it enters, and again once it is irrelevant", () => {
  const { client, server, doors } = joined();
  const gate = doors.place({ name: "gate" }, {});
  const seen = [[gate.present, gate.stale]];
  for (const act of [() => server.openDoor({ name: "gate" }), () => server.closeDoor(Close.relevancy)]) {
    act();
    client.receive();
    seen.push([gate.present, gate.stale]);
  }
  assert.deepEqual(seen, [
    [true, true],
    [true, false],
    [true, true],
  ]);
});

test("one replica serves each actor that is placed under its name", () => {
  const { client, server, doors } = joined();
  const gate = doors.place({ name: "gate" }, {});
  const events = eventsOf(client);
  server.openDoor({ name: "gate" });
  server.closeDoor(Close.destroyed);
  client.receive();
  assert.ok(!gate.present);
  server.openDoor({ name: "gate", id: 2 * doorId });
  client.receive();
  assert.deepEqual([events, gate.id, client.replica(doorId)], [["enter", "destroyed", "enter"], 2 * doorId, undefined]);
  assert.equal([...doors][0], gate);
});

test("placing a destroyed name again gives a live replica, with the new state", () => {
  const { client, server, doors } = joined();
  const gate = doors.place({ name: "gate" }, {});
  const events = eventsOf(client);
  server.fate("gate", doorId, true);
  client.receive();
  assert.deepEqual([events, gate.present], [["enter", "destroyed"], false]);
  assert.equal(doors.place({ name: "gate" }, { Open: true }), gate);
  assert.deepEqual([gate.present, gate.state.Open], [true, true]);
});

test("a torn-off replica is the game's to keep, and its name gets another", () => {
  const { client, server, doors } = joined();
  const gate = doors.place({ name: "gate" }, {});
  server.openDoor({ name: "gate" });
  server.moveDoor(7);
  server.closeDoor(Close.tornOff);
  client.receive();
  assert.notEqual(doors.place({ name: "gate" }, {}), gate);
  assert.equal(gate.state.Pos[0], 7);
});

test("a copy that is placed late is the replica that has already entered", () => {
  const { client, server, doors } = joined();
  server.openDoor({ name: "gate" });
  client.receive();
  assert.equal(doors.place({ name: "gate" }, {}), [...doors][0]);
});

test("on a new connection a copy starts from its placed state, with no ID", () => {
  const { client, server, doors } = joined();
  const gate = doors.place({ name: "gate" }, { Pos: [1, 0] });
  server.openDoor({ name: "gate" });
  server.moveDoor(7);
  client.receive();
  client.attach(new FakeServer());
  assert.deepEqual([gate.id, gate.stale, gate.state.Pos], [0, true, [1, 0]]);
});

test("a level is told again when more is placed in it", () => {
  const { client, server, doors } = joined();
  client.loadLevel("attic");
  for (const name of ["hatch", "skylight"]) doors.place({ name, level: "attic" }, {});
  client.flush();
  assert.deepEqual(
    server.heard("level").map((reader) => [reader.bool(), reader.bool(), reader.text(99)]),
    [
      [true, true, ""],
      [true, false, "attic"],
      [true, true, "attic"],
    ],
  );
});

test("a refused level that nothing listens for is a fault", () => {
  const { client, server } = joined();
  const faults: string[] = [];
  client.onFault(({ message }) => faults.push(message));
  client.loadLevel("cellar");
  client.flush();
  server.refuse("cellar", server.heard("level").length);
  client.receive();
  assert.deepEqual(faults, ['the server refused the level "cellar"']);
});

test("a refusal does not undo a later load, but holds though more was placed meanwhile", () => {
  const { client, server, doors } = joined();
  const refused: string[] = [];
  client.onLevelRefused((level) => refused.push(level));
  client.loadLevel("cellar");
  client.unloadLevel("cellar");
  client.loadLevel("cellar");
  const hatch = doors.place({ name: "hatch", level: "cellar" }, {});
  client.flush();
  server.refuse("cellar", 2); // the first told of the copies in no level
  client.receive();
  assert.deepEqual([refused.length, hatch.present], [0, true]);
  server.refuse("cellar", 4);
  client.receive();
  assert.deepEqual([refused, hatch.present], [["cellar"], false]);
});

test("the news that a torn-off actor is gone is no second leave, whichever comes first", () => {
  for (const newsFirst of [true, false]) {
    const { client, server, doors } = joined();
    doors.place({ name: "gate" }, {});
    const events = eventsOf(client);
    server.openDoor({ name: "gate" });
    if (newsFirst) server.fate("gate", doorId, true);
    server.closeDoor(Close.tornOff);
    if (!newsFirst) server.fate("gate", doorId, true);
    client.receive();
    assert.deepEqual(events, ["enter", "torn off"]);
  }
});

test("a reference resolves to a copy that replaces one of the wrong class", () => {
  const { client, server, doors } = joined();
  client.classes.Beast.place({ name: "gate" }, {});
  server.message(startMessage(FromServer.symbol).uvar(0).bool(true).bits(keyOf("", "gate"), 64).id(doorId));
  server.openDoor({ name: "gate" });
  server.closeDoor(Close.relevancy);
  client.receive();
  const gate = doors.place({ name: "gate" }, {});
  client.receive();
  assert.equal(client.replica(doorId), gate);
});

test("the client keeps nothing of a forgotten level, or of a placed actor that has left and has no copy", async () => {
  const { client, server, doors } = joined();
  client.loadLevel("attic");
  const hatch = new WeakRef(doors.place({ name: "hatch", level: "attic" }, {}));
  const kept = new WeakRef(doors.place({ name: "trap", level: "cellar" }, {}));
  server.openDoor({ name: "gate" });
  client.receive();
  const gate = new WeakRef([...doors][0]);
  server.closeDoor(Close.destroyed);
  client.forgetLevel("attic");
  client.receive();
  assert.deepEqual(await collected([hatch, gate, kept]), [true, true, false]);
  assert.ok(client.connected);
});

test("news of names that the client has not placed takes no memory", async () => {
  const { client, server } = joined();
  const hear = async (first: number) => {
    for (let i = first; i < first + 20_000; i++) {
      server.fate(`${i}`, doorId * i, true);
      client.receive();
    }
    await collected([]);
    return process.memoryUsage().heapUsed;
  };
  const before = await hear(1);
  const growth = (await hear(20_001)) - before;
  assert.ok(client.connected && growth < 400_000, `it grew by ${growth} bytes`);
});
