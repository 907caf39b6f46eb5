import type { Field } from "../values/field.ts";
import { shortWay } from "../values/floats.ts";
import type { Layout } from "../values/layout.ts";
import type { Struct } from "../values/plain.ts";
import { Axes, type Vector } from "../values/vectors.ts";

/** The seconds in which a correction falls to about a third. */
const easeTime = 0.1;
const unseen = 1e-4;

/** How far an actor's position and rotations are drawn from where they are predicted, because of corrections. */
export class Easing {
  private readonly fields: readonly Field[];
  /** For each field, the differences of its numbers or, for a quaternion, a rotation. */
  private offsets: number[][] | undefined;
  /** The share of them that is left. */
  private weight = 0;

  constructor({ fields }: Layout) {
    this.fields = fields.filter(({ description }) => ["position", "angle", "quat"].includes(description.kind));
  }

  clear(): void {
    this.offsets = undefined;
  }

  decay(seconds: number): void {
    this.weight *= Math.exp(-seconds / easeTime);
    if (this.weight < unseen) this.clear();
  }

  /** Has a state that was drawn as `before` be drawn the same, now that it is `after`. It writes to `before`. */
  add(before: Struct, after: Struct): void {
    this.apply(before);
    this.weight = 1;
    this.offsets = this.fields.map((field) => {
      const { description } = field;
      const [to, from] = [numbersOf(field, before), numbersOf(field, after)];
      if (description.kind === "quat") return times(to, [-from[0], -from[1], -from[2], from[3]]);
      if (description.kind === "angle") return [shortWay(to[0] - from[0], description)];
      return to.map((value, i) => value - from[i]);
    });
  }

  /** Moves a state by what is left of the offsets. */
  apply(state: Struct): void {
    for (const [i, offset] of this.offsets?.entries() ?? []) {
      const field = this.fields[i];
      const { description } = field;
      const value = numbersOf(field, state);
      const moved =
        description.kind === "quat"
          ? times(partOf(offset, this.weight), value)
          : value.map((number, k) => number + this.weight * offset[k]);
      field.set(state, description.kind === "angle" ? moved[0] : new Axes(description).make((axis) => moved[axis]));
    }
  }
}

function numbersOf(field: Field, state: Struct): number[] {
  const value = field.get(state);
  return typeof value === "number" ? [value] : new Axes(field.description).list(value as Vector);
}

/** Takes the real part to be last. A game may put it first, and this then still turns one of its quaternions into another. */
function times(q: readonly number[], r: readonly number[]): number[] {
  return [
    q[3] * r[0] + q[0] * r[3] + q[1] * r[2] - q[2] * r[1],
    q[3] * r[1] - q[0] * r[2] + q[1] * r[3] + q[2] * r[0],
    q[3] * r[2] + q[0] * r[1] - q[1] * r[0] + q[2] * r[3],
    q[3] * r[3] - q[0] * r[0] - q[1] * r[1] - q[2] * r[2],
  ];
}

/** Returns a share of a rotation, the short way round. Of four zeros, it is none. */
function partOf([x, y, z, w]: readonly number[], share: number): number[] {
  const sine = Math.hypot(x, y, z);
  if (sine === 0) return [0, 0, 0, 1];
  const angle = share * Math.atan(sine / w);
  return [...[x, y, z].map((axis) => (axis / sine) * Math.sin(angle)), Math.cos(angle)];
}
