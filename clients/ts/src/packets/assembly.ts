import { Reason } from "../reason.ts";
import { type Chunk, Cursor, maxVarint } from "./packet.ts";

/** Puts a stream of items back together from chunks that come in any order. */
export class Assembly {
  private data = new Uint8Array(0);
  private have = new Uint8Array(0); // 1 for each byte of data that has come
  private base = 0; // the stream offset of data[0]
  private taken = 0;
  private ordered = 0;
  private furthest = 0;

  constructor(
    private readonly window: number,
    private readonly maxItem: number,
  ) {}

  /** How many bytes it spans, holes included. */
  get size(): number {
    return this.furthest - this.taken;
  }

  put({ offset, data }: Chunk): void {
    const front = this.base + this.ordered;
    const end = offset + data.length;
    if (end <= front) return;
    if (end > front + this.window)
      throw new Reason("broken", `reliable data runs more than ${this.window} bytes ahead`);
    if (end - this.base > this.data.length) this.makeRoom(end);
    const start = Math.max(offset, front);
    this.data.set(data.subarray(start - offset), start - this.base);
    this.have.fill(1, start - this.base, end - this.base);
    this.furthest = Math.max(this.furthest, end - this.base);
    while (this.ordered < this.furthest && this.have[this.ordered]) this.ordered++;
  }

  /** Moves to new memory, without what was taken. So items handed out are never written over. */
  private makeRoom(end: number): void {
    const { taken, furthest } = this;
    const move = (from: Uint8Array) => {
      const to = new Uint8Array(Math.max(2 * (end - this.base - taken), 1024));
      to.set(from.subarray(taken, furthest));
      return to;
    };
    this.data = move(this.data);
    this.have = move(this.have);
    this.base += taken;
    this.ordered -= taken;
    this.furthest -= taken;
    this.taken = 0;
  }

  /** Takes the next item, if all of it has come. */
  next(): Uint8Array | undefined {
    const ready = this.data.subarray(this.taken, this.ordered);
    if (ready.length < maxVarint && ready.every((byte) => byte >= 128)) return undefined;
    const cursor = new Cursor(ready);
    const size = cursor.varint();
    if (size > this.maxItem)
      throw new Reason("flooding", `${size} bytes were sent in one piece; the limit is ${this.maxItem}`);
    if (cursor.at + size > ready.length) return undefined;
    this.taken += cursor.at + size;
    return ready.subarray(cursor.at, cursor.at + size);
  }
}
