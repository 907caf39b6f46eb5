import type { BitReader } from "../bits/reader.ts";
import { BitWriter } from "../bits/writer.ts";
import { codecFault, type Fault } from "../reporter.ts";
import type { FieldDescription, TypeDescription } from "../schema.ts";
import { within } from "../values/containers.ts";
import type { Field } from "../values/field.ts";
import type { Layout } from "../values/layout.ts";
import type { Struct } from "../values/plain.ts";
import type { Names, ValueType } from "../values/type.ts";
import { maxCommandArguments, pad, weigh } from "../values/weight.ts";
import { absent } from "./absent.ts";
import { type Converter, otherKind, refusal } from "./convert.ts";
import { holdsNothing } from "./described.ts";

/** One of the client's fields or, within those that are structs, a member. */
export interface Leaf {
  readonly field: Field;
  /** They lead to it from the field's value. */
  readonly keys: readonly string[];
  readonly description: TypeDescription;
}

/**
 * One of the server's fields or, if that is a struct, one of its members. So it does not matter which structs are
 * atomic on either side.
 */
export interface Piece {
  readonly description: TypeDescription;
  readonly type: ValueType;
  /** Unset if the client lacks it. */
  readonly leaf: Leaf | undefined;
}

/** Returns a copy of a value, in which the part that some keys lead to is another. */
export function withPart(whole: unknown, [key, ...rest]: readonly string[], part: unknown): unknown {
  if (key === undefined) return part;
  return { ...(whole as Struct), [key]: withPart((whole as Struct)[key], rest, part) };
}

export function partOf(whole: unknown, keys: readonly string[]): unknown {
  return keys.reduce((value, key) => (value as Struct)[key], whole);
}

/** Pairs the server's fields of a class or a call with the client's, by name. It throws if they cannot be bridged. */
export class Plan {
  /** Those of each of the server's fields, in the order of their bits. */
  readonly pieces: readonly (readonly Piece[])[];
  private readonly all: readonly Piece[];
  /** By path. */
  private readonly leaves = new Map<string, Leaf>();
  /** The paths that lead to leaves. */
  private readonly structs = new Set<string>();

  constructor(
    server: readonly FieldDescription[],
    readonly own: Layout,
    private readonly converter: Converter,
  ) {
    for (const field of own.fields) this.addLeaves(field.name, { field, keys: [], description: field.description });
    const paired = new Set<Leaf>();
    this.pieces = server.map(({ name, type }) => this.piecesOf(name, type, paired));
    this.all = this.pieces.flat();
  }

  private addLeaves(path: string, leaf: Leaf): void {
    if (holdsNothing(leaf.description)) return;
    if (leaf.description.kind === "struct") {
      for (const { name, type } of leaf.description.fields ?? [])
        this.addLeaves(`${path}.${name}`, { field: leaf.field, keys: [...leaf.keys, name], description: type });
      return;
    }
    this.leaves.set(path, leaf);
    for (let end = path.indexOf("."); end >= 0; end = path.indexOf(".", end + 1)) this.structs.add(path.slice(0, end));
  }

  private piecesOf(path: string, description: TypeDescription, paired: Set<Leaf>): Piece[] {
    if (holdsNothing(description)) return [];
    const place = `${this.own.name}.${path}`;
    if (this.structs.has(path)) {
      if (description.kind !== "struct") throw otherKind(place, description.kind, "struct");
      return (description.fields ?? []).flatMap(({ name, type }) => this.piecesOf(`${path}.${name}`, type, paired));
    }
    const start = this.knownStart(path);
    const leaf = this.leaves.get(start);
    if (!leaf) return [{ description, type: absent(description), leaf }];
    if (start !== path) throw otherKind(`${this.own.name}.${start}`, "struct", leaf.description.kind);
    if (paired.has(leaf)) throw refusal(place, description.kind, leaf.description.kind, "it is described twice");
    paired.add(leaf);
    return [{ description, type: this.converter.convert(description, leaf.description, place), leaf }];
  }

  /** Returns a path as far as its first part that is none of the client's structs. */
  private knownStart(path: string): string {
    let end = path.indexOf(".");
    while (end >= 0 && this.structs.has(path.slice(0, end))) end = path.indexOf(".", end + 1);
    return end < 0 ? path : path.slice(0, end);
  }

  /** Reads the arguments of a call. If they have a fault, the call must not be made. */
  read(reader: BitReader, names: Names | undefined): { args: Struct; fault: Fault | undefined } {
    const args = this.own.zero();
    let fault: Fault | undefined;
    for (const { type, leaf } of this.all) {
      const value = type.read(reader, names);
      const thrown = reader.takeThrown();
      if (!leaf) continue;
      leaf.field.set(args, withPart(leaf.field.get(args), leaf.keys, value));
      if (thrown) fault ??= codecFault({ className: this.own.name, field: leaf.field.name }, thrown.error);
    }
    return { args, fault };
  }

  /** Returns the arguments of a command as the server has them. It throws for any that the server would refuse. */
  write(args: Struct): Uint8Array {
    const writer = new BitWriter();
    let weight = 0;
    for (const { description, type, leaf } of this.all) {
      const value = leaf && partOf(leaf.field.get(args), leaf.keys);
      const place = [this.own.name, ...(leaf ? [leaf.field.name, ...leaf.keys] : [])].join(".");
      within(`${place}, in the server's build`, () => type.write(writer, value));
      weight += weigh(description, value);
    }
    if (writer.data.length > maxCommandArguments)
      throw new RangeError(`${this.own.name}: it is too large in the server's build`);
    return within(this.own.name, () => pad(writer.data, weight));
  }
}
