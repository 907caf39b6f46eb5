import { BitReader } from "../bits/reader.ts";
import type { FieldDescription, TypeDescription } from "../schema.ts";
import { ArrayEdits, type Collection, Edits } from "../values/collection.ts";
import { compile } from "../values/compile.ts";
import type { CollectionType } from "../values/containers.ts";
import { Field, Form } from "../values/field.ts";
import { type FieldGroup, groupFields } from "../values/fieldgroup.ts";
import type { Changes, Mirror } from "../values/mirror.ts";
import { type MotionType, type Move, Steps } from "../values/motion.ts";
import { Patch } from "../values/patch.ts";
import { copy, type Struct } from "../values/plain.ts";
import type { ValueType } from "../values/type.ts";
import { absent, withoutAxes } from "./absent.ts";
import { numericConversions, refusal } from "./convert.ts";
import type { Conversion } from "./numbers.ts";
import { type Leaf, type Piece, type Plan, partOf, withPart } from "./plan.ts";

const motionKinds = ["position", "vector", "angle", "quat"];

/**
 * The server's fields of a class that is not quite the client's. A patch is read with these in place of the class's
 * layout, and then applied here.
 */
export class ClassBridge {
  readonly fields: readonly Field[];
  readonly groups: readonly FieldGroup[];
  /** The server's fields of which the client has some part. */
  private readonly shared: readonly Field[];
  /** Of the shared motion fields, whose moves are in the server's steps. */
  private readonly conversions = new Map<Field, Conversion>();
  /** The server's, as an open of every field. It is empty if they are all zero. */
  private readonly defaults = new Patch();
  private readonly defaultValues = new Map<Field, unknown>();

  constructor(
    server: readonly FieldDescription[],
    private readonly plan: Plan,
    defaults: Uint8Array,
  ) {
    this.fields = server.map((field, i) => new Field(i, field, "", {}, typeOf(field, plan.pieces[i])));
    this.groups = groupFields(this.fields);
    this.shared = this.fields.filter(({ index }) => plan.pieces[index].some((piece) => piece.leaf));
    for (const field of this.shared) {
      for (const { leaf, description } of plan.pieces[field.index]) {
        if (leaf) checkManner(field, description, leaf, `${plan.own.name}.${leaf.field.name}`);
        const numeric = leaf && field.isMotion && numericConversions(description, leaf.description);
        if (numeric) this.conversions.set(field, numeric.inward);
      }
    }
    if (defaults.length > 0) this.defaults.readAll(new BitReader(defaults), this.fields);
    for (let i = 0; i < this.defaults.count; i++)
      this.defaultValues.set(this.defaults.fields[i], this.defaults.values[i]);
  }

  /** How many bytes and elements of collections every open copies from the server's defaults. */
  get defaultsSize(): number {
    let size = 0;
    for (const [field, said] of this.defaultValues) {
      const values = this.pieceValues(field, said);
      for (const [i, { leaf }] of this.plan.pieces[field.index].entries())
        size += leaf ? sizeOf(values[i], leaf.description) : 0;
    }
    return size;
  }

  private pieceValues(field: Field, value: unknown): unknown[] {
    return field.form === Form.whole ? (value as unknown[]) : [value];
  }

  /** Does what a mirror does with a patch of its own layout. What the server lacks has the baseline's value. */
  apply(patch: Patch, mirror: Mirror, baseline: Struct, changes: Changes | undefined): void {
    const next = new Map<Field, unknown>();
    if (patch.open) {
      for (const field of this.plan.own.fields) next.set(field, copy(field.get(baseline)));
      this.completeOpen(patch, mirror, next);
    }
    for (let i = 0; i < patch.count; i++) this.translate(patch.fields[i], patch.values[i], patch, mirror, next);
    for (const field of [...next.keys()].sort((a, b) => a.index - b.index))
      mirror.store(field, next.get(field), patch, changes);
    for (const { field } of patch.faults ?? []) {
      // It is the server's field if its codec threw in the reading, and the client's if in the applying.
      const own = this.fields[field.index] === field ? this.plan.pieces[field.index][0].leaf?.field : field;
      if (own && field.form === Form.deltas) mirror.missChange(own);
    }
  }

