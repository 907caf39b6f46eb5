import type { BitReader } from "../bits/reader.ts";
import { Misfit } from "../reporter.ts";
import { ArrayEdits, Edits } from "./collection.ts";
import type { ArrayType, CollectionType } from "./containers.ts";
import { type Field, Form } from "./field.ts";
import { readMask } from "./fieldgroup.ts";
import type { Layout } from "./layout.ts";
import { type Height, type MotionType, Move } from "./motion.ts";
import type { Names } from "./type.ts";

const maxDeltas = 16;

/** A field whose `update` is `deltas`: its whole value, or the deltas that lead to it. */
export class Versioned {
  constructor(
    readonly version: number,
    readonly whole: unknown,
    readonly deltas?: Uint8Array[],
  ) {}
}

/**
 * An open or an update, parsed and checked but not yet applied. Patches are reused, so that a usual update
 * allocates next to nothing.
 */
export class Patch {
  open = false;
  /** How many of `fields` and `values` are this patch's. */
  count = 0;
  readonly fields: Field[] = [];
  readonly values: unknown[] = [];
  zeroed: readonly Field[] = [];
  /** The fields whose codecs have thrown, in parsing or applying it. */
  faults: { field: Field; error: unknown }[] | undefined = undefined;
  /** For reuse, by the place in `values`. */
  private readonly moves: Move[] = [];

  readOpen(reader: BitReader, { fields }: Pick<Layout, "fields">, names: Names): void {
    this.begin(true);
    this.zeroed = reader.bool() ? readMask(reader, fields) : [];
    for (const field of readMask(reader, fields)) this.add(reader, field, this.readWhole(reader, field, names));
  }

  readUpdate(reader: BitReader, { groups }: Pick<Layout, "groups">, names: Names, height: Height): void {
    this.begin(false);
    for (const group of groups) {
      for (const field of group.readSet(reader)) this.add(reader, field, this.readChange(reader, field, names, height));
    }
  }

  /** Reads each field whole, from a stream without symbols. */
  readAll(reader: BitReader, fields: readonly Field[]): void {
    this.begin(true);
    for (const field of fields) {
      this.add(reader, field, field.isMotion ? this.readMotion(reader, field) : field.type.read(reader, undefined));
    }
  }

  blame(field: Field, error: unknown): void {
    this.faults ??= [];
    this.faults.push({ field, error });
  }

  private begin(open: boolean): void {
    this.open = open;
    this.count = 0;
    this.faults = undefined;
  }

  /** Adds the field that was just read, unless its codec threw. */
  private add(reader: BitReader, field: Field, value: unknown): void {
    const thrown = reader.takeThrown();
    if (thrown) this.blame(field, thrown.error);
    // A collection or an array stays in, with a zero for the bad value, since later updates build on its other elements.
    const byElement = field.form === Form.elements || field.form === Form.array;
    if (thrown && !byElement && !(thrown.error instanceof Misfit)) return;
    this.fields[this.count] = field;
    this.values[this.count] = value;
    this.count++;
  }

  private nextMove(): Move {
    this.moves[this.count] ??= new Move();
    return this.moves[this.count];
  }

  private readWhole(reader: BitReader, field: Field, names: Names): unknown {
    const { form, type } = field;
    if (form === Form.deltas) return new Versioned(reader.uvar(), type.read(reader, names));
    return field.isMotion ? this.readMotion(reader, field) : type.read(reader, names);
  }

  private readMotion(reader: BitReader, { type }: Field): Move {
    const move = this.nextMove();
    move.readWhole(reader, type as MotionType);
    return move;
  }

  private readChange(reader: BitReader, field: Field, names: Names, height: Height): unknown {
    const { form, type } = field;
    if (field.isMotion) {
      const move = this.nextMove();
      move.read(reader, type as MotionType, height);
      return move;
    }
    const partial = form !== Form.whole && reader.bool();
    if (!partial) return this.readWhole(reader, field, names);
    if (form === Form.array) return ArrayEdits.read(reader, type as ArrayType, names);
    if (form === Form.elements) return Edits.read(reader, type as CollectionType<unknown>, names);
    const version = reader.uvar();
    const { limit = 0 } = field.description;
    const deltas = Array.from({ length: reader.count(maxDeltas) }, () => reader.bytes(limit));
    return new Versioned(version, undefined, deltas);
  }
}
