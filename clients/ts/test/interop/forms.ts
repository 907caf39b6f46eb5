// Watches the decoder from within, to learn which forms of update a test has reached.
import type { BitReader } from "../../src/bits/reader.ts";
import { Decoder } from "../../src/replica/decoder.ts";
import { ArrayEdits } from "../../src/values/collection.ts";
import { type Field, Form } from "../../src/values/field.ts";
import { FieldGroup } from "../../src/values/fieldgroup.ts";
import { Mirror } from "../../src/values/mirror.ts";
import { Move, type Widths } from "../../src/values/motion.ts";
import { turnOf } from "../../src/values/numbers.ts";
import type { Patch } from "../../src/values/patch.ts";

/** Each is a subject, a colon and a form. */
export const seen = new Set<string>();

/** Has a method, which may be private, run within a function that is given the call and its arguments. */
function spy<T extends object, Args extends unknown[], Result>(
  prototype: T,
  name: string,
  around: (self: T, call: () => Result, ...args: Args) => Result,
): void {
  const method = Reflect.get(prototype, name) as (...args: Args) => Result;
  Reflect.set(prototype, name, function (this: T, ...args: Args) {
    return around(this, () => method.apply(this, args), ...args);
  });
}

export function spyOnUpdates(): void {
  spy(Decoder.prototype, "readRun", noteGaps);
  spy(FieldGroup.prototype, "readSet", noteSet);
  spy(Mirror.prototype, "update", noteFields);
}

function noteGaps(decoder: Decoder, read: () => void, _: BitReader, count: number): void {
  read();
  const run = decoder.records.slice(decoder.count - count, decoder.count);
  for (let i = 1; i < count; i++) {
    seen.add(`run: gap of ${(run[i].channel - run[i - 1].channel).toString(2).length} digits`);
  }
}

function noteSet(group: FieldGroup, read: () => readonly Field[]): readonly Field[] {
  const fields = read();
  if (fields === Reflect.get(group, "usual")) seen.add("group: usual fields");
  else seen.add(fields === Reflect.get(group, "position") ? "group: position" : "group: mask");
  return fields;
}

/** The fields that each object has been sent since its last open began. */
const sentTo = new WeakMap<Mirror, Set<Field>>();

function noteFields(mirror: Mirror, apply: () => void, patch: Patch): void {
  const fields = patch.fields.slice(0, patch.count);
  const before = fields.map((field) => field.get(mirror.received));
  apply();
  if (patch.open) {
    sentTo.set(mirror, new Set(fields));
    return;
  }
  for (const [i, field] of fields.entries()) {
    const note = (form: string | number) => seen.add(`${Reflect.get(mirror, "layout").name}.${field.name}: ${form}`);
    const value = patch.values[i];
    if (value instanceof Move && value.widths) {
      for (const form of formsOf(field, value.widths)) note(form);
      if (!sentTo.get(mirror)?.has(field)) note("move from the baseline");
      if (wraps(field, before[i], field.get(mirror.received))) note("wrap");
    } else {
      note(value instanceof ArrayEdits ? "by element" : "whole");
    }
    sentTo.get(mirror)?.add(field);
  }
}

function formsOf({ form, description }: Field, { x, y, z }: Widths): (string | number)[] {
  if (form === Form.rotation || description.length !== 3) return [x];
  if (y === z) return [x, "same widths"];
  const height = Math.min(y, z);
  return [x, `${y < z ? "y" : "z"} has ${height === 0 ? "no bits" : `${x - height} narrower`}`];
}

function wraps({ description }: Field, from: unknown, to: unknown): boolean {
  return description.kind === "angle" && Math.abs(Number(to) - Number(from)) > turnOf(description) / 2;
}
