import { type BitReader, Malformed } from "../bits/reader.ts";
import { Edits } from "./collection.ts";
import type { CollectionType } from "./containers.ts";
import { type Field, Form } from "./field.ts";
import type { Layout } from "./layout.ts";
import type { Names } from "./type.ts";
import type { Point, Position } from "./vectors.ts";

/** The bits for each axis of a position, by code. With 0 it is whole. */
const widths = [4, 5, 6, 7, 8, 10, 13, 0];
const maxDeltas = 16;

/** A field whose `update` is `deltas`: its whole value, or the deltas that lead to it. */
export interface Versioned {
  version: number;
  whole?: unknown;
  deltas?: Uint8Array[];
}

/**
 * An open or an update, parsed and checked but not yet applied. Patches are reused, so that a usual update
 * allocates next to nothing. As a point, it is the position's low bits.
 */
export class Patch implements Point {
  open = false;
  /** How many of `fields` and `values` are this patch's. */
  count = 0;
  readonly fields: number[] = [];
  readonly values: unknown[] = [];
  zeroed: readonly number[] = [];
  width = 0;
  x = 0;
  y = 0;
  z = 0;
  /** The fields whose codecs have thrown, in parsing or applying it. */
  faults: { field: Field; error: unknown }[] | undefined = undefined;

  read(reader: BitReader, layout: Layout, open: boolean, names: Names): void {
    const { fields } = layout;
    this.open = open;
    if (open) {
      const zeroed: number[] = [];
      if (reader.bool()) readMask(reader, fields.length, zeroed);
      this.zeroed = zeroed;
    }
    this.faults = undefined;
    const sent = readMask(reader, fields.length, this.fields);
    this.count = 0;
    for (let i = 0; i < sent; i++) {
      const field = fields[this.fields[i]];
      const value = this.readField(reader, field, names);
      const thrown = reader.takeThrown();
      if (thrown) this.blame(field, thrown.error);
      // A collection stays in, with a zero for the bad value, since later updates build on its other elements.
      if (thrown && field.form !== Form.elements) continue;
      this.fields[this.count] = field.index;
      this.values[this.count] = value;
      this.count++;
    }
  }

  blame(field: Field, error: unknown): void {
    this.faults ??= [];
    this.faults.push({ field, error });
  }

  private readField(reader: BitReader, { form, type, description }: Field, names: Names): unknown {
    if (form === Form.position) {
      this.width = this.open ? 0 : widths[reader.bits(3)];
      return (type as Position).readPoint(reader, this.width, this);
    }
    if (form === Form.whole) return type.read(reader, names);
    const partial = !this.open && reader.bool();
    if (form === Form.elements)
      return partial ? Edits.read(reader, type as CollectionType<unknown>, names) : type.read(reader, names);
    const version = reader.uvar();
    if (!partial) return { version, whole: type.read(reader, names) } satisfies Versioned;
    const deltas = Array.from({ length: reader.count(maxDeltas) }, () => reader.bytes(description.limit ?? 0));
    return { version, deltas } satisfies Versioned;
  }
}

/** Writes the indexes in a mask of `size` fields to `out`, and returns how many there are. */
function readMask(reader: BitReader, size: number, out: number[]): number {
  let count = 0;
  if (size <= 8 || reader.bool()) {
    for (let first = 0; first < size; first += 24) {
      for (let bits = reader.bits(Math.min(size - first, 24)); bits !== 0; bits &= bits - 1) {
        out[count++] = first + 31 - Math.clz32(bits & -bits);
      }
    }
    return count;
  }
  while (reader.bool()) {
    const index = reader.bits(32 - Math.clz32(size - 1));
    if (index >= size || (count > 0 && index <= out[count - 1])) throw new Malformed("a mask is out of order");
    out[count++] = index;
  }
  return count;
}
