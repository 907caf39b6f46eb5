import { Flag, varint } from "./packet.ts";

const history = 1024;
const maxRun = 16383;
/** Each ack is repeated in at least this many flushes, which may come at twice the server's rate. */
const rounds = 12;

/** Remembers which of the server's packets were accepted, and writes the acks. */
export class ReceivedPacketTracker {
  newest = 0;
  private run = 0;
  private readonly seen = new Uint8Array(history);
  // Acks reach back to the oldest packet of this period of rounds or the last.
  private oldest = Infinity;
  private oldestBefore = Infinity;
  private round = 0;

  /** Returns the number that ends in the given bits, or 0 if that may have been accepted before. */
  numberOf(low: number): number {
    const ahead = (low - this.newest) & 0xfffff;
    if (ahead > 0 && ahead < 65536) return this.newest + ahead;
    const age = -ahead & 0xfffff;
    const number = this.newest - age;
    return number < 1 || age >= history || this.has(number) ? 0 : number;
  }

  add(number: number): void {
    if (number > this.newest) {
      for (let n = Math.max(this.newest + 1, number - history); n < number; n++) this.seen[n % history] = 0;
      this.run = number === this.newest + 1 ? this.run + 1 : 1;
      this.newest = number;
    }
    this.seen[number % history] = 1;
    while (this.run < history && this.has(this.newest - this.run)) this.run++;
    this.oldest = Math.min(this.oldest, number);
  }

  private has(number: number): boolean {
    return number > 0 && this.seen[number % history] === 1;
  }

  /** Returns the header of our packet with a number. */
  header(number: number): number[] {
    const { newest, run } = this;
    const header = [
      (number << 4) & 255,
      (number >>> 4) & 255,
      (number >>> 12) & 255,
      newest & 255,
      (newest >>> 8) & 255,
    ];
    header.push(...varint(Math.min(run, maxRun)));
    const reach = Math.min(newest - Math.min(this.oldest, this.oldestBefore) + 1, history);
    if (run >= reach) return header;
    const bitmap = new Uint8Array(Math.ceil((reach - run) / 8));
    for (let i = 0; i < reach - run; i++) {
      if (this.has(newest - run - i)) bitmap[i >>> 3] |= 1 << (i & 7);
    }
    header[0] |= Flag.bitmap;
    return [...header, bitmap.length, ...bitmap];
  }

  /** Notes one more flush in which the acks were sent. */
  told(): void {
    if (++this.round % rounds === 0) [this.oldestBefore, this.oldest] = [this.oldest, Infinity];
  }
}
