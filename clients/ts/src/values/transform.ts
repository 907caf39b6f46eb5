// The arithmetic of riders and their carriers. docs/protocol.md says what a state's transform is.

import type { FieldDescription, TypeDescription } from "../schema.ts";
import type { Field } from "./field.ts";
import type { Height } from "./motion.ts";
import { turnOf } from "./numbers.ts";
import type { Struct } from "./plain.ts";
import { Axes, type Vector } from "./vectors.ts";

export type Point = readonly [x: number, y: number, z: number];

/** A unit quaternion. */
interface Rotation {
  readonly v: Point;
  readonly w: number;
}

/** Where something is, and how it is turned. */
export interface Transform {
  readonly position: Point;
  readonly rotation: Rotation;
}

export const identity: Transform = { position: [0, 0, 0], rotation: { v: [0, 0, 0], w: 1 } };

export const add = (a: Point, b: Point): Point => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Point, b: Point): Point => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Point, by: number): Point => [a[0] * by, a[1] * by, a[2] * by];
const dot = (a: Point, b: Point): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a: Point, b: Point): Point => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

function turn({ v, w }: Rotation, point: Point): Point {
  const twice = scale(cross(v, point), 2);
  return add(add(point, scale(twice, w)), cross(v, twice));
}

/** Takes a transform that is relative to a basis, and returns it in the terms that the basis is in. */
export function apply(basis: Transform, relative: Transform): Transform {
  const [a, b] = [basis.rotation, relative.rotation];
  const v = add(add(scale(b.v, a.w), scale(a.v, b.w)), cross(a.v, b.v));
  return { position: add(basis.position, turn(a, relative.position)), rotation: { v, w: a.w * b.w - dot(a.v, b.v) } };
}

export function inverse({ position, rotation }: Transform): Transform {
  const back = { v: scale(rotation.v, -1), w: rotation.w };
  return { position: scale(turn(back, position), -1), rotation: back };
}

/** Returns the transform that is a share of the way between two. It turns the short way round. */
export function toward(from: Transform, to: Transform, share: number): Transform {
  const position = add(from.position, scale(subtract(to.position, from.position), share));
  const { v, w } = apply(to, inverse(from)).rotation;
  const sin = Math.hypot(...v);
  if (sin === 0) return { position, rotation: from.rotation };
  const half = share * (Math.atan2(sin, w) - (w < 0 ? Math.PI : 0));
  const part = { position, rotation: { v: scale(v, Math.sin(half) / sin), w: Math.cos(half) } };
  return { position, rotation: apply(part, from).rotation };
}

/** A class's position and facing, either of which it may lack. */
export class TransformFields {
  private readonly position: Field | undefined;
  private readonly facing: Field | undefined;

  constructor(fields: readonly Field[], descriptions: readonly FieldDescription[]) {
    this.position = fields.find(({ description }) => description.kind === "position");
    this.facing = fields[facingOf(descriptions)];
  }

  read(state: Struct, height: Height): Transform {
    return { position: this.inSpace(this.axes(state), height), rotation: this.readRotation(state, height) };
  }

  /** Takes a state's transform to be relative to a basis, and stores it in the terms that the basis is in. */
  rebase(state: Struct, basis: Transform, height: Height): void {
    const { position, rotation } = apply(basis, this.read(state, height));
    const [x, y, z] = position;
    if (this.position) store(this.position, state, this.isFlatAcrossY(height) ? [x, z] : [x, y, z]);
    const { facing } = this;
    const { v, w } = basis.rotation;
    if (!facing || dot(v, v) === 0) return;
    if (facing.description.kind === "quat") {
      store(facing, state, startsWithW(facing.description) ? [rotation.w, ...rotation.v] : [...rotation.v, rotation.w]);
      return;
    }
    // An angle takes the basis's turn about the vertical, and no tilt.
    const full = turnOf(facing.description);
    const turns = (facing.get(state) as number) / full + Math.atan2(dot(v, this.angleAxis(height)), w) / Math.PI;
    facing.set(state, (turns - Math.floor(turns)) * full);
  }

  /** Gives a state a transform, as far as it has the fields for one. */
  write(state: Struct, transform: Transform, height: Height): void {
    this.rebase(state, apply(transform, inverse(this.read(state, height))), height);
  }

  /** Returns the numbers of a state's position, and zero for those that it lacks. */
  axes(state: Struct): Point {
    const [x = 0, y = 0, z = 0] = this.position ? load(this.position, state) : [];
    return [x, y, z];
  }

  /** Adds to the numbers of a state's position. */
  shift(state: Struct, by: Point): void {
    if (this.position) store(this.position, state, add(this.axes(state), by));
  }

  /** Returns the point that a position's numbers stand for. Two of them lie on the ground. */
  inSpace([x, y, z]: Point, height: Height): Point {
    return this.isFlatAcrossY(height) ? [x, 0, y] : [x, y, z];
  }

  private readRotation(state: Struct, height: Height): Rotation {
    const { facing } = this;
    if (!facing) return identity.rotation;
    if (facing.description.kind === "angle") {
      const half = ((facing.get(state) as number) / turnOf(facing.description)) * Math.PI;
      return { v: scale(this.angleAxis(height), Math.sin(half)), w: Math.cos(half) };
    }
    const [a, b, c, d] = load(facing, state);
    const length = Math.hypot(a, b, c, d);
    if (length === 0) return identity.rotation;
    if (startsWithW(facing.description)) return { v: scale([b, c, d], 1 / length), w: a / length };
    return { v: scale([a, b, c], 1 / length), w: d / length };
  }

  private isFlatAcrossY(height: Height): boolean {
    return height === 1 && this.position?.description.length === 2;
  }

  /** With two axes, an angle turns the first towards the second. */
  private angleAxis(height: Height): Point {
    if (this.isFlatAcrossY(height)) return [0, -1, 0];
    return height === 1 ? [0, 1, 0] : [0, 0, 1];
  }
}

/** Returns the index of the only angle or quat, or else of the one that is tagged facing, or else -1. */
export function facingOf(fields: readonly FieldDescription[]): number {
  const rotations = fields.filter(({ type: { kind } }) => kind === "angle" || kind === "quat");
  const facing = rotations.length === 1 ? rotations[0] : rotations.find((field) => field.facing);
  return facing ? fields.indexOf(facing) : -1;
}

export function startsWithW({ axes }: TypeDescription): boolean {
  return /^(w|real)$/i.test(axes?.[0] ?? "");
}

function load(field: Field, state: Struct): number[] {
  return new Axes(field.description).list(field.get(state) as Vector);
}

function store(field: Field, state: Struct, numbers: readonly number[]): void {
  const vector = new Axes(field.description).make((axis) => numbers[axis]);
  field.set(state, vector);
}
