import { ChunkKind, varint } from "./packet.ts";

export const messageWindow = 256 << 10;
/** With its head and the footer, a chunk of this size fits after any header. */
const pieceSize = 1000;
/** Enough for the heads of two chunks, and the footer. */
const chunkOverhead = 22;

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
  /** Where each unacked message ends. */
  private messageEnds: number[] = [];
  /** The bytes of the pieces that wait for a packet. */
  private waiting = 0;

  /** How much of the stream has been acked without a hole. */
  get acked(): number {
    return this.pieces[0]?.offset ?? this.end;
  }

  get queued(): number {
    return this.end - this.acked;
  }

  /** How many messages are unacked. */
  get messages(): number {
    return this.messageEnds.length;
  }

  /** How much of a packet it would take to send all that waits. */
  get roomWanted(): number {
    return this.waiting > 0 ? this.waiting + chunkOverhead : 0;
  }

  /** Returns where the message ends in the stream. */
  push(message: Uint8Array): number {
    let piece = this.pieces.at(-1);
    for (const byte of [...varint(message.length), ...message]) {
      if (!piece || piece.sealed || piece.bytes.length === pieceSize) {
        piece = { offset: this.end, bytes: [], sealed: false, packet: 0, sentAt: 0 };
        this.pieces.push(piece);
      }
      piece.bytes.push(byte);
      this.end++;
      this.waiting++;
    }
    this.messageEnds.push(this.end);
    return this.end;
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
      this.waiting -= piece.bytes.length;
      Object.assign(piece, { sealed: true, packet, sentAt: now });
    }
    return chunks;
  }

  /** Forgets what the acked packets carried. */
  acknowledge(acked: (packet: number) => boolean): void {
    this.pieces = this.pieces.filter(({ packet }) => packet === 0 || !acked(packet));
    const front = this.acked;
    this.messageEnds = this.messageEnds.filter((end) => end > front);
  }

  /** Has what left before a time sent again, and returns how many packets that was. */
  giveUp(before: number): number {
    const lost = new Set<number>();
    for (const piece of this.pieces) {
      if (piece.packet === 0 || piece.sentAt >= before) continue;
      lost.add(piece.packet);
      piece.packet = 0;
      this.waiting += piece.bytes.length;
    }
    return lost.size;
  }
}
