import type { BitReader } from "../bits/reader.ts";
import { type Field, Form } from "./field.ts";

const groupSize = 64;

/** 64 fields of a layout, or the rest of them. An update says which of a group's fields it has, and then gives those. */
export class FieldGroup {
  /** The motion fields that everyone sees. Most updates have just those, or just the position. */
  private readonly usual: readonly Field[];
  /** Empty if that is not usual, or is all that is. */
  private readonly position: readonly Field[];

  constructor(private readonly fields: readonly Field[]) {
    this.usual = fields.filter((field) => field.isUsual);
    this.position = this.usual.length > 1 ? this.usual.filter((field) => field.form === Form.position) : [];
  }

  /** Reads which of the group's fields an update has. */
  readSet(reader: BitReader): readonly Field[] {
    if (this.usual.length > 0 && reader.bool()) return this.usual;
    if (this.position.length > 0 && reader.bool()) return this.position;
    return readMask(reader, this.fields);
  }
}

export function groupFields(fields: readonly Field[]): FieldGroup[] {
  const length = Math.ceil(fields.length / groupSize);
  return Array.from({ length }, (_, i) => new FieldGroup(fields.slice(i * groupSize, (i + 1) * groupSize)));
}

/** Reads a mask of some fields, and returns those that are in it. */
export function readMask(reader: BitReader, fields: readonly Field[]): Field[] {
  const size = fields.length;
  const chosen: Field[] = [];
  if (size <= 8 || reader.bool()) {
    for (let first = 0; first < size; first += 24) {
      for (let bits = reader.bits(Math.min(size - first, 24)); bits !== 0; bits &= bits - 1) {
        chosen.push(fields[first + 31 - Math.clz32(bits & -bits)]);
      }
    }
    return chosen;
  }
  let index = -1;
  while (reader.bool()) {
    index = reader.index(index, size);
    chosen.push(fields[index]);
  }
  return chosen;
}
