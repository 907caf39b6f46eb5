import { Reason } from "../reason.ts";
import { ChunkKind, varint } from "./packet.ts";

export const messageWindow = 256 << 10;
const maxQueue = 4 << 20;
/** With its head and the footer, a chunk of this size fits after any header. */
const pieceSize = 1000;

/** A part of the message stream. It is cut once, and resent as it is. */
interface Piece {
  readonly offset: number;
  readonly bytes: number[];
  sealed: boolean;
  /** The packet that carries it now, or 0 while it waits for one. */
  packet: number;
  sentAt: number;
}

/** The reliable messages that the server has yet to ack. */
export class Outbox {
  private pieces: Piece[] = [];
  private end = 0;

  get queued(): number {
    return this.end - (this.pieces[0]?.offset ?? this.end);
  }

  /** Throws, and queues nothing, if the queue is full. */
  push(message: Uint8Array): void {
    if (this.queued + message.length > maxQueue) {
      throw new Reason("overflow", `more than ${maxQueue} bytes of reliable messages are unacked`);
    }
    let piece = this.pieces.at(-1);
    for (const byte of [...varint(message.length), ...message]) {
      if (!piece || piece.sealed || piece.bytes.length === pieceSize) {
        piece = { offset: this.end, bytes: [], sealed: false, packet: 0, sentAt: 0 };
        this.pieces.push(piece);
      }
      piece.bytes.push(byte);
      this.end++;
    }
  }

  /** Returns the waiting chunks that fit in some bytes, and notes that a packet carries them. */
  chunks(room: number, packet: number, now: number): number[] {
    const chunks: number[] = [];
    for (const piece of this.pieces) {
      if (piece.offset + piece.bytes.length > this.pieces[0].offset + messageWindow) break;
      if (piece.packet !== 0) continue;
      const head = [ChunkKind.messages, ...varint(piece.offset), ...varint(piece.bytes.length)];
      if (chunks.length + head.length + piece.bytes.length > room) break;
      chunks.push(...head, ...piece.bytes);
      Object.assign(piece, { sealed: true, packet, sentAt: now });
    }
    return chunks;
  }

  /** Forgets what the acked packets carried. */
  acknowledge(acked: (packet: number) => boolean): void {
    this.pieces = this.pieces.filter(({ packet }) => packet === 0 || !acked(packet));
  }

  /** Has what left before a time sent again, and returns how many packets that was. */
  giveUp(before: number): number {
    const lost = new Set<number>();
    for (const piece of this.pieces) {
      if (piece.packet === 0 || piece.sentAt >= before) continue;
      lost.add(piece.packet);
      piece.packet = 0;
    }
    return lost.size;
  }
}
