import { Malformed } from "../bits/reader.ts";
import { check, type ValueType } from "./type.ts";

const utf8 = new TextEncoder();

export function bytes(limit: number): ValueType<Uint8Array> {
  return {
    zero: () => new Uint8Array(0),
    read: (reader) => reader.bytes(limit),
    write(writer, value) {
      check(value instanceof Uint8Array, value, "a Uint8Array");
      if (value.length > limit) throw new RangeError(`${value.length} bytes are above the limit of ${limit}`);
      writer.bytes(value);
    },
  };
}

export function string(limit: number): ValueType<string> {
  const encoded = bytes(limit);
  return {
    zero: () => "",
    read: (reader) => reader.text(limit),
    write(writer, value) {
      check(typeof value === "string", value, "a string");
      encoded.write(writer, utf8.encode(value));
    },
  };
}

export function name(limit: number): ValueType<string> {
  return {
    ...string(limit),
    read(reader, names) {
      if (!names) return reader.text(limit);
      const number = reader.uvar();
      const text = number === 0 ? "" : names.text(number - 1);
      if (text.length > limit) throw new Malformed("a name is too long");
      return text;
    },
  };
}

export const ref: ValueType<number> = {
  zero: () => 0,
  read: (reader) => reader.id(),
  write(writer, id) {
    check(Number.isSafeInteger(id) && id >= 0, id, "an ID");
    writer.id(id);
  },
  refs(id, visit) {
    if (id !== 0) visit(id);
  },
};

export function fromBase64(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
}
