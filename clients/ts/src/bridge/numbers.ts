import { Misfit } from "../reporter.ts";
import type { TypeDescription } from "../schema.ts";
import { integer, turnOf } from "../values/numbers.ts";
import { Axes, type Vector } from "../values/vectors.ts";

/** Turns a value of one type into the nearest of another, and tells `misfit` if that is not the same. */
export type Conversion = (value: unknown, misfit: (error: Misfit) => void) => unknown;

const maxFloat32 = 3.4028234663852886e38;

function clamp(value: number, most: number): number {
  return Math.min(Math.max(value, -most), most);
}

function roundToEven(value: number): number {
  const up = Math.round(value);
  return (up - value === 0.5 && up % 2 !== 0 ? up - 1 : up) + 0; // adding 0 turns -0 into 0
}

function isSame(a: number | bigint, b: number | bigint): boolean {
  return a >= b && a <= b; // these compare a number with a bigint exactly
}

/** The range in a tag does not matter here: only what the language's type can hold. */
export function convertNumber(from: TypeDescription, to: TypeDescription): Conversion {
  const turns = from.kind === "angle" && to.kind === "angle" && from.degrees !== to.degrees;
  const nearest = nearestOf(to);
  const mayRound = from.kind !== "int" && to.kind !== "int";
  return (given, misfit) => {
    const value = turns ? ((given as number) / turnOf(from)) * turnOf(to) : (given as number | bigint);
    const result = nearest(value);
    const fits = mayRound ? to.float !== 32 || Math.abs(value as number) <= maxFloat32 : isSame(result, value);
    if (!fits) misfit(new Misfit(`${value} does not fit`));
    return result;
  };
}

function nearestOf(type: TypeDescription): (value: number | bigint) => number | bigint {
  if (type.kind !== "int") return type.float === 32 ? (value) => Math.fround(clamp(Number(value), maxFloat32)) : Number;
  if (typeof integer(type).zero() === "number")
    return (value) => roundToEven(clamp(Number(value), Number.MAX_SAFE_INTEGER));
  return (value) => (typeof value === "bigint" ? value : BigInt(roundToEven(value)));
}

/** Returns the conversions of a position, a vector or a quat. On the server's side, it is an array. */
export function convertAxes(
  server: TypeDescription,
  own: TypeDescription,
): { inward: Conversion; outward: Conversion } {
  const axes = new Axes(own);
  const sources = matchAxes(server, own);
  const axis = convertNumber({ kind: "float" }, own.elem ?? own);
  return {
    inward: (value, misfit) => axes.make((i) => axis((value as number[])[sources[i]] ?? 0, misfit) as number),
    outward(value) {
      const components = axes.list(value as Vector);
      return Array.from({ length: server.length ?? 0 }, (_, i) => components[sources.indexOf(i)] ?? 0);
    },
  };
}

/** Returns the server's index for each axis: by name if one side has all the names of the other, or else by order. */
function matchAxes({ axes = [], length = 0 }: TypeDescription, own: TypeDescription): number[] {
  const byName = (own.axes ?? []).map((name) => axes.indexOf(name));
  const found = byName.filter((index) => index >= 0).length;
  return found === Math.min(length, own.length ?? 0) ? byName : Array.from({ length: own.length ?? 0 }, (_, i) => i);
}
