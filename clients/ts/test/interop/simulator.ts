// Gives the client the packets of each recording from checks/sim, and checks its events against the Go client's.
import assert from "node:assert/strict";
import { Client, type ClientEvent, type Codec, type SchemaDescription } from "@repgraph/client";
import { player } from "../playback.ts";
import { load } from "./trace.ts";

interface Recording {
  seed: number;
  schema: SchemaDescription;
  frames: {
    time: number;
    connects?: boolean;
    closes?: boolean;
    drops?: boolean;
    packets?: string[];
    events?: object[];
  }[];
}

const raw: Codec<Uint8Array> = { decode: (bytes) => bytes };
const codecs = {
  "Crate.Route": {
    ...raw,
    applyDelta: (old: Uint8Array, delta: Uint8Array) =>
      Uint8Array.of(...old.subarray(0, delta[0]), ...delta.subarray(2)),
  },
  "Crate.Made": raw,
};

/** Returns a value as Go's JSON has it. That gives a 32-bit float by its shortest digits, so those are taken if they fit. */
function asJson(value: unknown, recorded: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "number") return value === Math.fround(recorded as number) ? recorded : value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (typeof value !== "object" || value === null) return value;
  const part = (key: string | number) => (recorded as Record<string, unknown> | undefined)?.[key];
  if (Array.isArray(value)) return value.map((item, i) => asJson(item, part(i)));
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [key, asJson(item, part(key))]));
}

function summary(event: ClientEvent): object {
  const replica = "replica" in event ? event.replica : undefined;
  const parts = {
    kind: event.type,
    id: replica?.id,
    class: replica?.className,
    parent: replica?.parent?.id,
    owned: replica?.owned,
    carrier: replica?.carrier?.id,
    world: replica?.rides && replica.worldPosition().map((axis) => Math.round(axis * 1000 + 0.137) || 0),
    state: replica?.state,
    reason: event.type === "leave" && event.reason,
    ...(event.type === "call" && { call: event.name, args: event.args }),
  };
  return Object.fromEntries(Object.entries(parts).filter(([, part]) => part));
}

const paths = process.argv.slice(2);
const counts: Record<string, number> = {};
for (const path of paths) {
  const { seed, schema: description, frames } = load<Recording>(path);
  let now = 0;
  const client = new Client({ description, codecs }, { now: () => now, timeout: Infinity });
  const play = player(client);
  const events: ClientEvent[] = [];
  client.onEvent((event) => events.push(event));
  for (const { time, connects = false, closes = false, drops = false, packets = [], events: recorded = [] } of frames) {
    now = time / 1000;
    play({ connect: connects, packets, closed: closes, dropped: drops });
    for (const { type } of events) counts[type] = (counts[type] ?? 0) + 1;
    try {
      assert.deepEqual(asJson(events.splice(0).map(summary), recorded), recorded);
    } catch (error) {
      console.error(`seed ${seed}, at ${now} ms:`, client.reason ?? "");
      throw error;
    }
  }
}

console.log({ runs: paths.length, ...counts });
for (const kind of ["enter", "change", "leave", "call", "away", "back"])
  assert.ok(counts[kind], `no run had a "${kind}" to compare`);
