import { type BitReader, Malformed } from "../bits/reader.ts";
import type { ArrayType, CollectionType } from "./containers.ts";
import { copy, equal } from "./plain.ts";
import type { Names, ValueType } from "./type.ts";

export type Collection = unknown[] | Map<unknown, unknown>;

/** A change to one element of a slice, a map or a list. A slice's keys are its indexes. */
export type ElementChange<K = unknown, V = unknown> =
  | { readonly kind: "add"; readonly key: K; readonly value: V; readonly old?: undefined }
  | { readonly kind: "change"; readonly key: K; readonly value: V; readonly old: V }
  | { readonly kind: "remove"; readonly key: K; readonly value?: undefined; readonly old: V };

const spareRemovals = 64;

/** What an update does to a collection. */
export class Edits {
  /** A slice's new length. */
  length = 0;
  removed: unknown[] = [];
  set: [key: unknown, value: unknown][] = [];

  static read(reader: BitReader, { limit, key, elem }: CollectionType<unknown>, names: Names): Edits {
    const edits = new Edits();
    if (key) {
      for (let left = reader.count(limit + spareRemovals); left > 0; left--)
        edits.removed.push(key.read(reader, names));
    } else {
      edits.length = reader.uvar(limit);
    }
    for (let left = reader.count(limit); left > 0; left--) {
      edits.set.push([key ? key.read(reader, names) : reader.uvar(edits.length - 1), elem.read(reader, names)]);
    }
    return edits;
  }

  /** Returns the edits that turn one collection into another. */
  static between(from: Collection, to: Collection): Edits {
    const edits = new Edits();
    edits.set = [...to.entries()];
    if (Array.isArray(to)) edits.length = to.length;
    else edits.removed = [...from.keys()].filter((key) => !to.has(key));
    return edits;
  }

  /** Edits a collection in place, and returns what that changed. */
  apply(collection: Collection, elem: ValueType): ElementChange[] {
    return Array.isArray(collection) ? this.applyToSlice(collection, elem) : this.applyToMap(collection);
  }

  private applyToSlice(items: unknown[], elem: ValueType): ElementChange[] {
    const changes: ElementChange[] = [];
    const before = items.length;
    if (this.length > before + this.set.length)
      throw new Malformed("an update does not follow the state last received");
    while (items.length > this.length) changes.push({ kind: "remove", key: items.length - 1, old: items.pop() });
    while (items.length < this.length) items.push(elem.zero());
    for (const [key, value] of this.set as [number, unknown][]) {
      const old = items[key];
      if (key < before && equal(old, value)) continue;
      changes.push(key < before ? { kind: "change", key, value, old } : { kind: "add", key, value });
      items[key] = value;
    }
    return changes;
  }

  private applyToMap(map: Map<unknown, unknown>): ElementChange[] {
    const changes: ElementChange[] = [];
    for (const key of this.removed) {
      const old = map.get(key);
      if (map.delete(key)) changes.push({ kind: "remove", key, old });
    }
    for (const [key, value] of this.set) {
      const old = map.get(key);
      if (map.has(key) && equal(old, value)) continue;
      changes.push(map.has(key) ? { kind: "change", key, value, old } : { kind: "add", key, value });
      map.set(key, value);
    }
    return changes;
  }
}

/** The elements of an array that an update sets. */
export class ArrayEdits {
  private readonly set: [index: number, value: unknown][] = [];

  static read(reader: BitReader, { length, elem }: ArrayType, names: Names): ArrayEdits {
    const edits = new ArrayEdits();
    let index = -1;
    while (reader.bool()) {
      index = reader.index(index, length);
      edits.set.push([index, elem.read(reader, names)]);
    }
    return edits;
  }

  /** Returns an edited copy. */
  apply(items: readonly unknown[]): unknown[] {
    const edited = [...items];
    for (const [index, value] of this.set) edited[index] = value;
    return edited;
  }
}

/** Repeats changes to `received` in the game's own copy, and returns whether that lacked any. */
export function repeat(changes: readonly ElementChange[], received: Collection, own: Collection): boolean {
  let differs = false;
  if (Array.isArray(own) && Array.isArray(received)) {
    differs = own.length !== received.length;
    own.length = Math.min(own.length, received.length);
    while (own.length < received.length) own.push(copy(received[own.length]));
    for (const { kind, key, value } of changes as ElementChange<number>[]) {
      if (kind === "remove" || equal(own[key], value)) continue;
      own[key] = copy(value);
      differs = true;
    }
  } else if (own instanceof Map) {
    for (const { kind, key, value } of changes) {
      differs ||= kind === "remove" ? own.has(key) : !own.has(key) || !equal(own.get(key), value);
      if (kind === "remove") own.delete(key);
      else own.set(key, copy(value));
    }
  }
  return differs;
}