  /** Gives the shared fields that an open leaves out the server's defaults, or zero if they are hidden. */
  private completeOpen(patch: Patch, mirror: Mirror, next: Map<Field, unknown>): void {
    const sent = new Set(patch.fields.slice(0, patch.count));
    const zeroed = new Set(patch.zeroed);
    const defaulted = (field: Field) => !sent.has(field) && !zeroed.has(field);
    for (const field of this.shared) {
      if (defaulted(field) && this.defaultValues.has(field)) {
        this.translate(field, copy(this.defaultValues.get(field)), patch, mirror, next);
      } else if (!sent.has(field)) {
        if (field.isMotion) mirror.serverSteps[field.index] = new Steps();
        for (const { leaf, type } of this.plan.pieces[field.index]) {
          if (leaf) next.set(leaf.field, withPart(next.get(leaf.field), leaf.keys, type.zero()));
        }
      }
    }
    for (const { field, error } of this.defaults.faults ?? []) {
      if (defaulted(field)) patch.blame(field, error);
    }
  }

  /** Puts what the server said of one of its fields among the next values of the client's. */
  private translate(field: Field, said: unknown, patch: Patch, mirror: Mirror, next: Map<Field, unknown>): void {
    const values = this.pieceValues(field, said);
    for (const [i, piece] of this.plan.pieces[field.index].entries()) {
      const { leaf } = piece;
      if (!leaf) continue;
      const whole = next.get(leaf.field) ?? leaf.field.get(mirror.received);
      const value = field.isMotion
        ? this.moved(field, said as Move, patch, mirror)
        : edited(values[i], partOf(whole, leaf.keys), piece.type, leaf);
      next.set(leaf.field, withPart(whole, leaf.keys, value));
    }
  }

  private moved(field: Field, move: Move, patch: Patch, mirror: Mirror): unknown {
    mirror.serverSteps[field.index] ??= new Steps();
    const steps = mirror.serverSteps[field.index];
    move.applyTo(steps, field.form === Form.vector);
    const value = (field.type as MotionType).value(steps);
    return this.conversions.get(field)?.(value, (misfit) => patch.blame(field, misfit));
  }
}

/** Returns the type with which a patch reads one of the server's fields. */
function typeOf({ type, update }: FieldDescription, pieces: readonly Piece[]): ValueType {
  if (motionKinds.includes(type.kind)) return compile(withoutAxes(type), "", {});
  if (update || type.kind === "array") return pieces[0]?.type ?? absent(type);
  return { ...absent({ kind: "struct" }), read: (reader, names) => pieces.map(({ type }) => type.read(reader, names)) };
}

function checkManner(field: Field, { min, max }: TypeDescription, leaf: Leaf, place: string): void {
  if (field.form === Form.deltas && leaf.field.form !== Form.deltas)
    throw refusal(place, "sent as deltas", "sent whole", "deltas need a codec that reads them; rename the field");
  if (!leaf.field.handled) return;
  if (!field.handled) throw refusal(place, "not handled", "handled", "rename the field");
  if (min !== leaf.description.min || max !== leaf.description.max) {
    const advice = "the number of the last command would wrap in another place; keep the field's type";
    throw refusal(place, `up to ${max}`, `up to ${leaf.description.max}`, advice);
  }
}

/** Returns a value as it is, unless it is edits that the client's own field would not get. Those are applied to a copy. */
function edited(value: unknown, last: unknown, type: ValueType, { field, description }: Leaf): unknown {
  if (value instanceof ArrayEdits) return value.apply(last as unknown[]).slice(0, description.length);
  if (!(value instanceof Edits)) return value;
  value.set = value.set.filter(([key]) => key !== undefined);
  if (field.form === Form.elements) return value;
  const collection = Array.isArray(last) ? [...last] : new Map(last as Map<unknown, unknown>);
  value.apply(collection as Collection, (type as CollectionType<unknown>).elem);
  return collection;
}

/** Counts the bytes and the elements that a value points to. */
function sizeOf(value: unknown, { kind, key, elem, fields = [] }: TypeDescription): number {
  const sum = (sizes: number[]) => sizes.reduce((total, size) => total + size, 0);
  if (typeof value === "string" || value instanceof Uint8Array) return value.length;
  if (kind === "struct") return sum(fields.map(({ name, type }) => sizeOf((value as Struct)[name], type)));
  if (!elem || kind === "vector" || value === null) return 0;
  if (kind === "optional") return 1 + sizeOf(value, elem);
  const each = kind === "array" ? 0 : 1;
  const entries = [...(value as Collection).entries()];
  return sum(entries.map(([at, item]) => each + (key ? sizeOf(at, key) : 0) + sizeOf(item, elem)));
}
