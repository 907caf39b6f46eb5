import type { TypeDescription } from "../schema.ts";
import { round } from "./numbers.ts";
import { check } from "./type.ts";

/** The index of the component that is left out, then a number for each of the other three. */
type Code = readonly number[];

/** Components that differ by less count as equally large, as those of a quarter turn do. */
const margin = 1 + 2 ** -21;

const squares = (values: readonly number[]) => values.reduce((sum, value) => sum + value * value, 0);
const without = (q: readonly number[], omitted: number) => q.filter((_, i) => i !== omitted);

/** Returns a quaternion with a length of 1, and one component positive. */
function unit(q: readonly number[], positive: number): number[] {
  const length = Math.sqrt(squares(q)) * (q[positive] < 0 ? -1 : 1);
  return q.map((component) => component / length);
}

/** Converts between a quaternion and its code, with the server's arithmetic. */
export class QuatCoder {
  private readonly middle: number;
  private readonly scale: number;
  private readonly narrow: (value: number) => number;

  constructor({ bits = 0, float }: TypeDescription) {
    this.middle = 2 ** (bits - 1);
    this.scale = (this.middle - 1) * Math.SQRT2;
    this.narrow = float === 32 ? Math.fround : (value) => value;
  }

  decode(code: Code): number[] {
    if (squares(code) === 0) return [0, 0, 0, 0];
    const q = code.slice(1).map((number) => (number - this.middle) / this.scale);
    q.splice(code[0], 0, Math.sqrt(Math.max(0, 1 - squares(q))));
    return q.map(this.narrow);
  }

  /** Returns a code whose own value encodes to that code again. */
  encode(value: readonly number[]): Code {
    const q = value.map(this.narrow);
    check(Number.isFinite(squares(q)), q, "a rotation");
    if (squares(q) < 1e-300) return [0, 0, 0, 0];
    const code = this.nearest(q);
    return this.isStable(code) ? code : (this.nearestStable(q) ?? code);
  }

  private nearest(q: readonly number[]): Code {
    const largest = q.reduce((best, component, i) => (Math.abs(component) > Math.abs(q[best]) * margin ? i : best), 0);
    return [largest, ...without(unit(q, largest), largest).map((c) => round(c * this.scale) + this.middle)];
  }

  private isStable(code: Code): boolean {
    return this.nearest(this.decode(code)).every((number, i) => number === code[i]);
  }

  /** Tries each component as the one left out, with each of the others rounded down and up. */
  private nearestStable(q: readonly number[]): Code | undefined {
    let best: Code | undefined;
    let bestError = Number.POSITIVE_INFINITY;
    for (let omitted = 0; omitted < 4; omitted++) {
      const wanted = unit(q, omitted);
      for (let ups = 0; ups < 8; ups++) {
        const numbers = without(wanted, omitted).map(
          (c, i) => Math.floor(c * this.scale) + ((ups >> i) & 1) + this.middle,
        );
        if (numbers.some((number) => number < 1 || number >= 2 * this.middle)) continue;
        const code = [omitted, ...numbers];
        const error = squares(this.decode(code).map((c, i) => c - wanted[i]));
        if (error < bestError && this.isStable(code)) [best, bestError] = [code, error];
      }
    }
    return best;
  }
}
