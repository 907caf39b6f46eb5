import { Reason } from "../reason.ts";
import { Assembly } from "./assembly.ts";
import { type Chunk, ChunkKind } from "./packet.ts";

const parcelWindow = 1 << 20;
const maxParcel = 16 << 20;
const maxUnfinished = (48 << 20) + (16 << 10);

/** The slots in which parcels arrive. */
export class Parcels {
  private readonly generations = new Float64Array(256);
  private readonly open = new Map<number, Assembly>();
  private unfinished = 0;

  /** Stores a chunk, and returns the parcel that it completes, if any. */
  put(chunk: Chunk): Uint8Array | undefined {
    const { slot, generation } = chunk;
    if (generation > this.generations[slot]) {
      this.close(slot);
      this.generations[slot] = generation;
      this.open.set(slot, new Assembly(parcelWindow, maxParcel));
    }
    const assembly = this.open.get(slot);
    if (!assembly || generation < this.generations[slot]) return undefined;
    if (chunk.kind === ChunkKind.cancel) {
      this.close(slot);
      return undefined;
    }
    const before = assembly.size;
    assembly.put(chunk);
    const parcel = assembly.next();
    this.unfinished += assembly.size - before;
    if (parcel && assembly.size > 0) throw new Reason("broken", "a parcel runs past its length");
    if (parcel) this.close(slot);
    if (this.unfinished > maxUnfinished)
      throw new Reason("overflow", `more than ${maxUnfinished} bytes of parcels are unfinished`);
    return parcel;
  }

  private close(slot: number): void {
    this.unfinished -= this.open.get(slot)?.size ?? 0;
    this.open.delete(slot);
  }
}
