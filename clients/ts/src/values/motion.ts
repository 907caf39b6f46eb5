// A motion field is a position, a vector, an angle or a quat. Each is a few whole numbers that change a little at a
// time, so an update carries only their low bits: a move. The client takes the nearest numbers that have those bits.

import type { BitReader } from "../bits/reader.ts";
import type { ValueType } from "./type.ts";

/** A motion field's numbers: its axes, its angle, or a quat's three components and then the index of its fourth. */
export type Steps = number[];

/** The index of the axis that points up. Of three axes it tends to change least, so it has a width of its own. */
export type Height = 1 | 2;

/** A type that can be a motion field's. */
export interface MotionType<T = unknown> extends ValueType<T> {
  /** Reads the numbers of a whole value. */
  readWhole(reader: BitReader, steps: Steps): void;
  /** Reads the start of a move, and sets the width of each number. It returns false if the whole value follows. */
  readWidths(reader: BitReader, height: Height, widths: number[]): boolean;
  /** Returns the numbers of a value that was once read, or is zero. */
  quantize(value: T): Steps;
  /** Undoes `quantize`. Whatever the numbers, the value is in range. */
  value(steps: Steps): T;
}

/** What an open or an update says of a motion field. Moves are reused. */
export class Move {
  private readonly steps: Steps = [0, 0, 0, 0];
  /** Whether `steps` holds only low bits, so many of each as `widths` says. */
  private partial = false;
  private readonly widths = [0, 0, 0, 0];

  readWhole(reader: BitReader, type: MotionType): void {
    this.partial = false;
    type.readWhole(reader, this.steps);
  }

  read(reader: BitReader, type: MotionType, height: Height): void {
    const { steps, widths } = this;
    this.partial = type.readWidths(reader, height, widths);
    if (!this.partial) {
      type.readWhole(reader, steps);
      return;
    }
    for (let i = 0; i < 4; i++) {
      if (widths[i] > 0) steps[i] = reader.wide(widths[i]);
    }
  }

  /** Turns the numbers last received into the new ones. Only a vector's can need more than 32 bits. */
  applyTo(steps: Steps, wide: boolean): void {
    for (let i = 0; i < steps.length; i++) {
      const next = this.partial ? nearest(steps[i], this.steps[i], this.widths[i]) : this.steps[i];
      steps[i] = wide ? next : next | 0;
    }
  }
}

/** Returns the number nearest to `last` that has the given low bits. */
function nearest(last: number, low: number, width: number): number {
  if (width === 0) return last;
  // A shift takes the low 32 bits of any exact integer. Shifting up and back extends the sign of the difference.
  const spare = 32 - width;
  return last + (((low - last) << spare) >> spare);
}

/** The bits of each axis, by code. With 0 the value is whole. */
const lowWidths = [4, 5, 6, 7, 8, 10, 13, 0];

/** Is {@link MotionType.readWidths} for a position or a vector with so many axes. */
export function readAxisWidths(reader: BitReader, axes: number, height: Height, widths: number[]): boolean {
  const width = lowWidths[reader.bits(3)];
  if (width === 0) return false;
  setWidths(widths, axes, width);
  if (axes === 3) widths[height] = heightWidth(reader.bits(2), width);
  return true;
}

function heightWidth(code: number, width: number): number {
  if (code === 0) return width;
  return code === 3 ? 0 : width - 1 - code;
}

/** Returns {@link MotionType.readWidths} for an angle or a quat, which has so many numbers of so many bits. */
export function rotationWidths(numbers: number, bits: number): MotionType["readWidths"] {
  const codeBits = bits <= 8 ? 1 : 2;
  const byCode = bits <= 8 ? [Math.max(bits - 3, 0)] : [bits - 6, bits - 4, bits - 2];
  return (reader, _height, widths) => {
    const code = reader.bits(codeBits);
    if (code === byCode.length) return false;
    setWidths(widths, numbers, byCode[code]);
    return true;
  };
}

function setWidths(widths: number[], numbers: number, width: number): void {
  for (let i = 0; i < 4; i++) widths[i] = i < numbers ? width : 0;
}

/** Returns a number modulo 2^`bits`, for 1 to 32 bits. */
export function wrap(number: number, bits: number): number {
  return (number << (32 - bits)) >>> (32 - bits);
}
