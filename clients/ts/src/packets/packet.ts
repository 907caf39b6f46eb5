import { Malformed } from "../bits/reader.ts";

export const maxPacket = 1160;
/** What fits after the longest header. */
export const maxPayload = maxPacket - 136;

export const Flag = { bitmap: 1, chunks: 2, held: 4, reserved: 8 } as const;
export const ChunkKind = { messages: 0, fragment: 1, cancel: 2 } as const;

export interface Chunk {
  kind: number;
  slot: number;
  generation: number;
  offset: number;
  data: Uint8Array;
}

/** The parts of a packet, as docs/protocol-packets.md names them. */
export interface Packet {
  lowNumber: number;
  lowAck: number;
  held: boolean;
  run: number;
  bitmap: Uint8Array;
  payload: Uint8Array;
  chunks: Chunk[];
}

const nothing = new Uint8Array(0);

/** Returns views of the bytes given, or throws {@link Malformed}. */
export function parsePacket(bytes: Uint8Array): Packet {
  if (bytes.length > maxPacket) throw new Malformed("the packet is too long");
  const cursor = new Cursor(bytes);
  const flags = cursor.byte();
  if (flags & Flag.reserved) throw new Malformed("a reserved flag is set");
  const lowNumber = (flags >>> 4) | (cursor.byte() << 4) | (cursor.byte() << 12);
  const lowAck = cursor.byte() | (cursor.byte() << 8);
  const run = cursor.varint(2);
  const bitmap = flags & Flag.bitmap ? cursor.take(cursor.byte()) : nothing;
  if (bitmap.length > 128) throw new Malformed("the bitmap is too long");
  const packet: Packet = {
    lowNumber,
    lowAck,
    held: (flags & Flag.held) !== 0,
    run,
    bitmap,
    payload: nothing,
    chunks: [],
  };
  let payloadEnd = bytes.length;
  if (flags & Flag.chunks) {
    const footer = bytes.length - 2;
    payloadEnd = footer - (bytes[footer] | (bytes[footer + 1] << 8));
    if (payloadEnd < cursor.at || payloadEnd === footer) throw new Malformed("the chunks' size is wrong");
    packet.chunks = parseChunks(new Cursor(bytes.subarray(payloadEnd, footer)));
  }
  packet.payload = bytes.subarray(cursor.at, payloadEnd);
  return packet;
}

function parseChunks(cursor: Cursor): Chunk[] {
  const chunks: Chunk[] = [];
  while (!cursor.done) {
    const chunk: Chunk = { kind: cursor.byte(), slot: 0, generation: 0, offset: 0, data: nothing };
    if (chunk.kind > ChunkKind.cancel) throw new Malformed("a chunk is of no known kind");
    if (chunk.kind !== ChunkKind.messages) {
      chunk.slot = cursor.byte();
      chunk.generation = cursor.varint();
    }
    if (chunk.kind !== ChunkKind.cancel) {
      chunk.offset = cursor.varint();
      chunk.data = cursor.take(cursor.varint());
    }
    chunks.push(chunk);
  }
  return chunks;
}

export const maxVarint = 7;

export function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

export class Cursor {
  at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get done(): boolean {
    return this.at === this.bytes.length;
  }

  byte(): number {
    if (this.done) throw new Malformed("the packet ends too soon");
    return this.bytes[this.at++];
  }

  varint(longest = maxVarint): number {
    for (let value = 0, i = 0; i < longest; i++) {
      const byte = this.byte();
      value += (byte & 127) * 128 ** i;
      if (byte < 128) return value;
    }
    throw new Malformed("a number is too long");
  }

  take(size: number): Uint8Array {
    if (size === 0 || size > this.bytes.length - this.at) throw new Malformed("a size is wrong");
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }
}
