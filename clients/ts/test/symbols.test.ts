import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, type SchemaDescription } from "@repgraph/client";
import { BitWriter } from "../src/bits/writer.ts";
import { FromServer, startMessage } from "../src/replica/messages.ts";
import { RecordKind } from "../src/replica/records.ts";
import { FakeServer, startRecord, utf8 } from "./server.ts";

const description: SchemaDescription = {
  hash: "0".repeat(32),
  name: "range",
  classes: [],
  calls: [{ name: "Fire", fields: [{ name: "Model", type: { kind: "name", limit: 99 } }] }],
};

const symbol = 5;
const define = (w: BitWriter, text: string) => w.uvar(symbol).bool(false).bytes(utf8(text));
const withDefinition = (w: BitWriter, text: string) => define(w.bits(RecordKind.symbol, 3), text);
const fire = (w: BitWriter) =>
  startRecord(w, RecordKind.call, 0)
    .uvar(0)
    .bytes(new BitWriter().uvar(symbol + 1).data);

function setUp() {
  const client = new Client({ description });
  const server = new FakeServer();
  const fired: unknown[] = [];
  client.onFault((fault) => assert.fail(fault));
  client.onCall("Fire", (args) => fired.push(...Object.values(args)));
  client.attach(server);
  server.welcome();
  return { client, server, fired };
}

test("a new name comes with the payload that needs it, and lasts no longer", () => {
  const { client, server, fired } = setUp();
  server.update((w) => fire(withDefinition(w, "rocket")));
  server.update(fire);
  client.receive();
  assert.deepEqual([fired, client.stats.malformed], [["rocket"], 1]);
});

test("a forgotten symbol can stand for another name, and late packets that used it are dropped", () => {
  const { client, server, fired } = setUp();
  server.message(define(startMessage(FromServer.symbol), "rocket"));
  server.update(fire);
  server.message(startMessage(FromServer.forget).uvar(2).uvar(2).uvar(3).uvar(2));
  server.message(define(startMessage(FromServer.symbol), "arrow"));
  server.update(fire);
  server.update(fire);
  client.receive();
  assert.deepEqual([fired, client.connected], [["rocket", "arrow"], true]);
});

test("a call in a fragmented message uses its own definitions, however late it comes", () => {
  const { client, server, fired } = setUp();
  server.message(startMessage(FromServer.forget).uvar(100).uvar(0));
  server.message(define(startMessage(FromServer.symbol), "arrow"));
  server.largeRecord((w) => fire(withDefinition(w, "rocket")));
  client.receive();
  assert.deepEqual(fired, ["rocket"]);
});
