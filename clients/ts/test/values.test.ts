import assert from "node:assert/strict";
import { test } from "node:test";
import { BitReader, Malformed } from "../src/bits/reader.ts";
import { BitWriter } from "../src/bits/writer.ts";
import type { Codecs, TypeDescription } from "../src/schema.ts";
import { compile } from "../src/values/compile.ts";
import { Layout } from "../src/values/layout.ts";
import { copy } from "../src/values/plain.ts";

const read = (type: TypeDescription, { data }: BitWriter) => compile(type, "", {}).read(new BitReader(data), undefined);

test("numbers of every width come back at every offset", () => {
  for (let width = 1; width <= 64; width++) {
    const value = (1n << BigInt(width)) - 1n - (width > 1 ? 1n : 0n);
    const reader = new BitReader(
      new BitWriter()
        .bits(0, width % 8)
        .bits(value, width)
        .uvar(value).data,
    );
    assert.deepEqual(
      [reader.bits(width % 8), reader.big(width), reader.bigUvar(), reader.done],
      [0, value, value, true],
    );
    assert.throws(() => reader.bits(8), Malformed);
  }
});

test("a length that the data cannot hold is refused before anything is made", () => {
  const limit = 2 ** 28 - 1;
  const huge = new BitWriter().uvar(limit);
  assert.throws(() => read({ kind: "bytes", limit }, huge), Malformed);
  assert.throws(() => read({ kind: "slice", limit, elem: { kind: "bool" } }, huge), /more elements than bits/);
});

test("elements that take no bits cannot multiply through nesting", () => {
  const limit = 2 ** 20;
  const writer = new BitWriter().uvar(200);
  for (let i = 0; i < 200; i++) writer.uvar(60_000);
  const type = { kind: "slice", limit, elem: { kind: "slice", limit, elem: { kind: "struct" } } };
  assert.throws(() => read(type, writer), /more elements than bits/);
});

test("a number outside its range is malformed", () => {
  assert.throws(() => read({ kind: "int", bits: 7, min: "0", max: "100" }, new BitWriter().bits(101, 7)), Malformed);
  assert.throws(() => read({ kind: "float", bits: 32 }, new BitWriter().bits(0x7fc00000, 32)), Malformed);
  assert.throws(() => read({ kind: "position", length: 2 }, new BitWriter().svar(2 ** 31).svar(0)), Malformed);
});

function write(type: TypeDescription, value: unknown): BitWriter {
  const writer = new BitWriter();
  compile(type, "", {}).write(writer, value);
  return writer;
}

