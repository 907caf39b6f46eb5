import { BitReader } from "../bits/reader.ts";
import { ChunkKind, Cursor, parsePacket } from "../packets/packet.ts";
import type { Reason } from "../reason.ts";
import { readHeader } from "./decoder.ts";

const maxPackets = 4096;

/** The packets yet to be applied. They are not acked until then, so dropping one is the same as losing it. */
export class Inbox {
  readonly packets: Uint8Array[] = [];
  /** The link ended after the last of them. */
  closed: Reason | undefined;

  add(packet: Uint8Array): void {
    if (this.packets.length === maxPackets) this.drop(maxPackets / 4);
    this.packets.push(packet);
  }

  /** Removes the oldest. */
  drop(count: number): void {
    this.packets.splice(0, count);
  }

  /** Returns the kind of the server's first message, if one of the packets has it. */
  firstMessage(): number | undefined {
    for (const packet of this.packets) {
      try {
        const start = parsePacket(packet).chunks.find(
          ({ kind, offset }) => kind === ChunkKind.messages && offset === 0,
        );
        if (!start) continue;
        const cursor = new Cursor(start.data);
        cursor.varint(); // its length
        return cursor.byte();
      } catch {
        // It is counted as malformed in its turn.
      }
    }
    return undefined;
  }

  /**
   * Returns the frame up to which the waiting packets are better treated as lost: the server has made up for them, or
   * they trail the newest by half a second. So after a pause the client goes to the present, with no replay.
   */
  obsoleteFrame(tickRate: number): number {
    // Once the link has ended, nothing will be sent again.
    const maxAge = this.closed ? Infinity : Math.floor(tickRate / 2) + 1;
    for (let i = this.packets.length - 1; i >= 0; i--) {
      try {
        const { payload } = parsePacket(this.packets[i]);
        if (payload.length === 0) continue;
        const { frame, settled } = readHeader(new BitReader(payload));
        return Math.max(settled, frame - maxAge);
      } catch {
        // It is counted as malformed in its turn.
      }
    }
    return 0;
  }
}
