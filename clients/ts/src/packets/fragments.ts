import { Reason } from "../reason.ts";
import { Assembly } from "./assembly.ts";
import { type Chunk, ChunkKind } from "./packet.ts";

const fragmentWindow = 1 << 20;
const maxMessage = 16 << 20;
const maxUnfinished = (48 << 20) + (16 << 10);

/** The slots in which fragmented messages arrive. Each is reliable by itself, and waits for no other. */
export class FragmentedMessages {
  private readonly generations = new Float64Array(256);
  private readonly open = new Map<number, Assembly>();
  private unfinished = 0;

  /** Stores a chunk, and returns the message that it completes, if any. */
  put(chunk: Chunk): Uint8Array | undefined {
    const { slot, generation } = chunk;
    if (generation > this.generations[slot]) {
      this.close(slot);
      this.generations[slot] = generation;
      this.open.set(slot, new Assembly(fragmentWindow, maxMessage));
    }
    const assembly = this.open.get(slot);
    if (!assembly || generation < this.generations[slot]) return undefined;
    if (chunk.kind === ChunkKind.cancel) {
      this.close(slot);
      return undefined;
    }
    const before = assembly.size;
    assembly.put(chunk);
    const message = assembly.next();
    this.unfinished += assembly.size - before;
    if (message && assembly.size > 0) throw new Reason("broken", "a fragmented message runs past its length");
    if (message) this.close(slot);
    if (this.unfinished > maxUnfinished)
      throw new Reason("overflow", `more than ${maxUnfinished} bytes of fragmented messages are unfinished`);
    return message;
  }

  private close(slot: number): void {
    this.unfinished -= this.open.get(slot)?.size ?? 0;
    this.open.delete(slot);
  }
}
