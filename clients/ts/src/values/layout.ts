import { BitReader } from "../bits/reader.ts";
import { BitWriter } from "../bits/writer.ts";
import type { Codecs, FieldDescription } from "../schema.ts";
import { within } from "./containers.ts";
import { Field, Form } from "./field.ts";
import { type FieldGroup, groupFields } from "./fieldgroup.ts";
import { equal, type Struct } from "./plain.ts";
import { pad, weigh } from "./weight.ts";

/** The fields of a class's state, or of a call's arguments. */
export class Layout {
  readonly fields: readonly Field[];
  readonly groups: readonly FieldGroup[];
  readonly position: Field | undefined;
  readonly hasRefs: boolean;
  /** The objects within a state that updates write to in place. */
  private readonly branches: Branches = new Map();

  constructor(
    readonly name: string,
    fields: readonly FieldDescription[],
    codecs: Codecs,
  ) {
    this.fields = fields.map((field, i) => new Field(i, field, name, codecs));
    this.groups = groupFields(this.fields);
    this.position = this.fields.find((field) => field.form === Form.position);
    this.hasRefs = this.fields.some((field) => field.type.refs);
    for (const field of this.fields) {
      addBranch(this.branches, field === this.position ? [...field.outer, field.key] : field.outer);
    }
  }

  /** Builds a state from a value for each field. */
  make(value: (field: Field) => unknown): Struct {
    const state: Struct = {};
    for (const field of this.fields) {
      let holder = state;
      for (const name of field.outer) {
        holder[name] ??= {};
        holder = holder[name] as Struct;
      }
      holder[field.key] = value(field);
    }
    return state;
  }

  zero(): Struct {
    return this.make((field) => field.type.zero());
  }

  /** Reads each field whole, from a stream without symbols. */
  read(data: Uint8Array): Struct {
    const reader = new BitReader(data);
    return this.make((field) => this.at(field, () => readWhole(field, reader)));
  }

  /** Returns the arguments of a command, padded to their weight. It throws for any that the server would refuse. */
  write(state: Struct): Uint8Array {
    const writer = new BitWriter();
    for (const field of this.fields) this.at(field, () => field.type.write(writer, field.get(state)));
    const weight = this.fields.reduce((sum, field) => sum + weigh(field.description, field.get(state)), 0);
    return within(this.name, () => pad(writer.data, weight));
  }

  /** Returns a state as the server would hold it: rounded, and zero where a field is left out. */
  quantize(state: Struct): Struct {
    return this.make((field) =>
      this.at(field, () => {
        const value = [...field.outer, field.key].reduce<unknown>(
          (holder, name) => (holder as Struct | undefined)?.[name],
          state,
        );
        const zero = field.type.zero();
        if (value === undefined || equal(value, zero)) return zero;
        const writer = new BitWriter();
        field.type.write(writer, value);
        return readWhole(field, new BitReader(writer.data));
      }),
    );
  }

  private at<T>(field: Field, write: () => T): T {
    return within(`${this.name}.${field.name}`, write);
  }

  /** Returns a copy that later updates leave alone, unless they edit a collection in place. */
  shallowCopy(state: Struct): Struct {
    return copyBranches(state, this.branches);
  }

  /** Returns a new state that is a share of the way between two. What is not blended is as in `from`, and shared. */
  blend(from: Struct, to: Struct, share: number): Struct {
    const state = this.shallowCopy(from);
    if (share === 0 || from === to) return state;
    for (const field of this.fields) {
      if (field.blend) field.set(state, field.blend(field.get(from), field.get(to), share));
    }
    return state;
  }

  /** Whether two states differ in a field that holds a blended value. */
  moved(a: Struct, b: Struct): boolean {
    return this.fields.some((field) => field.blend && !equal(field.get(a), field.get(b)));
  }

  /** Returns the field with a path, or those of the nested struct with it. */
  lookup(path: string): Field[] {
    const found = this.fields.filter(({ name }) => name === path || name.startsWith(`${path}.`));
    if (found.length === 0) {
      throw new TypeError(
        `${this.name} has no field "${path}"; it has ${this.fields.map(({ name }) => name).join(", ")}`,
      );
    }
    return found;
  }
}

/** It throws what a codec throws. */
function readWhole(field: Field, reader: BitReader): unknown {
  const value = field.type.read(reader, undefined);
  const thrown = reader.takeThrown();
  if (thrown) throw thrown.error;
  return value;
}

type Branches = Map<string, Branches>;

function addBranch(branches: Branches, [name, ...rest]: readonly string[]): void {
  if (name === undefined) return;
  const branch: Branches = branches.get(name) ?? new Map();
  branches.set(name, branch);
  addBranch(branch, rest);
}

function copyBranches(state: Struct, branches: Branches): Struct {
  const copied = (Array.isArray(state) ? [...state] : { ...state }) as Struct;
  if (branches.size === 0) return copied;
  for (const [name, branch] of branches) copied[name] = copyBranches(state[name] as Struct, branch);
  return copied;
}
