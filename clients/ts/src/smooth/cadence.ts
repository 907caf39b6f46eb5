const irregularity = 1.5;
const gapsKept = 5;
/** In milliseconds. */
const widestMargin = 100;

/** Learns how often an actor comes while it moves. Gaps are in frames. */
export class Cadence {
  /** The common gap. */
  usual = 1;
  /** The longest gap that is not put down to a loss or a rest. */
  longest = 1;
  /** By how much an update may miss its turn, as it does under a budget. */
  spread = 0;
  /** The latest first. */
  private gaps: number[] = [];

  constructor(public lastMove: number) {}

  /**
   * Takes the frame of a record that moved the actor. A gap of over a second is a rest, and any one gap may be a loss
   * or a pause, unless it is known to be the server's pace.
   */
  noteMove(frame: number, tickRate: number, paced: boolean): void {
    const gap = frame - this.lastMove;
    this.lastMove = frame;
    if (gap <= 0 || gap > (paced ? 2 : 1) * tickRate) return;
    if (paced && gap > irregularity * this.usual) this.gaps = [gap];
    if (this.gaps.unshift(gap) > gapsKept) this.gaps.pop();

    const sorted = [...this.gaps].sort((a, b) => a - b);
    this.usual = sorted[(sorted.length - 1) >> 1];
    this.spread = 0;
    for (const known of sorted) {
      if (known > irregularity * this.usual) break;
      this.longest = known;
      this.spread = Math.max(this.spread, 2 * Math.abs(known - this.usual));
    }
  }

  /**
   * Returns by how many milliseconds more than others the actor must be drawn in the past. That is the wait for its
   * next update, and a margin for one that is lost or comes later than before.
   */
  lag(tickRate: number): number {
    const frameTime = 1000 / tickRate;
    const wait = (this.longest - 1) * frameTime;
    return wait + Math.min(wait, Math.max(widestMargin - frameTime, 0));
  }

  /** Returns for how many frames it may be extrapolated: two of its gaps, but from a quarter to a half of a second. */
  reach(tickRate: number): number {
    return Math.min(Math.max(2 * this.usual, tickRate / 4), tickRate / 2);
  }
}