/** Returns numbers from 0 up to 1, the same in every run. */
function seeded(): () => number {
  let state = 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

test("a received value that is written back is no change", () => {
  const random = seeded();
  const anyFloat = (step: number, most: number) => (2 * random() - 1) * step * 2 ** Math.floor(most * random());
  const anyQuat = () => {
    const noise = 2 ** -Math.floor(30 * random());
    return [0, 0, 0, 0].map(() => Math.floor(3 * random()) - 1 + noise * (random() - 0.5));
  };
  const check = (type: TypeDescription, draw: () => unknown) => {
    for (let i = 0; i < 500; i++) {
      const sent = write(type, draw());
      assert.deepEqual(write(type, read(type, sent)).data, sent.data, JSON.stringify(type));
    }
  };
  for (const float of [32, 64]) {
    check({ kind: "float", bits: float, float }, () => anyFloat(1e-20, 150));
    for (const bits of [4, 10, 20]) check({ kind: "quat", bits, float, length: 4 }, anyQuat);
    for (const bits of [8, 23, 24, 32]) {
      for (const degrees of [false, true]) check({ kind: "angle", bits, float, degrees }, () => anyFloat(1e-8, 36));
    }
    for (const step of [0.01, 0.3, 7]) {
      const range = { signed: true, min: `${-(2 ** 50)}`, max: `${2 ** 50}` };
      check({ kind: "stepped", step, float, ...range }, () => anyFloat(step, 50));
      check({ kind: "position", step, float, length: 2 }, () => [anyFloat(step, 31), anyFloat(step, 31)]);
    }
  }
});

test("a received time keeps its zone and nanoseconds until it is set", () => {
  const type = { kind: "time", limit: 16 };
  const sent = new BitWriter().bytes(Uint8Array.of(1, 0, 0, 0, 14, 224, 0, 0, 0, 0, 0, 0, 7, 0, 60));
  const date = copy(read(type, sent) as Date);
  assert.deepEqual(write(type, date).data, sent.data);
  date.setTime(5);
  assert.deepEqual(read(type, write(type, date)), new Date(5));
});

test("a custom type's zero is the one that the schema gives, unless its codec has its own", () => {
  const type = { kind: "custom", codec: "replica", limit: 16, zero: "AQID" };
  const zeroWith = (codecs: Codecs) => compile(type, "Colour", codecs).zero();
  assert.deepEqual(zeroWith({}), Uint8Array.of(1, 2, 3));
  assert.equal(zeroWith({ Colour: { decode: (bytes) => bytes.join() } }), "1,2,3");
  assert.equal(zeroWith({ Colour: { decode: (bytes) => bytes.join(), zero: () => "black" } }), "black");
});

test("a time that the server could never encode is zero", () => {
  const type = { kind: "time", limit: 16 };
  assert.deepEqual(read(type, new BitWriter().uvar(0)), compile(type, "", {}).zero());
  assert.throws(() => read(type, new BitWriter().bytes(Uint8Array.of(9))), Malformed);
});

const uint = (bits: number) => ({ kind: "int", bits, min: "0", max: `${2 ** bits - 1}` });
const sliceOf = (elem: TypeDescription) => ({ kind: "slice", limit: 2 ** 20, elem });
const fieldsOf = (types: Record<string, TypeDescription>) =>
  Object.entries(types).map(([name, type]) => ({ name, type }));

// The Go package's tests have the same command and the same length.
test("a command is padded to its weight, or refused if that is too much", () => {
  const item = { kind: "struct", fields: fieldsOf({ Kind: uint(16), Count: uint(16) }) };
  const bulk = { ...sliceOf({ kind: "struct", fields: fieldsOf({ On: { kind: "bool" } }) }), weight: 1025 };
  const fields = fieldsOf({
    Slots: sliceOf({ kind: "optional", elem: item }),
    Notes: { kind: "map", limit: 9, key: uint(8), elem: { kind: "string", limit: 9 } },
    Flags: sliceOf({ kind: "array", length: 3, elem: { kind: "bool" } }),
    Levels: sliceOf(uint(1)),
    Bulk: bulk,
  });
  const layout = new Layout("Order", fields, {});
  const order = {
    Slots: [{ Kind: 0, Count: 0 }, ...Array(99).fill(null)],
    Notes: new Map([[1, "a"]]),
    Flags: Array(10).fill([false, false, false]),
    Levels: Array(50).fill(0),
    Bulk: Array(2).fill({ On: false }),
  };
  const data = layout.write(order);
  assert.equal(data.length, Math.ceil((5 * 32 + 100 * 16 + 16 + 5 * 56 + 10 * 3 + 50 * 2 + 2 * 1025 - 512) / 8));
  assert.deepEqual(layout.read(data), order);
  assert.throws(() => layout.write({ ...order, Slots: Array(200_000).fill(null) }), /Order: .* several commands/);
});

test("keys that would arrive as one are refused", () => {
  const type = { kind: "map", limit: 9, key: { kind: "string", limit: 9 }, elem: { kind: "bool" } };
  const keyed = (...keys: string[]) => new Map(keys.map((key) => [key, true]));
  assert.throws(() => write(type, keyed("\ud800", "\ud801")), /two keys are the same/);
  assert.deepEqual(read(type, write(type, keyed("😀", "😁"))), keyed("😀", "😁"));
});
