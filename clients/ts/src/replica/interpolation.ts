import type { Field } from "../values/field.ts";
import type { Layout } from "../values/layout.ts";
import { turnOf } from "../values/numbers.ts";
import type { Struct } from "../values/plain.ts";
import { Axes, type Vector } from "../values/vectors.ts";

/** One field that is interpolated: the position, an angle or a quaternion. */
export interface Track {
  read(state: Struct): number[];
  /** Stores the value that is a share of the way between two. Rotations go the short way round. */
  write(state: Struct, from: number[], to: number[], share: number): void;
}

type Blend = (from: number[], to: number[], share: number) => number[];

export function tracksOf({ fields }: Layout): Track[] {
  return fields.flatMap((field) => {
    switch (field.description.kind) {
      case "position":
        return vectorTrack(field, blendPoints);
      case "quat":
        return vectorTrack(field, blendQuats);
      case "angle":
        return angleTrack(field);
      default:
        return [];
    }
  });
}

function vectorTrack(field: Field, blend: Blend): Track {
  const axes = new Axes(field.description);
  return {
    read: (state) => axes.list(field.get(state) as Vector),
    write(state, from, to, share) {
      const between = share ? blend(from, to, share) : from;
      const vector = axes.make((axis) => between[axis]);
      field.set(state, vector);
    },
  };
}

function angleTrack(field: Field): Track {
  const turn = turnOf(field.description);
  return {
    read: (state) => [field.get(state) as number],
    write(state, [from], [to], share) {
      const shortWay = to - from - turn * Math.round((to - from) / turn);
      field.set(state, share ? (from + share * shortWay + turn) % turn : from);
    },
  };
}

const blendPoints: Blend = (from, to, share) => from.map((value, i) => value + share * (to[i] - value));

const dot = (a: number[], b: number[]): number => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** Turns at an even rate. Four zeros are no rotation, so there is no way to or from them. */
const blendQuats: Blend = (from, to, share) => {
  if (dot(from, from) === 0 || dot(to, to) === 0) return from;
  const least = 1e-6; // keeps the weights finite where the two are the same
  const cosine = dot(from, to);
  const arc = Math.max(Math.acos(Math.min(Math.abs(cosine), 1)), least);
  const keep = Math.sin((1 - share) * arc) / Math.sin(arc);
  const take = (Math.sin(share * arc) / Math.sin(arc)) * (cosine < 0 ? -1 : 1);
  return from.map((value, i) => keep * value + take * to[i]);
};

interface Sample {
  readonly frame: number;
  /** It was reached by a teleport. */
  readonly jump: boolean;
  readonly pose: readonly number[][];
}

/** An actor's recent poses, oldest first. */
export class InterpolationBuffer {
  private readonly samples: Sample[] = [];

  constructor(private readonly tracks: readonly Track[]) {}

  add(state: Struct, frame: number, jump: boolean, delay: number): void {
    // One sample from before the time shown is enough. Twice the delay allows for a clock that is behind.
    const { samples } = this;
    while (samples.length > 1 && samples[1].frame <= frame - 2 * delay - 1) samples.shift();
    samples.push({ frame, jump, pose: this.tracks.map((track) => track.read(state)) });
  }

  /** Writes the pose at a frame. A move is spread over no more than `longest` frames, as the actor may have rested. */
  pose(state: Struct, frame: number, longest: number): void {
    const { samples } = this;
    const next = samples.findIndex((sample) => sample.frame > frame);
    const from = samples[next < 0 ? samples.length - 1 : Math.max(next - 1, 0)];
    const to = next > 0 && !samples[next].jump ? samples[next] : from;
    const start = Math.max(from.frame, to.frame - longest);
    const share = to === from ? 0 : Math.max(0, (frame - start) / (to.frame - start));
    for (const [i, track] of this.tracks.entries()) track.write(state, from.pose[i], to.pose[i], share);
  }
}
