// Positions, vectors, angles, quaternions and the numbers tagged smooth are blended, wherever they lie. Every other
// value changes at a stroke.

import type { TypeDescription } from "../schema.ts";
import { turnOf } from "./numbers.ts";
import { equal, type Struct } from "./plain.ts";
import { Axes, type Vector } from "./vectors.ts";

/** Returns the value that is a share of the way between two, and changes neither. */
export type Blend<T = unknown> = (from: T, to: T, share: number) => T;

/** Returns how a type is blended, unless nothing in it is. */
export function blendOf(type: TypeDescription): Blend | undefined {
  return build(type) as Blend | undefined;
}

function build(type: TypeDescription) {
  switch (type.kind) {
    case "int":
      return type.smooth ? blendIntegers : undefined;
    case "float":
    case "stepped":
      return type.smooth ? blendNumbers : undefined;
    case "angle":
      return angles(turnOf(type));
    case "position":
    case "vector":
      return vectors(new Axes(type));
    case "quat":
      return quats(new Axes(type));
    case "struct":
      return structs(type);
    default: {
      const elem = type.elem && blendOf(type.elem);
      return elem && containers(elem, type.kind);
    }
  }
}

const blendNumbers: Blend<number> = (from, to, share) => from + share * (to - from);

const blendIntegers: Blend<number | bigint> = (from, to, share) =>
  typeof from === "number"
    ? Math.round(blendNumbers(from, Number(to), share))
    : from + BigInt(Math.round(share * Number(BigInt(to) - from)));

/** Goes the short way round. */
function angles(turn: number): Blend<number> {
  return (from, to, share) => {
    const way = to - from - turn * Math.round((to - from) / turn);
    return (from + share * way + turn) % turn;
  };
}

function vectors(axes: Axes): Blend<Vector> {
  return (from, to, share) => axes.make((i) => blendNumbers(from[axes.keys[i]], to[axes.keys[i]], share));
}

const dot = (a: number[], b: number[]): number => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** Turns at an even rate. Four zeros are no rotation, so there is no way to or from them. */
function quats(axes: Axes): Blend<Vector> {
  const least = 1e-6; // keeps the weights finite where the two are the same
  return (from, to, share) => {
    const [a, b] = [axes.list(from), axes.list(to)];
    if (dot(a, a) === 0 || dot(b, b) === 0 || equal(a, b)) return from;
    const cosine = dot(a, b);
    const arc = Math.max(Math.acos(Math.min(Math.abs(cosine), 1)), least);
    const keep = Math.sin((1 - share) * arc) / Math.sin(arc);
    const take = (Math.sin(share * arc) / Math.sin(arc)) * (cosine < 0 ? -1 : 1);
    return axes.make((i) => keep * a[i] + take * b[i]);
  };
}

function structs({ fields = [] }: TypeDescription): Blend<Struct> | undefined {
  const members = fields.flatMap(({ name, type }) => {
    const member = blendOf(type);
    return member ? { name, member } : [];
  });
  if (members.length === 0) return undefined;
  return (from, to, share) => {
    const value = { ...from };
    for (const { name, member } of members) value[name] = member(from[name], to[name], share);
    return value;
  };
}

/** Elements are paired by key or by index, which means nothing once the length has changed. */
function containers(elem: Blend, kind: string): Blend {
  if (kind === "optional") return (from, to, share) => (from === null || to === null ? from : elem(from, to, share));
  return (from, to, share) => {
    if (from instanceof Map && to instanceof Map) {
      return new Map([...from].map(([key, value]) => [key, to.has(key) ? elem(value, to.get(key), share) : value]));
    }
    const [starts, ends] = [from as unknown[], to as unknown[]];
    return starts.length === ends.length ? starts.map((value, i) => elem(value, ends[i], share)) : from;
  };
}
