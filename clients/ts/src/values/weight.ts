import type { TypeDescription } from "../schema.ts";
import type { Struct } from "./plain.ts";

// A server refuses a command that is shorter than its weight, which stands for the work of decoding it.
// docs/protocol-values.md has the rule.

/** The most bytes in the arguments of a command. */
export const maxCommandArguments = 256 << 10;

const freeWeight = 512;
const spareEntries = 4;
const entryWeight = 16;

/** Returns the arguments of a command, with as many zeros after them as their weight needs. */
export function pad(data: Uint8Array, weight: number): Uint8Array {
  const size = Math.ceil((weight - freeWeight) / 8);
  if (size <= data.length) return data;
  if (size > maxCommandArguments) {
    throw new RangeError(
      `its arguments hold so many values that they count as ${size} bytes; ` +
        `the limit is ${maxCommandArguments}, so send them in several commands`,
    );
  }
  const padded = new Uint8Array(size);
  padded.set(data);
  return padded;
}

/** Returns the weight in bits of a value that has been written without an error. */
export function weigh(type: TypeDescription, value: unknown): number {
  return fixedWeight(type) + addedWeight(type, value);
}

function sum<T>(items: Iterable<T>, weight: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += weight(item);
  return total;
}

/** The weight of a value, without the elements of its collections and optional values. */
function fixedWeight({ kind, length = 0, elem, fields = [] }: TypeDescription): number {
  if (["bool", "int", "float", "stepped", "angle", "ref"].includes(kind)) return 8;
  if (kind === "optional") return 16;
  if (kind === "custom" || kind === "time") return 64;
  if (kind === "struct") return sum(fields, (field) => fixedWeight(field.type));
  return elem && (kind === "array" || kind === "vector") ? length * itemWeight(elem) : 32;
}

/** The same for an element of an array or a slice. */
function itemWeight(type: TypeDescription): number {
  if (type.kind === "bool") return 1;
  return type.kind === "int" && type.bits ? 2 : fixedWeight(type);
}

/** The weight of those elements. */
function addedWeight(type: TypeDescription, value: unknown): number {
  const { kind, key, elem, fields = [], weight } = type;
  if (value === undefined) return 0; // only the server's build has it
  if (!elem) return sum(fields, (field) => addedWeight(field.type, (value as Struct)[field.name]));
  const inner = (items: Iterable<unknown>) => sum(items, (item) => addedWeight(elem, item));
  if (kind === "array") return inner(value as unknown[]);
  if (kind === "optional") return value === null ? 0 : (weight ?? fixedWeight(elem)) + inner([value]);
  if (kind === "slice") return (value as unknown[]).length * (weight ?? itemWeight(elem)) + inner(value as unknown[]);
  if (!key || !(value instanceof Map) || value.size === 0) return 0;
  const each = weight ?? entryWeight + fixedWeight(key) + fixedWeight(elem);
  return (value.size + spareEntries) * each + inner(value.values());
}
