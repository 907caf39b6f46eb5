// A motion field is a position, a vector, an angle or a quat. Each is a few whole numbers that change a little at a
// time, so an update carries only their low bits: a move. The client takes the nearest numbers that have those bits.

import type { BitReader } from "../bits/reader.ts";
import type { ValueType } from "./type.ts";

/**
 * A motion field's numbers: its axes, its angle as x, or a quat's three components and then the index of its fourth.
 * They are no array, as one flat object takes the fewest loads from memory.
 */
export class Steps {
  constructor(
    public x = 0,
    public y = 0,
    public z = 0,
    public w = 0,
  ) {}

  list(): number[] {
    return [this.x, this.y, this.z, this.w];
  }

  /** Reads the first two, three or four numbers. */
  readAxes(axes: number, read: () => number): void {
    this.x = read();
    this.y = read();
    this.z = axes > 2 ? read() : 0;
    this.w = axes > 3 ? read() : 0;
  }
}

/** How many low bits a move has of each number. */
export type Widths = Readonly<Steps>;

/** The index of the axis that points up. Of three axes it tends to change least, so it has a width of its own. */
export type Height = 1 | 2;

/** A type that can be a motion field's. */
export interface MotionType<T = unknown> extends ValueType<T> {
  /** Reads the numbers of a whole value. */
  readWhole(reader: BitReader, steps: Steps): void;
  /** Reads the start of a move. It returns nothing if the whole value follows. */
  readWidths(reader: BitReader, height: Height): Widths | undefined;
  /** Returns the numbers of a value that was once read, or is zero. */
  quantize(value: T): Steps;
  /** Undoes `quantize`. Whatever the numbers, the value is in range. */
  value(steps: Steps): T;
}

/** What an open or an update says of a motion field. Moves are reused. */
export class Move extends Steps {
  /** Unset if the numbers are whole. */
  widths: Widths | undefined = undefined;

  readWhole(reader: BitReader, type: MotionType): void {
    this.widths = undefined;
    type.readWhole(reader, this);
  }

  read(reader: BitReader, type: MotionType, height: Height): void {
    const widths = type.readWidths(reader, height);
    if (!widths) {
      this.readWhole(reader, type);
      return;
    }
    this.widths = widths;
    this.x = readLow(reader, widths.x);
    this.y = readLow(reader, widths.y);
    this.z = readLow(reader, widths.z);
    this.w = readLow(reader, widths.w);
  }

  /** Turns the numbers last received into the new ones. Only a vector's are wide: the others wrap at 32 bits. */
  applyTo(steps: Steps, wide: boolean): void {
    const { widths } = this;
    const x = widths ? nearest(steps.x, this.x, widths.x) : this.x;
    const y = widths ? nearest(steps.y, this.y, widths.y) : this.y;
    const z = widths ? nearest(steps.z, this.z, widths.z) : this.z;
    steps.x = wide ? x : x | 0;
    steps.y = wide ? y : y | 0;
    steps.z = wide ? z : z | 0;
    steps.w = widths ? nearest(steps.w, this.w, widths.w) : this.w;
  }
}

function readLow(reader: BitReader, width: number): number {
  if (width === 0) return 0;
  return width <= 24 ? reader.bits(width) : reader.wide(width);
}

/** Returns the number nearest to `last` that has the given low bits. */
function nearest(last: number, low: number, width: number): number {
  if (width === 0) return last;
  // A shift takes the low 32 bits of any exact integer. Shifting up and back extends the sign of the difference.
  const spare = 32 - width;
  return last + (((low - last) << spare) >> spare);
}

function evenWidths(numbers: number, width: number): Widths {
  return new Steps(...Array<number>(numbers).fill(width));
}

/** The bits of each axis, by code. The code after them means whole. */
const lowWidths = [4, 5, 6, 7, 8, 10, 13];

/** Returns the widths of three axes, by that code and then by the code of the height. */
function solidWidths(up: "y" | "z"): Widths[][] {
  return lowWidths.map((width) =>
    [width, width - 2, width - 3, 0].map((heightWidth) =>
      up === "y" ? new Steps(width, heightWidth, width) : new Steps(width, width, heightWidth),
    ),
  );
}

const yUpWidths = solidWidths("y");
const zUpWidths = solidWidths("z");

function readSolidWidths(reader: BitReader, height: Height): Widths | undefined {
  const code = reader.bits(3);
  if (code === lowWidths.length) return undefined;
  return (height === 1 ? yUpWidths : zUpWidths)[code][reader.bits(2)];
}

/** Returns a reader of the code for one of some widths, which all numbers share. The code after them means whole. */
function codedWidths(numbers: number, codeBits: number, widths: readonly number[]): MotionType["readWidths"] {
  const byCode = [...widths.map((width) => evenWidths(numbers, width)), undefined];
  return (reader) => byCode[reader.bits(codeBits)];
}

/** Returns {@link MotionType.readWidths} for a position or a vector with so many axes. */
export function axisWidths(axes: number): MotionType["readWidths"] {
  return axes === 3 ? readSolidWidths : codedWidths(axes, 3, lowWidths);
}

/** Returns {@link MotionType.readWidths} for an angle or a quat, which has so many numbers of so many bits. */
export function rotationWidths(numbers: number, bits: number): MotionType["readWidths"] {
  if (bits <= 8) return codedWidths(numbers, 1, [Math.max(bits - 3, 0)]);
  return codedWidths(numbers, 2, [bits - 6, bits - 4, bits - 2]);
}

/** Returns a number modulo 2^`bits`, for 1 to 32 bits. */
export function wrap(number: number, bits: number): number {
  return (number << (32 - bits)) >>> (32 - bits);
}
