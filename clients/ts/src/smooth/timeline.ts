import { clamp, type FrameClock } from "../replica/clock.ts";
import { LossLog } from "./losses.ts";

/** The game's time at a server frame, and its frames a second from then on. */
export interface Epoch {
  readonly frame: number;
  readonly time: number;
  readonly tickRate: number;
}

/** A server that is silent for longer has stalled. To wait is better than to run on, and then wait for it to catch up. */
const longestSilence = 600;
const delaySlope = 0.05;
const jitterMargin = 3;
const heavyLoss = 0.1;
/** Reads that are closer together than this belong to one picture. */
const pictureTime = 3;

/**
 * The time that a client draws on one connection: a delay behind the frame that is arriving. Times are in
 * milliseconds, and frames count from the start of the connection.
 */
export class Timeline {
  readonly losses = new LossLog();
  started = false;
  drawn = 0;
  private newest = 0;
  private origin = 0;
  private epoch: Epoch | undefined = undefined;
  /** That before the last change of tick rate. */
  private earlier: Epoch | undefined = undefined;
  private delay = 0;
  private advancedAt = 0;
  private pictureAt = -Infinity;

  constructor(readonly clock: FrameClock) {}

  /** Takes a tick rate. The frames before it began keep their times. */
  setEpoch(origin: number, epoch: Epoch): void {
    const drawn = this.frameAt(this.drawn);
    if (epoch.tickRate !== this.epoch?.tickRate) this.earlier = this.epoch;
    this.origin = origin;
    this.epoch = epoch;
    // The news may come after its frame has been drawn.
    if (this.started) this.drawn = Math.max(this.drawn, this.timeAt(drawn));
  }

  /** Takes the frame of a payload or a snapshot. */
  noteFrame(frame: number): void {
    this.newest = Math.max(this.newest, frame);
  }

  /** Takes a packet. For one with no frame it estimates that, since the server sends it at least twice a second. */
  notePacket(number: number, frame: number, records: number): void {
    const { clock } = this;
    this.losses.add(number, frame || Math.min(clock.frame, this.newest + clock.tickRate / 2), records);
  }

  /** Moves the drawn time on to the clock's, and never back. */
  advance(): void {
    const { clock } = this;
    if (!this.epoch || !clock.started) return;
    const [arriving, needed] = [this.timeAt(clock.frame), this.neededDelay()];
    if (this.started) this.delay += clamp(needed - this.delay, delaySlope * (clock.time - this.advancedAt));
    else [this.started, this.delay, this.drawn] = [true, needed, arriving - needed];
    this.drawn = Math.max(this.drawn, Math.min(arriving - this.delay, this.timeAt(this.newest) + longestSilence));
    this.advancedAt = clock.time;
    this.pictureAt = -Infinity;
  }

  /** Moves on to the present for a picture, which a page draws at other times than it receives. */
  beginPicture(): void {
    const { clock } = this;
    if (clock.now() - this.pictureAt < pictureTime) return;
    clock.advance();
    this.advance();
    this.pictureAt = clock.time;
  }

  /** It is enough for an actor that is sent in every frame: the wait for the next, for lost ones and for a late one. */
  private neededDelay(): number {
    const { interpolationDelay, tickRate, jitter } = this.clock;
    const frames = this.losses.rate > heavyLoss ? 3 : 2;
    return interpolationDelay || 1000 * (frames / tickRate + jitterMargin * jitter);
  }

  /** Returns the game's time in a frame, or between two. */
  timeAt(frame: number): number {
    if (!this.epoch) return 0;
    const epoch = (this.origin + frame < this.epoch.frame && this.earlier) || this.epoch;
    return epoch.time + (1000 * (this.origin + frame - epoch.frame)) / epoch.tickRate;
  }

  /** Undoes `timeAt`. */
  frameAt(time: number): number {
    const slack = 1e-6; // a frame's own time, once rounded, is not before it
    if (!this.epoch) return slack;
    const epoch = (time < this.epoch.time && this.earlier) || this.epoch;
    return epoch.frame - this.origin + ((time - epoch.time) * epoch.tickRate) / 1000 + slack;
  }
}
