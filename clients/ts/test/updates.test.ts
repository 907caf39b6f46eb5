import assert from "node:assert/strict";
import { test } from "node:test";
import { BitReader, Malformed } from "../src/bits/reader.ts";
import { BitWriter } from "../src/bits/writer.ts";
import { RecordKind } from "../src/replica/records.ts";
import type { TypeDescription } from "../src/schema.ts";
import { Layout } from "../src/values/layout.ts";
import { Mirror } from "../src/values/mirror.ts";
import { Patch } from "../src/values/patch.ts";
import { doorId, joined, startRecord } from "./server.ts";

const names = { text: () => "" };

/** Opens an object whose fields are all left out, and returns a function that updates it and gives its state. */
function opened(types: Record<string, TypeDescription>, baseline: Record<string, unknown>) {
  const fields = Object.entries(types).map(([name, type]) => ({ name, type }));
  const layout = new Layout("Thing", fields, {});
  const mirror = new Mirror(layout, layout.zero());
  const patch = new Patch();
  patch.readOpen(new BitReader(new Uint8Array(2)), layout, names);
  mirror.open(patch, baseline, undefined);
  return (write: (w: BitWriter) => BitWriter) => {
    patch.readUpdate(new BitReader(write(new BitWriter()).data), layout, names, 2);
    mirror.update(patch, undefined);
    return mirror.state;
  };
}

const usual = (w: BitWriter) => w.bool(true);
const pair = (min: number, max: number) => ({
  kind: "vector",
  length: 2,
  elem: { kind: "stepped", step: 1, signed: true, min: `${min}`, max: `${max}` },
});

test("the update in the protocol's example gives its state", () => {
  const Pos = { kind: "position", step: 0.01, float: 64, length: 3 };
  const Yaw = { kind: "angle", bits: 8, float: 32 };
  const Health = { kind: "int", bits: 16, min: "0", max: "65535" };
  const update = opened({ Pos, Yaw, Health }, { Pos: [10, -1, 0], Yaw: 0, Health: 100 });
  assert.deepEqual(
    update((w) => usual(w).bits(3, 3).bits(3, 2).bits(36, 7).bits(28, 7).bits(0, 1).bits(12, 5)),
    { Pos: [10.6, -1, 0], Yaw: Math.fround((12 / 128) * Math.PI), Health: 100 },
  );
});

test("a vector moves exactly at the ends of its range, and is held within them", () => {
  const most = 2 ** 50;
  const update = opened({ V: pair(-most, most) }, { V: [most - 2, 2 - most] });
  assert.deepEqual(update((w) => usual(w).bits(0, 3).bits(15, 4).bits(1, 4)).V, [most - 1, 1 - most]);
  assert.deepEqual(update((w) => usual(w).bits(0, 3).bits(3, 4).bits(13, 4)).V, [most, -most]);
  assert.throws(
    () =>
      update((w) =>
        usual(w)
          .bits(7, 3)
          .svar(most + 1)
          .svar(0),
      ),
    Malformed,
  );
});

test("a position wraps at 32 bits", () => {
  const update = opened({ P: { kind: "position", step: 1, length: 2 } }, { P: [2 ** 31 - 1, 0] });
  assert.deepEqual(update((w) => usual(w).bits(0, 3).bits(1, 4).bits(15, 4)).P, [1 - 2 ** 31, -1]);
});

test("an angle of 32 bits wraps both ways, and one whose move has no bits stays", () => {
  const degrees = (bits: number) => ({ kind: "angle", bits, degrees: true, float: 64 });
  const update = opened({ Fine: degrees(32), Rough: degrees(2) }, { Fine: 0, Rough: 270 });
  const turnTo = (low: number) => update((w) => usual(w).bits(2, 2).bits(low, 30).bits(0, 1));
  assert.deepEqual(turnTo(3 * 2 ** 28), { Fine: 337.5, Rough: 270 });
  assert.deepEqual(turnTo(2 ** 27), { Fine: 11.25, Rough: 270 });
});

test("an array's elements must come in rising order, and lie within it", () => {
  const update = opened({ A: { kind: "array", length: 3, elem: { kind: "bool" } } }, { A: [false, true, false] });
  const set = (...indexes: number[]) =>
    update((w) => {
      w.bits(1, 1).bool(true);
      for (const index of indexes) w.bool(true).bits(index, 2).bool(true);
      return w.bool(false);
    });
  for (const indexes of [[3], [1, 1], [2, 0]]) assert.throws(() => set(...indexes), Malformed);
  assert.deepEqual(set(2).A, [false, true, true]);
});

/** Writes a gap, and a move of a door to x = 0.25. */
function hop(w: BitWriter, gap: number): BitWriter {
  const digits = 31 - Math.clz32(gap);
  w.bits(2 ** digits, digits + 1).bits(gap - 2 ** digits, digits);
  return usual(w).bits(0, 3).bits(1, 4).bits(0, 4);
}

for (const [flaw, write] of Object.entries<(w: BitWriter) => unknown>({
  "is sound": (w) => hop(hop(startRecord(w, RecordKind.run, 2), 1), 14),
  "is empty": (w) => startRecord(w, RecordKind.run, 0),
  "ends too soon": (w) => hop(startRecord(w, RecordKind.run, 2), 1),
  "goes past the last channel": (w) => hop(hop(startRecord(w, RecordKind.run, 2), 15), 2),
  "has a gap of endless zeros": (w) => hop(startRecord(w, RecordKind.run, 2), 1).bits(0, 64),
  "has a channel that was never opened": (w) => hop(hop(startRecord(w, RecordKind.run, 2), 1), 1),
})) {
  const sound = flaw === "is sound";
  test(`a run that ${flaw} is ${sound ? "applied" : "dropped whole"}`, (t) => {
    t.mock.method(console, "warn", () => {});
    const { client, server, doors } = joined();
    for (const channel of [1, 15]) server.openDoor({ channel, id: channel * doorId });
    server.update(write);
    client.receive();
    const xs = [1, 15].map((channel) => doors.get(channel * doorId)?.state.Pos[0]);
    assert.deepEqual([xs, client.stats.malformed], sound ? [[0.25, 0.25], 0] : [[0, 0], 1]);
  });
}

test("a run in a fragmented message ends the link", () => {
  const { client, server } = joined();
  server.openDoor();
  server.largeRecord((w) => hop(startRecord(w, RecordKind.run, 1), 1));
  client.receive();
  assert.match(client.reason?.text ?? "", /not one actor's state/);
});
