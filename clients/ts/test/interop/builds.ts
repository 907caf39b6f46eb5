// Plays on a Go server with clients whose schemas differ from its own, on a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, type Fault, type SchemaDescription, ServerLacksError } from "@repgraph/client";
import { schema } from "../zoo.ts";
import { Relay } from "./relay.ts";

const byte = { kind: "int", bits: 8, min: "0", max: "255" };
const [giveGear, board] = [2 ** 31, 2 ** 31 + 1];

function named<T extends { name: string }>(list: readonly T[], name: string): T {
  const found = list.find((item) => item.name === name);
  assert.ok(found, name);
  return found;
}

function otherBuild(edit: (description: SchemaDescription) => void, loss = 0) {
  const description = { ...structuredClone(schema.description), hash: "0".repeat(32) };
  edit(description);
  const relay = new Relay({ loss }, (options) => new Client({ ...schema, description }, options));
  const faults: Fault[] = [];
  relay.client.onFault((fault) => faults.push(fault));
  return { relay, client: relay.client, faults };
}

function dropClass(description: SchemaDescription, name: string): void {
  description.classes = description.classes.filter((item) => item.name !== name);
  description.calls = description.calls.filter((call) => call.class !== name);
}

test("fields and arguments match by name, and what one side lacks takes its default", () => {
  const { relay, client, faults } = otherBuild(({ classes, calls }) => {
    const beast = named(classes, "Beast");
    beast.fields = [...beast.fields.filter(({ name }) => name !== "Yaw").reverse(), { name: "Luck", type: byte }];
    delete beast.defaults;
    named(calls, "Feed").fields.unshift({ name: "Loud", type: { kind: "bool" } });
  }, 0.2);
  const pawn = relay.join();
  client.send("Feed", { N: 5, Loud: true } as never, pawn);
  relay.run(3000);
  assert.deepEqual([relay.ran, faults], [[5], []]);
  const { Handled, Luck, Yaw } = pawn.state as Record<string, unknown>;
  assert.deepEqual([Handled, Luck, Yaw], [1, 0, undefined]);
});

test("a request from before the welcome is answered, and a command that the server lacks is an error", async () => {
  const { relay, client } = otherBuild(({ calls }) => {
    named(calls, "Haggle").fields[0].type = byte;
    calls.unshift({ name: "Dance", command: true, fields: [] });
  });
  const haggled = client.request("Haggle", { N: 3 });
  relay.join();
  assert.throws(() => client.send("Dance" as "Kick", {}), ServerLacksError);
  relay.run(1000);
  assert.equal((await haggled).Model, "model3");
});

test("calls on subobjects cross builds, and one that the client lacks is skipped", () => {
  for (const lacks of [false, true]) {
    const { relay, client } = otherBuild((description) => {
      named(description.classes, "Gear").fields.reverse();
      named(description.calls, "Oil").fields[0].type = byte;
      named(description.calls, "Clank").name = lacks ? "Clink" : "Clank";
    });
    const pawn = relay.join();
    client.send("Feed", { N: giveGear }, pawn);
    relay.run(1000);
    const heard: number[] = [];
    client.onEvent((event) => event.type === "call" && heard.push((event.args as { N: number }).N));
    const [gear] = [...client.classes.Gear].filter(({ parent }) => parent === pawn);
    client.send("Oil", { N: 7 }, gear);
    relay.run(1000);
    assert.deepEqual([heard, pawn.subobjects, client.reason], [lacks ? [] : [7, 7], [], undefined]);
  }
});

test("a rider is found in the world, though the client lacks its carrier's class", () => {
  const { relay, client } = otherBuild((description) => dropClass(description, "Door"));
  const pawn = relay.join();
  client.send("Feed", { N: board }, pawn);
  relay.run(1000);
  assert.deepEqual([pawn.rides, pawn.carrier, pawn.worldPosition()], [true, undefined, [3, 4, 0]]);
  assert.equal(client.stats.replicas, 1);
});

test("a server whose build is too old is refused", () => {
  const { relay, client } = otherBuild((description) => Object.assign(description, { build: 3, oldest: 2 }));
  relay.run(1000);
  assert.equal(client.reason?.code, "incompatible");
  assert.match(client.reason?.text ?? "", /build 3 plays with none older than 2/);
});

test("a command arrives though the client leaves before the welcome", () => {
  const { relay, client } = otherBuild(({ calls }) => Object.assign(named(calls, "Step"), { reliable: true }));
  client.send("Step", { N: 7 });
  client.close();
  relay.run(1000);
  assert.deepEqual([relay.ran, client.closing], [[7], false]);
});
