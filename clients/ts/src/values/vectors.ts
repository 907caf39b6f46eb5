import { type BitReader, Malformed } from "../bits/reader.ts";
import type { BitWriter } from "../bits/writer.ts";
import type { TypeDescription } from "../schema.ts";
import { Steps } from "./numbers.ts";
import { QuatCoder } from "./quat.ts";
import { check, type ValueType } from "./type.ts";

/** An object with a number for each axis, or an array. */
export type Vector = Record<string | number, number>;

/** The shape of a position, vector or quat. */
export class Axes {
  readonly keys: readonly (string | number)[];
  private readonly named: boolean;

  constructor({ axes, length = 0 }: TypeDescription) {
    this.keys = axes ?? Array.from({ length }, (_, i) => i);
    this.named = axes !== undefined;
  }

  make(component: (axis: number) => number): Vector {
    const vector = (this.named ? {} : []) as Vector;
    for (let i = 0; i < this.keys.length; i++) vector[this.keys[i]] = component(i);
    return vector;
  }

  list(vector: Vector): number[] {
    check(typeof vector === "object" && vector !== null, vector, "a vector");
    return this.keys.map((key) => vector[key]);
  }
}

export function vector(type: TypeDescription, elem: ValueType): ValueType<Vector> {
  const axes = new Axes(type);
  return {
    zero: () => axes.make(() => 0),
    read: (reader) => axes.make(() => elem.read(reader, undefined) as number),
    write(writer, value) {
      for (const component of axes.list(value)) elem.write(writer, component);
    },
  };
}

export function quat(type: TypeDescription): ValueType<Vector> {
  const axes = new Axes(type);
  const { bits = 0 } = type;
  const coder = new QuatCoder(type);
  return {
    zero: () => axes.make(() => 0),
    read(reader) {
      const components = coder.decode([reader.bits(2), reader.bits(bits), reader.bits(bits), reader.bits(bits)]);
      return axes.make((i) => components[i]);
    },
    write(writer, value) {
      const [omitted, ...numbers] = coder.encode(axes.list(value));
      writer.bits(omitted, 2);
      for (const number of numbers) writer.bits(number, bits);
    },
  };
}

/** A position in steps. In two dimensions, z is 0. */
export interface Point {
  x: number;
  y: number;
  z: number;
}

const maxSteps = 2 ** 31 - 1;

export class Position implements ValueType<Vector> {
  readonly axes: Axes;
  private readonly steps: Steps;
  private readonly solid: boolean;
  private readonly isVec3: boolean;

  constructor(type: TypeDescription) {
    this.axes = new Axes(type);
    this.steps = new Steps(type);
    this.solid = type.length === 3;
    this.isVec3 = type.axes?.join() === "X,Y,Z";
  }

  zero(): Vector {
    return this.axes.make(() => 0);
  }

  read(reader: BitReader): Vector {
    return this.axes.make(() => this.steps.value(wholeAxis(reader)));
  }

  write(writer: BitWriter, value: Vector): void {
    for (const steps of this.stepsOf(value)) writer.svar(steps);
  }

  stepsOf(value: Vector): number[] {
    return this.axes.list(value).map((axis) => this.steps.of(axis, -maxSteps, maxSteps));
  }

  /** Reads the low `width` bits of each axis, or whole axes if that is 0. */
  readPoint(reader: BitReader, width: number, point: Point): void {
    point.x = width ? reader.bits(width) : wholeAxis(reader);
    point.y = width ? reader.bits(width) : wholeAxis(reader);
    point.z = !this.solid ? 0 : width ? reader.bits(width) : wholeAxis(reader);
  }

  /** Stores a point in a vector, and returns whether that changed it. */
  store(point: Point, vector: Vector): boolean {
    const x = this.steps.value(point.x);
    const y = this.steps.value(point.y);
    const z = this.steps.value(point.z);
    if (this.isVec3) {
      // The usual shape is spelled out, as engines are much quicker with fixed names than with computed ones.
      const changed = vector.X !== x || vector.Y !== y || vector.Z !== z;
      vector.X = x;
      vector.Y = y;
      vector.Z = z;
      return changed;
    }
    const { keys } = this.axes;
    const changed = vector[keys[0]] !== x || vector[keys[1]] !== y || (this.solid && vector[keys[2]] !== z);
    vector[keys[0]] = x;
    vector[keys[1]] = y;
    if (this.solid) vector[keys[2]] = z;
    return changed;
  }
}

function wholeAxis(reader: BitReader): number {
  const steps = reader.svar();
  if (Math.abs(steps) > maxSteps) throw new Malformed("a position is outside its range");
  return steps | 0;
}
