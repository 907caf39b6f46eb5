import type { Field } from "../values/field.ts";
import type { Layout } from "../values/layout.ts";
import { turnOf } from "../values/numbers.ts";
import type { Struct } from "../values/plain.ts";
import type { Position, Vector } from "../values/vectors.ts";

/** One number that is interpolated: an axis of the position, or an angle. */
export interface Track {
  /** A full turn, or 0 for an axis. */
  readonly turn: number;
  readonly key: string | number;
  holder(state: Struct): Vector;
}

export function tracksOf({ position, fields }: Layout): Track[] {
  const axes = (field: Field) =>
    (field.type as Position).axes.keys.map((key) => ({
      turn: 0,
      key,
      holder: (state: Struct) => field.get(state) as Vector,
    }));
  const angles = fields
    .filter((field) => field.description.kind === "angle")
    .map((field) => ({
      turn: turnOf(field.description),
      key: field.key,
      holder: (state: Struct) => field.holder(state) as Vector,
    }));
  return [...(position ? axes(position) : []), ...angles];
}

interface Sample {
  readonly frame: number;
  /** It was reached by a teleport. */
  readonly jump: boolean;
  readonly pose: readonly number[];
}

/** An actor's recent poses, oldest first. */
export class Trail {
  private readonly samples: Sample[] = [];

  constructor(private readonly tracks: readonly Track[]) {}

  add(state: Struct, frame: number, jump: boolean, delay: number): void {
    // One sample from before the time shown is enough. Twice the delay allows for a clock that is behind.
    const { samples } = this;
    while (samples.length > 1 && samples[1].frame <= frame - 2 * delay - 1) samples.shift();
    samples.push({ frame, jump, pose: this.tracks.map((track) => track.holder(state)[track.key]) });
  }

  /** Writes the pose at a frame. A move is spread over no more than `longest` frames, as the actor may have rested. */
  pose(state: Struct, frame: number, longest: number): void {
    const { samples } = this;
    const next = samples.findIndex((sample) => sample.frame > frame);
    const from = samples[next < 0 ? samples.length - 1 : Math.max(next - 1, 0)];
    const to = next > 0 && !samples[next].jump ? samples[next] : from;
    const start = Math.max(from.frame, to.frame - longest);
    const share = to === from ? 0 : Math.max(0, (frame - start) / (to.frame - start));
    this.tracks.forEach(({ turn, key, holder }, i) => {
      const move = to.pose[i] - from.pose[i];
      const shortWay = turn ? move - turn * Math.round(move / turn) : move;
      const value = from.pose[i] + share * shortWay;
      holder(state)[key] = turn && share ? (value + turn) % turn : value;
    });
  }
}
