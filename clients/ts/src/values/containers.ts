import { Malformed } from "../bits/reader.ts";
import { messageOf } from "../reason.ts";
import type { Struct } from "./plain.ts";
import { check, type ValueType } from "./type.ts";

/** Runs a write, and names the place in any error that it throws. */
export function within<T>(place: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new RangeError(`${place}: ${messageOf(error)}`, { cause: error });
  }
}

export function struct(members: readonly { name: string; type: ValueType }[]): ValueType<Struct> {
  const make = (member: (type: ValueType) => unknown) => {
    const value: Struct = {};
    for (const { name, type } of members) value[name] = member(type);
    return value;
  };
  const referring = members.filter(({ type }) => type.refs);
  return {
    zero: () => make((type) => type.zero()),
    read: (reader, names) => make((type) => type.read(reader, names)),
    write(writer, value) {
      check(typeof value === "object" && value !== null, value, "an object");
      for (const { name, type } of members) within(name, () => type.write(writer, value[name]));
    },
    refs:
      referring.length === 0
        ? undefined
        : (value, visit) => {
            for (const { name, type } of referring) type.refs?.(value[name], visit);
          },
  };
}

export function optional(elem: ValueType): ValueType {
  return {
    zero: () => null,
    read: (reader, names) => (reader.bool() ? elem.read(reader, names) : null),
    write(writer, value) {
      writer.bool(value !== null);
      if (value !== null) elem.write(writer, value);
    },
    refs: elem.refs && ((value, visit) => value !== null && elem.refs?.(value, visit)),
  };
}

function refsOfItems(elem: ValueType): ValueType<unknown[]>["refs"] {
  if (!elem.refs) return undefined;
  return (items, visit) => {
    for (const item of items) elem.refs?.(item, visit);
  };
}

/** An array, with what is needed to read it by element. */
export interface ArrayType extends ValueType<unknown[]> {
  readonly length: number;
  readonly elem: ValueType;
}

export function array(length: number, elem: ValueType): ArrayType {
  return {
    length,
    elem,
    zero: () => Array.from({ length }, () => elem.zero()),
    read: (reader, names) => Array.from({ length }, () => elem.read(reader, names)),
    write(writer, items) {
      check(Array.isArray(items) && items.length === length, items, `an array of ${length}`);
      for (const item of items) elem.write(writer, item);
    },
    refs: refsOfItems(elem),
  };
}

function checkCount(count: number, limit: number): number {
  if (count > limit) throw new RangeError(`${count} elements are above the limit of ${limit}`);
  return count;
}

/** UTF-8 has one replacement for every lone surrogate, so keys that differ only in those would arrive as one. */
function checkDistinct(keys: readonly string[]): void {
  const sent = new Set(keys.map((key) => key.replace(/\p{Surrogate}/gu, "\ufffd")));
  if (sent.size < keys.length) throw new RangeError("two keys are the same in UTF-8");
}

const utf8 = new TextEncoder();

/** Orders keys as the server does, which a checksum depends on: strings by their bytes, and the rest by value. */
function compareKeys(a: unknown, b: unknown): number {
  if (typeof a !== "string" || typeof b !== "string") return (a as number) < (b as number) ? -1 : 1;
  const [first, second] = [utf8.encode(a), utf8.encode(b)];
  const at = first.findIndex((byte, i) => byte !== second[i]);
  return at < 0 ? first.length - second.length : first[at] - (second[at] ?? -1);
}

/** A slice, a map or a list, with what is needed to read it by element. */
export interface CollectionType<T> extends ValueType<T> {
  readonly limit: number;
  readonly key: ValueType | undefined;
  readonly elem: ValueType;
}

export function slice(limit: number, elem: ValueType): CollectionType<unknown[]> {
  return {
    limit,
    key: undefined,
    elem,
    zero: () => [],
    read(reader, names) {
      const items: unknown[] = [];
      for (let left = reader.count(limit); left > 0; left--) items.push(elem.read(reader, names));
      return items;
    },
    write(writer, items) {
      check(Array.isArray(items), items, "an array");
      writer.uvar(checkCount(items.length, limit));
      for (const item of items) elem.write(writer, item);
    },
    refs: refsOfItems(elem),
  };
}

export function dictionary(limit: number, key: ValueType, elem: ValueType): CollectionType<Map<unknown, unknown>> {
  return {
    limit,
    key,
    elem,
    zero: () => new Map(),
    read(reader, names) {
      const map = new Map<unknown, unknown>();
      const count = reader.count(limit);
      for (let i = 0; i < count; i++) map.set(key.read(reader, names), elem.read(reader, names));
      // Distinct strings that are not UTF-8 can decode alike, which is no fault of the server's.
      if (map.size < count && typeof key.zero() !== "string") throw new Malformed("a key appears twice");
      return map;
    },
    write(writer, map) {
      check(map instanceof Map, map, "a Map");
      writer.uvar(checkCount(map.size, limit));
      for (const k of [...map.keys()].sort(compareKeys)) {
        key.write(writer, k);
        elem.write(writer, map.get(k));
      }
      if (typeof key.zero() === "string") checkDistinct([...map.keys()] as string[]);
    },
    refs:
      (key.refs ?? elem.refs) &&
      ((map, visit) => {
        for (const [k, value] of map) {
          key.refs?.(k, visit);
          elem.refs?.(value, visit);
        }
      }),
  };
}
