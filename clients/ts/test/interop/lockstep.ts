// Plays against a Go server on a fake clock, so that it is the server's own rules that judge the client.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { ShoutArgs } from "../zoo.gen.ts";
import { placeDoor } from "../zoo.ts";
import { Relay, type Setup } from "./relay.ts";
import { withBigInts } from "./trace.ts";

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);

// A short time-out gives the server small buckets, and a path that repeats packets fills them sooner.
const strict: Setup = { timeout: 1500, duplication: 0.5 };

for (const [who, setup, framesPerSecond, commandsInFrame] of [
  ["sends a command in each of 1,000 frames a second", strict, 1000, 1],
  ["only acks 600 ticks a second", { ...strict, tickRate: 600, packets: 100 }, 600, 0],
  ["sends 6,000 commands a second", strict, 60, 100],
  ["has the least limits", { ...strict, packets: 1, bytes: 1, commands: 1 }, 144, 20],
  ["draws one frame a second", strict, 1, 2000],
] as const) {
  test(`a client that ${who} is not dropped for flooding`, () => {
    const relay = new Relay(setup);
    relay.join();
    relay.run(4000, framesPerSecond, () => {
      for (const N of upTo(relay.client.connected ? commandsInFrame : 0)) relay.client.send("Step", { N });
    });
    assert.equal(relay.client.reason, undefined);
    assert.equal(relay.ran.length > 0, commandsInFrame > 0);
  });
}

test("10,000 reliable commands that were accepted at once all run, in order, despite loss and a pause", () => {
  const relay = new Relay({ ...strict, timeout: 3000, loss: 0.1 });
  const pawn = relay.join();
  for (const N of upTo(10_000)) relay.client.send("Feed", { N }, pawn);
  relay.run(1000);
  relay.pause(2000);
  relay.run(15_000);
  assert.equal(relay.client.reason, undefined);
  assert.deepEqual(relay.ran, upTo(10_000));
});

test("a client that loads every level that it can is not dropped for flooding", () => {
  const relay = new Relay({ ...strict, commands: 200 });
  for (const i of upTo(4095)) relay.client.loadLevel(`level${i}`);
  relay.client.loadLevel("cellar");
  relay.run(18_000, 20);
  assert.deepEqual([relay.client.reason, relay.client.classes.Door.size], [undefined, 6]);
});

test("the view is complete again once a level that was loaded has arrived", () => {
  const relay = new Relay(strict);
  const { client } = relay;
  const changes: [complete: boolean, doors: number][] = [];
  client.onViewChange((complete) => changes.push([complete, client.classes.Door.size]));
  relay.join();
  client.loadLevel("cellar");
  assert.deepEqual([client.complete, client.viewComplete], [true, false]);
  relay.run(2000);
  assert.deepEqual(changes, [
    [true, 3],
    [false, 3],
    [true, 6],
  ]);
});

test("large commands keep within the server's bytes a second, and large calls come back whole", () => {
  const relay = new Relay({ ...strict, bytes: 30_000 });
  const { Values } = relay.join().edit();
  const Data = Uint8Array.from(upTo(60_000));
  const echoes: unknown[] = [];
  relay.client.onCall("Echo", (args) => echoes.push([args.Model, args.Data]));
  const models = ["ant", "bee", "cat", "doe"];
  for (const Model of models) relay.client.send("Shout", { ...Values, Model, Data });
  relay.run(20_000, 30);
  assert.equal(relay.client.reason, undefined);
  assert.deepEqual(
    echoes,
    models.map((model) => [model, Data]),
  );
});

test("commands up to the one handled have run or never will, and none after it has", () => {
  const relay = new Relay({ loss: 0.2 });
  const { client, ran } = relay;
  const pawn = relay.join();
  const reliable: number[] = [];
  let N = 0;
  relay.run(5000, 60, () => {
    const handled = reliable.filter((number) => number <= pawn.state.Handled);
    assert.ok(handled.every((number) => ran.includes(number)));
    N++;
    if (N % 3 === 0) reliable.push(client.send("Feed", { N }, pawn));
    else client.send("Step", { N });
  });
  relay.run(3000);
  assert.deepEqual(
    ran,
    [...new Set(ran)].sort((a, b) => a - b),
  );
  assert.deepEqual(
    ran.filter((number) => number % 3 === 0),
    reliable,
  );
  assert.ok(ran.length > 2 * reliable.length, `only ${ran.length} ran`);
});

