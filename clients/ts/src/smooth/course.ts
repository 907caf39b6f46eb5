import { type Point, scale, subtract } from "../values/transform.ts";
import { Cadence } from "./cadence.ts";
import type { Handover } from "./handover.ts";
import { type Lag, momentOf, noLag, since } from "./lag.ts";
import type { Timeline } from "./timeline.ts";

/** The way from one record to the next. */
interface Leg {
  readonly start: number;
  readonly end: number;
  /** It is a teleport, so the actor waits until the end. */
  jump: boolean;
  /** The actor was at rest, and so moved only toward the end. */
  setsOff: boolean;
  /** A record that was due on the way may have been lost. */
  readonly afterLoss: boolean;
  /** What extrapolation had added to the position at the start. */
  readonly guess: Point;
}

/** Where an actor is on its course. */
export interface Progress {
  /** The frame of the record that it is on its way to, or 0 after the last. */
  readonly next: number;
  readonly share: number;
  /** What to add to its position. */
  readonly guess: Point;
}

/** The share of its speed that an actor must keep, or be taken to be stopping. */
const steadiness = 0.7;
/** Bounds an actor's buffers whatever a server sends. It is over 2 s at any tick rate. */
export const maxLegs = 2048;
export const still: Point = [0, 0, 0];

function firstLeg(frame: number): Leg {
  return { start: frame, end: frame, jump: true, setsOff: false, afterLoss: false, guess: still };
}

/** The timing of an actor's recent records. Its subobjects share it, so all of the actor is drawn at one moment. */
export class Course {
  lag: Lag = noLag;
  /** The frame of its last teleport. */
  lastJump = 0;
  /** Set once it has ridden. */
  handover: Handover | undefined = undefined;
  /** Oldest first, and never empty. */
  private legs: Leg[];
  private readonly cadence: Cadence;
  private position = still;
  /** For each frame. */
  private velocity = still;
  /** The last speed over the one before, or zero if either is. */
  private speedup = 0;
  /** How many frames the position is extrapolated by, and the moment at which that was worked out. */
  private ahead = 0;
  private aheadAt = 0;

  constructor(
    readonly timeline: Timeline,
    frame: number,
  ) {
    this.legs = [firstLeg(frame)];
    this.cadence = new Cadence(frame);
  }

  /** Forgets where the actor has been, but not how it is paced. */
  restart(frame: number): void {
    this.legs = [firstLeg(frame)];
    this.cadence.lastMove = frame;
    this.ahead = 0;
    this.handover = undefined;
  }

  get last(): Leg {
    return this.legs[this.legs.length - 1];
  }

  get drawnTime(): number {
    return momentOf(this.lag, this.timeline.drawn);
  }

  /** The frame at which the actor is drawn. */
  get moment(): number {
    return this.timeline.frameAt(this.drawnTime);
  }

  /** Adds the leg that ends with a record. If that is late, it starts from where the actor is drawn. */
  extendTo(frame: number): void {
    const { legs, cadence, moment } = this;
    const previous = this.last.end;
    if (frame <= previous) return;
    const guess = this.extrapolate(moment);
    const afterLoss = this.timeline.losses.mayHaveLost(previous + cadence.usual, cadence.spread);
    const setsOff = frame - previous > 2 * cadence.longest && !afterLoss;
    const start = Math.min(Math.max(previous, moment), frame);
    while (legs.length > 0 && (legs[0].end <= moment || legs.length >= maxLegs)) legs.shift();
    legs.push({ start, end: frame, jump: false, setsOff, afterLoss, guess });
    this.ahead = 0;
  }

  /** Has the actor jump to its state in a frame. */
  jumpTo(frame: number): void {
    this.extendTo(frame);
    this.last.jump = true;
    this.lastJump = this.last.end;
  }

  /** Takes that of the last record, and how many frames it came after the one before. */
  notePosition(position: Point, frames: number): void {
    const before = Math.hypot(...this.velocity);
    this.velocity = frames > 0 ? scale(subtract(position, this.position), 1 / frames) : still;
    this.speedup = before > 0 ? Math.hypot(...this.velocity) / before : 0;
    this.position = position;
  }

  /** Is for a position that is in other terms than the one before. */
  forgetVelocity(): void {
    this.velocity = still;
    this.speedup = 0;
  }

  /** Is for a record that changed something that is blended. An actor that kept its speed did not rest before. */
  noteMove(): void {
    const { last } = this;
    const steady = this.speedup > steadiness && this.speedup < 1 / steadiness;
    last.setsOff &&= !steady;
    this.cadence.noteMove(last.end, this.timeline.clock.tickRate, steady && !last.afterLoss);
  }

  /** Aims at the lag that the actor's cadence calls for, and returns whether that is news. */
  adaptLag(): boolean {
    const rounding = 1e-3;
    const { timeline } = this;
    const { start, from } = since(this.lag, timeline.drawn);
    const to = this.cadence.lag(timeline.clock.tickRate);
    if (to === this.lag.to && from + rounding >= to) return false;
    this.lag = { start, from, to, slack: Math.max(timeline.timeAt(this.last.end) - this.drawnTime, 0) };
    return true;
  }

  at(moment: number): Progress {
    const leg = this.legs.find(({ end }) => end > moment);
    if (!leg) return { next: 0, share: 0, guess: this.extrapolate(moment) };
    const start = leg.setsOff ? Math.max(leg.start, leg.end - this.cadence.longest) : leg.start;
    const share = moment > start && !leg.jump ? (moment - start) / (leg.end - start) : 0;
    return { next: leg.end, share, guess: leg.guess === still ? still : scale(leg.guess, 1 - share) };
  }

  /**
   * Returns how far the actor has probably gone since its last record. It goes on briefly while its updates seem to be
   * lost, and comes back if it turns out to have stopped.
   */
  private extrapolate(moment: number): Point {
    const { last, cadence, timeline } = this;
    if (moment <= last.end || last.jump || this.speedup <= steadiness) return still;
    const step = Math.max(moment - Math.max(this.aheadAt, last.end), 0);
    const ahead = this.ahead + (timeline.losses.hidesUpdates(last.end, cadence) ? step : -step);
    this.ahead = Math.min(Math.max(ahead, 0), cadence.reach(timeline.clock.tickRate));
    this.aheadAt = moment;
    return this.ahead === 0 ? still : scale(this.velocity, this.ahead);
  }
}
