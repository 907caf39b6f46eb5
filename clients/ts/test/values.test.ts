import assert from "node:assert/strict";
import { test } from "node:test";
import { BitReader, Malformed } from "../src/bits/reader.ts";
import { BitWriter } from "../src/bits/writer.ts";
import type { TypeDescription } from "../src/schema.ts";
import { compile } from "../src/values/compile.ts";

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