test("commands that were accepted before a close arrive, despite loss", () => {
  const relay = new Relay({ loss: 0.2 });
  const pawn = relay.join();
  for (const N of upTo(1500)) relay.client.send("Feed", { N }, pawn);
  relay.client.close();
  assert.deepEqual([relay.client.connected, relay.client.closing, pawn.present], [false, true, false]);
  relay.run(2500);
  assert.deepEqual([relay.ran, relay.client.closing], [upTo(1500), false]);
});

test("a subobject takes commands, and its calls fall between its enter and its leave despite loss", () => {
  const relay = new Relay({ loss: 0.3 });
  const { client } = relay;
  client.send("Feed", { N: 2 ** 31 }, relay.join());
  relay.run(3000);
  const { Gear: gears, Beast: beasts } = client.classes;
  const heard: string[] = [];
  gears.onEnter(({ state }) => heard.push(`enter ${state.Level}`));
  client.onCall("Clank", ({ N }, { state }) => heard.push(`clank ${N} on ${state.Level}`));
  gears.onLeave(({ state }) => heard.push(`leave ${state.Level}`));
  const [gear] = [...gears].filter(({ parent }) => parent === beasts.pawn);
  client.send("Oil", { N: 7 }, gear);
  relay.run(4000);
  assert.deepEqual(heard, ["enter 1", "clank 7 on 1", "clank 7 on 0", "leave 1", "leave 0"]);
});

test("a reliable call before a kick is heard before the end", () => {
  const relay = new Relay({ loss: 0.2 });
  const heard: string[] = [];
  relay.client.onCall("Echo", ({ Text }) => heard.push(Text));
  relay.client.onDisconnect(({ text }) => heard.push(text));
  relay.join();
  relay.client.send("Kick", {});
  relay.run(4000);
  assert.deepEqual(heard, ["farewell", "kicked: as asked"]);
});

for (const step of [-3_600_000, 3_600_000]) {
  test(`a clock that steps by ${step} ms harms nobody`, () => {
    const relay = new Relay(strict);
    const { client } = relay;
    const pawn = relay.join();
    const before = client.time;
    relay.clockError = step;
    let N = 0;
    relay.run(4000, 500, () => client.send("Feed", { N: N++ }, pawn));
    relay.run(500);
    assert.deepEqual([client.reason, relay.ran], [undefined, upTo(N)]);
    assert.ok(Math.abs(client.time - before - 4500) < 200, `the game's time moved by ${client.time - before}`);
  });
}

test("a refused level is unloaded, and the game hears of it", () => {
  const relay = new Relay();
  const refused: string[] = [];
  relay.client.onLevelRefused((level) => refused.push(level));
  const safe = relay.client.classes.Door.place({ name: "safe", level: "vault" }, {});
  for (const level of ["vault", "cellar"]) relay.client.loadLevel(level);
  assert.ok(safe.present);
  relay.run(1000);
  assert.deepEqual([refused, safe.present, relay.client.classes.Door.size], [["vault"], false, 6]);
});

test("both sides give a placed state of every kind of value the same checksum, whatever its secrets", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const relay = new Relay({ statues: 30 });
  const statues = relay.statues.map((values, i) =>
    relay.client.classes.Beast.place({ name: `statue${i}` }, { Values: withBigInts(values as ShoutArgs), Secret: 5 }),
  );
  relay.join();
  assert.deepEqual(
    statues.map(({ stale, state }) => [stale, state.Secret]),
    statues.map(() => [false, 0]),
  );
  assert.equal(warn.mock.callCount(), 0);
});

for (const flaw of ["state", "hinge", "class", "missing"]) {
  test(`the server's door wins over a copy with the flaw "${flaw}"`, (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    const relay = new Relay();
    const { Door: doors, Gear: gears } = relay.client.classes;
    relay.client.forgetLevel("cellar");
    placeDoor(relay.client, 1);
    const copy = flaw === "missing" ? undefined : placeDoor(relay.client, 3, flaw);
    relay.client.loadLevel("cellar");
    relay.run(2000);
    assert.deepEqual(
      [[...doors].map(({ state }) => state.Wear), [...gears].map(({ state }) => state.Level)],
      [Array(6).fill(Math.fround(0.2)), Array(6).fill(3)],
    );
    assert.equal(copy?.present ?? false, flaw === "state" || flaw === "hinge");
    assert.match(String(warn.mock.calls[0].arguments), /placed Door \d+, and this client did not, or not alike/);
  });
}
