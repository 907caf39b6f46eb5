import { type BitReader, Malformed } from "../bits/reader.ts";
import type { BitWriter } from "../bits/writer.ts";
import type { TypeDescription } from "../schema.ts";
import { axisWidths, type MotionType, rotationWidths, Steps, wrap } from "./motion.ts";
import { Quantizer, smallInteger, stepped } from "./numbers.ts";
import { QuatCoder } from "./quat.ts";
import { check } from "./type.ts";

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

export function vector(type: TypeDescription): MotionType<Vector> {
  const { length = 0, elem = { kind: "stepped" } } = type;
  const axes = new Axes(type);
  const axis = stepped(elem);
  const count = smallInteger(elem);
  const quantizer = new Quantizer(elem);
  const [min, max] = [Number(elem.min), Number(elem.max)];
  return {
    zero: () => axes.make(() => 0),
    read: (reader) => axes.make(() => axis.read(reader, undefined)),
    write(writer, value) {
      for (const component of axes.list(value)) axis.write(writer, component);
    },
    readWhole: (reader, steps) => steps.readAxes(length, () => count.read(reader, undefined)),
    readWidths: axisWidths(length),
    quantize: (value) => new Steps(...axes.list(value).map((component) => quantizer.nearest(component))),
    value(steps) {
      const numbers = steps.list();
      return axes.make((i) => quantizer.value(Math.min(Math.max(numbers[i], min), max)));
    },
  };
}

export function quat(type: TypeDescription): MotionType<Vector> {
  const axes = new Axes(type);
  const { bits = 0 } = type;
  const coder = new QuatCoder(type);
  const decode = (code: readonly number[]) => {
    const components = coder.decode(code);
    return axes.make((i) => components[i]);
  };
  return {
    zero: () => axes.make(() => 0),
    read: (reader) => decode([reader.bits(2), reader.bits(bits), reader.bits(bits), reader.bits(bits)]),
    write(writer, value) {
      const [omitted, ...numbers] = coder.encode(axes.list(value));
      writer.bits(omitted, 2);
      for (const number of numbers) writer.bits(number, bits);
    },
    readWhole(reader, steps) {
      const omitted = reader.bits(2);
      steps.readAxes(3, () => reader.bits(bits));
      steps.w = omitted;
    },
    readWidths: rotationWidths(3, bits),
    quantize(value) {
      const [omitted, x, y, z] = coder.encode(axes.list(value));
      return new Steps(x, y, z, omitted);
    },
    value: ({ x, y, z, w }) => decode([w, wrap(x, bits), wrap(y, bits), wrap(z, bits)]),
  };
}

const maxSteps = 2 ** 31 - 1;

export class Position implements MotionType<Vector> {
  readonly axes: Axes;
  readonly readWidths: MotionType["readWidths"];
  private readonly quantizer: Quantizer;
  private readonly solid: boolean;
  private readonly isVec3: boolean;

  constructor(type: TypeDescription) {
    this.axes = new Axes(type);
    this.readWidths = axisWidths(this.axes.keys.length);
    this.quantizer = new Quantizer(type);
    this.solid = type.length === 3;
    this.isVec3 = type.axes?.join() === "X,Y,Z";
  }

  zero(): Vector {
    return this.axes.make(() => 0);
  }

  read(reader: BitReader): Vector {
    return this.axes.make(() => this.quantizer.value(wholeAxis(reader)));
  }

  write(writer: BitWriter, value: Vector): void {
    for (const axis of this.axes.list(value)) writer.svar(this.quantizer.of(axis, -maxSteps, maxSteps));
  }

  readWhole(reader: BitReader, steps: Steps): void {
    steps.readAxes(this.axes.keys.length, () => wholeAxis(reader));
  }

  quantize(value: Vector): Steps {
    return new Steps(...this.axes.list(value).map((axis) => this.quantizer.nearest(axis) | 0));
  }

  value(steps: Steps): Vector {
    const vector = this.zero();
    this.store(steps, vector);
    return vector;
  }

  /** Stores the value of some steps in a vector, and returns whether that changed it. */
  store(steps: Steps, vector: Vector): boolean {
    const x = this.quantizer.value(steps.x);
    const y = this.quantizer.value(steps.y);
    const z = this.quantizer.value(steps.z);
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
