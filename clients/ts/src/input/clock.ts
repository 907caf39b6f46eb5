import type { Steering } from "./receipt.ts";

// These are in seconds.
/** The furthest that inputs run ahead of the frame that is arriving. */
export const maxLead = 3;
/** Is added to the round trip until the server steers, and stands for one that has not been measured. */
const firstMargin = 0.2;
// A lead that is too short loses inputs, and one that is too long only delays them.
const lengthenTime = 0.5;
const shortenTime = 2;
/** How long the clock runs on with no word from the server. */
const maxSilence = 0.5;

/** How a connection stands. Its frames count from its start. */
export interface Timing {
  readonly arriving: number;
  readonly newest: number;
  /** In milliseconds, or 0 before it is measured. */
  readonly roundTrip: number;
  readonly tickRate: number;
}

/**
 * Says which frame a client is making inputs for. It runs ahead of the frame that is arriving by a lead, which glides
 * towards the one that the server asks for.
 */
export class InputClock {
  /** It never goes back. */
  now = 0;
  arriving = 0;
  steering: Steering = { trip: 0, lead: 0, repeat: true };
  /** The frame of the receipt that last steered it. */
  steeredIn = 0;
  private lead = 0;

  /** Inputs are due for the frames from `first` to `until`, and the caller moves `now` along as it makes them. */
  advance({ arriving, newest, roundTrip, tickRate }: Timing): { first: number; until: number } {
    const wanted =
      this.steeredIn > 0 ? this.steering.lead : ((roundTrip / 1000 || firstMargin) + firstMargin) * tickRate;
    const lead = Math.min(wanted, maxLead * tickRate);
    this.steering = { ...this.steering, lead, trip: Math.min(this.steering.trip, lead) };
    this.glide(Math.max(arriving - this.arriving, 0), tickRate);
    this.arriving = arriving;
    const until = Math.max(this.now, Math.min(arriving, newest + maxSilence * tickRate + 2) + this.lead);
    if (this.now === 0) return { first: Math.floor(until), until };
    // After a hitch, it skips those that would come too late.
    const timely = Math.min(Math.ceil(arriving + this.steering.trip), Math.floor(until));
    return { first: Math.max(Math.floor(this.now) + 1, timely), until };
  }

  /** Moves the lead over some frames, by no more than a tenth of them. */
  private glide(elapsed: number, tickRate: number): void {
    const miss = this.steering.lead - this.lead;
    const everyInputIsLate = this.lead < this.steering.trip;
    const pace = Math.min(Math.abs(miss) / ((miss > 0 ? lengthenTime : shortenTime) * tickRate), 0.1);
    if (this.now === 0 || everyInputIsLate) this.lead = this.steering.lead;
    else this.lead += Math.sign(miss) * Math.min(elapsed * pace, Math.abs(miss));
  }

  /** Whether an input that left now might still come in time for its frame. */
  isTimely(frame: number): boolean {
    return frame + 1 >= this.arriving + this.steering.trip;
  }
}
