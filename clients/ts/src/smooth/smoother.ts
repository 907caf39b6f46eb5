import type { Catalog, ClassDefinition } from "../replica/catalog.ts";
import type { LeaveReason } from "../replica/replica.ts";
import type { Patch } from "../values/patch.ts";
import { Course } from "./course.ts";
import { Handover } from "./handover.ts";
import { LagReport } from "./report.ts";
import { Timeline } from "./timeline.ts";
import { type Drawable, type Drawables, Track } from "./track.ts";

/** A call that waits until the frame in which it came is drawn. */
interface DrawnCall {
  readonly frame: number;
  readonly target: Drawable | undefined;
  readonly run: () => void;
}

/** Keeps the recent past of the classes that the game smooths, and knows what is there at the drawn moment. */
export class Smoother {
  /** These two are the present connection's. */
  timeline: Timeline;
  lags: LagReport;
  /** That of the record that is being applied, or was last. */
  frame = 0;
  /** By the number of the class: whether its objects have tracks. */
  private readonly smoothed: boolean[];
  /** Those that have left, and are still drawn. */
  private readonly departed = new Map<number, Drawable>();
  private calls: DrawnCall[] = [];

  constructor(
    catalog: Catalog,
    private readonly registry: Drawables,
    private readonly channels: { frameOf(channel: number): number },
  ) {
    const fixed = registry.clock.interpolationDelay > 0;
    this.smoothed = catalog.classes.map(({ layout }) => fixed && layout.fields.some((field) => field.blend));
    this.timeline = new Timeline(registry.clock);
    this.lags = new LagReport(registry);
  }

  /** Starts to keep tracks for a class, unless it does already. */
  smooth({ number }: ClassDefinition): void {
    if (this.smoothed[number] !== false) return;
    this.smoothed[number] = true;
    for (const replica of this.registry.entered[number]) {
      const { actor } = replica;
      actor.course ??= new Course(this.timeline, actor.channel ? this.channels.frameOf(actor.channel) : this.frame);
      replica.track = new Track(-Infinity);
      replica.track.add(replica, actor.course);
    }
  }

  /** Comes before an open is applied. However an actor that has been away got to where it is, it was not seen to move. */
  noteOpen(actor: Drawable): void {
    if (actor.phase === "absent") {
      this.lags.note(actor);
      actor.course = undefined;
    } else if (actor.status.kept && actor.course) {
      actor.course.restart(this.frame);
      for (const { track } of [actor, ...(actor.parts?.values() ?? [])]) track?.samples.splice(0);
    }
  }

  /** Notes that a patch has just been applied to an object. */
  sample(replica: Drawable, patch: Patch): void {
    const smoothed = this.smoothed[replica.definition.number];
    if (!smoothed && !replica.course) return;
    const { actor } = replica;
    actor.course ??= new Course(this.timeline, this.frame);
    const { course } = actor;
    course.extendTo(this.frame);
    if (!smoothed) return;
    // A placed object keeps its replica between stays.
    if (!replica.track || this.departed.delete(replica.track.leftAs)) replica.track = new Track(this.frame);
    if (!replica.track.add(replica, course, patch)) return;
    course.noteMove();
    const adapts = this.registry.clock.interpolationDelay === 0 && this.timeline.started;
    if (adapts && course.adaptLag()) this.lags.note(actor);
  }

  /** Is for an actor whose last sample is in the terms of another carrier than before. */
  noteRide({ track, course, ride }: Drawable): void {
    const last = track?.samples.at(-1);
    if (!last || !course) return;
    last.ride = ride;
    course.forgetVelocity();
    course.handover ??= new Handover();
  }

  /** Is for an object that is about to leave. It is drawn until the frame of that record is. */
  depart(replica: Drawable, reason: LeaveReason): void {
    if (replica.phase === "absent") return;
    if (replica.track && replica.phase === "entered" && reason !== "disconnected") {
      const earlier = this.departed.get(replica.id);
      if (earlier) this.dropTrack(earlier);
      replica.track.leaves = this.frame;
      replica.track.leftAs = replica.id;
      this.departed.set(replica.id, replica);
    } else {
      this.dropTrack(replica);
    }
  }

  private dropTrack(replica: Drawable): void {
    this.departed.delete(replica.track?.leftAs ?? 0);
    replica.track = undefined;
    this.lags.note(replica);
  }

  /** Returns the frame at which an object is drawn, or the world as a whole. */
  momentOf(replica: Drawable | undefined): number {
    return replica?.actor.course?.moment ?? this.timeline.frameAt(this.timeline.drawn);
  }

  /** Returns the objects of a class that are there at their drawn moments, some of which have left since. */
  drawn(definition: ClassDefinition): Drawable[] {
    this.timeline.beginPicture();
    this.smooth(definition);
    const drawn = [...this.registry.entered[definition.number]].filter((replica) => this.isDrawn(replica));
    for (const replica of this.departed.values()) {
      if (replica.definition !== definition || !this.isDrawn(replica)) continue;
      const successor = this.registry.byId.get(replica.id);
      if (successor?.phase !== "entered" || !this.isDrawn(successor)) drawn.push(replica);
    }
    return drawn;
  }

  private isDrawn(replica: Drawable): boolean {
    const { track } = replica;
    const moment = this.momentOf(replica);
    return track ? track.came <= moment && moment < track.leaves : replica.phase === "entered";
  }

  /** Holds a call that is arriving until its moment is drawn. Its packet may not say its frame, but that never goes back. */
  delay(target: Drawable | undefined, run: () => void): void {
    this.calls.push({ frame: Math.max(this.timeline.losses.heard, this.frame), target, run });
  }

  /** Runs, in order, the calls whose moments have come or, with `all`, every one. */
  runCalls(all: boolean): void {
    for (const call of this.calls.splice(0)) {
      if (all || this.momentOf(call.target) >= call.frame) call.run();
      else this.calls.push(call);
    }
  }

  /** Lets go of the objects whose leaves have been drawn. */
  forgetDeparted(): void {
    for (const replica of this.departed.values()) {
      if (this.momentOf(replica) >= (replica.track?.leaves ?? 0)) this.dropTrack(replica);
    }
  }

  /** All goes on being drawn, but packets are numbered afresh, and the server asks for lags again. */
  changeGateway(): void {
    this.timeline.losses.restartNumbers();
    this.lags = new LagReport(this.registry);
  }

  /** Is for a connection that has ended. */
  clear(): void {
    for (const replica of this.departed.values()) this.dropTrack(replica);
    this.calls = [];
    this.frame = 0;
    this.timeline = new Timeline(this.registry.clock);
    this.lags = new LagReport(this.registry);
  }
}
