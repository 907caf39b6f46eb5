// A server sends nothing of an actor that stands still. So where an update fails to come, only the numbers of the
// packets around it tell whether it was lost or the actor stopped.

import type { Cadence } from "./cadence.ts";

const gain = 1 / 128;
const mostCounted = 4;
const gapsKept = 16;
const mostTurns = 64;

/** Knows in which recent frames packets went missing. */
export class LossLog {
  /** The frame of the newest packet. */
  heard = 0;
  /** The share of packets that are lost. */
  rate = 0;
  /** In milliseconds. */
  roundTrip = 0;
  private newest = 0;
  /** The newest packet had several records, so the server's silence would be a surprise. */
  private busy = false;
  private readonly gaps: { first: number; last: number }[] = [];

  /** Takes a packet of some frame. */
  add(number: number, frame: number, records: number): void {
    if (number <= this.newest) return;
    const last = Math.max(frame, this.heard);
    const missing = number - this.newest - 1;
    if (missing > 0 && this.gaps.push({ first: this.heard, last }) > gapsKept) this.gaps.shift();
    this.rate += gain * (Math.min(missing, mostCounted) - this.rate);
    this.newest = number;
    this.heard = last;
    this.busy = records > 1;
  }

  restartNumbers(): void {
    this.newest = 0;
  }

  /** Whether a packet within so many frames of one may be among the missing. */
  mayHaveLost(frame: number, spread: number): boolean {
    return this.gaps.some(({ first, last }) => first <= frame + spread && frame - spread <= last);
  }

  /**
   * Whether an actor that last came in some frame may well have moved on unheard: each of its turns since then was
   * lost, or the server is strangely silent.
   */
  hidesUpdates(last: number, { usual, spread }: Cadence): boolean {
    if (last + usual > this.heard) return this.busy || (usual > 1 && this.expectsLoss());
    if (this.heard > last + mostTurns * usual) return false; // what was lost would have been sent again
    for (let turn = last + usual; turn + spread <= this.heard; turn += usual) {
      if (!this.mayHaveLost(turn, spread)) return false;
    }
    return true;
  }

  /** Whether any of the last few hundred packets was lost, or the server is far enough away for that to be likely. */
  private expectsLoss(): boolean {
    return this.rate > 0.001 || this.roundTrip > 80;
  }
}
