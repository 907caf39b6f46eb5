// A server's description comes from the network, so nothing is built from it before it is checked here.

import type { FieldDescription, TypeDescription } from "../schema.ts";

const maxFields = 4096;
const maxDepth = 64;
const highestLimit = 2 ** 28 - 1;

function need(ok: boolean, what: string): asserts ok {
  if (!ok) throw new TypeError(what);
}

const between = (value: unknown, low: number, high: number) =>
  Number.isInteger(value) && (value as number) >= low && (value as number) <= high;

/** Checks that a list has things with distinct names. */
export function checkNames(list: readonly { name: string }[]): void {
  need(Array.isArray(list) && list.every((item) => typeof item?.name === "string"), "something has no name");
  need(new Set(list.map(({ name }) => name)).size === list.length, "a name is described twice");
}

/** Returns the fields of a class or a call, without the parts that hold nothing. So all work is paid for in bits. */
export function checkFields(fields: readonly FieldDescription[]): FieldDescription[] {
  checkNames(fields);
  need(fields.length <= maxFields, "there are too many fields");
  return fields.map((field) => {
    const type = checkType(field.type, 0);
    const { update = "", condition = "" } = field;
    const byElement = update === "elements" && ["slice", "map", "list"].includes(type.kind);
    need(update === "" || byElement || (update === "deltas" && type.kind === "custom"), "a field's update is wrong");
    need(typeof condition === "string", "a field's condition is wrong");
    return { ...field, type };
  });
}

export function holdsNothing({ kind, length = 0, elem, fields = [] }: TypeDescription): boolean {
  if (kind === "struct") return fields.every((field) => holdsNothing(field.type));
  return kind === "array" && (length === 0 || holdsNothing(elem as TypeDescription));
}

function checkType(type: TypeDescription | undefined, depth: number): TypeDescription {
  need(typeof type === "object" && type !== null && depth <= maxDepth, "a type is missing or too deep");
  const { kind, limit = 0, length = 0, weight = 0 } = type;
  need(
    between(limit, 0, highestLimit) && between(length, 0, highestLimit) && between(weight, 0, Infinity),
    "a limit is wrong",
  );
  if (kind === "struct") {
    checkNames(type.fields ?? []);
    const members = (type.fields ?? []).map(({ name, type }) => ({ name, type: checkType(type, depth + 1) }));
    return { kind, fields: members.filter((member) => !holdsNothing(member.type)) };
  }
  if (["optional", "array", "slice", "map", "list"].includes(kind)) return checkContainer(type, depth);
  const { key: _key, elem, fields: _fields, ...leaf } = type;
  need(isSound(leaf), `a type of the kind ${JSON.stringify(kind)} is not described as any can be`);
  if (kind !== "vector") return leaf;
  need(elem?.kind === "stepped", "a vector has no steps");
  return { ...leaf, elem: checkType(elem, depth + 1) };
}

function checkContainer(type: TypeDescription, depth: number): TypeDescription {
  const { kind, limit = 0, length = 0, weight } = type;
  const elem = checkType(type.elem, depth + 1);
  const container = { kind, limit, elem, ...(weight && { weight }) };
  need(kind !== "slice" || !holdsNothing(elem), "the elements of a slice hold nothing");
  if (kind === "array") return { ...container, length: holdsNothing(elem) ? 0 : length };
  if (kind !== "map" && kind !== "list") return container;
  const key = checkType(type.key, depth + 1);
  need(["int", "string", "ref"].includes(key.kind), "a key is of the wrong kind");
  return { ...container, key };
}

function isSound(type: TypeDescription): boolean {
  const { kind, bits = 0, length = 0, step = 0, axes, zero = "" } = type;
  const hasStep = typeof step === "number" && step >= 1e-12 && step <= 1e12;
  const hasAxes = (least: number, most: number) =>
    between(length, least, most) && (axes === undefined || (Array.isArray(axes) && axes.length === length));
  switch (kind) {
    case "int":
      return hasRange(type);
    case "stepped":
      return hasStep && hasRange(type);
    case "float":
      return bits === 32 || bits === 64;
    case "angle":
      return between(bits, 1, 32);
    case "quat":
      return between(bits, 4, 20) && hasAxes(4, 4);
    case "position":
      return hasStep && hasAxes(2, 3);
    case "vector":
      return hasAxes(2, 4);
    case "custom":
      return typeof zero === "string";
    default:
      return ["bool", "string", "bytes", "name", "ref", "time"].includes(kind);
  }
}

function hasRange({ bits = 0, min, max }: TypeDescription): boolean {
  const isWhole = (end: unknown): end is string => typeof end === "string" && /^-?\d{1,20}$/.test(end);
  if (!between(bits, 0, 64) || !isWhole(min) || !isWhole(max)) return false;
  const span = BigInt(max) - BigInt(min);
  return span > 0n && (bits === 0 || span.toString(2).length === bits);
}
