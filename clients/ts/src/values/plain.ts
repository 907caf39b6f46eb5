export type Struct = Record<string, unknown>;

/** The encoding that a date was decoded from, which has more in it than a date can hold. */
export const dateSources = new WeakMap<Date, { readonly time: number; readonly data: Uint8Array }>();

function copyDate(date: Date): Date {
  const copied = new Date(date);
  const source = dateSources.get(date);
  if (source) dateSources.set(copied, source);
  return copied;
}

function isStruct(value: unknown): value is Struct {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Compares plain data deeply. An instance of any other class equals only itself. */
export function equal(a: unknown, b: unknown): boolean {
  return Object.is(a, b) || (typeof a === "object" && equalObjects(a, b));
}

function equalObjects(a: unknown, b: unknown): boolean {
  if ((Array.isArray(a) && Array.isArray(b)) || (a instanceof Uint8Array && b instanceof Uint8Array)) {
    return a.length === b.length && a.every((item: unknown, i: number) => equal(item, b[i]));
  }
  if (a instanceof Map && b instanceof Map) {
    return a.size === b.size && [...a].every(([key, value]) => b.has(key) && equal(value, b.get(key)));
  }
  if (a instanceof Date && b instanceof Date) return a.getTime() === b.getTime();
  if (!isStruct(a) || !isStruct(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => equal(a[key], b[key]));
}

/** Copies plain data deeply. An instance of any other class is shared. */
export function copy<T>(value: T): T;
export function copy(value: unknown): unknown {
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(copy);
  if (value instanceof Uint8Array) return Uint8Array.from(value);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, copy(item)]));
  if (value instanceof Date) return copyDate(value);
  if (!isStruct(value)) return value;
  const struct = { ...value };
  for (const key of Object.keys(struct)) struct[key] = copy(struct[key]);
  return struct;
}
