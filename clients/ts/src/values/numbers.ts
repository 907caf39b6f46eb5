import { Malformed } from "../bits/reader.ts";
import type { TypeDescription } from "../schema.ts";
import { type MotionType, rotationWidths, Steps, wrap } from "./motion.ts";
import { check, type ValueType } from "./type.ts";

export const bool: ValueType<boolean> = {
  zero: () => false,
  read: (reader) => reader.bool(),
  write(writer, value) {
    check(typeof value === "boolean", value, "a boolean");
    writer.bool(value);
  },
};

/** An integer is a number if its whole range is exact as one, and otherwise a bigint. */
export function integer(type: TypeDescription): ValueType<number> | ValueType<bigint> {
  return [type.min, type.max].every((end) => Number.isSafeInteger(Number(end))) ? smallInteger(type) : bigInteger(type);
}

export function smallInteger(type: TypeDescription): ValueType<number> {
  const { bits, signed } = type;
  const [min, max] = [Number(type.min), Number(type.max)];
  const big = bigInteger(type);
  return {
    zero: () => 0,
    read(reader) {
      if (bits === 54) return Number(big.read(reader, undefined)); // the offset from min may not be exact
      const value = bits ? min + reader.wide(bits) : signed ? reader.svar() : reader.uvar();
      if (value < min || value > max) throw new Malformed("a number is outside its range");
      return value;
    },
    write(writer, value) {
      check(Number.isInteger(value), value, "a whole number");
      big.write(writer, BigInt(value));
    },
  };
}

function bigInteger({ bits, signed, ...type }: TypeDescription): ValueType<bigint> {
  const [min, max] = [BigInt(type.min ?? 0), BigInt(type.max ?? 0)];
  return {
    zero: () => 0n,
    read(reader) {
      let value = bits ? min + reader.big(bits) : reader.bigUvar();
      if (signed) value = (value >> 1n) ^ -(value & 1n);
      if (value < min || value > max) throw new Malformed("a number is outside its range");
      return value;
    },
    write(writer, value) {
      check(typeof value === "bigint", value, "a bigint");
      check(value >= min && value <= max, value, `from ${min} to ${max}`);
      if (bits) writer.bits(value - min, bits);
      else if (signed) writer.svar(value);
      else writer.uvar(value);
    },
  };
}

export function float(type: TypeDescription): ValueType<number> {
  const [min, max] = [Number(type.min ?? -Number.MAX_VALUE), Number(type.max ?? Number.MAX_VALUE)];
  const narrow = type.bits === 32;
  const bytes = new Uint8Array(narrow ? 4 : 8);
  const view = new DataView(bytes.buffer);
  return {
    zero: () => 0,
    read(reader) {
      for (let at = 0; at < bytes.length; at += 2) view.setUint16(at, reader.bits(16), true);
      const value = narrow ? view.getFloat32(0, true) : view.getFloat64(0, true);
      if (!(value >= min && value <= max)) throw new Malformed("a number is outside its range");
      return value;
    },
    write(writer, value) {
      const rounded = narrow ? Math.fround(value) : value;
      check(Number.isFinite(value) && rounded >= min && rounded <= max, value, `a number from ${min} to ${max}`);
      if (narrow) view.setFloat32(0, value, true);
      else view.setFloat64(0, value, true);
      writer.append(bytes);
    },
  };
}

/** Rounds as the server does, ties to even: the sum has no room for a fraction. */
export function round(value: number): number {
  return value + 3 * 2 ** 51 - 3 * 2 ** 51;
}

/** Converts between a float and its number of steps, with the server's arithmetic. */
export class Quantizer {
  private readonly step: number;
  private readonly scale: number;
  private readonly divides: boolean;
  private readonly narrow: boolean;

  constructor({ step = 1, float }: TypeDescription) {
    this.step = step;
    this.scale = 1 / step;
    this.divides = Number.isInteger(this.scale);
    this.narrow = float === 32;
  }

  value(steps: number): number {
    const value = this.divides ? steps / this.scale : steps * this.step;
    return this.narrow ? Math.fround(value) : value;
  }

  nearest(value: number): number {
    return round((this.narrow ? Math.fround(value) : value) * this.scale);
  }

  /** Throws unless the result is from `min` to `max`. */
  of(value: number, min: number, max: number): number {
    const steps = this.nearest(value);
    if (typeof value !== "number" || !(steps >= min && steps <= max)) {
      check(false, value, `a number from ${this.value(min)} to ${this.value(max)}`);
    }
    return steps;
  }
}

export function stepped(type: TypeDescription): ValueType<number> {
  const quantizer = new Quantizer(type);
  const count = smallInteger(type);
  return {
    zero: () => 0,
    read: (reader) => quantizer.value(count.read(reader, undefined)),
    write: (writer, value) => count.write(writer, quantizer.of(value, Number(type.min), Number(type.max))),
  };
}

export function turnOf(angle: TypeDescription): number {
  return angle.degrees ? 360 : 2 * Math.PI;
}

export function angle(type: TypeDescription): MotionType<number> {
  const { bits = 0 } = type;
  const codes = 2 ** bits;
  const step = turnOf(type) / codes;
  const narrow = type.float === 32;
  const stepsOf = (value: number) => round((narrow ? Math.fround(value) : value) * (codes / turnOf(type)));
  const decode = (code: number) => (narrow ? Math.fround(code * step) : code * step);
  // A 32-bit float cannot tell all codes of a fine angle apart, so this is the code of the one that will arrive.
  const encode = (value: number) => wrap(stepsOf(decode(wrap(stepsOf(value), bits))), bits);
  return {
    zero: () => 0,
    read: (reader) => decode(reader.wide(bits)),
    write(writer, value) {
      check(typeof value === "number" && Math.abs(stepsOf(value)) <= 2 ** 50, value, "an angle");
      writer.bits(encode(value), bits);
    },
    readWhole(reader, steps) {
      steps.x = reader.wide(bits);
    },
    readWidths: rotationWidths(1, bits),
    quantize: (value) => new Steps(encode(value)),
    value: (steps) => decode(wrap(steps.x, bits)),
  };
}
