import type { ClassDefinition } from "../replica/catalog.ts";
import type { FrameClock } from "../replica/clock.ts";
import type { Carrier, Ride } from "../replica/ride.ts";
import type { Field } from "../values/field.ts";
import type { Patch } from "../values/patch.ts";
import { copy, type Struct } from "../values/plain.ts";
import type { Transform } from "../values/transform.ts";
import { type Course, maxLegs } from "./course.ts";
import { Handover } from "./handover.ts";

/** What smoothing needs of a replica. */
export interface Drawable extends Carrier {
  readonly id: number;
  readonly definition: ClassDefinition;
  readonly mirror: { readonly received: Struct };
  readonly actor: Drawable;
  readonly parent: Drawable | undefined;
  readonly parts: ReadonlyMap<number, Drawable> | undefined;
  readonly channel: number;
  readonly status: { readonly kept: boolean };
  readonly ride: Ride<Drawable> | undefined;
  track: Track | undefined;
  course: Course | undefined;
  inWorld(): Struct;
  worldTransform(): Transform;
}

/** What smoothing needs of a client's registry. */
export interface Drawables {
  readonly clock: FrameClock;
  readonly byId: ReadonlyMap<number, Drawable>;
  readonly entered: readonly ReadonlySet<Drawable>[];
}

export interface Sample {
  readonly frame: number;
  readonly state: Struct;
  /** In whose terms the state is. */
  ride: Ride<Drawable> | undefined;
}

/** An object's interpolation buffer: the states that it was sent, from the one that is being drawn on. */
export class Track {
  /** Oldest first. */
  samples: Sample[] = [];
  /** It is drawn from the frame in which it `came` until this one. */
  leaves = Infinity;
  /** The ID that it had as it left, or 0. A placed object may have another by now. */
  leftAs = 0;

  constructor(readonly came: number) {}

  /** Copies the state last received, and returns whether that moved anything. It shares what the patch left alone. */
  add(replica: Drawable, course: Course, patch?: Patch): boolean {
    const { samples } = this;
    const { moment } = course;
    const { layout, transform, bridge } = replica.definition;
    while (samples.length > 1 && (samples[1].frame <= moment || samples.length > maxLegs)) samples.shift();
    const before = samples.at(-1);
    const frame = course.last.end;
    // A bridged patch names the server's fields.
    const state = layout.make((field) =>
      before && patch && !bridge && !touches(patch, field)
        ? field.get(before.state)
        : copy(field.get(replica.mirror.received)),
    );
    samples.push({ frame, state, ride: replica.ride });
    if (replica.ride) course.handover ??= new Handover();
    if (!replica.parent) course.notePosition(transform.axes(state), before ? frame - before.frame : 0);
    return before !== undefined && layout.moved(before.state, state);
  }

  /** Returns the sample in force at a moment, and the one that the next record brought, or else the same again. */
  around(moment: number, next: number): [from: Sample, to: Sample] {
    let [from] = this.samples;
    for (const sample of this.samples) {
      if (sample.frame <= moment) from = sample;
      else if (sample.frame === next) return [from, sample];
    }
    return [from, from];
  }
}

function touches({ open, fields, count }: Patch, field: Field): boolean {
  return open || fields.some((sent, i) => i < count && sent === field);
}
