// Makes requests of a Go server, on a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { RequestError } from "@repgraph/client";
import { Relay } from "./relay.ts";

test("each request resolves to its own reply, small or large, despite loss", async () => {
  const relay = new Relay({ loss: 0.1 });
  const { client } = relay;
  const pawn = relay.join();
  const sizes = [3, 40_000, 4];
  const haggled = Promise.all(sizes.map((N) => client.request("Haggle", { N })));
  const weighed = client.request("Weigh", {}, pawn);
  relay.run(3000);
  assert.deepEqual(
    (await haggled).map(({ Model, Data }) => [Model, Data.length]),
    sizes.map((N) => [`model${N}`, N]),
  );
  assert.deepEqual(await weighed, { N: pawn.id });
});

test("a request with no reply rejects with the cause", async () => {
  const relay = new Relay({ statues: 1 });
  const { client } = relay;
  relay.join();
  const [statue] = [...client.classes.Beast].filter(({ owned }) => !owned);
  const checks = [
    assert.rejects(client.request("Haggle", { N: 0 }), { code: "timed out" }),
    assert.rejects(client.request("Haggle", { N: 1 }), { code: "refused", text: "trop peu 😀" }),
    assert.rejects(client.request("Haggle", { N: 2 }), { code: "failed", message: "Haggle: failed" }),
    assert.rejects(client.request("Weigh", {}, statue), { code: "not owner" }),
    assert.rejects(client.request("Haggle", { N: -1 }), RangeError),
  ];
  relay.run(3100);
  await Promise.all(checks);
});

test("waiting requests are bounded, and end with their connection", async () => {
  const relay = new Relay();
  const { client } = relay;
  relay.join();
  const outcomes = Array.from({ length: 1025 }, () => client.request("Haggle", { N: 0 }).catch((error) => error));
  client.close();
  outcomes.push(client.request("Haggle", { N: 3 }).catch((error) => error));
  const causes = (await Promise.all(outcomes)).map(
    (error) => error instanceof RequestError && `${error.code}, ${error.reason?.code}`,
  );
  assert.deepEqual(causes, [...Array(1024).fill("disconnected, left"), "busy, undefined", "disconnected, left"]);
});
