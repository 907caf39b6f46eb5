import type { TypeDescription } from "../schema.ts";
import type { Field } from "./field.ts";
import { turnOf } from "./numbers.ts";
import { equal, type Struct } from "./plain.ts";
import { Axes, type Vector } from "./vectors.ts";

/** The most that {@link floatsOf} lists. */
export const maxFloats = 64;

/** The keys that lead from a state to one of its values. */
export type Path = readonly (string | number)[];

/** Returns, for each of the server's floats, the way to the client's that means the same, if it has one. */
export function pairFloats(server: readonly Field[], own: readonly Field[]): (Path | undefined)[] {
  const paths = new Map(floatsOf(own).map(({ name, path }) => [name, path]));
  return floatsOf(server).map(({ name }) => paths.get(name));
}

/** Returns the first stepped floats, angles and axes, in the order of their encoding. It looks into structs and arrays. */
function floatsOf(fields: readonly Field[]): { name: string; path: Path }[] {
  const floats: { name: string; path: Path }[] = [];
  const add = (path: Path, unit = "") => floats.push({ name: path.join(".") + unit, path });
  const visit = (type: TypeDescription, path: Path) => {
    const before = floats.length;
    switch (type.kind) {
      case "stepped":
      case "angle":
        add(path, type.degrees ? " in degrees" : "");
        break;
      case "position":
      case "vector":
      case "quat":
        for (const key of new Axes(type).keys) add([...path, key]);
        break;
      case "array":
        for (let i = 0; type.elem && i < (type.length ?? 0) && floats.length < maxFloats; i++) {
          visit(type.elem, [...path, i]);
          if (floats.length === before) break;
        }
        break;
      case "struct":
        for (const member of type.fields ?? []) visit(member.type, [...path, member.name]);
    }
  };
  for (const field of fields) visit(field.description, [...field.outer, field.key]);
  return floats.slice(0, maxFloats);
}

export function setAt(state: Struct, path: Path, value: number): void {
  const holder = path.slice(0, -1).reduce((outer, key) => outer[key] as Struct, state);
  holder[path[path.length - 1]] = value;
}

/** Whether a value holds no collection or optional value, whose floats {@link floatsOf} would leave out. */
export function isFixed({ kind, elem, fields = [] }: TypeDescription): boolean {
  if (kind === "array" && elem) return isFixed(elem);
  return !["optional", "slice", "map", "list"].includes(kind) && fields.every((member) => isFixed(member.type));
}

/** Compares two values, whose floats may differ by a step of their quantization and by what rounding does to 32 bits. */
export function near(type: TypeDescription, a: unknown, b: unknown): boolean {
  const { elem = type, step = 0, bits = 0 } = type;
  const nearAxes = (sign: number, within: number) =>
    new Axes(type).keys.every((key) => isWithin((a as Vector)[key], sign * (b as Vector)[key], within));
  switch (type.kind) {
    case "float":
    case "stepped":
      return isWithin(a as number, b as number, step);
    case "position":
    case "vector":
      return nearAxes(1, elem.step ?? 0);
    case "quat": {
      const within = 3 / ((2 ** (bits - 1) - 1) * Math.SQRT2); // the largest component has the errors of the other three
      return nearAxes(1, within) || nearAxes(-1, within);
    }
    case "angle":
      return isWithin(
        a as number,
        (a as number) - shortWay((a as number) - (b as number), type),
        turnOf(type) / 2 ** bits,
      );
    case "struct":
      return (type.fields ?? []).every(({ name, type }) => near(type, (a as Struct)[name], (b as Struct)[name]));
    case "array":
    case "slice": {
      const [ours, theirs] = [a, b] as unknown[][];
      return ours.length === theirs.length && ours.every((item, i) => near(elem, item, theirs[i]));
    }
    case "optional":
      return a === null || b === null ? a === b : near(elem, a, b);
    default:
      return equal(a, b);
  }
}

function isWithin(a: number, b: number, within: number): boolean {
  return Math.abs(a - b) <= within + 1e-6 * Math.max(Math.abs(a), 1);
}

/** Returns the least turn that comes to the same as another. */
export function shortWay(turn: number, angle: TypeDescription): number {
  return turn - turnOf(angle) * Math.round(turn / turnOf(angle));
}
